#!/usr/bin/env bash
# The HTML report works in Chromium: on real ranks, on hostile names, on a killed process, and on
# ten million records, or on GPROF_PAGE_STEPS thousand.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

[ -x "$BUILD/hosts/export_launches" ] || skip "it needs the tests, built with OpenCL"
need_apt chromium
[ -x /usr/bin/chromium ] || skip "it needs /usr/bin/chromium"
need_pip playwright
export GPROF_PAGE_STEPS=${GPROF_PAGE_STEPS:-10000}

ranks=()
for rank in 0 1 2; do
    RANK=$rank GPROF_OUTPUT=ranks-%r.gprof GPROF_PROFILING=training_trace,host,api,device,memory \
        "$BUILD/hosts/export_launches" 9 meeting &
    ranks+=($!)
done
for pid in "${ranks[@]}"; do
    wait "$pid"
done
GPROF_OUTPUT=hostile.gprof "$BUILD/hosts/export_annotated" hostile >/dev/null
GPROF_OUTPUT=modules.gprof "$BUILD/hosts/export_annotated" modules
GPROF_OUTPUT=long.gprof "$BUILD/hosts/export_annotated" steps "$GPROF_PAGE_STEPS" 1000
status=0
{ GPROF_OUTPUT=killed.gprof "$BUILD/hosts/export_annotated" killed; } 2>/dev/null || status=$?
expect_equal "the killed host's status" "$status" 137

for page in ranks hostile modules killed long; do
    "$GPROFCTL" report "$page"*.gprof --html "$page.html"
done
"$PYTHON" "$ROOT/tests/export/browse.py"
