#!/usr/bin/env bash
# OpenCV's DNN module, which uses dlopen, event callbacks and cached program binaries.
# shellcheck source=tests/interop/on_pocl.sh
. "$(dirname "$0")/on_pocl.sh"

need_opencv
export OPENCV_OPENCL_CACHE_DIR=$CACHE/opencv

run_twice /usr/bin/python3 "$PROGRAMS/opencv_dnn.py"
cmp alone.out profiled.out || fail "the outputs changed"
expect_kernel_counts
