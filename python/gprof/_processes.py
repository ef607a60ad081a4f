"""Child processes: they record as their parent does, and complete their traces."""

import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from gprof import _core
from gprof._imports import when_imported

# The calls that have brought this process's config about, each with its one argument.
_calls: list[tuple[Callable[[Any], None], Any]] = []


def _merged(earlier: Any, later: Any) -> Any:
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    return earlier | {key: _merged(earlier.get(key), value) for key, value in later.items()}


def hand_down(function: Callable[[Any], None], config: dict[str, Any] | str) -> None:
    """Has the children that are spawned from now on make this call too."""
    if _calls and isinstance(config, dict) and isinstance(_calls[-1][1], dict):
        config = _merged(_calls.pop()[1], config)
    elif (function, config) in _calls:
        _calls.remove((function, config))
    _calls.append((function, config))


def hand_down_nothing() -> None:
    _calls.clear()


def _inherit(calls: list[tuple[Callable[[Any], None], Any]]) -> "_Inheritance":
    for function, config in calls:
        try:
            function(config)
        except Exception as error:  # The child's work matters more than its trace.
            print(f"gprof: a child process is not recorded: {error}", file=sys.stderr)
    return _Inheritance()


class _Inheritance:
    """Takes effect in the process that unpickles it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _inherit, (_calls,)


def _join(process: ModuleType) -> None:
    # Every Process gets a copy of this, which `spawn` and `forkserver` pickle for the child.
    process.current_process()._config["gprof"] = _Inheritance()


def leave_out(process: Any) -> Any:
    """Keeps the config from a Process that is yet to be spawned."""
    process._config.pop("gprof", None)
    return process


_real_exit = os._exit


def _exit(status: int) -> NoReturn:
    _core.finish_before_exit()
    _real_exit(status)


def _finish_at_exit() -> None:
    """A forked child leaves through os._exit(), which runs no exit handler."""
    global _real_exit
    if os._exit is not _exit:
        _real_exit, os._exit = os._exit, _exit


def watch() -> None:
    when_imported("multiprocessing.process", _join)
    os.register_at_fork(after_in_child=_finish_at_exit)
    forkserver = sys.modules.get("multiprocessing.forkserver")
    if forkserver and "multiprocessing.forkserver import main" in " ".join(sys.orig_argv):
        _finish_at_exit()  # The server's fork came before this import.
