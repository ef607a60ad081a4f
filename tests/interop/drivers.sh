#!/usr/bin/env bash
# The call trace, under run and from inside, on Debian's PoCL, Oclgrind and rusticl, on PoCL under the
# CUDA toolkit's loader, and on conda-forge's PoCL 7.1 under ocl-icd 2.3.4.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

[ -x "$BUILD/hosts/opencl_work" ] || skip "it needs the tests, built with OpenCL"
need_apt oclgrind mesa-opencl-icd
need_pip nvidia-cuda-opencl==13.0.85
need_conda pocl7 pocl-cpu=7.1 ocl-icd=2.3.4

# summary: the launches, how many were timed, their calls, and what the trace says it lacks.
summary() {
    "$GPROFCTL" report t.gprof --json | python3 -c 'import json, sys
report = json.load(sys.stdin)
calls = {call["name"]: call["count"] for call in report["api"]}
codes = sorted(doubt["code"] for doubt in report["quality"]["doubts"]
               if doubt["code"] != "clock_error")
print(sum(each["count"] for each in report["kernels"]),
      sum(each["timed"] for each in report["kernels"]),
      calls.get("clEnqueueNDRangeKernel"), *codes)'
}

# profile PROGRAM...: it must print the same under gprof.
profile() {
    "$@" >alone.out
    "$GPROFCTL" run --quiet -o t.gprof --profiling api,device,memory -- "$@" >profiled.out
    cmp alone.out profiled.out || fail "$* prints something else under gprof"
}

# check NAME LIBRARY TIMED [DOUBT...]
check() {
    local name=$1 library=$2 timed=$3
    shift 3
    mkdir "$name"
    echo "$library" >"$name/only.icd"
    export OCL_ICD_VENDORS=$SCRATCH/$name/

    profile "$BUILD/hosts/opencl_work" 10
    expect_equal "$name, under run" "$(summary)" "10 $timed 10${*:+ $*}"
    rm t.gprof
    GPROF_PROFILING=api,device,memory "$BUILD/samples/train" --steps 1 --profile t.gprof >/dev/null
    expect_equal "$name, from inside" "$(summary)" "23 $((timed * 23 / 10)) 23${*:+ $*}"
}

check pocl libpocl.so.2 10
check oclgrind /usr/lib/oclgrind/liboclgrind-rt-icd.so 10
RUSTICL_ENABLE=swrast check rusticl libRusticlOpenCL.so.1 0 false_stamps untimed

# The toolkit's loader takes its vendors from a folder or from a list. A child of a process that has
# used OpenCL must still find both the vendor and gprof.
check_toolkit() {
    check toolkit libpocl.so.2 10
    local -x OCL_ICD_FILENAMES=libpocl.so.2
    check toolkit_list /nonexistent.so 10
    profile python3 -c 'import ctypes, os, sys
ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
sys.exit(os.system(sys.argv[1] + " 10") != 0)' "$BUILD/hosts/opencl_work"
    mv t-*.gprof t.gprof
    expect_equal "toolkit, in a child" "$(summary)" "10 10 10"
}
LD_LIBRARY_PATH=$(dirname "$(find "$CACHE/venv" -name libOpenCL.so.1)") check_toolkit

prefix=$CACHE/conda/pocl7
mkdir loader
ln -s "$prefix"/lib/libOpenCL.so.1 loader/
export LD_LIBRARY_PATH=$SCRATCH/loader PATH=$prefix/bin:$PATH
check pocl7 "$prefix/lib/libpocl.so" 10

profile "$BUILD/hosts/opencl_work" 1 replay
expect_equal "pocl7, a command buffer's kernels" "$(summary | cut -d' ' -f1)" 7
profile "$BUILD/hosts/opencl_work" 1 usm
expect_equal "pocl7, USM" "$(summary)" "2 2 2"
"$GPROFCTL" export t.gprof --format jsonl --kinds alloc | grep -q '"bytes":4096' ||
    fail "memory did not count the USM allocation"
