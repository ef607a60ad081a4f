#!/usr/bin/env bash
# DuckDB and Spark, with the shipped SQL on exported tables, give the report's answers.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

[ -x "$BUILD/hosts/export_launches" ] || skip "it needs the tests, built with OpenCL"
command -v java >/dev/null || need_apt default-jre-headless
need_pip duckdb==2.0.1 pyspark==4.3.0

export GPROF_PROFILING=training_trace,host,device
ranks=()
for rank in 0 1 2; do
    RANK=$rank GPROF_OUTPUT=rank-%r.gprof "$BUILD/hosts/export_launches" 9 meeting &
    ranks+=($!)
done
for pid in "${ranks[@]}"; do
    wait "$pid"
done
# A rank with no kernels and no steps.
RANK=3 GPROF_OUTPUT=rank-%r.gprof "$BUILD/hosts/export_annotated" steps 0 0

# Each is exported alone, as its own machine would.
for trace in rank-*.gprof; do
    "$GPROFCTL" export "$trace" --format tables -o fleet
done
"$GPROFCTL" report rank-*.gprof --json >report.json

cd fleet
for engine in duckdb spark; do
    "$PYTHON" "$ROOT/tests/export/engines.py" "$engine" "$ROOT/share/sql" ../report.json
done
