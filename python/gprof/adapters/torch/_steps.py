"""Steps, and the phase `update`.

A step begins when a model is first called with gradients, in a program that has an optimizer, and
ends with the optimizer's step, or else as the next begins. Steps are followed while all is off
too, since a window counts them.
"""

import atexit
import functools
import gc
import itertools
import sys
import weakref
from typing import Any

import torch
from torch.optim import optimizer as optimizers

from gprof import _core, adapters
from gprof.adapters.torch._compiler import hidden, is_compiling, transparent
from gprof.adapters.torch._names import parameters_of
from gprof.adapters.torch._thread import State, local

# As in gprof_phase.
DATA, FORWARD, BACKWARD = 1, 2, 3

has_optimizer = False
_optimizers: "weakref.WeakSet[Any]" = weakref.WeakSet()
_numbers = itertools.count()
_steps_begun = 0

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


def _begin(state: State) -> None:
    """Begins a step, unless the program or its host marks steps itself."""
    global _steps_begun
    _end(state)
    note_forward()
    is_in_step, _, begun_by_all = _core.where()
    if not is_in_step and begun_by_all == _steps_begun:
        _steps_begun += 1
        state.step = _core.step(next(_numbers))
        state.step.begin()


def _end(state: State) -> None:
    if state.step:
        state.step.end()
    state.step, state.has_updated, state.versions = None, False, None


def _versions() -> list[tuple[int, int]]:
    """How often a parameter of each optimizer has been changed in place."""
    versions = []
    for optimizer in list(_optimizers):
        groups = getattr(optimizer, "param_groups", ())
        parameters = (each for group in groups for each in group["params"])
        trained = (each for each in parameters if each.requires_grad and not each.is_inference())
        if (first := next(trained, None)) is not None:
            versions.append((id(first), first._version))
    return versions


def _is_complete(state: State) -> bool:
    """A compiled optimizer calls no hook, so only the parameters show that it has run."""
    now = dict(_versions()) if state.versions else {}
    changes = (now.get(key, version) != version for key, version in state.versions or ())
    return state.has_updated or any(changes)


@hidden
@adapters.guarded
def before_work(state: State, module: Any = None) -> None:
    """For a module's call or a backward pass, while a step is due."""
    if state.updates and _is_updating(state):
        return  # An optimizer such as L-BFGS runs the model within its own step.
    if module is not None and not (
        torch.is_grad_enabled() and any(each.requires_grad for each in parameters_of(module))
    ):
        return
    state.step_is_due = False
    if not state.step or _is_complete(state):
        _begin(state)


@hidden
@adapters.guarded
def expect_update(state: State) -> None:
    if state.step and not state.updates:
        state.step_is_due, state.versions = True, _versions()


@hidden
@adapters.guarded
def _begin_update(optimizer: Any, frame: object) -> None:
    state = local.state
    earlier = _just_stepped and _just_stepped()
    if not _is_updating(state):
        if earlier is not None and earlier is not optimizer:
            _followed.add(earlier)
        elif not state.step or state.has_updated:
            _begin(state)
    state.updates.append((frame, _core.position()))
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
    state.has_updated = True
    if optimizer in _followed:
        _followed.discard(optimizer)
    else:
        _end(state)


@hidden
@adapters.guarded
def _end_scaled_step() -> None:
    """A GradScaler skips the optimizer if a gradient has overflowed. The turn is over even so."""
    state = local.state
    if not _is_updating(state):
        _end(state)


def _end_last_step() -> None:
    """At exit. A step that no optimizer has run in stays unfinished."""
    state = local.state
    if _is_complete(state):
        _end(state)


@transparent
def _before_step(optimizer: Any, arguments: object, keywords: object) -> None:
    if not is_compiling():
        _begin_update(optimizer, sys._getframe(1))


@transparent
def _after_step(optimizer: Any, arguments: object, keywords: object) -> None:
    if not is_compiling():
        _end_update(optimizer)


def _notice(optimizer: Any) -> None:
    global has_optimizer
    has_optimizer = True
    _optimizers.add(optimizer)


def install() -> None:
    patch_step = optimizers.Optimizer._patch_step_function

    # Each optimizer calls this as it is made or unpickled.
    @functools.wraps(patch_step)
    @hidden
    def _patch_step_function(self: Any) -> None:
        _notice(self)
        patch_step(self)

    update_scale = torch.amp.GradScaler.update

    @functools.wraps(update_scale)
    @transparent
    def update(self: Any, *arguments: Any, **keywords: Any) -> None:
        update_scale(self, *arguments, **keywords)
        if not is_compiling() and self.is_enabled():
            _end_scaled_step()

    torch.amp.GradScaler.update = update
    optimizers.Optimizer._patch_step_function = _patch_step_function
    optimizers.register_optimizer_step_pre_hook(_before_step)
    optimizers.register_optimizer_step_post_hook(_after_step)
    atexit.register(_end_last_step)
    for each in gc.get_objects():
        if optimizers.Optimizer in type(each).__mro__:
            _notice(each)
