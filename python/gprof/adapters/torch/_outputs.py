"""Hands each module's tensors to the `host` dump, as those of an op that bears its name."""

import collections
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch

from gprof import _tensors, adapters
from gprof.adapters.torch._compiler import hidden, transparent
from gprof.adapters.torch._thread import State

# The library takes 256 tensors for an op, and there are four sorts.
_MOST = 64
_RANK_MOST = 8

# Copies of the latest outputs that held a NaN or Inf.
_bad_outputs: collections.deque[Any] = collections.deque(maxlen=4)


def _tensors_in(value: Any, label: str, depth: int = 0) -> Iterator[tuple[str, Any]]:
    if isinstance(value, torch.Tensor):
        yield label, value
    elif depth < 4 and isinstance(value, Mapping | tuple | list):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _tensors_in(item, f"{label}.{key}", depth + 1)


def _holds_values(tensor: Any) -> bool:
    """Not so for what only stands for a tensor: a meta, sharded, vmapped or lazy one."""
    return (
        type(tensor) in (torch.Tensor, torch.nn.Parameter)
        and tensor.layout is torch.strided
        and not (tensor.is_meta or tensor.is_nested or tensor.is_quantized)
        and not torch._C._functorch.is_functorch_wrapped_tensor(tensor)
        and tensor.numel() > 0
    )


def _copies(found: Iterator[tuple[str, Any]], keeps: bool) -> dict[str, Any]:
    copies = {}
    for label, tensor in itertools.islice(found, _MOST):
        if _holds_values(tensor):
            copy = tensor.detach().resolve_conj().resolve_neg().to("cpu", copy=keeps)
            copy = torch.view_as_real(copy) if copy.is_complex() else copy
            copies[label] = (copy.flatten() if copy.dim() > _RANK_MOST else copy).contiguous()
    return copies


def _may_read() -> bool:
    """A copy would spoil the capture of a CUDA graph, and would be traced into a program."""
    return not (
        (torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())
        or torch._C._get_tracing_state()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._are_functorch_transforms_active()
    )


def _is_finite(copy: Any, but_for_masks: bool = False) -> bool:
    if not copy.is_floating_point():
        return True
    values = copy.float() if copy.itemsize == 1 else copy
    return bool((values < torch.inf if but_for_masks else values.isfinite()).all())


def _as_dumped_before(copy: Any) -> Any:
    """The library follows bad values by address, so an input is given as the output it was."""
    for earlier in reversed(list(_bad_outputs)):
        is_alike = (earlier.shape, earlier.dtype) == (copy.shape, copy.dtype)
        if is_alike and torch.equal(*(t.reshape(-1).view(torch.uint8) for t in (earlier, copy))):
            return earlier
    return copy


class _Call:
    """A module that runs. The bad outputs of its parts count as its inputs, or every module around
    the maker of a NaN would be called a maker too."""

    def __init__(self, inputs: dict[str, Any]) -> None:
        self.inputs = inputs
        self.parts: dict[str, Any] = {}
        self.had_bad_values_first = False  # before any part had, so they may be of its own making


@hidden
@adapters.guarded
def _begin(module: Any, arguments: tuple[Any, ...], keywords: Any, outer: Any) -> _Call | None:
    if not _may_read():
        return None
    # They are copied now, since the module may change them in place.
    given = itertools.chain(_tensors_in(arguments, "input"), _tensors_in(keywords, "input"))
    inputs = {label: _as_dumped_before(copy) for label, copy in _copies(given, True).items()}
    if outer and not outer.parts and not all(_is_finite(each, True) for each in inputs.values()):
        outer.had_bad_values_first = True
    own = itertools.chain(module.named_parameters(recurse=False), module.named_buffers("", False))
    return _Call(inputs | _copies(own, True))


@hidden
@adapters.guarded
def _dump(name: str, running: _Call, result: Any, outer: _Call | None) -> None:
    outputs = _copies(_tensors_in(result, "output"), False)
    for label, copy in outputs.items():
        if not _is_finite(copy):
            outputs[label] = copy.clone()
            _bad_outputs.append(outputs[label])
            if outer and not outer.had_bad_values_first and len(outer.parts) < _MOST:
                outer.parts[f"{name[-40:]}.{label}"] = outputs[label]
    _tensors.host_tensors(name, inputs=running.inputs | running.parts, outputs=outputs)


@transparent
def call_and_dump(
    state: State, call: Callable[..., Any], module: Any, arguments: Any, keywords: Any
) -> Any:
    outer = state.dumping
    running = state.dumping = _begin(module, arguments, keywords, outer)
    try:
        result = call(module, *arguments, **keywords)
    finally:
        state.dumping = outer
    if running:
        _dump(state.call[0].name, running, result, outer)
    return result
