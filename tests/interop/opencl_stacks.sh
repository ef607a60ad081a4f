# shellcheck shell=bash
# The OpenCL loaders and drivers of the matrix. Each use_* function installs what it needs and
# exports what selects it, so call it in a subshell.
# shellcheck source=tests/interop/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

[ -x "$BUILD/hosts/opencl_work" ] || skip "it needs the tests, built with OpenCL"
unset OCL_ICD_FILENAMES OCL_ICD_VENDORS OPENCL_LAYERS

PYOPENCL=2026.1.5

debian_version() {
    dpkg-query -W -f '${source:Upstream-Version}' "$1"
}

# use_loader NAME: sets LOADER to its name and version.
use_loader() {
    local file folder
    case $1 in
    system)
        LOADER="ocl-icd $(debian_version ocl-icd-libopencl1)"
        file=$(cc -print-file-name=libOpenCL.so.1)
        ;;
    2.3.4)
        need_pocl7
        LOADER="ocl-icd 2.3.4" file=$CACHE/conda/pocl7/lib/libOpenCL.so.1
        ;;
    2.3.5)
        need_pip pyopencl==$PYOPENCL
        LOADER="ocl-icd 2.3.5" file=$(find "$CACHE/venv" -path '*/pyopencl/*/libOpenCL-*')
        ;;
    toolkit)
        need_pip nvidia-cuda-opencl==13.0.85
        LOADER="CUDA 13.0's loader" file=$(find "$CACHE/venv" -name libOpenCL.so.1)
        ;;
    esac
    [ -f "$file" ] || fail "$LOADER is not where it should be"
    folder=$(mktemp -d -p "$SCRATCH")
    ln -s "$file" "$folder/libOpenCL.so.1"
    export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

need_pocl7() {
    need_conda pocl7 pocl-cpu=7.1 ocl-icd=2.3.4
}

# use_driver NAME: sets DRIVER and VERSION. Call it before use_loader.
use_driver() {
    local library
    case $1 in
    pocl)
        DRIVER=PoCL VERSION=$(debian_version pocl-opencl-icd) library=libpocl.so.2
        ;;
    pocl7)
        need_pocl7
        DRIVER=PoCL VERSION=7.1 library=$CACHE/conda/pocl7/lib/libpocl.so
        export PATH=$CACHE/conda/pocl7/bin:$PATH
        ;;
    intel)
        DRIVER="Intel's CPU runtime" VERSION=2026.2.0
        need_conda intel intel-opencl-rt=$VERSION
        library=$CACHE/conda/intel/lib/intel-ocl-cpu/libintelocl.so
        export LD_LIBRARY_PATH=$CACHE/conda/intel/lib
        ;;
    rusticl)
        need_apt mesa-opencl-icd
        DRIVER=rusticl VERSION=$(debian_version mesa-opencl-icd) library=libRusticlOpenCL.so.1
        export RUSTICL_ENABLE=swrast
        ;;
    oclgrind)
        need_apt oclgrind
        DRIVER=Oclgrind VERSION=$(debian_version oclgrind)
        library=/usr/lib/oclgrind/liboclgrind-rt-icd.so
        ;;
    esac
    OCL_ICD_VENDORS=$(mktemp -d -p "$SCRATCH")/
    echo "$library" >"$OCL_ICD_VENDORS/only.icd"
    export OCL_ICD_VENDORS DRIVER VERSION
}

# profile PROGRAM...: it must print the same under gprof. Leaves t.gprof.
profile() {
    "$@" >alone.out
    "$GPROFCTL" run --quiet -o t.gprof --profiling api,device,memory -- "$@" >profiled.out
    cmp alone.out profiled.out || fail "$* prints something else under gprof"
}

# summary: t.gprof's launches, how many were timed, their calls, and what it says it lacks.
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

# count_lines PATTERN: of t.gprof's records as JSON Lines.
count_lines() {
    "$GPROFCTL" export t.gprof --format jsonl | grep -c "$1" || true
}
