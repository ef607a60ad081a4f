# shellcheck shell=bash
# ROCm in several versions, side by side. Source it after common.sh.
#
#   need_rocm STACK             unpacks one of ROCM_STACKS into $CACHE/rocm/STACK, and installs nothing
#   on_rocm STACK COMMAND...    runs a command, and all that it starts, on that stack
#   rocm_version STACK PART     prints the version of rocr, hip or opencl, or nothing if it has none
#
# Under on_rocm, GPROF_TEST_HIP and GPROF_TEST_AMD_OPENCL name the stack's HIP and OpenCL libraries,
# where it has them. The simulated driver is not loaded for you: link it, or preload it.

# shellcheck disable=SC2034
ROCM_STACKS=(5.2 6.1 6.3 6.4 7)

# Each version is taken from whichever of these has it, since they move from one to the next.
DEBIAN_SUITES=(bookworm trixie forky sid experimental)
MULTIARCH=usr/lib/x86_64-linux-gnu

# private_apt PROGRAM ARGUMENT...: apt with lists of its own, on a system where nothing is installed.
private_apt() {
    local state=$CACHE/apt/debian
    "$1" -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state/cache" \
        -o Dir::Cache::pkgcache=pkgcache.bin -o Dir::Etc::SourceList="$state/sources.list" \
        -o Dir::Etc::SourceParts=/dev/null -o Acquire::Languages=none \
        -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

update_private_apt() {
    local state=$CACHE/apt/debian mirror suite
    [ -z "$(find "$state/updated" -mtime -1 2>/dev/null)" ] || return 0
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 2>/dev/null | sed -n 1p)
    [ -n "$mirror" ] || skip "it needs a machine whose apt has the lists of a Debian mirror"
    mkdir -p "$state"/{lists,cache/archives}/partial
    touch "$state/status"
    for suite in "${DEBIAN_SUITES[@]}"; do
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done >"$state/sources.list"
    private_apt apt-get update -qq >&2
    touch "$state/updated"
}

# unpack_debian_rocm STACK FOLDER
unpack_debian_rocm() {
    local folder=$2 suite package packages=(libhsa-runtime64-1 valgrind) file
    update_private_apt
    suite=$(private_apt apt-cache madison libhsa-runtime64-1 |
        awk -v stack="$1." 'index($3, stack) == 1 && !found++ { sub("/.*", "", $6); print $6 }')
    [ -n "$suite" ] || skip "none of ${DEBIAN_SUITES[*]} has ROCr $1 any more"
    for package in libamdhip64-{7,6,5}; do
        if private_apt apt-cache madison "$package" | grep " $suite/" >/dev/null; then
            packages+=("$package")
            break
        fi
    done
    if private_apt apt-cache madison rocm-opencl-icd | grep " $suite/" >/dev/null; then
        packages+=(rocm-opencl-icd)
    fi

    mkdir -p "$folder/packages/partial"
    private_apt apt-get -o Dir::Cache::Archives="$folder/packages" install -qq -y --download-only \
        --no-install-recommends --target-release "$suite" "${packages[@]}" >&2
    # Debian 12 still has /lib apart from /usr/lib.
    mkdir -p "$folder/root/usr/lib"
    ln -s usr/lib "$folder/root/lib"
    for file in "$folder"/packages/*.deb; do
        dpkg-deb --fsys-tarfile "$file" | tar -x --keep-directory-symlink -C "$folder/root"
        dpkg-deb --show "$file"
    done | sed -nE 's/^libhsa-runtime64-1\t/rocr /p; s/^libamdhip64-[0-9]+\t/hip /p
                    s/^rocm-opencl-icd\t/opencl /p' >"$folder/versions.new"
    # The machine's libelf serves ROCr too, and its libdw works with no other.
    rm -r "$folder/packages" "$folder/root/$MULTIARCH"/libelf[-.]*
}

# Only ROCr is put on the library path. HIP is loaded from its own folder, beside what it needs.
unpack_conda_rocm() {
    local folder=$1 version=6.3.3
    need_conda rocm rocr-runtime=$version hip-runtime-amd=$version
    mkdir -p "$folder/root/$MULTIARCH"
    ln -s "$CACHE"/conda/rocm/lib/lib{hsa-runtime64.so.1,stdc++.so.6} "$folder/root/$MULTIARCH"
    ln -s "$CACHE/conda/rocm/lib" "$folder/root/conda"
    printf '%s\n' "rocr $version" "hip $version" >"$folder/versions.new"
}

need_rocm() {
    local folder=$CACHE/rocm/$1
    [ "$(uname -m)" = x86_64 ] || skip "ROCm is packaged for x86-64"
    [ ! -f "$folder/versions" ] || return 0
    rm -rf "$folder"
    if [ "$1" = 6.3 ]; then unpack_conda_rocm "$folder"; else unpack_debian_rocm "$1" "$folder"; fi
    mv "$folder/versions.new" "$folder/versions"
}

rocm_version() {
    sed -n "s/^$2 //p" "$CACHE/rocm/$1/versions"
}

# Debian's newer builds need their own suite's C library, and so its dynamic linker, whose path is
# written into every program. A mount namespace puts that linker in the place of the machine's.
on_rocm() (
    root=$CACHE/rocm/$1/root
    libraries=$root/$MULTIARCH
    shift
    # Copies of code objects by DMA need parts of the GPU that the simulated driver lacks.
    export HSA_CO_DMACOPY_SIZE=0
    for library in {"$libraries","$root/conda"}/libamdhip64.so.?; do
        [ ! -e "$library" ] || export GPROF_TEST_HIP=$library
    done
    [ ! -e "$libraries/libamdocl64.so" ] || export GPROF_TEST_AMD_OPENCL=$libraries/libamdocl64.so
    if [ ! -e "$libraries/ld-linux-x86-64.so.2" ]; then
        LD_LIBRARY_PATH=$libraries exec "$@"
    fi
    export VALGRIND_LIB=$root/usr/libexec/valgrind
    mkdir -p "$root/valgrind"
    ln -sf ../usr/bin/valgrind.bin "$root/valgrind/valgrind"
    # shellcheck disable=SC2016
    exec unshare --map-root-user --mount bash -ec '
        [ ! -d /usr/lib/debug ] || mount --bind "$1/usr/lib/debug" /usr/lib/debug
        mount --bind "$2/ld-linux-x86-64.so.2" /lib64/ld-linux-x86-64.so.2
        PATH=$1/valgrind:$PATH LD_LIBRARY_PATH=$2 exec "${@:3}"' on_rocm "$root" "$libraries" "$@"
)
