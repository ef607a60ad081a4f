/* `overflow` on random chains of kernels, whose truth is known. The kernels declare no roles, take
 * their buffers from a pool, and work on 8 x 8 values that may have NaN or Inf for padding. */
#include "device/device.h"
#include "dumps/dumps.h"

#include <math.h>

CORE_SUITE(chains);

enum {
    SIDE = 8,
    ROOM = 96,
    BUFFERS = 4,
    BASE = 0x1000,
    SEEDS = 80
};

typedef enum op {
    SQUASH,
    ADD,
    TRANSPOSE,
    MIX,
    SCALE,
    MASK,
    SOFTMAX,
    PLANTED
} op;

static const char *const names[] = {"squash", "add",  "transpose", "mix",
                                    "scale",  "hide", "softmax",   "planted"};

static struct {
    uint64_t random;
    npu on;
    float memory[BUFFERS][ROOM];
    unsigned pitch;
    unsigned current;
    unsigned earlier; /* a buffer whose values are finite until the fault */
    bool is_tidy;     /* there is no bad padding, and no leftovers */
    bool tells_masks;
    bool is_causal;
} world;

static unsigned below(unsigned limit)
{
    world.random = world.random * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(world.random >> 33) % limit;
}

static gprof_status wait_for_queue(gprof_device_queue queue, uint64_t timeout_ns, void *user)
{
    (void)timeout_ns;
    (void)user;
    gprof_device_fence_passed(queue, gprof_device_fence(queue));
    return GPROF_OK;
}

static gprof_status read_memory(gprof_device_queue queue, uint64_t address, size_t bytes, void *to,
                                void *user)
{
    (void)queue;
    (void)user;
    memcpy(to, (char *)world.memory + (address - BASE), bytes);
    return GPROF_OK;
}

static float *cell(unsigned buffer, unsigned row, unsigned column)
{
    return &world.memory[buffer][row * world.pitch + column];
}

static float compute(op what, unsigned in, unsigned row, unsigned column)
{
    const float value = *cell(in, row, column);
    float sum = 0;
    for (unsigned k = 0; k < SIDE; k++) {
        sum += what == MIX ? *cell(in, row, k) / (float)(2 + k + column) : expf(*cell(in, row, k));
    }
    switch (what) {
    case SQUASH:
        return value / (1.5f + fabsf(value)) + 0.01f * (float)column;
    case ADD:
        return (value + *cell(world.earlier, row, column)) / 2.5f;
    case TRANSPOSE:
        return *cell(in, column, row);
    case MIX:
        return sum / 2;
    case MASK:
        return (world.is_causal ? column > row : column == SIDE - 1) ? -INFINITY : value;
    case SOFTMAX:
        return expf(value) / sum;
    default:
        return value * 0.75f;
    }
}

static gprof_device_argument argument_for(const char *name, unsigned buffer)
{
    return (gprof_device_argument){.name = name,
                                   .type = "float*",
                                   .address = BASE + buffer * sizeof world.memory[0],
                                   .bytes = sizeof world.memory[0]};
}

static void step(op what)
{
    static const float minus_inf = -INFINITY;
    const unsigned in = world.current;
    const bool is_in_place = below(3) == 0;
    unsigned out = in;
    while (!is_in_place && (out == in || out == world.earlier)) {
        out = below(BUFFERS);
    }
    gprof_device_argument arguments[3] = {argument_for("out", out)};
    size_t count = 1;
    if (!is_in_place) {
        arguments[count++] = argument_for("in", in);
    }
    if (what == ADD) {
        arguments[count++] = argument_for("other", world.earlier);
    } else if (what == MASK && world.tells_masks) {
        arguments[count++] = (gprof_device_argument){
            .name = "fill", .type = "float", .value = &minus_inf, .bytes = sizeof minus_inf};
    }
    gprof_device_work work = kernel_on(world.on, names[what]);
    work.shape = &(gprof_launch_shape){.dimensions = 2, .global = {SIDE, SIDE}};
    work.arguments = arguments;
    work.argument_count = count;
    gprof_submission submission;
    gprof_device_submit(world.on.queue, &work, &submission);

    float results[SIDE][SIDE];
    for (unsigned i = 0; i < SIDE * SIDE; i++) {
        results[i / SIDE][i % SIDE] = compute(what, in, i / SIDE, i % SIDE);
    }
    const float fault = below(2) ? NAN : INFINITY;
    for (unsigned faults = what == PLANTED ? 1 + below(4) : 0; faults > 0; faults--) {
        const unsigned row = below(SIDE - 1);
        results[row][below(row + 1)] = fault;
    }
    for (unsigned i = 0; i < SIDE * SIDE; i++) {
        *cell(out, i / SIDE, i % SIDE) = results[i / SIDE][i % SIDE];
    }
    gprof_device_submitted(0);
    world.current = out;
}

static void begin_world(unsigned seed)
{
    world.random = seed * 0x9e3779b97f4a7c15u;
    world.pitch = SIDE + 2 * below(2);
    world.is_tidy = below(3) == 0;
    world.tells_masks = below(2);
    world.is_causal = below(2);
    world.current = 0;
    world.earlier = 1;
    const float junk[] = {0, NAN, INFINITY, -INFINITY};
    for (unsigned buffer = 0; buffer < BUFFERS; buffer++) {
        const float padding = junk[world.is_tidy ? 0 : below(4)];
        for (unsigned i = 0; i < ROOM; i++) {
            world.memory[buffer][i] = padding;
        }
        const bool has_leftovers = buffer > world.earlier && below(2);
        for (unsigned i = 0; !has_leftovers && i < SIDE * SIDE; i++) {
            *cell(buffer, i / SIDE, i % SIDE) = (float)(1 + below(1000)) / 500;
        }
    }
    start_dumps(GPROF_DUMP_OVERFLOW, "'max_overflows': 1");
    if (seed == 1) {
        world.on =
            make_npu_with((gprof_device_info){.wait = wait_for_queue, .read = read_memory}, 0);
    }
}

static void run_chain(unsigned seed, bool plants)
{
    begin_world(seed);
    const unsigned length = 3 + below(8);
    const unsigned planted_at = plants ? below(length) : length;
    for (unsigned i = 0; i < length; i++) {
        const bool masks = below(3) == 0;
        if (masks) {
            step(MASK);
        }
        step(i == planted_at ? PLANTED : masks ? SCALE : (op)below(MASK));
        if (masks) {
            step(SOFTMAX);
        }
    }
}

/* Returns the report's `checks`, having made sure that no innocent kernel was convicted. */
static const cJSON *judge_chain(unsigned seed, bool *is_suspect)
{
    const records *all = finish_dumps();
    for (const gprof_record *record = all->items; record < all->items + all->count; record++) {
        if (record->kind == GPROF_RECORD_OVERFLOW) {
            const bool is_planted = strcmp(record->name, "planted") == 0;
            cr_assert(is_planted || record->dump.verdict == GPROF_VERDICT_SUSPECT,
                      "seed %u convicts %s", seed, record->name);
            *is_suspect |= is_planted && record->dump.verdict == GPROF_VERDICT_SUSPECT;
        }
    }
    const ran report = run(GPROFCTL " report --json trace.gprof && rm -rf trace.gprof d");
    const cJSON *checks = json_at(parse_json(report.out), "checks");
    assert_number(checks, "checked", (double)count_records(all, GPROF_RECORD_CHECK, NULL));
    return checks;
}

Test(chains, a_planted_maker_is_named_first_or_as_a_suspect)
{
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        run_chain(seed, true);
        bool is_suspect = false;
        const cJSON *checks = judge_chain(seed, &is_suspect);
        cr_assert(json_at(checks, "chains")->child, "seed %u finds nothing", seed);
        const char *first = json_at(checks, "chains.0.links.0.name")->valuestring;
        cr_assert(strcmp(first, "planted") == 0 || (is_suspect && !world.is_tidy),
                  "seed %u names %s first", seed, first);
    }
}

Test(chains, a_clean_chain_convicts_nobody)
{
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        run_chain(seed, false);
        bool is_suspect = false;
        const cJSON *checks = judge_chain(seed, &is_suspect);
        cr_assert(!world.is_tidy || !json_at(checks, "chains")->child, "seed %u has a finding: %s",
                  seed, json_at(checks, "chains.0.message")->valuestring);
    }
}
