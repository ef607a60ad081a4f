#!/usr/bin/env bash
# Builds the targets in tests/fuzz/ with libFuzzer, ASan and UBSan, and runs each, or those named,
# for GPROF_FUZZ_SECONDS (default 20). What they have learnt, and any input that fails, is kept in
# the cache for the next run. tests/fuzz/NAME.seeds.sh, if there is one, writes first inputs into
# the working folder, and NAME.dict holds words to try.

# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

need_apt clang libclang-rt-dev
fuzz_build=$BUILD/fuzzing
cmake -S "$ROOT" -B "$fuzz_build" -G Ninja -DGPROF_SAMPLES=OFF -DCMAKE_C_COMPILER=clang -DGPROF_FUZZ=ON \
    -DGPROF_OPENCL=OFF -DGPROF_HSA=OFF -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_C_FLAGS='-O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' \
    >/dev/null

if [ $# = 0 ]; then
    for source in "$ROOT"/tests/fuzz/*.c; do
        set -- "$@" "$(basename "$source" .c)"
    done
fi
for name in "$@"; do
    cmake --build "$fuzz_build" --target "fuzz_$name" >build.txt || fail "$(cat build.txt)"
    corpus=$CACHE/fuzz/$name
    mkdir -p "$corpus"
    stem=$ROOT/tests/fuzz/$name
    if [ -e "$stem.seeds.sh" ]; then
        (cd "$corpus" && ROOT=$ROOT BUILD=$BUILD "$stem.seeds.sh")
    fi
    options=(-max_total_time="${GPROF_FUZZ_SECONDS:-20}" -timeout=10 -rss_limit_mb=1536
        -artifact_prefix="$corpus-")
    if [ -e "$stem.dict" ]; then
        options+=(-dict="$stem.dict")
    fi
    "$fuzz_build/fuzz/$name" "${options[@]}" "$corpus" 2>log.txt || fail "$name: $(tail -60 log.txt)"
    echo "ok: $name: $(grep DONE log.txt)"
done
