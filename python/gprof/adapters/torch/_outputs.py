"""Hands each module's tensors to the `host` dump, as those of an op that bears its name."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch

from gprof import _tensors, adapters
from gprof.adapters.torch._compiler import hidden, transparent

# The library takes 256 tensors for an op.
_MOST = 128
_RANK_MOST = 8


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


@hidden
@adapters.guarded
def _inputs_of(module: Any, arguments: tuple[Any, ...], keywords: Any) -> dict[str, Any] | None:
    if not _may_read():
        return None
    given = itertools.chain(_tensors_in(arguments, "input"), _tensors_in(keywords, "input"))
    own = itertools.chain(module.named_parameters(recurse=False), module.named_buffers("", False))
    # They are copied now, since the module may change them in place.
    return _copies(itertools.chain(given, own), keeps=True)


@hidden
@adapters.guarded
def _dump(inputs: dict[str, Any], result: Any) -> None:
    _tensors.host_tensors(inputs=inputs, outputs=_copies(_tensors_in(result, "output"), False))


@transparent
def call_and_dump(
    call: Callable[..., Any], module: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    inputs = _inputs_of(module, arguments, keywords)
    result = call(module, *arguments, **keywords)
    if inputs is not None:
        _dump(inputs, result)
    return result
