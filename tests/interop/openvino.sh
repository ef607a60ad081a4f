#!/usr/bin/env bash
# In OpenVINO's stock wheel, each launch of the GPU plugin carries its layer's name, and the CPU
# plugin's layers are ranges. The GPU plugin runs on PoCL, which a layer of ours disguises.
# shellcheck source=tests/interop/opencl_stacks.sh
. "$(dirname "$0")/opencl_stacks.sh"

OPENVINO=2026.5.1
need_apt jq
# Its one other dependency sends telemetry, so that is left out, and it gets no network.
need_pip numpy
need_pip --no-deps openvino==$OPENVINO
unshare --map-root-user --net true || skip "this machine allows no network namespace"
use_driver pocl7
export POCL_CACHE_DIR=$CACHE/pocl7 HOME=$SCRATCH
cc -shared -fPIC -DCL_TARGET_OPENCL_VERSION=300 -o disguise.so \
    "$ROOT/tests/interop/markers/as_intel_gpu.c"

# records DEVICE: runs the network, and leaves its records in DEVICE.jsonl.
records() {
    OPENCL_LAYERS=$PWD/disguise.so unshare --map-root-user --net \
        "$GPROFCTL" run -q -o "$1.gprof" -- \
        "$PYTHON" "$ROOT/tests/interop/programs/openvino_cnn.py" "$1"
    "$GPROFCTL" export "$1.gprof" --format jsonl -o "$1.jsonl"
}

# count DEVICE CONDITION
count() {
    jq -s "map(select($2)) | length" "$1.jsonl"
}

records CPU
for layer in stem shrink scores; do
    expect_equal "CPU: ranges of $layer" "$(count CPU ".kind == \"range\" and .name == \"$layer\"")" 5
done
expect_equal "CPU: oneTBB's own tasks" "$(count CPU '.name | startswith("tbb_")')" 0
expect_equal "CPU: inferences" "$(count CPU '.kind == "span" and .name == "Inference::pipeline"')" 5

records GPU 2>compiler.log || fail "$(tail compiler.log)"
expect_equal "GPU: launches without an op" "$(count GPU '.kind == "kernel" and .op == null')" 0
for pair in convolution=convolution:stem pooling=maxpool:shrink; do
    expect_equal "GPU: ${pair%=*} kernels in ${pair#*=}" \
        "$(count GPU "(.name | startswith(\"${pair%=*}_gpu\")) and .op == \"${pair#*=}\" and
                      .kind == \"kernel\"")" 5
done
expect_equal "GPU: ranges that were cut" "$(count GPU '.kind == "range" and .cut')" 0
matrix_row OpenVINO $OPENVINO passed
