"""Keeps, with what a TinyJit has captured, the origin of each call.

The ranges that the captured function opens do not run again, so they become part of the origins.
Equal calls on the same buffers are one node, so a call is known only by its place in the order.
"""

import functools
import threading
from itertools import takewhile
from typing import Any

from tinygrad.engine import jit
from tinygrad.uop.ops import Ops, UOp

from gprof import _core
from gprof.adapters.tinygrad import schedule, sites
from gprof.adapters.tinygrad.schedule import Origin, Origins, Range

_ORIGINS = "gprof_origins"  # In a capture's __dict__, which tinygrad does not pickle.

_Captured = tuple[tuple[Range, ...], Origin | None]  # a call's open ranges, and its origin


class _State(threading.local):
    def __init__(self) -> None:
        self.captured: list[_Captured] = []
        self.lowered: Origins = []


_state = _State()


def batched_in(call: UOp) -> tuple[UOp, ...]:
    """The calls of a device's graph, and none for any other call."""
    code = call.src[0]
    return code.src[0].src if code.op is Ops.CUSTOM_FUNCTION and code.arg == "graph" else ()


def _shared(*paths: tuple[Range, ...]) -> tuple[Range, ...]:
    levels = takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))
    return tuple(level[0] for level in levels)


def _within_function(captured: list[_Captured]) -> Origins:
    """The ranges that are still open are the caller's. While all is off, there is no telling."""
    outside, found = _core.open_ranges(), []
    for around, origin in captured:
        own = around[len(_shared(around, outside)) :] if _core.active() else ()
        found.append(origin and origin._replace(ranges=own + origin.ranges))
    return found


def _of_batch(batch: Origins) -> Origin:
    """A training step's graph is under the step's function, though only a part is `backward`."""
    paths = [origin.ranges for origin in batch if origin]
    forward = (tuple(each for each in path if each != (sites.BACKWARD, None)) for path in paths)
    ranges = max(_shared(*paths), _shared(*forward), key=len)
    return Origin(ranges, "tinygrad graph", None)


def install() -> None:
    add, prune, lower = jit._TinyJit.add_linear, jit.prune_linear, jit.jit_lower
    replay = jit.CapturedJit.__call__

    def add_linear(self: Any, linear: UOp, variables: Any) -> None:
        if not self._linears:
            _state.captured = []
        around = _core.open_ranges()
        _state.captured += [(around, origin) for origin in schedule.latest_origins(linear)]
        add(self, linear, variables)

    def prune_linear(linear: UOp, needed: set[UOp]) -> tuple[UOp, UOp]:
        kept, once = prune(linear, needed)
        captured, _state.captured = _state.captured, []
        pruned: list[_Captured] = []
        for call, each in zip(linear.src, captured, strict=False):
            is_pruned = len(pruned) < len(once.src) and once.src[len(pruned)] is call
            (pruned if is_pruned else _state.captured).append(each)
        schedule.origins[once] = _within_function(pruned)
        return kept, once

    def jit_lower(linear: UOp, *arguments: Any) -> UOp:
        captured, _state.captured = _state.captured, []
        lowered: UOp = lower(linear, *arguments)
        origins = iter(_within_function(captured))
        _state.lowered = [
            _of_batch([next(origins, None) for _ in batch]) if batch else next(origins, None)
            for batch in map(batched_in, lowered.src)
        ]
        return lowered

    @functools.wraps(replay)
    def call(self: Any, *arguments: Any) -> Any:
        if _ORIGINS not in vars(self):  # A capture is run as soon as it is lowered.
            vars(self)[_ORIGINS], _state.lowered = _state.lowered, []
        if _core.active():
            schedule.origins[self.linear] = vars(self)[_ORIGINS]
        return replay(self, *arguments)

    jit._TinyJit.add_linear = add_linear
    jit.CapturedJit.__call__ = call
    vars(jit).update(prune_linear=prune_linear, jit_lower=jit_lower)
