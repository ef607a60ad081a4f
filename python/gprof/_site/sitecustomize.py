"""Loads the adapters into each Python that `python -m gprof` starts, at any depth.

That Python may be any Python 3, and need not have the package. The sitecustomize that this one
hides is run too, and this folder is taken off sys.path.
"""

import importlib.util
import os
import sys


def _load_adapters(package: str) -> None:
    if "gprof" not in sys.modules:
        spec = importlib.util.spec_from_file_location("gprof", os.path.join(package, "__init__.py"))
        assert spec and spec.loader
        sys.modules["gprof"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["gprof"])
    sys.modules["gprof"].adapters.load()


def _start() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if folder != here]
    if sys.version_info >= (3, 11) and "t" not in sys.abiflags:  # noqa: UP036
        _load_adapters(os.path.dirname(here))
    ours = sys.modules.pop(__name__)
    if importlib.util.find_spec(__name__):
        importlib.import_module(__name__)
    else:
        sys.modules[__name__] = ours


_start()
