#!/usr/bin/env bash
# On unmodified tinygrad, a planted overflow is traced to its kernel and clean runs raise no alarm.
# shellcheck source=tests/interop/on_pocl.sh
. "$(dirname "$0")/on_pocl.sh"

need_tinygrad
export DEV=CL CACHEDB=$CACHE/tinygrad.db

# watch FOLDER SCRIPT...: it must print the same under gprof.
watch() {
    local folder=$1
    shift
    "$PYTHON" "$@" >alone.out
    "$GPROFCTL" run --quiet -o t.gprof --dump overflow --dump-dir "$folder" -- "$PYTHON" "$@" \
        >watched.out
    cmp alone.out watched.out || fail "$* prints something else under gprof"
}

watch clean "$PROGRAMS/tinygrad_overflow.py"
watch clean "$PROGRAMS/tinygrad_cnn.py"
[ ! -e clean ] || fail "a clean run raised an alarm: $(ls clean)"

watch planted "$PROGRAMS/tinygrad_overflow.py" --plant
"$GPROFCTL" export t.gprof --format jsonl -o t.jsonl
expect_equal "overflows" "$(count_records 'kind == "overflow"')" 1
second=$(grep '"kind":"kernel"' t.jsonl | sed -n '2s/.*"kernel_id":"\([^"]*\)".*/\1/p')
grep -q "\"kernel_id\": \"$second\"" planted/*/manifest.json ||
    fail "$(ls planted) is not the second kernel, which has the exp()"
"$GPROFCTL" replay planted/*
