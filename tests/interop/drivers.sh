#!/usr/bin/env bash
# The OpenCL backend's suites, whole, on each driver and loader.
#
# GPROF_OPENCL_STACKS picks some, as DRIVER+LOADER words, and GPROF_OPENCL_TESTS is a pattern of
# Criterion's that picks tests.
# shellcheck source=tests/interop/opencl_stacks.sh
. "$(dirname "$0")/opencl_stacks.sh"

stacks='pocl+system pocl+toolkit pocl7+2.3.4 pocl7+2.3.5 intel+2.3.5 rusticl+system oclgrind+system'

check_programs() {
    local timed=1 doubts=
    [ "$DRIVER" != rusticl ] || timed=0 doubts=' false_stamps untimed'
    profile "$BUILD/hosts/opencl_work" 10
    expect_equal "under run" "$(summary)" "10 $((10 * timed)) 10$doubts"
    rm t.gprof
    GPROF_PROFILING=api,device,memory "$BUILD/samples/train" --steps 1 --profile t.gprof >/dev/null
    expect_equal "from inside" "$(summary)" "23 $((23 * timed)) 23$doubts"
}

check_usm() {
    profile "$BUILD/hosts/opencl_work" 1 "$1"
    expect_equal "$1" "$(summary) $(count_lines '"kind":"alloc".*"bytes":4096')" "2 2 2 1"
}

check_extensions() {
    case $1 in
    pocl7+*) check_usm usm ;;
    intel+*)
        check_usm usm
        check_usm usm_by_suffix
        ;;
    esac
}

# check_stack DRIVER+LOADER
check_stack() {
    use_driver "${1%+*}"
    use_loader "${1#*+}"
    local suite status=0 results=$SCRATCH/$1.tap
    echo "-- $DRIVER $VERSION under $LOADER"
    for suite in opencl opencl_inside; do
        timeout 900 "$BUILD/tests/opencl/test_$suite" --jobs 2 --tap="$suite.tap" \
            --filter "${GPROF_OPENCL_TESTS:-*}" || status=1
    done
    # Criterion lists the tests that the pattern leaves out as skipped, with this for a reason.
    cat opencl.tap opencl_inside.tap | grep -v '# SKIP test was skipped$' >"$results"
    "$ROOT/tools/skipped-tests.sh" "$1" "$results" || status=1

    # A subshell in the background keeps `set -e`, which one in a condition would lose.
    (check_programs && check_extensions "$1") &
    wait $! || status=1

    local counts
    counts=$(awk '/^ok .*# SKIP/ { skipped++; next } /^ok / { passed++ } /^not ok / { failed++ }
        END { printf "%d tests passed, %d skipped, %d failed", passed, skipped, failed }' "$results")
    [ $status = 0 ] || counts="FAILED: $counts"
    matrix_row "$DRIVER under $LOADER" "$VERSION" "$counts"
    return $status
}

failed=0
for stack in ${GPROF_OPENCL_STACKS:-$stacks}; do
    check_stack "$stack" &
    wait $! || failed=1
done
exit $failed
