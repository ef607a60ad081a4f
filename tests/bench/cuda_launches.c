/* What a CUDA launch costs, and what 32 million of them take in memory and on disk. */
#include "bench/bench.h"
#include "cuda/fixture/gpu.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#define STREAMS 4
#define GRAPH_KERNELS 500

#define SWITCHES "\"output\": \"" BENCH_TRACE "\", \"profiling\": {\"device\": true}"

static handle streams[STREAMS];
static handle graphs[STREAMS];

static void launch(uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        gpu_add(gpu.stream, 1);
    }
    CU(cuStreamSynchronize, gpu.stream);
}

static void make_graphs(void)
{
    gpu_open();
    for (size_t i = 0; i < STREAMS; i++) {
        streams[i] = gpu_new_stream();
        CU(cuStreamBeginCapture_v2, gpu.stream, 0);
        for (size_t k = 0; k < GRAPH_KERNELS; k++) {
            gpu_launch(k % 3 ? gpu.add : gpu.tile, gpu.stream, gpu.memory + 4096 * i, 1);
        }
        graphs[i] = gpu_end_capture();
    }
}

static void replay(uint64_t count)
{
    for (uint64_t i = 0; i < count / GRAPH_KERNELS; i++) {
        CU(cuGraphLaunch, graphs[i % STREAMS], streams[i % STREAMS]);
    }
    gpu_sum();
}

static double resident_mib(void)
{
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file || !fgets(text, sizeof text, file)) {
        bench_fail("cannot read /proc/self/statm");
    }
    fclose(file);
    char *rest = NULL;
    strtod(text, &rest);
    return strtod(rest, NULL) * (double)sysconf(_SC_PAGESIZE) / (1 << 20);
}

static double device_mib(void)
{
    int (*ask)(size_t *, size_t *) =
        (int (*)(size_t *, size_t *))dlsym(dlopen(GPROF_CU_DRIVER, RTLD_NOW), "cuMemGetInfo_v2");
    size_t unused = 0;
    size_t total = 0;
    ask(&unused, &total);
    return (double)(total - unused) / (1 << 20);
}

static double host_growth;
static double device_growth;

/* The buffers have their full size after the first two turns. */
static void watch_memory(void)
{
    static unsigned turns;
    static double host;
    static double device;
    if (++turns <= 2) {
        host = resident_mib();
        device = device_mib();
    }
    host_growth = resident_mib() - host;
    device_growth = device_mib() - device;
}

static void report_growth(void)
{
    bench_report("host growth", host_growth);
    bench_report("device growth", device_growth);
}

int main(int argc, char **argv)
{
    const char *skip = gpu_is_real() ? NULL : "it needs an NVIDIA GPU";
#define ALONE .operations = 10000, .run = launch, .setup = gpu_open, .skip = skip
    const bench_case cases[] = {
        {.name = "bare", ALONE},
        {.name = "off", ALONE, .config = "{\"output\": null}"},
        {.name = "timed", ALONE, .config = "{" SWITCHES "}"},
        {.name = "budget", ALONE, .config = "{" SWITCHES ", \"overhead_percent\": 2}"},
        {.name = "api",
         ALONE,
         .config =
             "{\"output\": \"" BENCH_TRACE "\", \"profiling\": {\"device\": true, \"api\": true}}"},
        {.name = "in graphs",
         .operations = 100000,
         .run = replay,
         .setup = make_graphs,
         .skip = skip},
        {.name = "in graphs, timed",
         .operations = 2000000,
         .run = replay,
         .setup = make_graphs,
         .settle = watch_memory,
         .teardown = report_growth,
         .config = "{" SWITCHES "}",
         .skip = skip},
    };
    bench_run(argc, argv, "An empty CUDA kernel", cases, sizeof cases / sizeof *cases);
    bench_figure("off", bench_median("off") / bench_median("bare"), "x bare");
    bench_figure("timed", bench_median("timed") / bench_median("bare"), "x bare");
    bench_at_most("on disk, launched alone", bench_reported("timed", "trace bytes"), 32, "bytes");
    bench_at_most("on disk, in graphs", bench_reported("in graphs, timed", "trace bytes"), 32,
                  "bytes");
    bench_at_least("timed, in graphs", 100 * bench_reported("in graphs, timed", "timed"), 100, "%");
    bench_at_most("growth of the host's memory", bench_reported("in graphs, timed", "host growth"),
                  16, "MiB");
    bench_at_most("growth of the device's", bench_reported("in graphs, timed", "device growth"), 0,
                  "MiB");
    return bench_status();
}
