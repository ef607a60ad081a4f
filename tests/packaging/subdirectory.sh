#!/usr/bin/env bash
# add_subdirectory: static, with the HSA backend off. It must bring the host nothing else.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

has_backend OPENCL || skip "it needs the OpenCL backend"
build_project "$HOSTS" build -DGPROF_FOLDER="$ROOT" -DBUILD_SHARED_LIBS=OFF -DGPROF_HSA=OFF
expect_linkage build/host static
expect_records "add_subdirectory" range 2 build/host
expect_equal "programs and tests that came along" \
    "$(find build/gprof -name gprofctl -o -name tests -o -name samples -o -name 'CPack*')" ""
expect_equal "HSA's part" "$(nm build/host | grep gprof_hsa_module | grep -v ' [wv] ')" ""
[[ $(nm build/host) == *gprof_opencl_module* ]] || fail "the OpenCL backend is missing"
