#!/usr/bin/env bash
# skipped-tests.sh PLACE FILE...: prints each skipped test with its reason, and fails if
# tests/support/expected-skips.txt does not expect one in that place.
#
# A FILE is Criterion's TAP output, or the log of CTest or of an interop check, where
# a script has said "SKIPPED: REASON".
set -euo pipefail
place=$1
shift
mapfile -t expected < <(grep -v '^#\|^$' "$(dirname "$0")/../tests/support/expected-skips.txt")

list_skips() {
    awk '/^ok - .*# SKIP/ { reason = $0; sub(/.*# SKIP */, "", reason); print $3 ": " reason }
        /^[0-9]+\/[0-9]+ Test: / { test = $3 }
        /^SKIPPED: / { print (test ? test : "a check") substr($0, 8) }' "$@"
}

skips=$(list_skips "$@")
status=0
while read -r skip; do
    [ -n "$skip" ] || continue
    verdict="UNEXPECTED SKIP"
    for pattern in "${expected[@]}"; do
        # shellcheck disable=SC2053 # the list holds patterns
        [[ "$place $skip" != $pattern ]] || verdict=skipped
    done
    [ "$verdict" = skipped ] || status=1
    echo "$verdict  $skip"
done <<<"$skips"
exit $status
