#!/usr/bin/env bash
# clpeak, which links the loader and times its launches with events of its own.
# shellcheck source=tests/interop/on_pocl.sh
. "$(dirname "$0")/on_pocl.sh"

need_apt clpeak

run_twice clpeak --kernel-latency
diff <(grep -v latency alone.out) <(grep -v latency profiled.out) || fail "the output changed"
grep -qE 'Kernel launch latency : [0-9.]*[1-9][0-9.]* us' profiled.out ||
    fail "clpeak could not time its launches: $(cat profiled.out)"
expect_kernel_counts
