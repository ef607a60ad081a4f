#!/usr/bin/env bash
# Usage: run.sh PROGRAM SEEDS_SCRIPT
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/../../interop/common.sh"

ROOT=$ROOT BUILD=$BUILD "$2"
"$1" ./*
