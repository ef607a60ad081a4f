"""Keeping out of torch.compile's way.

Where a graph breaks, the compiler takes every Python function that runs for one to compile. Where
it does not, it follows our wrappers, so each begins by asking is_compiling(), which it takes for a
constant.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import torch

_Function = TypeVar("_Function", bound=Callable[..., Any])
_frames = torch._C._dynamo.eval_frame

is_compiling: Callable[[], bool] = torch.compiler.is_compiling


def _skip(function: _Function, callees: object) -> _Function:
    strategy = _frames._FrameExecStrategy(_frames._FrameAction.SKIP, callees)
    _frames.set_code_exec_strategy(function.__code__, strategy)
    return function


def is_being_traced() -> bool:
    """Whether the compiler runs code on fake tensors. Before 2.13, is_compiling() misses that."""
    return torch._guards.TracingContext.try_get() is not None


def hidden(function: _Function) -> _Function:
    """The compiler leaves this function alone, and all that it calls."""
    return _skip(function, _frames._FrameAction.SKIP)


def transparent(function: _Function) -> _Function:
    """The compiler leaves this function alone, but not what it calls."""
    return _skip(function, _frames._FrameAction.DEFAULT)
