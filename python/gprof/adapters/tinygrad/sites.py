"""Notes, on each node of a tensor's graph, the op and the source line that made it."""

import functools
import inspect
import os
import sys
from collections.abc import Callable, Container
from types import FrameType, SimpleNamespace
from typing import Any, NamedTuple

import tinygrad
from tinygrad import schedule
from tinygrad.dtype import sum_acc_dtype
from tinygrad.engine import realize
from tinygrad.mixin import gradient
from tinygrad.tensor import all_tensors
from tinygrad.uop.ops import Ops, UOp, broadcast_axes

from gprof import _core, adapters

BACKWARD = "backward"

_SITE = "gprof_site"  # In a node's __dict__, which tinygrad neither compares nor pickles.
_CALLERS_LIMIT = 24
_PACKAGE = os.path.dirname(tinygrad.__file__) + os.sep
_MODELS = _PACKAGE + "llm" + os.sep  # These are programs that use tinygrad, as the user's are.
_JIT = _PACKAGE + os.path.join("engine", "jit.py")
_ONNX = _PACKAGE + os.path.join("nn", "onnx.py")
_OURS = os.path.dirname(_core.__file__) + os.sep
_PYTHON = os.path.dirname(functools.__file__) + os.sep
_GO_BETWEENS = ("<listcomp>", "<genexpr>", "<dictcomp>")


class Site(NamedTuple):
    callers: tuple[str, ...]  # the program's functions, outermost first, each with its call's line
    op: str
    line: str


_UNKNOWN = Site((), "", "")
_has_missed_ops = True


def is_wanted() -> bool:
    """A TinyJit is captured only once, so that is followed even while all is off."""
    global _has_missed_ops
    if not (_core.active() or realize.capturing):
        _has_missed_ops = True
        return False
    if _has_missed_ops:
        _has_missed_ops = False
        # Otherwise the nodes that were made meanwhile would take the site of the next op.
        for reference in list(all_tensors):
            if (tensor := reference()) is not None:
                spread(_UNKNOWN, tensor.uop)
    return True


def has_site(node: UOp) -> bool:
    return _SITE in vars(node)


def site_of(node: UOp) -> Site | None:
    """None if it is not known."""
    site: Site | None = vars(node).get(_SITE)
    return None if site is _UNKNOWN else site


def spread(site: Site, root: UOp, inputs: Container[UOp] = ()) -> None:
    """Gives the site to the nodes that have none, from `root` back to those that do."""
    pending = [root]
    while pending:
        node = pending.pop()
        if _SITE not in vars(node) and node not in inputs:
            vars(node)[_SITE] = site
            pending += node.src


def keep(old: UOp, new: UOp) -> None:
    """If a rewrite has only given a node other inputs, it has the same site."""
    if new.op is old.op and new not in old.src and (site := vars(old).get(_SITE)):
        vars(new)[_SITE] = site


def pass_on(old: UOp, new: UOp) -> None:
    """Whatever a rewrite has put in a node's place takes its site."""
    if new.op is Ops.AFTER and new.src[0] is old:  # A write into a view of it, by the program.
        spread(here() or _UNKNOWN, new, (old,))
    elif site := vars(old).get(_SITE):
        spread(site, new)
        keep(old, new)


@functools.lru_cache(maxsize=4096)
def _describe(file: str, function: str) -> tuple[str | None, bool]:
    """A function's name, or None if it only passes a call on, and whether it is tinygrad's."""
    is_library = file.startswith(_PACKAGE) and not file.startswith(_MODELS)
    is_python = file.startswith((_PYTHON, "<frozen ")) and f"-packages{os.sep}" not in file
    *owners, name = function.split(".")
    is_wrapper = is_library and (file == _JIT or "<locals>" in owners or name == "sequential")
    if is_wrapper or is_python or file.startswith(_OURS) or name in _GO_BETWEENS:
        return None, is_library
    is_of_class = owners and name in ("__call__", "__init__")
    return owners[-1] if is_of_class else name.strip("_") or name, is_library


@functools.lru_cache(maxsize=4096)
def _site(
    calls: tuple[tuple[str, str, int], ...], root: str | None, node: tuple[str, str] | None
) -> Site:
    places = [node] if node else []
    places += [(name, f"{os.path.basename(file)}:{line}") for name, file, line in calls]
    callers = [f"{name} ({line})" for name, line in reversed(places[1:])]
    return Site((root, *callers) if root else tuple(callers), *places[0])


def _onnx_node(frame: FrameType) -> tuple[str, str] | None:
    """The op and the first output of the node that an OnnxRunner is at, if this is its frame."""
    node = frame.f_code.co_qualname == "OnnxRunner.__call__" and frame.f_locals.get("node")
    return (node.op, node.outputs[0]) if node and node.outputs else None


def here(callee: str | None = None) -> Site | None:
    """The op is the function of tinygrad that the program called, or `callee` if none is running.
    In an ONNX model it is the node. The callers end at a TinyJit, whose replays are called from
    anywhere."""
    frame: FrameType | None = sys._getframe(1)
    calls: list[tuple[str, str, int]] = []
    root = node = None
    while frame and len(calls) < _CALLERS_LIMIT:
        code = frame.f_code
        if code.co_filename == _JIT and calls:
            root = callee
            break
        name, is_library = _describe(code.co_filename, code.co_qualname)
        if name and is_library and not calls:
            callee = name
            if code.co_filename == _ONNX and not node:
                node = _onnx_node(frame)
        elif name and not is_library:
            if callee:
                calls.append((callee, code.co_filename, frame.f_lineno))
            if name == "<module>":
                break
            callee = name
        frame = frame.f_back
    return _site(tuple(calls), root, node) if calls else None


@adapters.guarded
def _note(result: UOp, inputs: Container[UOp], site: Site | None) -> None:
    if result not in inputs:
        vars(result).pop(_SITE, None)  # An earlier line may have made the same node.
        spread(site or _UNKNOWN, result, inputs)


def _noting_ops(apply: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(apply)
    def wrapper(self: Any, function: Any, *others: Any, **options: Any) -> Any:
        is_noted = is_wanted()
        result = apply(self, function, *others, **options)
        if is_noted or _SITE in vars(result.uop):
            inputs = [tensor.uop for tensor in (self, *others)]
            _note(result.uop, inputs, here() if is_noted else None)
        return result

    return wrapper


def _noting_contents(method: Callable[..., Any], op: str) -> Callable[..., Any]:
    """For a method that gives its own tensor new nodes."""

    @functools.wraps(method)
    def wrapper(self: Any, *arguments: Any, **options: Any) -> Any:
        is_noted = is_wanted()
        result = method(self, *arguments, **options)
        if is_noted and not has_site(self.uop):
            _note(self.uop, (), here(op))
        return result

    return wrapper


class _Holding(tuple[UOp | None, ...]):
    """An op's gradients, which keep other nodes alive for as long as tinygrad works on them."""

    held: list[UOp]


def _summed(gradient: UOp, source: UOp) -> UOp:
    """tinygrad goes on to sum the gradient of a broadcast input, and then finds these nodes."""
    if None in (source._shape, gradient._shape) or source._shape == gradient._shape:
        return gradient
    wide = gradient.cast(sum_acc_dtype(gradient.dtype))
    total = wide._rop(Ops.ADD, broadcast_axes(source.shape, gradient.shape))
    summed: UOp = total.reshape(source.shape).cast(gradient.dtype)
    return summed


@adapters.guarded
def _note_gradients(node: UOp, gradients: tuple[UOp | None, ...]) -> _Holding:
    site = site_of(node)
    backward = Site((BACKWARD, *site.callers), f"{site.op} backward", site.line) if site else None
    holding = _Holding(gradients)
    pairs = zip(gradients, node.src, strict=True)
    holding.held = [_summed(each, source) for each, source in pairs if each is not None]
    for each in holding.held:
        spread(backward or _UNKNOWN, each)
    return holding


class _Gradients:
    """Stands for tinygrad's rules of differentiation: a gradient takes the site of its op."""

    def __init__(self, rules: Any) -> None:
        self._rules = rules

    def rewrite(self, node: UOp, ctx: UOp) -> Any:
        is_noted = is_wanted()
        gradients = self._rules.rewrite(node, ctx=ctx)
        return (is_noted and gradients and _note_gradients(node, gradients)) or gradients


def _stack_without_ours() -> list[inspect.FrameInfo]:
    return [frame for frame in inspect.stack() if not frame.filename.startswith(_OURS)]


def install() -> None:
    tensor: Any = tinygrad.Tensor
    tensor._apply_uop = _noting_ops(tensor._apply_uop)
    tensor.__init__ = _noting_contents(tensor.__init__, "Tensor")
    tensor.assign = _noting_contents(tensor.assign, "assign")
    vars(gradient)["pm_gradient"] = _Gradients(gradient.pm_gradient)
    # With DEBUG set, the scheduler prints the first line on the stack that is not its own.
    vars(schedule)["inspect"] = SimpleNamespace(stack=_stack_without_ours)
