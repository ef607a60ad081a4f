#!/usr/bin/env bash
# The .deb and the tarball, unpacked elsewhere, with their man pages and completion.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

command -v dpkg-shlibdeps >/dev/null || skip "it needs dpkg-dev"
quietly cpack --config "$BUILD/CPackConfig.cmake" -B packages

mkdir tarball
tar -xf packages/*.tar.gz -C tarball --strip-components 1
expect_profiles tarball/bin/gprofctl

dpkg-deb --extract packages/*.deb deb
[[ $(dpkg-deb --field packages/*.deb Depends) == *libcjson1* ]] || fail "the .deb needs no cJSON"
expect_profiles deb/usr/bin/gprofctl
expect_equal "files that are binutils'" "$(find deb -type f \( -name gprof -o -name 'gprof.1*' \))" ""

PATH=$SCRATCH/deb/usr/bin:$PATH
# shellcheck source=share/completion/gprofctl.bash
. deb/usr/share/bash-completion/completions/gprofctl

completions() {
    COMP_WORDS=(gprofctl "$@") COMP_CWORD=$# COMPREPLY=()
    _gprofctl gprofctl "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    echo "${COMPREPLY[*]}"
}
expect_equal "verbs" "$(completions d)" "diff doctor"
expect_equal "flags" "$(completions run --du)" "--dump --dump-dir --duration-ms"
expect_equal "switches" "$(completions run --profiling host,me)" "host,memory"
expect_equal "dump switches" "$(completions set --dump = li)" "lite_exception"
expect_equal "keys" "$(completions run --set window.st)" "window.steps="
expect_equal "formats" "$(completions export --format c)" "chrome csv"
expect_equal "sections" "$(completions report --show tree,k)" "tree,kernels"

for verb in $(completions ''); do
    grep -qE "^(\\\\fB|\.B )$verb" deb/usr/share/man/man1/gprofctl.1 || fail "gprofctl.1 lacks $verb"
done
while read -r name; do
    grep -rqw "$name" deb/usr/include || fail "libgprof.3 names $name, which no header has"
done < <(grep -oE 'gprof_[a-z_]+' deb/usr/share/man/man3/libgprof.3 | sort -u)
