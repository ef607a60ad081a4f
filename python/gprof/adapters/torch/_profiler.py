"""CUPTI serves one tool at a time, so torch.profiler gets it while the program runs that."""

import contextlib
import functools
import warnings
from typing import Any

import torch

from gprof import _core, _errors
from gprof.adapters.torch._compiler import hidden

_is_handed_over = False


def _attach(value: bytes) -> None:
    """The trace has a note on what is missing. A build without the backend refuses the key."""
    with contextlib.suppress(_errors.Error), warnings.catch_warnings():
        warnings.simplefilter("ignore", _errors.PartialWarning)
        _core.configure_json(b'{"cuda": {"attach": %s}}' % value)


def install() -> None:
    profiler = torch.autograd.profiler
    prepare, disable = profiler._prepare_profiler, profiler._disable_profiler

    @functools.wraps(prepare)
    @hidden
    def _prepare_profiler(config: Any, activities: Any, *arguments: Any, **keywords: Any) -> Any:
        global _is_handed_over
        if torch.profiler.ProfilerActivity.CUDA in activities and _core.is_set("cuda.attach"):
            _is_handed_over = True
            _attach(b"false")
        return prepare(config, activities, *arguments, **keywords)

    @functools.wraps(disable)
    @hidden
    def _disable_profiler() -> Any:
        global _is_handed_over
        try:
            return disable()
        finally:
            if _is_handed_over and _core.is_running():
                _attach(b"true")
            _is_handed_over = False

    profiler._prepare_profiler = _prepare_profiler
    profiler._disable_profiler = _disable_profiler
