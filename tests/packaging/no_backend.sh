#!/usr/bin/env bash
# Plain CMake with both backends off: gprofctl still runs hosts and reads their traces.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

build_project "$ROOT" build -DGPROF_OPENCL=OFF -DGPROF_HSA=OFF -DGPROF_CUDA=OFF -DGPROF_TESTS=OFF
expect_records "run" range 20 build/bin/gprofctl run build/samples/configured
quietly build/bin/gprofctl report t.gprof
status=0
build/bin/gprofctl doctor >findings || status=$?
expect_equal "doctor's status" $status 1
grep -q 'no backend was built' findings || fail "doctor does not say why"
