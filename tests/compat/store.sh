#!/usr/bin/env bash
# store.sh FOLDER: stores traces and dumps of this build, each trace with its own export. Run it at
# a release, after ./dev test. It needs user namespaces.
# shellcheck source=tests/interop/common.sh

# The files keep the host's name and the working folder, so both are made up.
if [ -z "${STORED:-}" ]; then
    mkdir "${1:?it needs a folder to make}" &&
        STORED=$(realpath "$1") exec unshare --map-root-user --mount --uts "$0"
    exit
fi
. "$(dirname "$0")/../interop/common.sh"
hostname example
mount -t tmpfs none /mnt
mkdir /mnt/example
cd /mnt/example
export TMPDIR=$PWD
ln -s "$BUILD"/samples/{train,device,cpu} .
ln -s "$BUILD"/hosts/{cuda_plain,export_annotated,hsa_plain,opencl_work,report_failing,segments_server} .

# record NAME STATUS ARGUMENT...
record() {
    local status=0
    "$GPROFCTL" run -q -o "$1.gprof" "${@:3}" >/dev/null || status=$?
    expect_equal "the status of $1" $status "$2"
}

export OCL_ICD_VENDORS=pocl.icd
record training 0 --profiling all --dump overflow --dump-dir dumps --set dumps.max_overflows=1 \
    ./train -b --steps 2 --rate 1e30
record budget 0 --overhead-percent 2 ./train -b --steps 12
record data 0 --dump data --dump-dir data ./opencl_work 2
OCL_ICD_VENDORS=/nonexistent/
record hsa 0 --profiling all ./hsa_plain
record cuda 0 --profiling all ./cuda_plain
record declared 0 ./device
record cpu 0 ./cpu
record annotated 0 ./export_annotated steps 3 4
record failing 3 ./report_failing return 3 2
record segments 0 --set control=true ./segments_server 20 rotate "$GPROFCTL set \$PPID --rotate"

# Not under `run`, which would put the rings into the trace.
GPROF_OUTPUT=killed.gprof ./export_annotated killed || true

for trace in *.gprof; do
    cp "$trace" "$STORED"
    [ ! -e "$trace.rings" ] || gzip -9n <"$trace.rings" >"$STORED/$trace.rings.gz"
    "$GPROFCTL" export "$trace" --format jsonl | gzip -9n >"$STORED/${trace%.gprof}.jsonl.gz"
done
cp -r dumps data "$STORED"
