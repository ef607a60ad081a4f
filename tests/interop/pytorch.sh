#!/usr/bin/env bash
# The PyTorch adapter, on the CPU. Its tests also use a GPU where PyTorch finds one.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

need_pytorch
need_apt g++ # for torch.compile
export PYTHONPATH=$BUILD/python GPROF_BUILD=$BUILD TORCHINDUCTOR_CACHE_DIR=$CACHE/inductor CXX=g++
"$PYTORCH" -m pytest -q -p no:cacheprovider --basetemp "$SCRATCH/tests" \
    "$ROOT/tests/python/pytorch" "$@"
matrix_row "PyTorch, on the CPU" "$("$PYTORCH" -c 'import torch; print(torch.__version__)')" passed
