#!/usr/bin/env bash
# tinygrad, which uses ctypes and starts compile workers: unmodified, and marking its steps.
# shellcheck source=tests/interop/on_pocl.sh
. "$(dirname "$0")/on_pocl.sh"

need_tinygrad
export DEV=CL CACHEDB=$CACHE/tinygrad.db

run_twice "$PYTHON" "$PROGRAMS/tinygrad_cnn.py"
cmp alone.out profiled.out || fail "the losses changed"
expect_kernel_counts

# tinygrad counts its uploads as kernels.
expect_equal "kernels and uploads, against tinygrad's counter" \
    "$(count_records 'kind == "kernel" or kind == "copy" and direction == "to_device"')" \
    "$(sed 's/.*"kernel_count": \([0-9]*\).*/\1/' profiled.out)"
"$PYTHON" -c 'import json, sys
losses = json.load(sys.stdin)["losses"]
sys.exit(losses[-1] > losses[0] / 2)' <profiled.out || fail "the loss did not fall"

rm t.gprof t.jsonl
GPROF_OUTPUT=t.gprof PYTHONPATH=$BUILD/python "$PYTHON" "$ROOT/samples/tinygrad/train.py"
"$GPROFCTL" export t.gprof --format jsonl -o t.jsonl
expect_equal "the sample's steps" "$(count_records 'kind == "step"')" 10
for phase in forward backward update; do
    in_step=$(count_records "kind == 'kernel' and phase == '$phase' and step == 9")
    [ "$in_step" -gt 0 ] || fail "the sample's last step has no $phase kernel"
    echo "ok: $phase kernels in the last step: $in_step"
done
