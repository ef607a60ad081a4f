/* A command is timed with a chance that its class can pay for. A third of the budget is handed
 * out by device time and a third evenly among the classes, so long and rare commands are always
 * timed. The rest is left for counting them all.
 *
 * Threads update these figures without order. A lost update only shifts a later chance, and
 * estimates stay unbiased because each record bears the chance that it was drawn with. */
#include "subscribers/budget.h"

#define CLASS_BITS 12
#define PROBES 8
#define REWEIGH_EVERY 16
#define DEVICE_SLOTS 16

/* No command stands for more than this fraction of those that its class has had so far. */
#define LEAST_SAMPLES 4

/* While none of a class has finished, its length is unknown; but a host may queue thousands. */
#define TIMED_UNSEEN 64

/* Reading a finished command's stamps and releasing its event, which happens out of our sight. */
#define HARVEST_NS 1000

#define FIRST_GUESS_NS 4000

/* The commands of one kernel, or one sort of transfer, that have about the same size. */
typedef struct command_class {
    _Alignas(64) _Atomic uint64_t key;
    _Atomic uint64_t count;
    _Atomic uint64_t weight;
    _Atomic uint64_t duration_ns; /* 0 until one has finished */
    _Atomic uint64_t weighed_count;
    _Atomic uint64_t weighed_ticks;
    _Atomic uint64_t interval_ns;
    _Atomic gprof_entry device;
} command_class;

/* What timing costs on one device. */
typedef struct device_cost {
    _Alignas(64) _Atomic uint64_t timed_submit_ns;
    _Atomic uint64_t untimed_submit_ns;
    _Atomic uint64_t gap_ns; /* the device's pause between two timed commands */
    _Atomic uint64_t last_queue;
    _Atomic uint64_t last_sequence;
    _Atomic uint64_t last_end_ns;
} device_cost;

_Atomic double gprof_budget_share;

static _Atomic uint64_t seed;
static _Atomic uint64_t class_count;
static command_class classes[1 << CLASS_BITS];
static device_cost costs[DEVICE_SLOTS];

static uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return (value ^ value >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

static uint64_t key_of(const gprof_command_event *command)
{
    uint64_t size = command->bytes;
    if (command->shape) {
        const uint64_t *global = command->shape->global;
        size = global[0] * GPROF_MAX(global[1], 1) * GPROF_MAX(global[2], 1);
    }
    const uint64_t magnitude = 64 - (uint64_t)__builtin_clzll(size | 1);
    return (uint64_t)command->device << 36 ^ (uint64_t)command->command << 7 ^ magnitude;
}

/* Classes that find no room share the first slot that they tried. */
static command_class *class_of(const gprof_command_event *command)
{
    const uint64_t key = key_of(command);
    const size_t home = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CLASS_BITS);
    for (size_t probe = 0; probe < PROBES; probe++) {
        command_class *class = &classes[(home + probe) % GPROF_COUNT(classes)];
        uint64_t held = GPROF_LOAD(class->key);
        if (GPROF_UNLIKELY(held == 0) && atomic_compare_exchange_strong(&class->key, &held, key)) {
            GPROF_STORE(class->device, command->device);
            class_count++;
            return class;
        }
        if (GPROF_LIKELY(held == key)) {
            return class;
        }
    }
    return &classes[home];
}

static device_cost *cost_on(gprof_entry device)
{
    return &costs[(scramble(device) >> 32) % DEVICE_SLOTS];
}

/* A running mean that one stall, such as a full queue or a lost time slice, barely moves. */
static void follow_typical(_Atomic uint64_t *mean, uint64_t ns)
{
    const uint64_t old = GPROF_LOAD(*mean) ? GPROF_LOAD(*mean) : GPROF_MIN(ns, FIRST_GUESS_NS);
    GPROF_STORE(*mean, (7 * old + GPROF_MIN(ns, 2 * old + 100)) / 8);
}

static uint64_t timing_cost_ns(gprof_entry device)
{
    const device_cost *cost = cost_on(device);
    const uint64_t timed = GPROF_LOAD(cost->timed_submit_ns);
    const uint64_t untimed = GPROF_LOAD(cost->untimed_submit_ns);
    return timed - GPROF_MIN(untimed, timed) + GPROF_LOAD(cost->gap_ns) + HARVEST_NS;
}

/* The shorter of the last two spells counts, so that a pause does not make a burst look rare. */
static uint64_t measure_interval_ns(command_class *class, uint64_t count, uint64_t ticks)
{
    const uint64_t commands = count - GPROF_LOAD(class->weighed_count);
    const uint64_t since = GPROF_MIN(GPROF_LOAD(class->weighed_ticks), ticks);
    const uint64_t earlier = GPROF_LOAD(class->interval_ns);
    const uint64_t latest = gprof_ticks_between_ns(since, ticks) / GPROF_MAX(commands, 1);
    GPROF_STORE(class->weighed_count, count);
    GPROF_STORE(class->weighed_ticks, ticks);
    GPROF_STORE(class->interval_ns, latest);
    return GPROF_MIN(earlier, latest);
}

static __attribute__((noinline)) void reweigh(command_class *class, uint64_t count,
                                              const gprof_command_event *command)
{
    const double interval_ns = (double)measure_interval_ns(class, count, command->ticks);
    const uint64_t duration_ns = GPROF_LOAD(class->duration_ns);
    const double earned_ns =
        GPROF_LOAD(gprof_budget_share) / 3 *
        ((double)duration_ns + interval_ns / (double)GPROF_MAX(GPROF_LOAD(class_count), 1));
    const double affordable = (double)timing_cost_ns(command->device) / (earned_ns + 1e-9);
    const uint64_t most = duration_ns == 0 && count < TIMED_UNSEEN ? 0 : count / LEAST_SAMPLES;
    GPROF_STORE(class->weight, affordable < (double)most ? (uint64_t)affordable + 1 : most);
}

uint64_t gprof_budget_draw(gprof_command_event *command)
{
    command_class *class = class_of(command);
    const uint64_t count = GPROF_LOAD(class->count);
    GPROF_STORE(class->count, count + 1);
    if (count % REWEIGH_EVERY == 0 || count < REWEIGH_EVERY) {
        reweigh(class, count, command);
    }
    const uint64_t weight = GPROF_MAX(GPROF_LOAD(class->weight) & UINT32_MAX, 1);
    const uint64_t lot = scramble(command->correlation + GPROF_LOAD(seed)) >> 32;
    if (lot * weight >> 32 != 0) {
        return 0;
    }
    command->tag.budget_class = (uint16_t)(class - classes + 1);
    return weight;
}

void gprof_budget_learn_cost(const gprof_command_event *command)
{
    if (command->kind == GPROF_RECORD_KERNEL && command->status == 0 && !command->origin) {
        device_cost *cost = cost_on(command->device);
        follow_typical(command->wants_timing ? &cost->timed_submit_ns : &cost->untimed_submit_ns,
                       gprof_ticks_between_ns(command->ticks, gprof_ticks()));
    }
}

/* A command that was ready when the one before it ended shows what the device spends on stamps. */
static void learn_gap(device_cost *cost, const gprof_complete_event *done)
{
    const uint64_t last_end_ns = GPROF_LOAD(cost->last_end_ns);
    if (GPROF_LOAD(cost->last_queue) == done->queue &&
        GPROF_LOAD(cost->last_sequence) + 1 == done->sequence && done->queued_ns <= last_end_ns &&
        last_end_ns <= done->start_ns) {
        follow_typical(&cost->gap_ns, done->start_ns - last_end_ns);
    }
    GPROF_STORE(cost->last_queue, done->queue);
    GPROF_STORE(cost->last_sequence, done->sequence);
    GPROF_STORE(cost->last_end_ns, done->end_ns);
}

void gprof_budget_learn_duration(const gprof_complete_event *done)
{
    if (!(done->flags & GPROF_FLAG_TIMED) || done->tag.budget_class == 0) {
        return;
    }
    command_class *class = &classes[done->tag.budget_class - 1];
    const uint64_t ns = GPROF_MAX(done->end_ns - done->start_ns, 1);
    const uint64_t mean = GPROF_LOAD(class->duration_ns);
    GPROF_STORE(class->duration_ns, mean ? (7 * mean + ns) / 8 : ns);
    learn_gap(cost_on(GPROF_LOAD(class->device)), done);
}

static const gprof_config_key keys[] = {
    {.name = "overhead_percent",
     .type = GPROF_KEY_NUMBER,
     .most = 100,
     .help = "count every command, but time only as many as this share of the run pays for; "
             "0: time all"},
    {0},
};

static void apply(const void *percent)
{
    seed = scramble(gprof_now_ns());
    gprof_budget_share = *(const double *)percent / 100;
}

const gprof_config_section gprof_budget_section = {
    .keys = keys, .size = sizeof(double), .apply = apply};
