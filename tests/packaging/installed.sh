#!/usr/bin/env bash
# An installation, after it was moved: find_package and pkg-config, shared and static.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

quietly cmake --install "$BUILD" --prefix first
mv first "moved here"
prefix="$SCRATCH/moved here"
expect_equal "text files that name the checkout or the prefix" \
    "$(grep -rIlF -e "$ROOT/" -e "$BUILD/" -e "$SCRATCH" "$prefix")" ""
expect_profiles "$prefix/bin/gprofctl"

cp -r "$ROOT/samples" samples
build_project samples shared -DCMAKE_PREFIX_PATH="$prefix" -DGPROF_STATIC=OFF
expect_linkage shared/minimal shared
GPROF_TEST_SAMPLES=$SCRATCH/shared quietly "$BUILD/tests/samples/test_samples" --jobs 2
echo "ok: the samples' tests pass on the installation"

build_project "$HOSTS" static -DCMAKE_PREFIX_PATH="$prefix" -DGPROF_STATIC=ON
expect_linkage static/host static
expect_records "find_package, static" range 2 static/host

# A shell cannot carry the space in pkg-config's answer.
mv "$prefix" prefix
PKG_CONFIG_PATH=$(dirname "$(find "$SCRATCH/prefix" -name gprof.pc)")
export PKG_CONFIG_PATH
libdir=$(pkg-config --variable=libdir gprof)
expect_equal "version" "gprofctl $(pkg-config --modversion gprof)" "$("$GPROFCTL" --version)"

read -ra flags < <(pkg-config --cflags --libs gprof)
quietly cc samples/minimal/minimal.c "${flags[@]}" -Wl,-rpath,"$libdir" -o minimal
expect_linkage minimal shared
expect_records "pkg-config, shared" range 3 ./minimal

read -ra flags < <(pkg-config --cflags --libs --static gprof | sed 's/-lgprof/-l:libgprof.a/')
quietly cc samples/minimal/minimal.c "${flags[@]}" -o minimal
expect_linkage minimal static
expect_records "pkg-config, static" range 3 ./minimal

if has_backend OPENCL; then
    quietly cc -DCL_TARGET_OPENCL_VERSION=120 "$HOSTS/annotates_only.c" "${flags[@]}" -lOpenCL -o library
    expect_records "run joins a static copy that only annotates" range 1 prefix/bin/gprofctl run ./library
fi

quietly cc -DGPROF_DISABLE -Iprefix/include samples/minimal/minimal.c -o disabled
quietly ./disabled
expect_equal "gprof's names in a program built with GPROF_DISABLE" "$(nm disabled | grep gprof)" ""
