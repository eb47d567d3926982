"""Describing the public interface as data, so that two commits can be compared."""

import inspect

import nlpint_core as nl


def _parameters(function):
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def _describe(name, member):
    if not inspect.isclass(member):
        yield name, _parameters(member) if callable(member) else repr(member).split(" at 0x")[0]
        return
    yield name, [] if issubclass(member, BaseException) else _parameters(member)
    for field in getattr(member, "__dataclass_fields__", []):
        if not field.startswith("_"):
            yield f"{name}.{field}", []
    for owner in member.__mro__:
        if owner.__module__.startswith("nlpint"):
            for key in vars(owner):
                if not key.startswith("_") and not key.endswith("_request"):
                    value = getattr(member, key)
                    yield f"{name}.{key}", _parameters(value) if callable(value) else []


def names():
    """Each public name, with its parameters, or its value if it is a constant."""
    found = {}
    for name in nl.__all__:
        member = getattr(nl, name)
        if inspect.ismodule(member):
            for inner in member.__all__:
                found |= _describe(f"{name}.{inner}", getattr(member, inner))
        else:
            found |= _describe(name, member)
    return found


def flags(parser):
    """Each command's arguments, with their defaults and choices."""
    commands = next(action.choices for action in parser._actions if action.dest == "command")
    return {
        f"{name} {flag}": [action.default, list(action.choices or [])]
        for name, command in {"nlpint": parser, **commands}.items()
        for action in command._actions
        for flag in action.option_strings or [action.dest]
    }
