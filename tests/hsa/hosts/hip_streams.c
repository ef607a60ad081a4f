/* hip_streams CODE_OBJECT: HIP with streams, events and graphs. Each kernel in its three ops adds 1
 * to what the last one wrote, so the sum that it prints for each op is its number of launches. */
#include "hip/hosts/hip.h"

#include <gprof/gprof.h>
#include <string.h>

int hipEventCreate(void **event);
int hipEventRecord(void *event, void *stream);
int hipEventSynchronize(void *event);
int hipEventElapsedTime(float *milliseconds, void *start, void *end);
int hipStreamWaitEvent(void *stream, void *event, unsigned flags);

enum {
    GROUP = 64,
    STREAMS = 4,
    HANDOVERS = 200,
    GRAPH_KERNELS = 400,
    REPLAYS = 50,  /* more kernels than HIP's ring of 16384 holds */
    FLOOD = 20000, /* likewise */
    BEHIND_US = 500000
};

static void *module;
static void *add;
static void *streams[STREAMS];
static float *memory; /* two sums, and a 1 */
static unsigned turn;

static void add_one(void *stream)
{
    float *from = memory + turn % 2 * GROUP;
    float *to = memory + ++turn % 2 * GROUP;
    float *one = memory + 2 * GROUP;
    HIP(hipModuleLaunchKernel, add, 1, 1, 1, GROUP, 1, 1, 0, stream, (void *[]){&to, &from, &one},
        NULL);
}

static void spin(void *stream, unsigned microseconds)
{
    hip_launch(module, "spin", stream, (void *[]){&microseconds});
}

/* Each of the three makes an even number of launches, so its sum ends up first. */
static void print_sum(const char *op)
{
    HIP(hipStreamSynchronize, streams[0]);
    printf("%s %g\n", op, memory[0]);
    memory[0] = 0;
}

static void hand_over_between_streams(void)
{
    GPROF_SCOPE("streams");
    void *events[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        HIP(hipEventCreate, &events[i]);
    }
    for (int i = 0; i < HANDOVERS; i++) {
        add_one(streams[i % STREAMS]);
        HIP(hipEventRecord, events[i % STREAMS], streams[i % STREAMS]);
        HIP(hipStreamWaitEvent, streams[(i + 1) % STREAMS], events[i % STREAMS], 0);
    }
    print_sum("streams");
}

static void time_with_events(void)
{
    void *start = NULL;
    void *end = NULL;
    float milliseconds = 0;
    HIP(hipEventCreate, &start);
    HIP(hipEventCreate, &end);
    spin(streams[0], 0);
    HIP(hipEventRecord, start, streams[0]);
    spin(streams[0], 20000);
    HIP(hipEventRecord, end, streams[0]);
    HIP(hipEventSynchronize, end);
    HIP(hipEventElapsedTime, &milliseconds, start, end);
    REQUIRE(milliseconds >= 19);
}

static void replay_a_graph(void)
{
    void *graph = NULL;
    void *runnable = NULL;
    HIP(hipStreamBeginCapture, streams[0], 0);
    for (int i = 0; i < GRAPH_KERNELS; i++) {
        add_one(streams[0]);
    }
    HIP(hipStreamEndCapture, streams[0], &graph);
    HIP(hipGraphInstantiate, &runnable, graph, NULL, NULL, 0);
    spin(streams[0], BEHIND_US);
    GPROF_SCOPE("graph");
    for (int i = 0; i < REPLAYS; i++) {
        HIP(hipGraphLaunch, runnable, streams[0]);
    }
    print_sum("graph");
}

static void flood(void)
{
    spin(streams[0], BEHIND_US);
    GPROF_SCOPE("flood");
    for (int i = 0; i < FLOOD; i++) {
        add_one(streams[0]);
    }
    print_sum("flood");
}

int main(int argc, char **argv)
{
    HIP(hipModuleLoad, &module, argv[argc - 1]);
    HIP(hipModuleGetFunction, &add, module, "_ZN3ops3addIfEEvPT_PKS1_S4_");
    HIP(hipHostMalloc, &memory, 3 * GROUP * sizeof *memory, 0);
    memset(memory, 0, 3 * GROUP * sizeof *memory);
    memory[2 * GROUP] = 1;
    for (int i = 0; i < STREAMS; i++) {
        HIP(hipStreamCreate, &streams[i]);
    }
    hand_over_between_streams();
    time_with_events();
    replay_a_graph();
    flood();
    return 0;
}
