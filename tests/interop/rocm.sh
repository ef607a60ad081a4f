#!/usr/bin/env bash
# ROCm 6.3.3: the HSA suites, rocminfo and a HIP program. Without /dev/kfd the driver is simulated.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

[ -x "$BUILD/hosts/hsa_plain" ] || skip "it needs the tests, built with HSA"
need_conda rocm rocr-runtime=6.3.3 hip-runtime-amd=6.3.3
need_apt rocminfo
prefix=$CACHE/conda/rocm

mkdir runtime
ln -s "$prefix"/lib/{libhsa-runtime64.so.1,libstdc++.so.6} runtime/
export LD_LIBRARY_PATH=$SCRATCH/runtime
ldd "$BUILD/hosts/hsa_plain" | grep "$SCRATCH/runtime" >/dev/null || fail "ROCr 6.3.3 is not in use"
ctest --test-dir "$BUILD" --output-on-failure --no-tests=error -R hsa

simulated=()
[ -e /dev/kfd ] || simulated=(env "LD_PRELOAD=$BUILD/tests/hsa/libsimulated_kfd.so")

# profile PROGRAM...: it must print the same under gprof. Leaves the records in t.jsonl.
profile() {
    "${simulated[@]}" "$@" >alone.out
    "${simulated[@]}" "$GPROFCTL" run --quiet -o t.gprof --profiling api,device,memory -- "$@" \
        >profiled.out
    cmp alone.out profiled.out || fail "$* prints something else under gprof"
    "$GPROFCTL" export t.gprof --format jsonl -o t.jsonl
    grep -q '"kind":"end".*"complete":true' t.jsonl || fail "the trace of $* is not complete"
}

# Debian's rocminfo first looks for the kernel's module.
if [ ! -e /dev/kfd ]; then
    printf '#!/bin/sh\necho amdgpu\n' >runtime/lsmod
    chmod +x runtime/lsmod
fi
PATH=$SCRATCH/runtime:$PATH profile rocminfo
grep -q '"attribute":"HSA_AGENT_INFO_NAME","value":"gfx' t.jsonl || fail "rocminfo's query is missing"
echo "ok: rocminfo: $(grep -c '"kind":"api"' t.jsonl) calls"

cc "$ROOT/tests/interop/programs/hip_scale.c" -o hip_scale "$prefix/lib/libamdhip64.so" \
    -Wl,-rpath,"$prefix/lib" -Wl,--allow-shlib-undefined
profile ./hip_scale "$BUILD/tests/hsa/kernels.hsaco"
expect_equal "HIP's result" "$(cat profiled.out)" 96
expect_equal "HIP's timed launches" \
    "$(grep -c '"kind":"kernel","name":"scale".*"timed":true' t.jsonl)" 5
for direction in to_device to_host; do
    grep -q "\"kind\":\"copy\".*\"direction\":\"$direction\"" t.jsonl || fail "no copy went $direction"
done
