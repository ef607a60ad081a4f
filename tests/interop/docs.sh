#!/usr/bin/env bash
# Runs the examples of the manual, or of the pages given by full path, against an installation: a
# page's sh blocks as one script, its c blocks as one file to compile, and each json block as a
# config. It also follows the links. `console` blocks, such as those that download, are left out.

# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

need_apt jq procps
need_pip duckdb numpy

# blocks LANGUAGE PAGE
blocks() {
    awk -v opening="\`\`\`$1" '/^```/ { inside = $0 == opening; next } inside' "$2"
}

export HOME=$SCRATCH/home
cmake --install "$BUILD" --prefix "$SCRATCH/installed" >/dev/null
PATH=$SCRATCH/installed/bin:$(dirname "$PYTHON"):$PATH
PKG_CONFIG_PATH=$(dirname "$(find "$SCRATCH/installed" -name gprof.pc)")
export PKG_CONFIG_PATH LD_LIBRARY_PATH=$PKG_CONFIG_PATH/..
for rank in 0 1; do
    RANK=$rank gprofctl run -q -o 'rank-%r.gprof' -- "$BUILD/samples/train" >/dev/null
done

[ $# -gt 0 ] || set -- "$ROOT/README.md" "$ROOT"/docs/*.md
for page in "$@"; do
    name=$(basename "$page" .md)
    mkdir "$SCRATCH/$name"
    cd "$SCRATCH/$name"
    cp -r "$ROOT"/{CMakeLists.txt,README.md,cmake,docs,include,python,samples,share,src,tests} .
    [ "$name" = building ] || ln -s "$BUILD" build
    cp ../rank-*.gprof samples/minimal/minimal.c .
    cp rank-0.gprof train.gprof

    blocks sh "$page" >examples.sh
    timeout 900 bash -eux examples.sh >log 2>&1 </dev/null || fail "$name: $(tail -20 log)"
    blocks c "$page" | cc -x c -std=c11 -Wall -Wextra -Werror -fsyntax-only \
        -DCL_TARGET_OPENCL_VERSION=300 -I"$ROOT/include" - || fail "$name: a C example"
    while read -r config; do
        gprofctl run -q --config <(echo "$config") -- true || fail "$name: $config"
    done < <(blocks json "$page" | jq -c .)

    while read -r link; do
        target=$(dirname "$page")/${link%#*}
        [ "${link:0:1}" != '#' ] || target=$page
        [ -e "$target" ] || fail "$name: there is no $link"
        [[ $link != *#* ]] || sed -nE 's/^#+ \[?([^]]*).*/\L\1/p' "$target" | tr -d '`.,?' |
            tr ' ' - | grep -qx "${link#*#}" || fail "$name: there is no heading for $link"
    done < <(grep -oP '\]\(\K(?!https:)[^)]+' "$page")
    echo "ok: $name: $(grep -cE '^```(sh|c|json)$' "$page" || true) examples"
done
