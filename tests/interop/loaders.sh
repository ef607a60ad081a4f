#!/usr/bin/env bash
# What `run` and gprof_init() must not do to a program on each loader: cost it a platform, change the
# lists that its children inherit, or touch a table that the loader has freed.
# shellcheck source=tests/interop/opencl_stacks.sh
. "$(dirname "$0")/opencl_stacks.sh"

need_apt oclgrind
platforms=$BUILD/hosts/opencl_platforms
second=/usr/lib/oclgrind/liboclgrind-rt-icd.so
mkdir vendors empty
echo libpocl.so.2 | tee vendors/mine.icd >here.icd

spellings=(
    "OCL_ICD_VENDORS=$SCRATCH/vendors/" "OCL_ICD_VENDORS=$SCRATCH/vendors"
    "OCL_ICD_VENDORS=$SCRATCH/vendors/mine.icd" OCL_ICD_VENDORS=vendors/mine.icd
    OCL_ICD_VENDORS=here.icd OCL_ICD_VENDORS=pocl.icd OCL_ICD_VENDORS=libpocl.so.2
    "OPENCL_VENDOR_PATH=$SCRATCH/vendors OCL_ICD_VENDORS=mine.icd"
    "OCL_ICD_VENDORS=empty/ OCL_ICD_FILENAMES=libpocl.so.2"
    "OCL_ICD_VENDORS=vendors/ OCL_ICD_FILENAMES=$second"
    "OCL_ICD_VENDORS=vendors/mine.icd OCL_ICD_FILENAMES=$second"
    "OCL_ICD_VENDORS=vendors/mine.icd OCL_ICD_FILENAMES=missing.so"
)

# expect_same WHAT COMMAND...: it lists the platforms of alone.out, and records a buffer on each.
expect_same() {
    rm -f t.gprof
    "${@:2}" >profiled.out
    cmp -s alone.out profiled.out || fail "$1: got '$(<profiled.out)', alone '$(<alone.out)'"
    [ ! -s alone.out ] || [ "$(count_lines '"kind":"alloc"')" = "$(wc -l <alone.out)" ] ||
        fail "$1: some platform's buffer is not in the trace"
}

check_spellings() {
    local spelling settings found=0 run=("$GPROFCTL" run --quiet -o t.gprof --)
    for spelling in "${spellings[@]}"; do
        read -ra settings <<<"$spelling"
        env "${settings[@]}" "$platforms" >alone.out
        [ ! -s alone.out ] || found=$((found + 1))
        expect_same "$LOADER, $spelling" env "${settings[@]}" "${run[@]}" "$platforms"
        [[ $spelling == *FILENAMES* ]] ||
            expect_same "$LOADER, $spelling in the program" "${run[@]}" env "${settings[@]}" "$platforms"
    done
    [ $found -gt 0 ] || fail "$LOADER found no platform at all"
    echo "ok: $LOADER: the same platforms with ${#spellings[@]} spellings, $found of which have some"
}

# Loaders cut these lists in the environment itself.
check_inheritance() {
    local lists
    # shellcheck disable=SC2016 # the child's shell expands them
    lists=$(OCL_ICD_VENDORS=vendors/ OCL_ICD_FILENAMES=one.so OPENCL_LAYERS=two.so \
        "$GPROFCTL" run --quiet -o t.gprof -- \
        "$platforms" 'echo "${OCL_ICD_FILENAMES#*:} ${OPENCL_LAYERS#*:}"' | tail -n 1)
    expect_equal "$LOADER, the user's entries in a child" "$lists" "one.so two.so"
}

for name in system toolkit 2.3.4 2.3.5; do
    (
        use_loader $name
        check_spellings
        check_inheritance
    )
done

use_driver pocl7
use_loader 2.3.5
valgrind --quiet --error-exitcode=1 --undef-value-errors=no \
    --suppressions="$ROOT/tests/support/valgrind.txt" "$BUILD/hosts/opencl_exit_order" ||
    fail "gprof touches a table that $LOADER has freed"
echo "ok: $LOADER frees its tables at exit, and gprof leaves them alone"
