"""A folder of finished searches, each under a name made from all that decides its result."""

import hashlib
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any

from ..arithmetic.digests import digest
from ..support.documents import read_document, write_document
from ..support.files import FilePath
from .documents import search_document, search_from
from .problem import SETTINGS, Problem
from .record import Search

FORMAT, VERSION = "nlpint-search", 1


def _additions(problem: Problem) -> list[Any]:
    """What a subclass brings: its name, its code, and its attributes."""
    import joblib

    found: list[Any] = []
    for kind in type(problem).__mro__[: type(problem).__mro__.index(Problem)]:
        found.append(kind.__qualname__)
        for name, member in vars(kind).items():
            if code := getattr(member, "__code__", None):
                constants = [each for each in code.co_consts if isinstance(each, int | float | str)]
                found.append((name, code.co_code, code.co_names, constants))
            elif isinstance(member, int | float | str) and not name.startswith("__"):
                found.append((name, member))
    inherited = {*Problem.__annotations__, "initial"}
    for name in sorted(vars(problem).keys() - inherited):
        with suppress(Exception):  # what cannot be hashed is left to the check on resuming
            found.append((name, joblib.hash(vars(problem)[name])))
    return found


class Checkpoint:
    def __init__(self, folder: FilePath, problem: Problem, *plan: Any) -> None:
        self._folder = Path(folder)
        if self._folder.exists() and not self._folder.is_dir():
            raise ValueError(f"checkpoint must be a folder, and {folder} is a file")
        self._folder.mkdir(parents=True, exist_ok=True)
        data = [
            (each.X.shape, digest(each.X, each.y, each.shares))
            for each in (problem.training, problem.scoring)
        ]
        self._common = data, _additions(problem), plan

    def _path(self, problem: Problem) -> Path:
        settings = [getattr(problem, name) for name in SETTINGS if name != "protocol"]
        about = repr((self._common, settings, astuple(problem.protocol)))
        return self._folder / f"{hashlib.sha256(about.encode()).hexdigest()[:32]}.json"

    def get(self, problem: Problem) -> Search | None:
        """A file that is missing or damaged means only that its search is run again."""
        path = self._path(problem)

        def build(document: Any) -> Search | None:
            return search_from(document) if document.get("key") == path.stem else None

        with suppress(FileNotFoundError, ValueError):
            return read_document(path, FORMAT, VERSION, build, "a search")
        return None

    def put(self, problem: Problem, search: Search) -> None:
        path = self._path(problem)
        write_document(path, FORMAT, VERSION, {"key": path.stem, **search_document(search)})
