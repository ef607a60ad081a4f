"""Switches, config, and the life of a recording."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gprof import _core, _processes, _traces, adapters

# In the order of their bits.
PROFILING = ("training_trace", "host", "api", "task_time", "device", "memory", "counters")
DUMP = ("data", "overflow", "exception", "lite_exception", "host")


class Switches(NamedTuple):
    profiling: frozenset[str]
    dump: frozenset[str]


def switches() -> Switches:
    """The switches in force: with those that others imply, and without what a window holds off."""

    def named(names: tuple[str, ...], bits: int) -> frozenset[str]:
        return frozenset(name for place, name in enumerate(names) if bits >> place & 1)

    return Switches(named(PROFILING, _core.profiling_flags()), named(DUMP, _core.dump_flags()))


def _word(given: str | Iterable[str], every: tuple[str, ...], value: bool) -> dict[str, bool]:
    """Unknown names are passed on, since the library's refusal gives the nearest valid one."""
    word: dict[str, bool] = {}
    for text in [given] if isinstance(given, str) else given:
        if not isinstance(text, str):
            raise TypeError(f"a switch is named by a str, not by {text!r}")
        for name in text.lower().replace(",", " ").split():
            word |= dict.fromkeys(every if name == "all" else [name], value)
    return word


def enable(
    *profiling: str,
    dump: str | Iterable[str] = (),
    output: str | os.PathLike[str] | None = None,
) -> None:
    """Turns switches on, and loads the adapters. With no names, it takes `gprofctl run`'s set."""
    if not profiling and not dump:
        profiling = ("training_trace", "host", "device", "memory")
    config: dict[str, Any] = {
        "profiling": _word(profiling, PROFILING, True),
        "dump": _word(dump, DUMP, True),
    }
    configure(config if output is None else config | {"output": output})


def disable(*profiling: str, dump: str | Iterable[str] = ()) -> None:
    """Turns switches off, or with no names all of them. The trace stays open."""
    if not profiling and not dump:
        profiling, dump = PROFILING, DUMP
    if _core.is_running():
        configure(
            {"profiling": _word(profiling, PROFILING, False), "dump": _word(dump, DUMP, False)}
        )


def configure(config: Mapping[str, Any] | str | os.PathLike[str]) -> None:
    """Applies a config, or the JSON file at a path: all of it, or none. It loads the adapters."""
    if isinstance(config, str | os.PathLike):
        path = os.path.abspath(config)
        _core.configure_file(os.fsencode(path))
        _processes.hand_down(configure, path)
    else:
        import json

        text = json.dumps(dict(config), ensure_ascii=False, allow_nan=False, default=os.fspath)
        _core.configure_json(os.fsencode(text))
        applied = json.loads(text)
        _processes.hand_down(configure, applied)
        _traces.notice_output(applied)
    adapters.load()


def pause() -> None:
    """Holds the profiling switches off, without forgetting which were on. Dumps go on."""
    _core.set_paused(True)


def resume() -> None:
    """Undoes pause()."""
    _core.set_paused(False)


def trigger(reason: str | None = None) -> None:
    """Has the flight recorder write out the last seconds."""
    _core.trigger(reason)


def shutdown() -> None:
    """Turns every switch off, forgets the config and completes the trace, as the exit would."""
    _processes.hand_down_nothing()
    _core.shutdown()
