#!/usr/bin/env bash
# On a real driver, each flaw of timing gets its finding, and its mended program does not. This
# needs a quiet machine. The rules about a GPU's lanes and bus are checked where there is a GPU.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

[ -x "$BUILD/hosts/report_flaws" ] || skip "it needs the tests, built with OpenCL"

# finds RULE [mended]: prints how many such findings the program gets.
finds() {
    "$GPROFCTL" run --quiet -o t.gprof --profiling training_trace,host,api,device,memory -- \
        "$BUILD/hosts/report_flaws" "$@"
    "$GPROFCTL" report t.gprof --json >report.json
    grep -c "\"rule\": \"$1\"" report.json || true
}

check() {
    for rule in "$@"; do
        expect_equal "$rule, planted and mended" "$(finds "$rule") $(finds "$rule" mended)" "1 0"
    done
}

check blocking_read blocking_write needless_wait late_host tiny_kernels small_transfers busy_polling
if grep -q '"type": "gpu"' report.json; then
    check small_grid work_group_size host_memory_argument
else
    echo "skipped, since the device is no GPU: small_grid, work_group_size, host_memory_argument"
fi

# advises_batching [OPTION]
advises_batching() {
    "$GPROFCTL" run --quiet -o t.gprof -- "$BUILD/samples/train" "$@" >/dev/null
    "$GPROFCTL" report t.gprof --json | grep -c '"rule": "small_transfers"' || true
}
expect_equal "the training sample, before and after batching" \
    "$(advises_batching) $(advises_batching --batched-upload)" "1 0"
