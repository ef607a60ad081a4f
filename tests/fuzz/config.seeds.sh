#!/usr/bin/env bash
# A config with a key of each type, and a filter file.
set -euo pipefail

cat >config <<'END'
{"profiling": {"device": true}, "dump": "overflow,data", "output": "runs/%h-%p.gprof", "rank": 3,
 "window": {"steps": "10-20,50", "paused": false}, "overhead_percent": 1.5,
 "api": {"exclude": ["clGet*"], "max_calls": 10}, "counters": {"server": "gatord"},
 "dumps": {"tensors": "inputs", "kernels": "conv*", "steps": 3}}
END
printf '# polls\r\nclGet*\r\n"clFlush",\n' >filter
