"""tinygrad: each kernel's op and source line, its FLOPs and bytes, and its tensors' dtypes.

tinygrad is lazy. An op only adds nodes to a graph, which is later cut into kernels that keep no
trace of where they came from. So `sites` notes who wrote each node, `schedule` follows the nodes
into kernels, `replays` keeps that for a TinyJit, and `launches` opens the ranges when kernels run.
"""

from typing import Any

FIRST = LAST = (0, 14)


def _leave_out_compilers() -> None:
    """tinygrad compiles in short-lived processes, each of which would leave an empty trace."""
    from tinygrad.engine.worker import _WorkerContext, _WorkerProcess

    from gprof import _processes

    def process(*arguments: Any, **options: Any) -> Any:
        return _processes.leave_out(_WorkerProcess(*arguments, **options))

    _WorkerContext.Process = staticmethod(process)


def install() -> None:
    from gprof.adapters.tinygrad import launches, replays, schedule, sites

    sites.install()
    schedule.install()
    replays.install()
    launches.install()
    _leave_out_compilers()
