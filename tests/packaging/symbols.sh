#!/usr/bin/env bash
# The library brings a host no name but its own, and no driver.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

names() {
    nm --defined-only --extern-only --format=just-symbols "$@" | sed '/^$/d; /:$/d; s/@.*//' | sort -u
}

names --dynamic "$BUILD/lib/libgprof.so" | grep -v '^GPROF_[0-9.]*$' >exported
expect_equal "exported names without gprof_" "$(grep -v ^gprof_ exported)" ""
expect_equal "static names without gprof_" "$(names "$BUILD/lib/libgprof.a" | grep -v ^gprof_)" ""

# What follows each GPROF_API, up to its parameters or its end.
cc -E -P -I"$ROOT/include" "$ROOT/include/gprof/gprof.h" | tr '\n' ' ' |
    grep -oP 'visibility\("default"\)\)\)[^(;]*\b\Kgprof_\w+(?=\s*[(;])' | sort -u >declared
grep -qx gprof_init declared || fail "the headers' functions were not found"
diff declared exported || fail "the names that gprof.h declares (<) and libgprof exports (>) differ"

for library in "$BUILD/lib/libgprof.so" "$BUILD"/lib/gprof/*.so "$GPROFCTL"; do
    [ -e "$library" ] || continue
    expect_equal "drivers that ${library##*/} links" \
        "$(readelf --dynamic "$library" | grep -E 'NEEDED.*(OpenCL|hsa-runtime)')" ""
done

# Android's C library lacks these.
for library in "$BUILD"/lib/libgprof.{so,a} "$BUILD"/lib/gprof/*.so "$BUILD"/lib/gprof/*/*.so; do
    [ -e "$library" ] || continue
    options=(--undefined-only --format=just-symbols)
    [[ $library == *.a ]] || options+=(--dynamic)
    nm "${options[@]}" "$library" | sed 's/@.*//' >imported
    [ -s imported ] || fail "the imports of ${library##*/} were not found"
    expect_equal "functions that bionic lacks, in ${library##*/}" "$(grep -Fx -e getdents64 \
        -e program_invocation_short_name -e pthread_setcancelstate -e pthread_timedjoin_np \
        -e secure_getenv imported)" ""
done

for header in "$ROOT"/include/gprof/*.h; do
    for disable in -UGPROF_DISABLE -DGPROF_DISABLE; do
        options=(-fsyntax-only -Wall -Wextra -Wpedantic -Werror "$disable" -include "$header")
        echo 'int x;' | quietly cc -std=c11 "${options[@]}" -x c -
        echo 'int x;' | quietly c++ -std=c++17 "${options[@]}" -x c++ -
    done
done
echo "ok: each header stands alone, in C11 and C++17"
