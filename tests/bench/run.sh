#!/usr/bin/env bash
# Usage: BUILD/bench/run [--quick | --instructions] [NAME...]
# Runs the built benchmarks, here or in a copy of the build folder on another machine.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

mode=()
names=()
for argument in "$@"; do
    if [[ $argument == --* ]]; then mode=("$argument"); else names+=("$argument"); fi
done
if [ ${#names[@]} = 0 ]; then
    mapfile -t names < <(find "$here" -maxdepth 1 -type f -executable ! -name run -printf '%f\n' | sort)
fi
# The instruction limits are for PoCL alone, whatever other drivers this machine has.
if [ "${mode[*]}" = --instructions ]; then
    export OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-pocl.icd}
fi
if [ -n "${CLILOADER:-}" ]; then
    CLILOADER=$(realpath -e "$CLILOADER")
fi

work=$(mktemp -d "$here/work-XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

# Lend only the libraries that this machine lacks, since the profiled programs inherit the path.
for library in "$here"/libraries/*; do
    [[ $(/sbin/ldconfig -p) == *"${library##*/} "* ]] || ln -s "$library" .
done
export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$work

echo "$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo), $(nproc) cores, Linux $(uname -r)"
status=0
for name in "${names[@]}"; do
    "$here/$name" "${mode[@]}" || status=1
done
printf '\nThe benchmarks took %d s.\n' $SECONDS
exit $status
