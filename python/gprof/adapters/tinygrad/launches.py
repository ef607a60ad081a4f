"""Opens a kernel's ranges while tinygrad launches it, and describes its tensors to the dumps."""

import ctypes
import functools
import threading
from collections import Counter
from typing import Any
from weakref import WeakKeyDictionary

from tinygrad import dtypes, helpers, tensor
from tinygrad.engine import jit, realize
from tinygrad.uop.ops import Ops, UOp, sym_infer

from gprof import _core, _tensors, adapters
from gprof.adapters.tinygrad import replays, schedule, sites

_DTYPES = {
    dtypes.fp8e4m3: "float8_e4m3fn",
    dtypes.fp8e5m2: "float8_e5m2",
    dtypes.fp8e4m3fnuz: "float8_e4m3fnuz",
    dtypes.fp8e5m2fnuz: "float8_e5m2fnuz",
    **{getattr(dtypes, name): name for name in _tensors.DTYPES if hasattr(dtypes, name)},
}

# These go through a runtime that gprof sees, or have done their work when a launch returns.
_TIMED_DEVICES = ("CL", "CUDA", "HIP", "CPU", "PYTHON", "NULL")

_Terms = tuple[tuple[int | UOp, int], ...]  # of a sum, each with its factor
_estimates: WeakKeyDictionary[UOp, tuple[_Terms, _Terms]] = WeakKeyDictionary()


class _Run:
    """A schedule that is running. Kernels in a row share the ranges that they have in common."""

    def __init__(self, linear: UOp) -> None:
        # These two add calls of their own, so that a call's place no longer tells which it is.
        is_reordered = helpers.VALIDATE_WITH_CPU or helpers.getenv("HCQ2")
        self.origins = iter(() if is_reordered else schedule.origins.get(linear, ()))
        self._ranges: tuple[schedule.Range, ...] = ()
        self._scopes: list[_core.Scope] = []

    def enter(self, ranges: tuple[schedule.Range, ...]) -> None:
        while self._ranges[: len(self._scopes)] != ranges[: len(self._scopes)]:
            self._scopes.pop().end()
        for name, phase in ranges[len(self._scopes) :]:
            self._scopes.append(_core.range(name, phase=phase))
            self._scopes[-1].begin()
        self._ranges = ranges


class _State(threading.local):
    run: _Run | None = None


_state = _State()


def _handle(memory: Any) -> int | None:
    """OpenCL's handle, or CUDA's or HIP's address. Other runtimes' launches are never dumped."""
    if isinstance(memory, ctypes._Pointer):
        return ctypes.cast(memory, ctypes.c_void_p).value
    return memory.value if isinstance(memory, ctypes._SimpleCData) else None


@adapters.guarded
def _describe_tensors(call: UOp, inputs: tuple[UOp, ...]) -> None:
    program = call.src[0].arg
    arguments = realize.resolve_params(call, inputs)
    used = [arguments[slot] for slot in program.globals]
    for buffers, _ in realize.unwrap_multi(call, used):
        for slot, node, buffer in zip(program.globals, used, buffers, strict=True):
            if handle := _handle(buffer.ensure_allocated()._buf):
                view = _tensors.Tensor(
                    handle, _DTYPES.get(node.dtype, "opaque"), size=buffer.nbytes
                )
                if slot not in program.outs:
                    _tensors.tensor_view(view, role="input")
                else:
                    _tensors.tensor_view(view, role="inout" if slot in program.ins else "output")


@functools.cache
def _is_timed(device: str) -> bool:
    """Elsewhere a range would hold only the launch, and any rate would be far too high."""
    if device not in _TIMED_DEVICES:
        adapters.note(
            "adapter_partial",
            f"kernels on tinygrad's device {device} are not timed: DEV=CL, CUDA and HIP are",
        )
    return device in _TIMED_DEVICES


def _estimate(call: UOp) -> tuple[_Terms, _Terms]:
    flops: Counter[int | UOp] = Counter()
    size: Counter[int | UOp] = Counter()
    for each in replays.batched_in(call) or [call]:
        for device, _ in realize.get_call_kernels(each) if each.src[0].op is Ops.PROGRAM else ():
            if _is_timed(device.partition(":")[0]):
                estimates = realize.estimate_uop(each)
                for total, term in ((flops, estimates.ops), (size, estimates.mem)):
                    total.update({term: 1} if isinstance(term, UOp) else {1: term})
    return tuple(flops.items()), tuple(size.items())


def _evaluate(terms: _Terms, variables: dict[str, int]) -> int:
    return int(sum([sym_infer(term, variables) * factor for term, factor in terms]))


@adapters.guarded
def _range_of(call: UOp, origin: schedule.Origin, variables: dict[str, int]) -> _core.Scope:
    flops, size = _estimates.get(call) or _estimates.setdefault(call, _estimate(call))
    return _core.range(
        origin.op,
        detail=origin.fused,
        flops=_evaluate(flops, variables),
        bytes=_evaluate(size, variables),
    )


def _unplaced(code: UOp) -> schedule.Origin:
    """For a call that no op made, as a read-back, or whose op was not seen."""
    if code.op is Ops.PROGRAM:
        return schedule.Origin((), code.arg.function_name, None)
    if code.op is not Ops.COPY:
        return schedule.Origin((), f"tinygrad {code.arg}", None)
    site = sites.here()
    return schedule.origin_at(site, ()) if site else schedule.Origin((), "copy", None)


class _Executor:
    """Stands for the rules that run each call."""

    def __init__(self, rules: Any) -> None:
        self._rules = rules

    def rewrite(self, call: UOp, ctx: Any) -> Any:
        run = _state.run
        if not ctx.cache:  # The search for a faster kernel runs its tries uncached.
            with _core.range("tinygrad search"):
                return self._rules.rewrite(call, ctx)
        if not run:
            return self._rules.rewrite(call, ctx)
        code = call.src[0]
        origin = next(run.origins, None) or _unplaced(code)
        run.enter(origin.ranges)
        with _range_of(call, origin, ctx.var_vals) or _core.range(origin.op):
            if code.op is Ops.PROGRAM and _core.dump_flags():
                _describe_tensors(call, ctx.input_uops)
            return self._rules.rewrite(call, ctx)


def install() -> None:
    original = realize.run_linear

    def run_linear(linear: UOp, *arguments: Any, **options: Any) -> None:
        earlier, run = _state.run, _Run(linear) if _core.active() else None
        _state.run = run
        try:
            original(linear, *arguments, **options)
        finally:
            _state.run = earlier
            if run:
                run.enter(())

    for module in (realize, tensor, jit):
        vars(module)["run_linear"] = run_linear
    vars(realize)["pm_exec"] = _Executor(realize.pm_exec)
