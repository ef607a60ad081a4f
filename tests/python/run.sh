#!/usr/bin/env bash
# Runs the Python package's tests on the build folder. Arguments go to pytest.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/../interop/common.sh"

[[ $(readelf --dyn-syms "$BUILD/lib/libgprof.so") != *san_init* ]] ||
    skip "Python cannot load a sanitized library"
need_pip patchelf pytest uvloop
need_tinygrad

export PYTHONPATH=$BUILD/python GPROF_BUILD=$BUILD
"$PYTHON" -m pytest -q -p no:cacheprovider --basetemp "$SCRATCH/tests" \
    --ignore "$ROOT/tests/python/pytorch" "$ROOT/tests/python" "$@"
