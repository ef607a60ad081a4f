#!/usr/bin/env bash
# In distilgpt2 in fp16 on tinygrad, an overflow planted in one layer's MLP is traced to its kernel,
# the causal mask is not blamed, and a clean run has no finding.
# shellcheck source=tests/interop/on_pocl.sh
. "$(dirname "$0")/on_pocl.sh"

need_tinygrad
need_pip huggingface_hub
need_apt jq
export DEV=CL CACHEDB=$CACHE/tinygrad.db HF_HUB_CACHE=$CACHE/models HF_HUB_DISABLE_TELEMETRY=1
export LD_LIBRARY_PATH=$BUILD/lib

# watch NAME ARGUMENT...: leaves what the model printed in NAME.out, and the report in NAME.json.
watch() {
    local name=$1
    shift
    "$GPROFCTL" run -o "$name.gprof" --dump overflow --dump-dir "$name" \
        --set dumps.types=ushort=fp16 -- "$PYTHON" "$PROGRAMS/tinygrad_gpt2.py" "$@" >"$name.out"
    "$GPROFCTL" report --json "$name.gprof" >"$name.json"
    expect_equal "$name: launches checked" "$(jq .checks.checked "$name.json")" \
        "$(jq .totals.launches "$name.json")"
}

watch clean
grep -qx 'next token: [0-9]*' clean.out || fail "the clean run gave: $(cat clean.out)"
expect_equal "findings of the clean run" "$(jq -c '[.faults, .checks.chains]' clean.json)" "[[],[]]"
expect_equal "masks of the clean run" "$(jq '[.checks.masks[].count] | add' clean.json)" 6

watch planted --plant 3
expect_equal "the planted run's output" "$(cat planted.out)" "next token: nan"
expect_equal "the first cause and the last victim" \
    "$(jq -r '.checks.chains[0].links | [.[0].verdict, .[0].ranges, .[-1].ranges] | join(" ")' planted.json)" \
    "made layer3/mlp/up head"
expect_equal "kernels blamed" "$(jq '.faults | length' planted.json)" 1
"$GPROFCTL" replay "$(jq -r '.faults[0].path' planted.json)"
