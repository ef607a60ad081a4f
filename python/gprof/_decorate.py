"""Scopes as decorators. A wrapper is of the same sort as its function, as frameworks expect."""

import functools
import inspect
import types
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

from gprof import _core

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Maker = Callable[[], AbstractContextManager[object, None]]


def _plain(make: _Maker, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        with make():
            return function(*arguments, **keywords)

    return call


def _coroutine(make: _Maker, function: Callable[..., Any]) -> Callable[..., Any]:
    async def call(*arguments: Any, **keywords: Any) -> Any:
        with make():
            return await function(*arguments, **keywords)

    return call


# A generator's scope is entered anew for each value, since its consumer's work is not its own.
# The value passes through a list, so that it is freed as soon as the consumer has let go of it.
def _generator(make: _Maker, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        inner = function(*arguments, **keywords)
        advance, given = inner.send, None
        while True:
            try:
                with make():
                    value = [advance(given)]
            except StopIteration as stop:
                return stop.value
            try:
                advance, given = inner.send, (yield value.pop())
            except GeneratorExit:
                inner.close()
                raise
            except BaseException as error:
                advance, given = inner.throw, error

    return call


def _async_generator(make: _Maker, function: Callable[..., Any]) -> Callable[..., Any]:
    async def call(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        inner = function(*arguments, **keywords)
        advance, given = inner.asend, None
        while True:
            try:
                with make():
                    value = [await advance(given)]
            except StopAsyncIteration:
                return
            try:
                advance, given = inner.asend, (yield value.pop())
            except GeneratorExit:
                await inner.aclose()
                raise
            except BaseException as error:
                advance, given = inner.athrow, error

    return call


def decorate(make: _Maker, function: _Function) -> _Function:
    """Has each call of the function run inside what `make` gives."""
    if isinstance(function, staticmethod | classmethod):
        return cast(_Function, type(function)(decorate(make, function.__func__)))
    if not callable(function) or isinstance(function, type):
        raise TypeError(f"only a function can be decorated, not {function!r}")
    if inspect.iscoroutinefunction(function):
        wrap = _coroutine
    elif inspect.isasyncgenfunction(function):
        wrap = _async_generator
    elif inspect.isgeneratorfunction(function):
        wrap = _generator
    else:
        wrap = _plain
    # The attributes of an object that is merely callable, such as a model, are not for copying.
    updated = ("__dict__",) if isinstance(function, types.FunctionType) else ()
    return cast(_Function, functools.wraps(function, updated=updated)(wrap(make, function)))


def with_scope(scope: _core.Scope, function: _Function) -> _Function:
    return decorate(lambda: scope, function)


def with_own_name(function: _Function) -> _Function:
    name = getattr(function, "__qualname__", type(function).__qualname__)
    return with_scope(_core.range(name), function)


def pickled(maker: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
    """What a scope's __reduce__ gives."""
    return functools.partial(getattr(_core, maker), **keywords), arguments
