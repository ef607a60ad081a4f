"""gprof, a profiler for ML runtimes. It is unrelated to GNU gprof.

    gprof.enable("training_trace", "host", "device", output="run.gprof")
    for n in range(100):
        with gprof.step(n, kind="decode"), gprof.range("attention", flops=2e9):
            ...
    gprof.flush()
    gprof.report("run.gprof")["kernels"]

`python -m gprof SCRIPT.py` profiles a script that does none of this.
"""

from gprof import _processes
from gprof._annotate import Mark, Span, phase, span
from gprof._control import (
    Switches,
    configure,
    disable,
    enable,
    pause,
    resume,
    shutdown,
    switches,
    trigger,
)
from gprof._core import Scope, active, context, flush, mark, output_path, step, version
from gprof._core import range as range
from gprof._errors import (
    ArgumentError,
    ConfigError,
    ConflictError,
    DriverError,
    Error,
    FileError,
    LimitError,
    PartialWarning,
    StateError,
    StuckError,
    TraceError,
    UnsupportedError,
)
from gprof._meters import Counter, Pool
from gprof._tensors import Tensor, host_tensors, tensor_view
from gprof._traces import read, report

# `range` is left out, so that `from gprof import *` does not hide the built-in.
__all__ = [
    "ArgumentError",
    "ConfigError",
    "ConflictError",
    "Counter",
    "DriverError",
    "Error",
    "FileError",
    "LimitError",
    "Mark",
    "PartialWarning",
    "Pool",
    "Scope",
    "Span",
    "StateError",
    "StuckError",
    "Switches",
    "Tensor",
    "TraceError",
    "UnsupportedError",
    "active",
    "configure",
    "context",
    "disable",
    "enable",
    "flush",
    "host_tensors",
    "mark",
    "output_path",
    "pause",
    "phase",
    "read",
    "report",
    "resume",
    "shutdown",
    "span",
    "step",
    "switches",
    "tensor_view",
    "trigger",
    "version",
]

_processes.watch()
