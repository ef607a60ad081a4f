"""Steps, and the phases `data` and `update`.

A step begins when a model is first called with gradients, in a program that has an optimizer, and
ends with the optimizer's step. Steps are followed while all is off too, since a window counts them.
"""

import functools
import itertools
import sys
import weakref
from typing import Any

import torch
from torch.optim import optimizer as optimizers
from torch.utils.data import dataloader

from gprof import _core, adapters
from gprof.adapters.torch._compiler import hidden, is_compiling, transparent
from gprof.adapters.torch._thread import State, local

# As in gprof_phase.
DATA, FORWARD, BACKWARD = 1, 2, 3

has_optimizer = False
_numbers = itertools.count()
_steps_begun = 0
_data_scope = _core.range("data", phase="data")

# Where several optimizers share a step, it must last until the last one has run. These are the ones
# that another came straight after, the last time.
_followed: "weakref.WeakSet[Any]" = weakref.WeakSet()
_just_stepped: "weakref.ref[Any] | None" = None


def note_forward() -> None:
    global _just_stepped
    _just_stepped = None


def _is_updating(state: State) -> bool:
    """Whether an optimizer's step runs. One that has raised got no second hook, and ends here."""
    while state.updates:
        frame: Any = sys._getframe()
        while frame and frame is not state.updates[-1][0]:
            frame = frame.f_back
        if frame:
            return True
        _core.unwind(state.updates.pop()[1])
        _end(state)
    return False


@adapters.guarded
def begin(state: State) -> None:
    """Begins a step, unless the program or its host marks steps itself."""
    global _steps_begun
    if _is_updating(state):
        return  # An optimizer such as L-BFGS runs the model within its own step.
    _end(state)
    note_forward()
    state.step_is_due = False
    is_in_step, _, begun_by_all = _core.where()
    if not is_in_step and begun_by_all == _steps_begun:
        _steps_begun += 1
        state.step = _core.step(next(_numbers))
        state.step.begin()


def _end(state: State) -> None:
    if state.step:
        state.step.end()
        state.step = None


def before_module(state: State, module: Any) -> None:
    if state.updates and _is_updating(state):
        return
    if torch.is_grad_enabled() and any(each.requires_grad for each in module.parameters()):
        begin(state)


@hidden
@adapters.guarded
def _begin_update(optimizer: Any) -> None:
    state = local.state
    earlier = _just_stepped and _just_stepped()
    if not _is_updating(state):
        if earlier is not None and earlier is not optimizer:
            _followed.add(earlier)
        elif state.step_is_due:
            begin(state)
    state.updates.append((sys._getframe(2), _core.position()))
    state.step_is_due = True
    _core.range(f"{type(optimizer).__name__}.step", phase="update")._begin()


@hidden
@adapters.guarded
def _end_update(optimizer: Any) -> None:
    global _just_stepped
    state = local.state
    if not _is_updating(state):
        return
    _core.unwind(state.updates.pop()[1])
    if state.updates:
        return  # Another optimizer wraps this one.
    _just_stepped = weakref.ref(optimizer)
    if optimizer in _followed:
        _followed.discard(optimizer)
    else:
        _end(state)


def _is_in_use(kind: Any) -> bool:
    return getattr(kind.step, "hooked", False) or any(map(_is_in_use, kind.__subclasses__()))


@transparent
def _before_step(optimizer: Any, arguments: object, keywords: object) -> None:
    if not is_compiling():
        _begin_update(optimizer)


@transparent
def _after_step(optimizer: Any, arguments: object, keywords: object) -> None:
    if not is_compiling():
        _end_update(optimizer)


def install() -> None:
    global has_optimizer
    patch_step = optimizers.Optimizer._patch_step_function
    next_batch = dataloader._BaseDataLoaderIter.__next__

    # Each optimizer calls this as it is made or unpickled.
    @functools.wraps(patch_step)
    @hidden
    def _patch_step_function(self: Any) -> None:
        global has_optimizer
        has_optimizer = True
        patch_step(self)

    @functools.wraps(next_batch)
    @transparent
    def __next__(self: Any) -> Any:
        if is_compiling():
            return next_batch(self)
        with _data_scope:
            return next_batch(self)

    optimizers.Optimizer._patch_step_function = _patch_step_function
    dataloader._BaseDataLoaderIter.__next__ = __next__
    optimizers.register_optimizer_step_pre_hook(_before_step)
    optimizers.register_optimizer_step_post_hook(_after_step)
    has_optimizer = _is_in_use(optimizers.Optimizer)
