"""A directive that documents whatever `nlpint_core.__all__` holds, in its order."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from docutils import nodes
from sphinx.util.docutils import SphinxDirective

LAZY_MODULES = ("figures", "tables", "explore", "embed")
_HEADING = re.compile(r'^    # (.+)\n    "(\w+)",$', re.MULTILINE)


def entries(module: ModuleType, names: list[str]) -> Iterator[str]:
    """One autodoc directive for each name, under the comments that divide `__all__`."""
    yield f".. currentmodule:: {module.__name__}\n"
    headings = {name: text for text, name in _HEADING.findall(inspect.getsource(module))}
    for name in names:
        if name in headings:
            yield f".. rubric:: {headings[name]}\n"
        member = getattr(module, name)
        if inspect.isclass(member):
            yield f".. autoclass:: {name}\n   :members:\n"
        elif callable(member):
            yield f".. autofunction:: {name}\n"
        else:
            shown = tuple(member) if hasattr(member, "keys") else member
            yield f".. py:data:: {name}\n\n   ``{' '.join(repr(shown).split())}``\n"


def tidy_docstring(
    app: Any, what: str, name: str, member: Any, options: Any, lines: list[str]
) -> None:
    """Keep |f| from being read as a substitution, and drop the filler on a tuple's fields."""
    lines[:] = [re.sub(r"(`[^`]*`)|\|", lambda m: m[1] or r"\|", line) for line in lines]
    if lines and lines[0].startswith("Alias for field number"):
        lines.clear()
    if lines and what in ("attribute", "property") and ": " in lines[0]:
        lines[0] = f": {lines[0]}"  # or Napoleon takes what precedes the colon for a type


def skip_generated(app: Any, what: str, name: str, member: Any, skip: bool, options: Any) -> Any:
    """Leave out the routing methods that scikit-learn generates."""
    return True if re.fullmatch(r"set_\w+_request", name) else None


class PublicInterface(SphinxDirective):
    """With no argument, the names of `nlpint_core`; with one, those of that lazy module."""

    optional_arguments = 1

    def run(self) -> list[nodes.Node]:
        import nlpint_core

        module = getattr(nlpint_core, self.arguments[0]) if self.arguments else nlpint_core
        names = [name for name in module.__all__ if name not in LAZY_MODULES]
        return self.parse_text_to_nodes("\n".join(entries(module, names)))
