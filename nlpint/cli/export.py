"""`nlpint export`: a model as a C header."""

import sys
from argparse import Namespace

from ..formats.model_file import load_model
from ..formats.real_header import c_header
from ..support.files import check_outputs
from .output import destination


def run(arguments: Namespace) -> int:
    check_outputs([arguments.out], inputs=[arguments.model])
    header = c_header(load_model(arguments.model), arguments.name, arguments.precision)
    with destination(arguments.out) as output:
        output.write(header.encode())
    if arguments.out:
        print(f"Wrote {arguments.out}.", file=sys.stderr)
    return 0
