"""The modules' ranges again, as autograd runs the nodes that each of them made.

Autograd runs one device's nodes in the reverse of the order in which they were made. So it is
enough to hook the first node of each stretch that belongs to one call of a module. The hooks run
on autograd's own thread for that device, which adopts the caller's context.
"""

import functools
import sys
from collections.abc import Iterable
from threading import get_ident
from typing import Any

import torch

from gprof import _core, adapters
from gprof.adapters.torch import _steps
from gprof.adapters.torch._compiler import hidden, is_being_traced, is_compiling, transparent
from gprof.adapters.torch._thread import OUTSIDE, Call, State, forward_threads, local

_Leaf = torch._C._functions.AccumulateGrad
_backward_scope = _core.range("backward", phase="backward")
_recompute_scope = _core.range("recompute")

# A thread that runs backward passes itself is taken to build only the graphs of those.
_backward_threads: set[int] = set()


class _Pass:
    """One run of autograd's engine."""

    def __init__(self, keeps_graph: bool) -> None:
        self.keeps_graph = keeps_graph
        self.caller = get_ident()
        self.context = _core.context()
        self.is_over = False
        self.has_callback = False
        self.calls: dict[int, Call] = {}  # where each of its threads is
        self.positions: dict[int, int] = {}
        self.handles: list[Any] = []

    @hidden
    @adapters.guarded
    def join(self) -> Call | None:
        if self.is_over:
            return None
        thread = get_ident()
        passes = local.state.passes
        while passes and passes[-1].is_over:  # An exception has kept it from leaving.
            passes[-1].leave()
        passes.append(self)
        _backward_threads.add(thread)
        self.positions[thread] = _core.position()
        if thread != self.caller:
            self.context._begin()
        if not self.has_callback:
            self.has_callback = True
            torch.autograd.Variable._execution_engine.queue_callback(self.leave)
        return OUTSIDE

    @hidden
    def leave(self, *gradients: object) -> None:
        thread = get_ident()
        self.calls.pop(thread, None)
        if (position := self.positions.pop(thread, None)) is not None:
            _core.unwind(position)
            local.state.passes.remove(self)


class Recomputation:
    """The scope of a module that checkpointing runs again, in the range `recompute`.

    Whichever node first needs a tensor sets that off. So the pass steps out of that node's modules
    meanwhile, or they would be charged for the whole of the checkpointed part.
    """

    def __init__(self, run: _Pass, name: str, scope: _core.Scope) -> None:
        self.move = functools.partial(_core.move_to_call, run.calls, run.join)
        self.scope = scope
        self.interrupted = self.holder = run.calls[get_ident()]
        while self.holder is not OUTSIDE and not f"{name}.".startswith(f"{self.holder[0].name}."):
            self.holder = self.holder[1]

    def _begin(self) -> None:
        self.move(self.holder)
        _recompute_scope._begin()
        self.scope._begin()

    @hidden
    def _end(self) -> None:
        self.scope._end()
        _recompute_scope._end()
        self.move(self.interrupted)


def recomputing_pass(state: State) -> _Pass | None:
    """For a module's call that lies in no other. A pass turns gradients on only to recompute."""
    run = state.passes[-1] if state.passes and torch.is_grad_enabled() else None
    return run if run and get_ident() in run.calls else None


def _root_node(root: Any) -> Any:
    return root.grad_fn if isinstance(root, torch.Tensor) else root.node


def _knows_its_nodes() -> bool:
    """Each thread numbers its nodes from 0, so another's would be taken for those of this one."""
    _backward_threads.add(get_ident())
    strangers = forward_threads - _backward_threads
    forward_threads.clear()
    if strangers:
        adapters.note(
            "adapter_partial",
            "a model ran on another thread than backward(), so that pass has no module names",
        )
    return not strangers


@adapters.guarded
def _hook(run: _Pass, state: State, roots: Iterable[Any], is_pruned: bool) -> None:
    numbers, calls = (state.numbers, state.calls) if _knows_its_nodes() else ([0], [OUTSIDE])
    devices = {root.get_device() for root in roots if isinstance(root, torch.Tensor)}
    first = [node for node in set(map(_root_node, roots)) if node and type(node) is not _Leaf]
    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
        carrier = torch.Tensor()
    move = functools.partial(_core.move_to_call, run.calls, run.join)
    # Several devices have a thread each. And with chosen inputs, any node may be left out.
    for node, place in _core.nodes_to_hook(first, _Leaf, devices, numbers, is_pruned):
        hook = functools.partial(move, calls[place])
        if run.keeps_graph:
            run.handles.append(node.register_prehook(hook))
        else:
            # Tensor.register_hook() does this. It cannot be undone, but costs a tenth as much.
            carrier._backward_hooks = {0: hook}
            node._register_hook_dict(carrier)
        if len(devices) > 1:
            run.handles.append(node.register_hook(run.leave))


def _uses_compiled_autograd() -> bool:
    compiled = sys.modules.get("torch._dynamo.compiled_autograd")
    return bool(compiled and compiled.compiled_autograd_enabled)


@hidden
def _begin(roots: Any, arguments: tuple[Any, ...]) -> tuple[int, _Pass] | None:
    if is_being_traced():
        return None
    state = local.state
    if state.step_is_due and _steps.has_optimizer:
        _steps.before_work(state)
    _steps.expect_update(state)
    if not _core.active():
        return None
    _steps.note_forward()
    position = _core.position()
    if _core.where()[1] != _steps.BACKWARD:
        _backward_scope._begin()
    run = _Pass(keeps_graph=len(arguments) < 2 or bool(arguments[1]))
    if not _uses_compiled_autograd():
        _hook(run, state, roots, is_pruned=len(arguments) > 3 and bool(arguments[3]))
    return position, run


@hidden
@adapters.guarded
def _end(position: int, run: _Pass) -> None:
    run.is_over = True
    run.leave()
    run.calls.clear()  # A hook that stays on its node then does nothing.
    _core.unwind(position)
    while run.keeps_graph and run.handles:
        run.handles.pop().remove()
    run.handles.clear()


def install() -> None:
    run_backward = torch.autograd.graph._engine_run_backward

    # The arguments are the gradients, retain_graph, create_graph and the inputs.
    @functools.wraps(run_backward)
    @transparent
    def _engine_run_backward(roots: Any, *arguments: Any, **keywords: Any) -> Any:
        begun = None if is_compiling() else _begin(roots, arguments)
        if begun is None:
            return run_backward(roots, *arguments, **keywords)
        try:
            return run_backward(roots, *arguments, **keywords)
        finally:
            _end(*begun)

    torch.autograd.graph._engine_run_backward = _engine_run_backward
    torch.autograd._engine_run_backward = _engine_run_backward
