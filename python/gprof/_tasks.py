"""Scopes under asyncio.

The library knows threads, and tasks share one. So when a task's turn ends, what it has open is
suspended, and it is resumed when its next turn begins. A task that was made inside a scope adopts
that scope for as long as it is open.

The compiled module imports this at the first scope that is entered while gprof runs. Until then,
no event loop is touched.
"""

import threading
import weakref
from collections.abc import Callable
from contextvars import Context, ContextVar
from types import ModuleType
from typing import Any, NamedTuple

from gprof import _core
from gprof._imports import when_imported


class _Entered:
    """A scope that a task has entered. The tasks that it makes inherit these."""

    __slots__ = ("context", "is_open", "outer", "scope", "task_id")

    def __init__(self, scope: _core.Scope, task: object, outer: "_Entered | None") -> None:
        self.scope = scope
        self.task_id = id(task)
        self.outer = outer
        self.context = _core.context()
        self.is_open = True


class _Turn(NamedTuple):
    task: Any
    before: int  # the thread's position as the turn began
    own: int  # and after the inherited scope was adopted


class _Thread(threading.local):
    def __init__(self) -> None:
        # An eager task takes its first turn inside that of its maker.
        self.turns: list[_Turn] = []


_thread = _Thread()
_innermost: ContextVar[_Entered | None] = ContextVar("gprof_innermost", default=None)
_suspended: weakref.WeakKeyDictionary[Any, object] = weakref.WeakKeyDictionary()
_asyncio: Any = None


def _still_open(entered: _Entered | None) -> _Entered | None:
    while entered and not entered.is_open:
        entered = entered.outer
    return entered


def _begin_turn(task: Any, inherited: _Entered | None) -> None:
    while inherited and (not inherited.is_open or inherited.task_id == id(task)):
        inherited = inherited.outer
    before = _core.position()
    if inherited:
        inherited.context._begin()
    _thread.turns.append(_Turn(task, before, _core.position()))
    if suspended := _suspended.pop(task, None):
        _core.resume(suspended)


def _end_turn() -> None:
    task, before, own = _thread.turns.pop()
    if not task.done() and (suspended := _core.suspend(own)):
        _suspended[task] = suspended
    _core.unwind(before)


def _end_turns() -> None:
    while _thread.turns:
        _end_turn()


def _is_running(task: Any) -> bool:
    # In some releases of Python 3.12, get_coro() crashes on an eager task that has ended.
    return not task.done() and getattr(task.get_coro(), "cr_running", False)


def _catch_up() -> tuple[bool, Any]:
    """Whether a loop runs here, and its task. It makes up for turns that began or ended unseen."""
    loop = _asyncio and _asyncio._get_running_loop()
    task = _asyncio.current_task(loop) if loop else None
    turns = _thread.turns
    while turns and turns[-1].task is not task and not _is_running(turns[-1].task):
        _end_turn()
    if task and not (turns and turns[-1].task is task):
        _begin_turn(task, None)
    return bool(loop), task


def enter(scope: _core.Scope) -> bool:
    """Enters the scope, unless no loop runs on this thread."""
    in_loop, task = _catch_up()
    if in_loop:
        scope._begin()
    if task:
        _innermost.set(_Entered(scope, task, _still_open(_innermost.get())))
    return in_loop


def leave(scope: _core.Scope) -> bool:
    in_loop, task = _catch_up()
    if in_loop:
        scope._end()
        entered = _innermost.get()
        while entered and not (entered.scope is scope and entered.is_open):
            entered = entered.outer
        if entered and entered.task_id == id(task):
            entered.is_open, entered.outer = False, _still_open(entered.outer)
    return in_loop


def _before_callback(callback: object, inherited: _Entered | None) -> None:
    _end_turns()
    _core.expect_tasks()
    task = getattr(callback, "__self__", None) if inherited else None
    if task is not None and _asyncio.isfuture(task) and hasattr(task, "get_coro"):
        _begin_turn(task, inherited)


def _watch_asyncio(asyncio: ModuleType) -> None:
    global _asyncio
    _asyncio = asyncio
    run = asyncio.Handle._run

    def _run(self: Any) -> None:
        _before_callback(self._callback, self._context.get(_innermost))
        try:
            run(self)
        finally:
            _end_turns()

    asyncio.Handle._run = _run


def _watch_uvloop(uvloop: ModuleType) -> None:
    """Its handles are compiled, but every turn of a task is scheduled through this method."""
    call_soon = uvloop.Loop.call_soon

    def run(callback: Callable[..., object], *arguments: object) -> None:
        _before_callback(callback, _innermost.get())
        try:
            callback(*arguments)
        finally:
            _end_turns()

    def watched(
        self: Any, callback: Callable[..., object], *args: object, context: Context | None = None
    ) -> Any:
        return call_soon(self, run, callback, *args, context=context)

    uvloop.Loop.call_soon = watched


when_imported("asyncio", _watch_asyncio)
when_imported("uvloop", _watch_uvloop)
