"""PyTorch: modules as ranges, forward and backward; steps and phases; allocators; outputs.

It changes a few of PyTorch's classes, and never a model or an optimizer. So what the program saves,
copies or sends to another process holds nothing of gprof's.
"""

import atexit

from gprof import _core, adapters

FIRST = (2, 11)
LAST = (2, 14)


def install() -> None:
    import torch

    from gprof.adapters.torch import _backward, _loader, _modules, _profiler, _steps

    _loader.install(torch.nn.Module._call_impl)
    _modules.install()
    _backward.install()
    _steps.install()
    _profiler.install()
    atexit.register(_core.leave_torch_allocators, True)
    for missed in _core.watch_torch_allocators():
        adapters.note("adapter_partial", f"PyTorch's allocator is not all recorded: {missed}")
