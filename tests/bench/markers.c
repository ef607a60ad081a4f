/* What a program's NVTX markers cost: with no tool, and with gprof off and on. The program's side
 * is written out here as NVTX has it: a call through a pointer, unless that is NULL. */
#include "bench/bench.h"

#include "markers/nvtx_abi.h"

#include <dlfcn.h>
#include <gprof/gprof.h>

#define OFF "{}"
#define ON "{\"profiling\": {\"host\": true}}"
#define SLOTS 16

static volatile gprof_nvtx_function functions[GPROF_NVTX_DOMAINS + 1][SLOTS];

#define CALL(module, slot, type, ...)                                                           \
    do {                                                                                        \
        const gprof_nvtx_function function = functions[GPROF_NVTX_##module][GPROF_NVTX_##slot]; \
        if (function) {                                                                         \
            ((type)function)(__VA_ARGS__);                                                      \
        }                                                                                       \
    } while (0)

static int get_slots(int module, gprof_nvtx_function ***slots, unsigned *count)
{
    static gprof_nvtx_function *addresses[SLOTS];
    for (size_t i = 0; i < SLOTS; i++) {
        addresses[i] = (gprof_nvtx_function *)&functions[module][i];
    }
    *slots = addresses;
    *count = SLOTS;
    return 1;
}

static const void *get_table(uint32_t id)
{
    static const gprof_nvtx_callbacks callbacks = {sizeof callbacks, get_slots};
    return id == GPROF_NVTX_CALLBACKS ? &callbacks : NULL;
}

static void attach(void)
{
    void *tool = dlopen(getenv(GPROF_NVTX_VARIABLE), RTLD_NOW);
    int (*start)(gprof_nvtx_get_table) =
        (int (*)(gprof_nvtx_get_table))dlsym(tool, "InitializeInjectionNvtx2");
    if (!start || !start(get_table)) {
        bench_fail("the tool was not attached");
    }
}

static void text_ranges(uint64_t operations)
{
    for (uint64_t i = 0; i < operations; i++) {
        CALL(PLAIN, PUSH_TEXT, int (*)(const char *), "blk.0.attn_q");
        CALL(PLAIN, POP, int (*)(void), );
    }
}

static void registered_ranges(uint64_t operations)
{
    void *(*register_text)(void *, const char *) =
        (void *(*)(void *, const char *))functions[GPROF_NVTX_DOMAINS][GPROF_NVTX_REGISTER_TEXT];
    const gprof_nvtx_event event = {.message_type = GPROF_NVTX_MESSAGE_REGISTERED,
                                    .message = register_text(NULL, "blk.0.attn_q")};
    for (uint64_t i = 0; i < operations; i++) {
        CALL(PLAIN, PUSH, int (*)(const gprof_nvtx_event *), &event);
        CALL(PLAIN, POP, int (*)(void), );
    }
}

static void attach_after_recording(void)
{
    attach();
    text_ranges(1);
    gprof_disable_profiling(GPROF_PROFILING_ALL);
}

int main(int argc, char **argv)
{
    static const bench_case cases[] = {
        BENCH_FLOOR,
        {"no tool", 10000000, text_ranges, .counted = true},
        {"off", 10000000, text_ranges, .config = OFF, .setup = attach, .counted = true},
        {"off again", 5000000, text_ranges, .config = ON, .setup = attach_after_recording,
         .counted = true},
        {"on", 500000, text_ranges, .config = ON, .setup = attach, .counted = true},
        {"on, registered", 500000, registered_ranges, .config = ON, .setup = attach,
         .counted = true},
    };
    bench_run(argc, argv, "NVTX: a push and its pop", cases, GPROF_COUNT(cases));
    const double bare = bench_median("no tool");
    if (bench_counting()) {
        bench_at_most("off", bench_median("off") - bare, 40, "instructions");
        bench_at_most("off again", bench_median("off again") - bare, 70, "instructions");
    } else {
        bench_figure("off adds", bench_median("off") - bare, "ns");
        bench_figure("off again adds", bench_median("off again") - bare, "ns");
        bench_figure("on", bench_median("on") / bench_median("floor"), "x the floor");
        bench_figure("on, registered", bench_median("on, registered") / bench_median("floor"),
                     "x the floor");
    }
    bench_at_least("recorded", 100 * bench_reported("on", "records"), 100, "% of ranges");
    return bench_status();
}
