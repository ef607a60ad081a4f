"""Phases, spans and Mark. Steps, ranges and mark() are in the compiled module, for their speed."""

from collections.abc import Callable
from typing import Any, Literal, Self, TypeVar

from gprof import _core

_Function = TypeVar("_Function", bound=Callable[..., Any])


def phase(name: Literal["data", "forward", "backward", "update"]) -> _core.Scope:
    """A range that sets the phase, and bears its name."""
    return _core.range(name, phase=name)


class Mark:
    """An instant each time that a `with` block or a decorated function is entered.

    mark() cannot serve for these: it records at once, also where a function is only defined.
    """

    __slots__ = ("_detail", "_name")

    def __init__(self, name: str, detail: str | None = None) -> None:
        self._name, self._detail = name, detail

    def __enter__(self) -> None:
        _core.mark(self._name, self._detail)

    def __exit__(self, *exception: object) -> None:
        pass

    def __call__(self, function: _Function, /) -> _Function:
        from gprof._decorate import decorate

        return decorate(lambda: self, function)


class Span:
    """A stretch of time that may overlap others, and may end on any thread. It is nobody's op."""

    __slots__ = ("_name", "_tokens")

    def __init__(self, name: str) -> None:
        self._name = name
        self._tokens: list[int] = []

    def begin(self) -> Self:
        self._tokens.append(_core.span_begin(self._name))
        return self

    def end(self) -> None:
        """Ends the span. A second end is ignored."""
        if self._tokens:
            _core.span_end(self._tokens.pop())

    def __enter__(self) -> Self:
        return self.begin()

    def __exit__(self, *exception: object) -> None:
        self.end()

    def __call__(self, function: _Function, /) -> _Function:
        from gprof._decorate import decorate

        name = self._name
        return decorate(lambda: Span(name), function)


def span(name: str) -> Span:
    """A span, as a context manager, as a decorator, or with begin() and end()."""
    return Span(name)
