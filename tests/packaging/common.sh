# shellcheck shell=bash
# shellcheck source=tests/interop/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../interop/common.sh"

export HOSTS=$ROOT/tests/packaging/hosts

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$SCRATCH/log" 2>&1 || {
        cat "$SCRATCH/log" >&2
        fail "$*"
    }
}

# has_backend OPENCL|HSA
has_backend() {
    grep -qiE "^GPROF_$1:BOOL=(on|1|true|yes)$" "$BUILD/CMakeCache.txt"
}

# build_project SOURCE FOLDER [CMAKE_ARG...]. Without optimisation, which only costs time here.
build_project() {
    quietly cmake -S "$1" -B "$2" -DCMAKE_BUILD_TYPE=None -DGPROF_WERROR=ON "${@:3}"
    quietly cmake --build "$2" --parallel 2
}

# count_in TRACE KIND
count_in() {
    "$GPROFCTL" export "$1" --format jsonl | grep -cE "\"kind\": ?\"$2\"" || true
}

# expect_records WHAT KIND COUNT COMMAND...: the command writes so many, to GPROF_OUTPUT.
expect_records() {
    rm -f "$SCRATCH/t.gprof"
    GPROF_OUTPUT=$SCRATCH/t.gprof quietly "${@:4}"
    expect_equal "$1: $2 records" "$(count_in "$SCRATCH/t.gprof" "$2")" "$3"
}

# expect_linkage PROGRAM shared|static
expect_linkage() {
    local linkage=static
    [[ $(readelf --dynamic "$1") != *libgprof.so.0* ]] || linkage=shared
    expect_equal "linkage of $1" $linkage "$2"
}

# expect_profiles GPROFCTL: an installed gprofctl records a program that does not link gprof.
expect_profiles() {
    if has_backend OPENCL; then
        expect_records "$1 run" kernel 7 "$1" run "$BUILD/hosts/run_launcher"
    fi
}
