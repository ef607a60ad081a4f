#!/usr/bin/env bash
# Between them, these name every member of a request.
set -euo pipefail

echo '{"config": "{\"control\": true}", "trigger": "slow", "flush": true}' >config
echo '{"clear_profiling": 127, "set_profiling": 8, "clear_dump": 1, "set_dump": 2}' >switches
echo '{"resume": 1, "pause": 1, "for_ms": 5000}' >timed
