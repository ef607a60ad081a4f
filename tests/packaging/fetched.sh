#!/usr/bin/env bash
# FetchContent from a git URL: shared, with the OpenCL backend off, built by clang.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

has_backend HSA || skip "it needs the HSA backend"
mkdir origin
cp -r "$ROOT"/{CMakeLists.txt,cmake,include,python,share,src} origin
quietly git -C origin init --initial-branch main
quietly git -C origin add .
quietly git -C origin -c user.name=test -c user.email=test@example.invalid commit -m Copy

CC=clang CXX=clang++ build_project "$HOSTS" build -DGPROF_URL="file://$SCRATCH/origin" \
    -DGPROF_OPENCL=OFF
expect_linkage build/host shared
expect_records "FetchContent" range 2 build/host
names=$(nm build/_deps/gprof-build/lib/libgprof.so)
expect_equal "OpenCL's part" "$(grep gprof_opencl_module <<<"$names" | grep -v ' [wv] ')" ""
[[ $names == *gprof_hsa_module* ]] || fail "the HSA backend is missing"
