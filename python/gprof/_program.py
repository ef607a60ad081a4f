"""The gprofctl that the package holds."""

import os
import sys
from typing import NoReturn

PATH = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin", "gprofctl")


def become(arguments: list[str]) -> NoReturn:
    """Replaces this process with gprofctl."""
    import signal

    # Python ignores these two, and gprofctl and the program that it runs would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(PATH, ["gprofctl", *arguments])


def main() -> NoReturn:
    become(sys.argv[1:])
