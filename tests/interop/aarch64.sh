#!/usr/bin/env bash
# Cross-compiles for aarch64, and runs the library, gprofctl and the core tests under qemu-user.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

[ "$(uname -m)" = x86_64 ] || skip "this machine is no x86-64"
# Ubuntu keeps its arm64 packages in another archive than the one that apt knows.
grep -qx ID=debian /etc/os-release || skip "it needs Debian's archive"
need_apt gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

# Unpacks arm64 packages, with apt state of its own so that this machine's is untouched.
make_sysroot() {
    mkdir -p apt/{lists,archives}/partial "$1"
    touch apt/status
    local options=(-qq -y -oAPT::Architecture=arm64 -oAPT::Architectures=arm64
        -oAPT::Sandbox::User="$(id -un)" -oDebug::NoLocking=1
        -oDir::State="$PWD/apt" -oDir::State::status="$PWD/apt/status" -oDir::Cache="$PWD/apt")
    apt-get "${options[@]}" update
    apt-get "${options[@]}" install --download-only --no-install-recommends \
        libcjson-dev libzstd-dev libxxhash-dev uthash-dev ocl-icd-opencl-dev libhsa-runtime-dev \
        libdw-dev libiberty-dev libncurses-dev libprotobuf-c-dev zlib1g-dev libcriterion-dev >/dev/null
    local package link
    for package in apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$1"
    done
    find "$1" -type l -lname '/*' | while read -r link; do
        ln -snfr "$1$(readlink "$link")" "$link"
    done
    touch "$1/.complete"
}

sysroot=$CACHE/arm64
[ -e "$sysroot/.complete" ] || make_sysroot "$sysroot"

# qemu looks for files under the sysroot first. This one makes gprof use the cycle counter.
clock=$sysroot/sys/devices/system/clocksource/clocksource0
mkdir -p "$clock"
echo arch_sys_counter >"$clock/current_clocksource"

cmake -S "$ROOT" -B arm -G Ninja --toolchain "$ROOT/cmake/aarch64-linux-gnu.cmake" \
    -DCMAKE_SYSROOT="$sysroot" -DGPROF_WERROR=ON -DGPROF_TESTS=OFF >/dev/null
cmake --build arm --parallel "$(nproc)" -- --quiet

emulated() {
    qemu-aarch64 -L "$sysroot" "$@"
}

expect_equal "the clock" "$( (emulated arm/bin/gprofctl doctor || true) | sed -n 's/^  clock: //p')" \
    "the cycle counter"
expect_equal "the sink sample's losses" "$(emulated arm/samples/sink | tail -n 1)" "lost: 0"

aarch64-linux-gnu-gcc --sysroot="$sysroot" -O2 -I"$ROOT/include" -o timed_ranges \
    "$ROOT/tests/interop/programs/timed_ranges.c" -Larm/lib -lgprof -Wl,-rpath,"$PWD/arm/lib" \
    -Wl,--allow-shlib-undefined
GPROF_OUTPUT=t.gprof emulated ./timed_ranges >around
"$GPROFCTL" export t.gprof --format jsonl >t.jsonl
emulated arm/bin/gprofctl export t.gprof --format jsonl | cmp - t.jsonl ||
    fail "the two architectures read the trace differently"
expect_equal "short ranges" "$(grep -c '"short"' t.jsonl)" 160000

read -r before after <around
grep '"sleep"' t.jsonl | python3 -c 'import json, sys
sleep, before, after, slack = json.load(sys.stdin), int(sys.argv[1]), int(sys.argv[2]), 10**6
assert before - slack <= sleep["start_ns"] and sleep["end_ns"] <= after + slack, sleep
assert sleep["end_ns"] - sleep["start_ns"] >= 300 * 10**6 - slack, sleep' "$before" "$after"
echo "ok: a range's times lie between the host's own"

# Criterion runs each test in a new process, which needs the kernel to know qemu. A namespace of our
# own is told so, which Linux allows from 6.7 on.
mkdir formats
unshare -rm mount -t binfmt_misc none formats || skip "the core tests need binfmt_misc in a namespace"
cmake -S "$ROOT" -B core -G Ninja --toolchain "$ROOT/cmake/aarch64-linux-gnu.cmake" \
    -DCMAKE_SYSROOT="$sysroot" -DGPROF_TESTS=ON -DGPROF_OPENCL=OFF -DGPROF_HSA=OFF >/dev/null
cmake --build core --parallel "$(nproc)" --target test_core test_core_internals -- --quiet
printf '%s' ":aarch64:M:18:\\xb7\\x00::$(command -v qemu-aarch64):" >rule
if qemu-aarch64 --version | grep -q 'version [0-9]\.'; then
    export GPROF_TEST_NO_FORK="qemu 7 aborts when a forked child starts a thread; qemu 10 does not"
    echo "skipped, since $GPROF_TEST_NO_FORK: the core tests that fork"
fi
QEMU_LD_PREFIX=$sysroot unshare -rm sh -c 'mount -t binfmt_misc none formats &&
    cat rule >formats/register && ctest --test-dir core --output-on-failure -R "^core"'
