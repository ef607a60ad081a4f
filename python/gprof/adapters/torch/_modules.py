"""A range around each call of a module.

PyTorch's global hooks would cost several times as much, and the compiler would trace them. So the
method that every call goes through is wrapped instead.
"""

import functools
import sys
from threading import get_ident
from typing import Any

import torch

from gprof import _core, adapters
from gprof._core import active, dump_flags
from gprof._tensors import HOST_DUMP
from gprof.adapters.torch import _backward, _names, _outputs, _steps
from gprof.adapters.torch._compiler import hidden, is_being_traced, is_compiling, transparent
from gprof.adapters.torch._thread import OUTSIDE, State, forward_threads, local

_next_node_number = torch.autograd._get_sequence_nr
_known = _names.known

# Modules that run in the data phase, or again in the backward one, leave the phase as it is.
_PHASES_TO_KEEP = (_steps.DATA, _steps.FORWARD, _steps.BACKWARD)

_Scope = _core.Scope | _backward.Recomputation


def _outermost_scope(state: State, named: _names.Named) -> _Scope:
    if run := _backward.recomputing_pass(state):
        return _backward.Recomputation(run, named.name, named.scope)
    if not named.is_forward:
        return named.scope
    if torch.is_grad_enabled():
        forward_threads.add(get_ident())
    if _core.where()[1] in _PHASES_TO_KEEP:
        return named.scope
    return _core.range(named.name, phase="forward")


@hidden
@adapters.guarded
def _enter(state: State, module: Any) -> _Scope | None:
    if state.step_is_due and _steps.has_optimizer and not is_being_traced():
        _steps.before_work(state, module)
    if not active():
        return None
    outer = state.call
    named = _known.get(id(module))
    if not named:
        if is_being_traced() or _names.is_generated(module):
            return None
        named = _names.name(module, outer[0])
    if outer is OUTSIDE:
        scope = _outermost_scope(state, named)
        _steps.note_forward()
    elif named.scope is outer[0].scope:
        return None  # What torch.compile wraps has the wrapper's name.
    else:
        scope = named.scope
    state.move_to((named, outer, outer[2] + 1), _next_node_number())
    scope._begin()
    return scope


def install() -> None:
    call = torch.nn.Module._call_impl
    hidden(State.move_to)
    hidden(type(local).__init__)

    @functools.wraps(call)
    @transparent
    def _call_impl(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if is_compiling():
            return call(self, *arguments, **keywords)
        state = local.state
        outer = state.call
        scope = _enter(state, self)
        if scope is None:
            return call(self, *arguments, **keywords)
        try:
            if dump_flags() & HOST_DUMP:
                return _outputs.call_and_dump(state, call, self, arguments, keywords)
            return call(self, *arguments, **keywords)
        finally:
            scope._end()
            state.move_to(outer, _next_node_number())

    torch.nn.Module._call_impl = _call_impl

    # The compiler goes straight to forward() only while this is the method that it saw at import.
    for name in ("torch._dynamo.utils", "torch._dynamo.variables.nn_module"):
        if compiler := sys.modules.get(name):
            vars(compiler)["unpatched_nn_module_call_impl"] = _call_impl
