#!/usr/bin/env bash
# The tutorial's unmodified distilgpt2 on tinygrad: its text, its steps and their pace, and its ops.
# shellcheck source=tests/interop/on_pocl.sh
. "$(dirname "$0")/on_pocl.sh"

need_tinygrad
need_pip huggingface_hub
need_apt jq
export DEV=CL CACHEDB=$CACHE/tinygrad.db HF_HUB_CACHE=$CACHE/models HF_HUB_DISABLE_TELEMETRY=1
model=("$ROOT/samples/tinygrad/gpt2.py" 40)

"$PYTHON" "${model[@]}" >alone.out
PYTHONPATH=$BUILD/python "$PYTHON" -m gprof -o named.gprof "${model[@]}" >named.out
"$GPROFCTL" run -o plain.gprof -- "$PYTHON" "${model[@]}" >plain.out

for run in named plain; do
    "$GPROFCTL" report --json $run.gprof >$run.json
    expect_equal "$run: the text" "$(head -n 1 $run.out)" "$(head -n 1 alone.out)"
    expect_equal "$run: the steps" "$(jq .step_summary.count $run.json)" 40
    own=$(sed -n 's/ ms a token//p' $run.out)
    ratio=$(jq ".step_summary.pace_ns / 1e6 / $own" $run.json)
    expect_equal "$run: the pace, at $ratio of the program's own, is within 5%" \
        "$(jq -n "$ratio > 0.95 and $ratio < 1.05")" true
done

share=$(jq '([.kernels[] | select(.flops_per_s > 0) | .total_ns] | add) / .totals.kernel_ns' named.json)
expect_equal "kernels with a FLOP/s, at $share of the time, have 95%" "$(jq -n "$share >= 0.95")" true
share=$(jq '([.tree[] | select(.path[-1] | test("gpt2.py:[0-9]+")) | .self_device_ns] | add) /
    .totals.kernel_ns' named.json)
expect_equal "kernels with a line, at $share of the time, have 95%" "$(jq -n "$share >= 0.95")" true
