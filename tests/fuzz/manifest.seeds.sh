#!/usr/bin/env bash
# The stored dumps' manifests.
set -euo pipefail

for manifest in "$ROOT"/tests/compat/*/dumps/*/manifest.json; do
    cp "$manifest" "$(basename "$(dirname "$manifest")")"
done
