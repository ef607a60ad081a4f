/* What an HSA call and a dispatch cost. The call is hsa_signal_store_relaxed. */
#include "bench/bench.h"

#include "core/base/common.h"
#include "hsa/fixture/gpu.h"

#define OFF "{}"
#define TRACED "{\"profiling\": {\"api\": true}}"
#define TIMED "{\"profiling\": {\"device\": true, \"memory\": true}}"

#define FEW "100 thousand dispatches"
#define MANY "1 million dispatches"

static gpu *device;
static hsa_signal_t signal;

static void open_device(void)
{
    device = gpu_open();
    GPU_CHECK(hsa_queue_create(device->agent, 4096, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, UINT32_MAX,
                               UINT32_MAX, &device->queue));
    /* Storing to an ordinary signal is a system call, which would hide our part. */
    GPU_CHECK(hsa_amd_signal_create(0, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &signal));
}

static void call(uint64_t operations)
{
    for (uint64_t i = 0; i < operations; i++) {
        hsa_signal_store_relaxed(signal, (hsa_signal_value_t)(i % 1024));
    }
}

static void dispatch(uint64_t operations)
{
    for (uint64_t i = 0; i < operations; i++) {
        gpu_nothing(device, GPU_NO_SIGNAL);
    }
}

static void settle(void)
{
    gpu_finish(device);
}

static void state_targets(void)
{
    const double added = bench_median("call, traced") - bench_median("call, bare");
    const double bare = bench_median("dispatch, bare");
    const double mib = (double)GPROF_MIB;
    bench_at_most("tracing a call adds", added / bench_median("floor"), 1.35, "x the floor");
    bench_at_most("trace size, as compressed", bench_reported("call, traced", "trace bytes"), 16,
                  "bytes a call");
    bench_figure("interception, while off, adds", bench_median("dispatch, off") - bare,
                 "ns a dispatch");
    bench_figure("timing adds", bench_median("dispatch, timed") - bare, "ns a dispatch");
    bench_at_most("memory grows, from 100 thousand to 1 million dispatches",
                  (bench_reported(MANY, "peak bytes") - bench_reported(FEW, "peak bytes")) / mib, 1,
                  "MiB");
}

int main(int argc, char **argv)
{
    const bench_case cases[] = {
        BENCH_FLOOR,
        {"call, bare", 2000000, call, .setup = open_device, .counted = true},
        {"call, off", 2000000, call, OFF, open_device, .counted = true},
        {"call, traced", 500000, call, TRACED, open_device, .counted = true},
        {"dispatch, bare", 2000, dispatch, .setup = open_device, .settle = settle},
        {"dispatch, off", 2000, dispatch, OFF, open_device, .settle = settle},
        {"dispatch, timed", 2000, dispatch, TIMED, open_device, .settle = settle},
        {FEW, 100000 / BENCH_TURNS, dispatch, TIMED, open_device, .settle = settle},
        {MANY, 1000000 / BENCH_TURNS, dispatch, TIMED, open_device, .settle = settle},
    };
    bench_run(argc, argv, "HSA calls and dispatches", cases, GPROF_COUNT(cases));
    if (bench_counting()) {
        bench_at_most("off, inside gprof", bench_reported("call, off", "own instructions"), 0,
                      "instructions");
        bench_at_most("tracing a call adds",
                      bench_median("call, traced") - bench_median("call, bare"), 210,
                      "instructions");
    } else {
        state_targets();
    }
    return bench_status();
}
