#!/usr/bin/env bash
# The packets that were captured from Arm NN.
set -euo pipefail

number=0
grep -v '^#' "$ROOT/tests/live/armnn-packets.txt" | while read -r _ digits; do
    number=$((number + 1))
    basenc --base16 --decode <<<"${digits^^}" >"armnn-$number"
done
