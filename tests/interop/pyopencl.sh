#!/usr/bin/env bash
# pyopencl from PyPI, which brings its own loader, on PoCL 7.1: unmodified, and starting gprof itself.
# shellcheck source=tests/interop/opencl_stacks.sh
. "$(dirname "$0")/opencl_stacks.sh"

need_pip pyopencl==$PYOPENCL numpy mako
use_driver pocl7
export OCL_ICD_VENDORS=${OCL_ICD_VENDORS}only.icd
program=("$PYTHON" "$ROOT/tests/interop/programs/pyopencl_regression.py")

POCL_TRACING=text POCL_TRACING_OPT=$SCRATCH/pocl.log "${program[@]}" >/dev/null
launches=$(grep -c '| ndrange_kernel | queued' pocl.log)
profile "${program[@]}"
expect_equal "launches, timed launches and calls, against PoCL's log" "$(summary)" \
    "$launches $launches $launches"

rm t.gprof
GPROF_OUTPUT=t.gprof GPROF_PROFILING=api,device,memory "${program[@]}" "$BUILD/lib/libgprof.so.0" \
    >inside.out
cmp alone.out inside.out || fail "the results changed with gprof inside"
expect_equal "the same from inside" "$(summary)" "$launches $launches $launches"
matrix_row "pyopencl on PoCL 7.1" $PYOPENCL "bare results; $launches launches, all timed"
