"""The DataLoader: the wait for a batch is the phase `data`, and its workers are left alone.

Workers are made anew for each epoch, and each would write a trace of nothing but its transforms.
"""

import functools
from typing import Any

import torch
from torch.utils.data import dataloader
from torch.utils.data._utils import worker

from gprof import _core
from gprof.adapters.torch._compiler import is_compiling, transparent

_scope = _core.range("data", phase="data")


def install(unwatched_call: Any) -> None:
    """`unwatched_call` is PyTorch's own method for calling a module."""
    next_batch = dataloader._BaseDataLoaderIter.__next__
    work = worker._worker_loop

    @functools.wraps(next_batch)
    @transparent
    def __next__(self: Any) -> Any:
        if is_compiling():
            return next_batch(self)
        _scope._begin()
        try:
            return next_batch(self)
        finally:
            _scope._end()

    @functools.wraps(work)
    def _worker_loop(*arguments: Any, **keywords: Any) -> Any:
        _core.leave_torch_allocators(False)
        torch.nn.Module._call_impl = unwatched_call
        return work(*arguments, **keywords)

    dataloader._BaseDataLoaderIter.__next__ = __next__
    worker._worker_loop = _worker_loop
