"""Counters and memory pools.

Each makes its handle again if a host's own copy of the library has taken over in the meantime.
"""

from typing import Literal

from gprof import _core

_KINDS = ("delta", "absolute")


class Counter:
    """A number that the program keeps up to date, and that the `counters` switch samples.

    A "delta" counter is a running total, such as tokens made, and an "absolute" one is a level,
    such as a queue's length. The same definition again gives the same counter.
    """

    def __init__(
        self,
        category: str,
        name: str,
        *,
        kind: Literal["delta", "absolute"] = "delta",
        unit: str | None = None,
        description: str | None = None,
        stream_scale: int = 0,
    ) -> None:
        if kind not in _KINDS:
            raise ValueError(f"a counter is 'delta' or 'absolute', not {kind!r}")
        self._definition = (category, name, description, unit, _KINDS.index(kind), stream_scale)
        self._copy = _core.copy()
        self._handle = _core.counter_register(*self._definition)

    def _current(self) -> int:
        if self._copy != _core.copy():
            value = _core.counter_value(self._handle)
            self._copy, self._handle = _core.copy(), _core.counter_register(*self._definition)
            _core.counter_change(self._handle, value, False)
        return self._handle

    def add(self, amount: int = 1) -> None:
        _core.counter_change(self._current(), amount, True)

    def set(self, value: int) -> None:
        _core.counter_change(self._current(), value, False)

    @property
    def value(self) -> int:
        return _core.counter_value(self._current())


_RESERVE, _RELEASE, _ALLOC, _FREE, _RESET = range(5)


class Pool:
    """An allocator of the program's own, which the `memory` switch records.

    It reserves blocks, each known by its address or handle, and gives parts of them to tensors.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._copy, self._handle = _core.copy(), _core.pool_create(name)

    def _current(self) -> int:
        if self._copy != _core.copy():
            self._copy, self._handle = _core.copy(), _core.pool_create(self._name)
        return self._handle

    def reserve(self, block: int, size: int) -> None:
        _core.pool_event(_RESERVE, self._current(), block, 0, size)

    def release(self, block: int) -> None:
        _core.pool_event(_RELEASE, self._current(), block)

    def alloc(self, block: int, offset: int, size: int, name: str | None = None) -> None:
        _core.pool_event(_ALLOC, self._current(), block, offset, size, name)

    def free(self, block: int, offset: int) -> None:
        _core.pool_event(_FREE, self._current(), block, offset)

    def reset(self) -> None:
        """Frees every tensor. The blocks stay reserved."""
        _core.pool_event(_RESET, self._current())
