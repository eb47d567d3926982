"""Imports run one way, and the heavy libraries load only on first use."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import nlpint
import nlpint_core as nl

HEAVY = {"matplotlib", "ipywidgets", "pandas", "sklearn"}
LAYERS = ["arithmetic", "lower", "upper"]


@pytest.mark.parametrize("depth", range(3))
def test_a_layer_imports_nothing_above_it(depth):
    root = Path(nlpint.__file__).parent
    for source in (root / LAYERS[depth]).rglob("*.py"):
        package = ".".join(source.relative_to(root.parent).parts[:-1])
        for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom):
                names = [resolve_name("." * node.level + (node.module or ""), package)]
            for top, *rest in (name.split(".") for name in names):
                assert top not in HEAVY | {"nlpint_core"}, source
                assert top != "nlpint" or rest[0] in LAYERS[: depth + 1], source


def test_importing_the_core_loads_no_heavy_library():
    program = "import sys, nlpint_core; print(*sys.modules)"
    assert not HEAVY & set(
        subprocess.check_output([sys.executable, "-c", program], text=True).split()
    )


def test_every_public_name_exists():
    assert all(getattr(nl, name) is not None for name in nl.__all__)
