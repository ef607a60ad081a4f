#!/usr/bin/env bash
# Checks that each folder includes only what lies beneath it in the architecture.
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

# What each folder may include besides itself, the public headers and other libraries' headers.
declare -A allowed=(
    [include/gprof]=''
    [src/core]=''
    [src/switch]='core'
    [src/subscribers]='core switch'
    [src/backends/opencl]='core switch CL'
    [src/backends/hsa]='core switch hsa'
    [src/reader]='core'
    [src/sinks]='core reader'
    [src/offline]='core reader sinks'
    [src/export]='core reader sinks offline'
    [src/analysis]='core reader sinks offline'
)
guarded='^(core|switch|subscribers|backends|reader|sinks|offline|export|analysis|cli|CL|hsa|\.\.)/|^modules\.h$'

status=0
for folder in "${!allowed[@]}"; do
    [ -d "$folder" ] || continue
    while read -r place header; do
        [[ $header =~ $guarded ]] || continue
        for beneath in "${folder#src/}" ${allowed[$folder]}; do
            [[ $header != "$beneath"/* ]] || continue 2
        done
        echo "$place $folder may not include $header" >&2
        status=1
    done < <(grep -rnE '^\s*#\s*include' "$folder" | sed -E 's/\s*#\s*include\s*.([^">]*).*/ \1/')
done
exit $status
