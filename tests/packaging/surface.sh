#!/usr/bin/env bash
# What a release offered stays: its functions and structs, and its constants, config keys and flags.
# To extend the baselines at a release, run this with --update.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

stored=$ROOT/tests/compat
if ! has_backend OPENCL || ! has_backend HSA; then
    skip "the baselines are those of a build with both backends"
fi

list_names() {
    cc -E -dM -I"$ROOT/include" "$ROOT/include/gprof/gprof.h" |
        sed -n 's/^#define \(GPROF_[A-Z_]*\) \(.*[0-9].*\|UINT64_MAX\)$/constant \1 \2/p' |
        grep -v '_VERSION_\|GPROF_API'
    "$GPROFCTL" run --help-keys | sed -n 's/^  \([a-z_.]\+\)=.*/key \1/p'
    for verb in $("$GPROFCTL" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p'); do
        "$GPROFCTL" "$verb" --help | sed -n "s/^  \(-.,\|   \) \(--[a-z-]\+\).*/flag $verb \2/p"
    done
}

list_names | LC_ALL=C sort -u >names.txt
abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --type-id-style hash \
    --short-locs --exported-interfaces-only --headers-dir "$ROOT/include/gprof" \
    --drop-private-types "$BUILD/lib/libgprof.so" >abi.xml
if [ "${1:-}" = --update ]; then
    cp names.txt abi.xml "$stored"
fi

expect_equal "names that are gone" "$(LC_ALL=C comm -23 "$stored/names.txt" names.txt)" ""
while read -r _ key; do
    grep -qF "\`$key\`" "$ROOT/docs/config.md" || fail "docs/config.md lacks the key $key"
done < <(grep '^key ' names.txt)

[ "$(uname -m)" = x86_64 ] || skip "the ABI's baseline is x86-64's"
grep -q "name='gprof_options'" abi.xml || skip "this build has no debugging information"
abidiff --no-added-syms --suppressions "$stored/abi.suppressions" "$stored/abi.xml" abi.xml ||
    fail "the ABI has changed"
