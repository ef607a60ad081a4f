"""Adapters give gprof the layers, steps and tensors of a program that does not know about it.

Each module or package here is named for its framework, and is loaded when the program has imported
that. It imports nothing of the framework before `install` is called, and has:

    FIRST, LAST   the (major, minor) versions that it knows, and so all between them
    install()     puts its hooks in; they stay, and do next to nothing while all is off
"""

import importlib
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import ParamSpec, TypeVar

from gprof import _core
from gprof._imports import when_imported

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_is_loaded = False


def note(code: str, text: str) -> None:
    """Says, in the trace and on standard error, what an adapter leaves out."""
    _core.note(code, text)
    print(f"gprof: {text}", file=sys.stderr)


def guarded(hook: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result | None]:
    """For a hook that runs none of the program's work: if it raises, it gives None from then on.

    A fault of ours then costs the program one note, and not its run.
    """
    has_failed = False

    def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result | None:
        nonlocal has_failed
        try:
            return None if has_failed else hook(*arguments, **keywords)
        except RecursionError:
            raise  # It is the program's, which has merely run out of stack in our frame.
        except Exception as error:
            has_failed = True
            name = f"{hook.__module__}.{hook.__qualname__}"
            note("adapter_failed", f"{name} is left out from here on, since it raised {error!r}")
            return None

    return call


def _version_of(framework: ModuleType) -> str:
    if version := getattr(framework, "__version__", None):
        return str(version)
    from importlib import metadata

    try:
        return metadata.version(framework.__name__)
    except metadata.PackageNotFoundError:
        return "of an unknown version"


def _adapt(framework: ModuleType) -> None:
    import re

    name, version = framework.__name__, _version_of(framework)
    try:
        adapter = importlib.import_module(f"{__name__}.{name}")
        numbers = re.match(r"(\d+)\.(\d+)", version)
        if numbers and adapter.FIRST <= (int(numbers[1]), int(numbers[2])) <= adapter.LAST:
            adapter.install()
            return
        first, last = ("{}.{}".format(*each) for each in (adapter.FIRST, adapter.LAST))
        reason = f"its adapter knows {first if first == last else f'{first} to {last}'}"
    except Exception as error:  # The program's import must succeed whatever we make of it.
        reason = f"its adapter failed with {error!r}"
    note("adapter_skipped", f"{name} {version} is profiled without its layers' names: {reason}")


def load() -> None:
    """Installs the adapters of the frameworks that are imported, and later those of the others.

    GPROF_ADAPTERS, if it is set, lists the only ones to load, or is "none".
    """
    global _is_loaded
    if _is_loaded:
        return
    _is_loaded = True
    names = {entry.removesuffix(".py") for entry in os.listdir(__path__[0]) if entry[0].isalpha()}
    if wanted := set(os.getenv("GPROF_ADAPTERS", "").lower().replace(",", " ").split()):
        for unknown in sorted(wanted - names - {"none"}):
            known = ", ".join(sorted(names))
            note("adapter_skipped", f"GPROF_ADAPTERS names {unknown!r}, which is not among {known}")
        names &= wanted
    for name in sorted(names):
        when_imported(name, _adapt)
