"""Modules that have moved since a release, and that pickles or installed scripts still name."""

from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    "nlpint.application": "nlpint.model",
    "nlpint.application.classifier": "nlpint.classifier",
    "nlpint.application.cli": "nlpint.cli",
    "nlpint.application.encoding": "nlpint.model.encoding",
    "nlpint.application.frames": "nlpint.tabular.frames",
    "nlpint.application.model": "nlpint.model.fitted",
    "nlpint.upper.shrinking": "nlpint.integer.shrinking",
}


class MovedModules:
    """Finds a module under its former name."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave it to Python."""

    def exec_module(self, module: ModuleType) -> None:
        moved = vars(import_module(MOVED[module.__name__]))
        vars(module).update({name: moved[name] for name in moved if not name.startswith("_")})
