"""Usage: python -m gprof [OPTION...] SCRIPT.py [ARGUMENT...]
  or:  python -m gprof [OPTION...] -m MODULE [ARGUMENT...]

Profiles a script and every process that it starts, and prints a summary. Models on the frameworks
that gprof has adapters for get their layers' names. The options are those of `gprofctl run`:
"""

import os
import subprocess
import sys
from typing import NoReturn

from gprof import _program


def main() -> NoReturn:
    if sys.argv[1:2] in ([], ["-h"], ["-?"], ["--help"]):
        usage = subprocess.run([_program.PATH, "run", "--help"], capture_output=True, text=True)
        print(__doc__, usage.stdout.partition("\n\n")[2], sep="\n", end="")
        sys.exit(0 if sys.argv[1:] else 2)
    if sys.flags.ignore_environment or sys.flags.no_site:
        print("gprof: Python's -E, -I and -S would keep the adapters out", file=sys.stderr)
        sys.exit(2)

    # The script gets an interpreter of its own, and runs in it as it would without us.
    site = os.path.join(os.path.dirname(os.path.abspath(__file__)), "_site")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [site, os.getenv("PYTHONPATH")]))
    flags = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    # They end with -m gprof, in one of its spellings: "-m gprof", "-mgprof" or "-um gprof".
    last = flags.pop()
    last = (flags.pop() if last == "gprof" else last.removesuffix("gprof")).removesuffix("m")
    words = [sys.executable, *flags, *([last] if last != "-" else [])]
    _program.become(["run", *(f"--interpreter={word}" for word in words), *sys.argv[1:]])


if __name__ == "__main__":
    main()
