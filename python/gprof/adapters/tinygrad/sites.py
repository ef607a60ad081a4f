"""Notes, on each node of a tensor's graph, the op and the source line that made it."""

import functools
import os
import sys
from collections.abc import Callable, Container
from types import CodeType, FrameType
from typing import Any, NamedTuple

import tinygrad
from tinygrad.engine import realize
from tinygrad.mixin import gradient
from tinygrad.uop.ops import UOp

from gprof import _core, adapters

_SITE = "gprof_site"  # In a node's __dict__, which tinygrad neither compares nor pickles.
_CALLERS_LIMIT = 24
_PACKAGE = os.path.dirname(tinygrad.__file__) + os.sep
_MODELS = _PACKAGE + "llm" + os.sep  # These are programs that use tinygrad, as the user's are.
_JIT = _PACKAGE + os.path.join("engine", "jit.py")
_OURS = os.path.dirname(_core.__file__) + os.sep


class Site(NamedTuple):
    callers: tuple[str, ...]  # the program's functions, outermost first, each with its call's line
    op: str
    line: str


def is_wanted() -> bool:
    """A TinyJit is captured only once, so that is followed even while all is off."""
    return _core.active() or bool(realize.capturing)


def site_of(node: UOp) -> Site | None:
    site: Site | None = vars(node).get(_SITE)
    return site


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
    if new.op is old.op and new not in old.src and (site := site_of(old)):
        vars(new)[_SITE] = site


def pass_on(old: UOp, new: UOp) -> None:
    """Whatever a rewrite has put in a node's place takes its site."""
    if site := site_of(old):
        spread(site, new)
        keep(old, new)


@functools.lru_cache(maxsize=4096)
def _describe(code: CodeType) -> tuple[str | None, bool]:
    """A function's name, or None if it only passes a call on, and whether it is tinygrad's."""
    file = code.co_filename
    is_library = file.startswith(_PACKAGE) and not file.startswith(_MODELS)
    *owners, name = code.co_qualname.split(".")
    is_wrapper = file.startswith(_OURS) or (is_library and "<locals>" in owners)
    if is_wrapper or name in ("<listcomp>", "<genexpr>", "<dictcomp>"):
        return None, is_library
    return owners[-1] if owners and name in ("__call__", "__init__") else name.strip(
        "_"
    ), is_library


@functools.lru_cache(maxsize=4096)
def _site(calls: tuple[tuple[str, str, int], ...], root: str | None) -> Site:
    places = [(name, f"{os.path.basename(file)}:{line}") for name, file, line in calls]
    callers = [f"{name} ({line})" for name, line in reversed(places[1:])]
    return Site((root, *callers) if root else tuple(callers), *places[0])


def here() -> Site | None:
    """The op is the function of tinygrad that the program called. The callers end at a TinyJit,
    whose replays are called from anywhere."""
    frame: FrameType | None = sys._getframe(1)
    calls: list[tuple[str, str, int]] = []
    callee = root = None
    while frame and len(calls) < _CALLERS_LIMIT:
        code = frame.f_code
        if code.co_filename == _JIT and calls:
            root = callee
            break
        name, is_library = _describe(code)
        if name and is_library and not calls:
            callee = name
        elif name and not is_library:
            if callee:
                calls.append((callee, code.co_filename, frame.f_lineno))
            if name == "<module>":
                break
            callee = name
        frame = frame.f_back
    return _site(tuple(calls), root) if calls else None


@adapters.guarded
def _note(result: UOp, inputs: Container[UOp]) -> None:
    if result not in inputs and (site := here()):
        vars(result).pop(_SITE, None)  # An earlier line may have made the same node.
        spread(site, result, inputs)


def _noting_ops(apply: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(apply)
    def wrapper(self: Any, function: Any, *others: Any, **options: Any) -> Any:
        result = apply(self, function, *others, **options)
        if is_wanted():
            _note(result.uop, [tensor.uop for tensor in (self, *others)])
        return result

    return wrapper


def _noting_contents(method: Callable[..., Any]) -> Callable[..., Any]:
    """For a method that gives its own tensor new nodes."""

    @functools.wraps(method)
    def wrapper(self: Any, *arguments: Any, **options: Any) -> Any:
        result = method(self, *arguments, **options)
        if is_wanted() and not site_of(self.uop):
            _note(self.uop, ())
        return result

    return wrapper


class _Gradients:
    """Stands for tinygrad's rules of differentiation: a gradient takes the site of its op."""

    def __init__(self, rules: Any) -> None:
        self._rules = rules

    def rewrite(self, node: UOp, ctx: UOp) -> Any:
        gradients = self._rules.rewrite(node, ctx=ctx)
        if gradients and (site := site_of(node)):
            backward = Site(("backward", *site.callers), f"{site.op} backward", site.line)
            for each in gradients:
                if each is not None:
                    spread(backward, each)
        return gradients


def install() -> None:
    tensor: Any = tinygrad.Tensor
    tensor._apply_uop = _noting_ops(tensor._apply_uop)
    tensor.__init__ = _noting_contents(tensor.__init__)
    tensor.assign = _noting_contents(tensor.assign)
    vars(gradient)["pm_gradient"] = _Gradients(gradient.pm_gradient)
