#!/usr/bin/env bash
# The benchmark `python`, as BUILD/bench/run starts it. It takes the Python that has PyTorch, if any.
set -euo pipefail
[ "${1:-}" != --instructions ] || exit 0
here=$(dirname "$0")
python=${GPROF_CACHE:-}/conda/pytorch/bin/python
[ -x "$python" ] || python=python3
PYTHONPATH=$here/../python exec "$python" "$here/helpers/python_costs.py" "$@"
