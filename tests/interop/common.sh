# shellcheck shell=bash
# Sourced by each check in this folder:
#
#   # shellcheck source=tests/interop/common.sh
#   . "$(dirname "$0")/common.sh"
#
# A check passes by exiting 0. It starts in $SCRATCH, an empty folder that is removed afterwards.
#
#   ROOT      the checkout
#   BUILD     the build folder: GPROF_BUILD, or build/
#   CACHE     downloads and compiled kernels, kept between runs: GPROF_CACHE, or ~/.cache/gprof
#   GPROFCTL  the built program
#   PYTHON    the interpreter for which need_pip installs

set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=tools/packages.sh
. "$ROOT/tools/packages.sh"

BUILD=$(realpath -m "${GPROF_BUILD:-$ROOT/build}")
GPROFCTL=$BUILD/bin/gprofctl

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Ends a check that cannot run on this machine, and says why.
skip() {
    echo "SKIPPED: $*" >&2
    exit 77
}

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() {
    [ "$2" = "$3" ] || fail "$1: got '$2', expected '$3'"
    echo "ok: $1: $2"
}

# matrix_row STACK VERSION RESULT: a row of the table that `./dev interop` prints at its end.
matrix_row() {
    echo "$1 $2: $3"
    [ -z "${GPROF_MATRIX:-}" ] || printf '%s\t%s\t%s\n' "$1" "$2" "$3" >>"$GPROF_MATRIX"
}

[ -x "$GPROFCTL" ] || fail "there is no $GPROFCTL; run ./dev build"
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH"
