#!/usr/bin/env bash
# ITT through Intel's own library, and ROCTX through each of Debian's builds of libroctx64: under
# `gprofctl run`, and in hosts that embed the shared and the static library.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=tests/interop/rocm_stacks.sh
. "$ROOT/tests/interop/rocm_stacks.sh"

need_apt jq
export OCL_ICD_VENDORS=/nonexistent/

# build SOURCE CC_ARGUMENT...: leaves the programs plain, shared and static.
build() {
    local compile=(cc -D_GNU_SOURCE -I"$ROOT/src" -I"$ROOT/include"
        "$ROOT/tests/interop/markers/$1" "${@:2}")
    "${compile[@]}" -o plain
    "${compile[@]}" -o shared -DEMBEDS -L"$BUILD/lib" -lgprof -Wl,-rpath,"$BUILD/lib"
    "${compile[@]}" -o static -DEMBEDS "$BUILD/lib/libgprof.a" -lcjson -lzstd -lm
}

# recorded COMMAND...: runs it, and prints its trace's annotations, in the order of their ends.
recorded() {
    rm -f t.gprof t.jsonl
    "$@" >out
    "$GPROFCTL" export t.gprof --format jsonl -o t.jsonl 2>export.log
    jq -rs '
        map(select(.kind | IN("range", "span", "mark")) | select(.name != "started"))
        | sort_by(.end_ns) | map("\(.kind):\(.op // "")/\(.name)") | join(" ")' t.jsonl
}

notes() {
    jq -r 'select(.kind == "note").name' t.jsonl | grep ^markers
}

# expect_each_way WHAT ANNOTATIONS
expect_each_way() {
    ./plain >alone
    expect_equal "$1, under run" "$(recorded "$GPROFCTL" run -q -o t.gprof -- ./plain)" "$2"
    cmp alone out || fail "$1: the program prints something else under gprof"
    expect_equal "$1, shared" "$(recorded ./shared)" "$2"
    expect_equal "$1, static" "$(recorded ./static)" "$2"
}

ITT=3.26.7
need_conda itt ittapi-static=$ITT
build itt.c -isystem "$CACHE/conda/itt/include" "$CACHE/conda/itt/lib/libittnotify.a"
expect_each_way "ITT $ITT" "span:/first span:/second span:/region mark:inner/mark \
range:outer/inner range:outer/(unnamed) range:/outer"
expect_equal "the notes on ITT" "$(notes)" markers_with_own_times
rm t.gprof
INTEL_LIBITTNOTIFY64=$BUILD/lib/gprof/libgprof_markers.so GPROF_PROFILING=host ./plain
expect_equal "traces of a program that has only inherited the variable" "$(find . -name '*.gprof')" ""
matrix_row ITT $ITT passed

update_private_apt
for version in $(private_apt apt-cache madison libroctx64-4 | awk '{ print $3 }' | sort -u); do
    private_apt apt-get download -qq "libroctx64-4=$version" "libroctx-dev=$version"
    for package in ./*.deb; do
        dpkg-deb -x "$package" "$version" && rm "$package"
    done
    library=$(dirname "$(find "$PWD/$version" -name libroctx64.so)")
    build roctx.c -isystem "$version/usr/include" -L"$library" -lroctx64 -Wl,-rpath,"$library"
    expect_each_way "ROCTX $version" \
        "mark:inner/mark span:/first range:outer/inner span:/second range:/outer"
    for when in before after; do
        expect_equal "ours, with another tool from $when" "$(recorded ./shared $when)" ""
        expect_equal "what that tool heard, and the note" "$(cat out) $(notes)" \
            "1 9 markers_other_tool"
    done
    matrix_row ROCTX "$version" passed
done
[ -n "${library:-}" ] || skip "none of ${DEBIAN_SUITES[*]} has libroctx64-4 any more"
