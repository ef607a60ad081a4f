#!/usr/bin/env bash
# The Python package as its users get it: from a wheel and from a git URL, each in a fresh virtual
# environment outside the checkout, and not as root. It builds the last commit, twice.
# shellcheck source=tests/interop/on_pocl.sh
. "$(dirname "$0")/on_pocl.sh"

need_apt ccache git python3-dev python3-venv
need_tinygrad
TINYGRAD=tinygrad==$("$PYTHON" -c 'import importlib.metadata as m; print(m.version("tinygrad"))')
need_pip auditwheel abi3audit patchelf
export PATH=$PATH:$CACHE/venv/bin

as_user() {
    local become=()
    [ "$(id -u)" != 0 ] || become=(setpriv --reuid nobody --regid nogroup --clear-groups)
    "${become[@]}" env HOME="$SCRATCH" PATH=/usr/bin:/bin XDG_CACHE_HOME="$SCRATCH/cache" \
        CCACHE_DIR="$SCRATCH/ccache" CCACHE_BASEDIR="$SCRATCH" CCACHE_NOHASHDIR=1 DEV=CL \
        TMPDIR="$SCRATCH" CMAKE_C_COMPILER_LAUNCHER=ccache SKBUILD_BUILD_DIR=build "$@"
}

# new_venv NAME
new_venv() {
    as_user python3 -m venv "$1"
    as_user "$1/bin/pip" install --quiet --disable-pip-version-check "$TINYGRAD" numpy
}

# expect_profile VENV
expect_profile() {
    as_user "$1/bin/python" -m gprof -o "$1.gprof" tinygrad_cnn.py >"$1.out" 2>"$1.err" ||
        fail "$1: $(cat "$1.err")"
    grep -q 'kernel launches' "$1.err" || fail "$1 printed no summary: $(cat "$1.err")"
    as_user "$1/bin/gprofctl" export "$1.gprof" --format jsonl -o t.jsonl
    expect_equal "$1: kernels and uploads, against tinygrad's counter" \
        "$(count_records 'kind == "kernel" or kind == "copy" and direction == "to_device"')" \
        "$(sed 's/.*"kernel_count": \([0-9]*\).*/\1/' "$1.out")"
    expect_equal "$1: the report is complete" "$(as_user "$1/bin/python" -c \
        "import gprof; print(gprof.report('$1.gprof')['quality']['complete'])")" True
    rm t.jsonl
}

git clone --quiet --no-hardlinks "$ROOT" source
cp "$PROGRAMS/tinygrad_cnn.py" .
# That user may not be able to enter the cache, so what was compiled before is copied in and out.
mkdir -p "$CACHE/wheel/ccache" "$CACHE/wheel/cache"
cp -a "$CACHE"/wheel/{ccache,cache} .
[ "$(id -u)" != 0 ] || chown -R nobody:nogroup "$SCRATCH"

new_venv from_git
as_user from_git/bin/pip install --quiet --disable-pip-version-check "git+file://$SCRATCH/source"
expect_profile from_git
cp -a --no-preserve=ownership ccache cache "$CACHE/wheel"

as_user from_git/bin/pip wheel --quiet --disable-pip-version-check --wheel-dir plain ./source
"$PYTHON" -m auditwheel repair --wheel-dir repaired plain/*.whl 2>repair.log || fail "$(cat repair.log)"
wheel=$(echo repaired/gprofctl-*-cp311-abi3-manylinux*.whl)
[ -f "$wheel" ] || fail "auditwheel made $(ls repaired)"
chmod -R a+rX repaired
new_venv from_wheel
as_user from_wheel/bin/pip install --quiet --disable-pip-version-check "$wheel"
expect_profile from_wheel

package=$(echo from_wheel/lib/python*/site-packages/gprof)
"$PYTHON" -m abi3audit --assume-minimum-abi3 3.11 "$package/_core.abi3.so"
[[ -f $package/py.typed && -f $package/_core.pyi ]] || fail "the wheel is not typed"
expect_equal "the small libraries" "$(ls "$package/lib/gprof")" "$(ls "$BUILD/lib/gprof")"
expect_equal "libraries from the system, beyond those that every Linux has" "$(
    find "$package/bin" "$package/lib" "$package/_core.abi3.so" -type f -exec ldd {} + |
        awk '$2 == "=>" && $3 !~ /from_wheel/ && $1 !~ /^(lib(c|m|z|gcc_s)\.so|-)/ { print $1 }'
)" ""
matrix_row "The wheel" "${wheel##*-}" "passed, $(du -k "$wheel" | cut -f1) KiB"
