/* A command is timed with a chance that its class can pay for. A third of the budget is handed
 * out by device time and a third evenly among the classes, so long and rare commands are always
 * timed. The rest is left for counting them all. Where commands come so fast that counting takes
 * more, it is taken from the timing.
 *
 * Inside steps, half of the budget goes to timing whole steps instead, since only a full timeline
 * shows why a device stood idle. Steps are dealt into rounds, and one of each round is timed. Its
 * place is drawn anew each time, so that a periodic workload cannot alias.
 *
 * A driver that times all commands or none can only be timed in such turns. Outside steps,
 * slices of time take their place.
 *
 * Threads update these figures without order. A lost update only shifts a later chance, and
 * estimates stay unbiased because each record bears the chance that it was drawn with. */
#include "subscribers/budget.h"

#include "core/device/harvester.h"
#include "subscribers/meters/steps.h"

#define CLASS_BITS 12
#define PROBES 8
#define REWEIGH_EVERY 16
#define DEVICE_SLOTS 16

/* No command stands for more than this fraction of those that its class has had so far. */
#define LEAST_SAMPLES 4

/* While none of a class has finished, its length is unknown; but a host may queue thousands. */
#define TIMED_UNSEEN 64

/* Reading a finished command's stamps and releasing its event costs at least this. */
#define HARVEST_NS 1000

/* Counting a command, timed or not, with the processor's caches as cold as an interpreter leaves
 * them. A tight loop of launches pays a third of this. */
#define COUNT_NS 400
#define SPELL_NS (100 * GPROF_MS) /* over which the pace of all commands is taken */

/* Timing keeps at least this much of the budget, or there would be nothing to estimate from. */
#define LEAST_FOR_TIMING (1.0 / 8)

#define FIRST_GUESS_NS 4000

#define LONGEST_ROUND 32768

/* Having a driver start to time all commands, and stop again. */
#define BULK_SWITCH_NS (300 * GPROF_US)
#define SLICE_NS (50 * GPROF_MS)

/* A step keeps its turn for up to this many times the usual number of commands. */
#define LONGEST_TURN_FACTOR 64

/* A step's turn holds its round's packed weight, and these flags. */
enum {
    TURN_WEIGHT = 0xff,
    TURN_TIMED = 0x100,
    TURN_FOLLOWS = 0x200, /* it comes after a timed step, and has had no command yet */
    TURN_DEALT = 0x400
};

/* The step that is dealt when `left` has come down to `chosen` is the one that is timed. */
typedef union round_of_steps {
    struct {
        uint16_t weight; /* its length, packed */
        uint16_t left;
        uint16_t chosen;
    };
    uint64_t word;
} round_of_steps;

/* The commands of one kernel, or one sort of transfer, that have about the same size. */
typedef struct command_class {
    _Alignas(64) _Atomic uint64_t key;
    _Atomic uint64_t count;
    _Atomic uint32_t weight;      /* packed */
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

static _Atomic double counting_share; /* of the run, in the last spell */
static _Atomic uint64_t spell_ticks;  /* when this one began */
static _Atomic uint64_t spell_count;

static command_class in_steps; /* only the count and the pace of all commands that are in steps */
static _Atomic uint64_t step_count;
static _Atomic uint64_t current_round;
static _Atomic uint64_t longest_turn;

static _Atomic uint64_t slice_ticks; /* when the current slice began */
static _Atomic uint64_t slice_turn;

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
    return timed - GPROF_MIN(untimed, timed) + GPROF_LOAD(cost->gap_ns) +
           GPROF_MAX(GPROF_LOAD(gprof_harvest_ns), HARVEST_NS);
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

/* Rounds up, to the next weight that a tag can hold. */
static uint32_t pack(uint64_t weight)
{
    weight = GPROF_MIN(GPROF_MAX(weight, 1), gprof_budget_unpack(UINT8_MAX));
    uint32_t shift = 0;
    for (; weight > 15; shift++) {
        weight = (weight + 1) / 2;
    }
    return shift << 4 | (uint32_t)weight;
}

/* The share of the run that timing may take: two thirds of the budget, or what counting leaves. */
static double timing_share(void)
{
    const double share = GPROF_LOAD(gprof_budget_share);
    const double left = share - GPROF_LOAD(counting_share);
    return GPROF_MAX(GPROF_MIN(left, share * 2 / 3), share * LEAST_FOR_TIMING);
}

static void follow_counting(uint64_t commands, uint64_t ticks)
{
    const uint64_t count = GPROF_LOAD(spell_count) + commands;
    const uint64_t ns = gprof_ticks_between_ns(GPROF_MIN(GPROF_LOAD(spell_ticks), ticks), ticks);
    GPROF_STORE(spell_count, ns < SPELL_NS ? count : 0);
    if (ns >= SPELL_NS) {
        GPROF_STORE(spell_ticks, ticks);
        GPROF_STORE(counting_share, (double)(count * COUNT_NS) / (double)ns);
    }
}

static __attribute__((noinline)) void reweigh(command_class *class, uint64_t count,
                                              const gprof_command_event *command)
{
    follow_counting(count - GPROF_MIN(GPROF_LOAD(class->weighed_count), count), command->ticks);
    const double interval_ns = (double)measure_interval_ns(class, count, command->ticks);
    const uint64_t duration_ns = GPROF_LOAD(class->duration_ns);
    const double even_ns = interval_ns / (double)GPROF_MAX(GPROF_LOAD(class_count), 1);
    const double earned_ns = timing_share() / 2 * ((double)duration_ns + even_ns);
    const double affordable = (double)timing_cost_ns(command->device) / (earned_ns + 1e-9);
    const uint64_t most = duration_ns == 0 && count < TIMED_UNSEEN ? 0 : count / LEAST_SAMPLES;
    GPROF_STORE(class->weight, pack(affordable < (double)most ? (uint64_t)affordable + 1 : most));
}

static uint64_t lot_of(uint64_t number)
{
    return scramble(number + GPROF_LOAD(seed)) >> 32;
}

/* Plans the next round: as many steps as it takes to pay for timing one, and which one that is. */
static round_of_steps plan_round(uint64_t steps, const gprof_command_event *command)
{
    const uint64_t commands = GPROF_LOAD(in_steps.count);
    const double interval_ns = (double)measure_interval_ns(&in_steps, commands, command->ticks);
    const double earned_ns = timing_share() * 3 / 4 * interval_ns;
    const uint64_t switch_ns = command->in_bulk ? BULK_SWITCH_NS / (commands / steps + 1) : 0;
    const double affordable =
        (double)(timing_cost_ns(command->device) + switch_ns) / (earned_ns + 1e-9);
    const uint64_t most = GPROF_MIN(GPROF_MAX(steps / LEAST_SAMPLES, LEAST_SAMPLES), LONGEST_ROUND);
    const uint32_t weight = pack(affordable < (double)most ? (uint64_t)affordable + 1 : most);
    const uint64_t length = gprof_budget_unpack(weight);
    GPROF_STORE(longest_turn, LONGEST_TURN_FACTOR * (commands / steps + 1));
    round_of_steps planned = {.word = 0};
    planned.weight = (uint16_t)weight;
    planned.left = (uint16_t)length;
    planned.chosen = (uint16_t)(lot_of(~steps) * length >> 32);
    return planned;
}

/* Nothing is known of the pace during the first step, so that one has no turn. */
static __attribute__((noinline)) uint64_t deal_turn(const gprof_command_event *command)
{
    const uint64_t steps = step_count++;
    if (steps == 0) {
        measure_interval_ns(&in_steps, GPROF_LOAD(in_steps.count), command->ticks);
        return TURN_DEALT;
    }
    round_of_steps before = {.word = current_round};
    round_of_steps after;
    do {
        after = before.left != 0 ? before : plan_round(steps, command);
        after.left--;
    } while (!atomic_compare_exchange_strong(&current_round, &before.word, after.word));
    const bool follows = before.weight != 0 && before.left == before.chosen;
    return TURN_DEALT | (after.left == after.chosen ? TURN_TIMED : 0) |
           (follows ? TURN_FOLLOWS : 0) | after.weight;
}

/* The turn of the command's step, or 0 if the command is to be drawn alone. So is the rest of a
 * step that goes on for far longer than the others did, which the budget could not pay for. */
static uint64_t turn_of(const gprof_thread *thread, const gprof_command_event *command)
{
    const uint64_t number = gprof_thread_step(thread);
    gprof_metered_step *step =
        number != GPROF_NO_STEP ? gprof_metered_step_find(thread, number) : NULL;
    if (!step) {
        return 0;
    }
    uint64_t turn = GPROF_LOAD(step->turn);
    if (GPROF_UNLIKELY(turn == 0)) {
        const uint64_t dealt = deal_turn(command);
        turn = atomic_compare_exchange_strong(&step->turn, &turn, dealt) ? dealt : turn;
    }
    const uint64_t commands = GPROF_LOAD(step->commands);
    const uint64_t count = GPROF_MAX(command->in_bulk, 1);
    GPROF_STORE(step->commands, commands + count);
    GPROF_STORE(in_steps.count, GPROF_LOAD(in_steps.count) + count);
    turn &= commands == 0 ? UINT64_MAX : ~(uint64_t)TURN_FOLLOWS;
    return (turn & TURN_WEIGHT) != 0 && commands < GPROF_LOAD(longest_turn) ? turn : 0;
}

/* Everything in a timed step is timed. A class that can afford far more than those steps give it
 * is also drawn in the others, with the chance that brings its whole chance to one in `*packed`. */
static bool draw_in_turn(uint64_t turn, uint64_t lot, uint32_t *packed)
{
    const uint64_t steps = gprof_budget_unpack(turn & TURN_WEIGHT);
    const uint64_t alone = gprof_budget_unpack(*packed);
    if (alone == 1) {
        return true;
    }
    if (4 * alone > steps) {
        *packed = turn & TURN_WEIGHT;
        return (turn & TURN_TIMED) != 0;
    }
    *packed = pack(2 * alone);
    const double weight = (double)gprof_budget_unpack(*packed);
    const double chance = ((double)steps - weight) / (weight * (double)(steps - 1));
    return (turn & TURN_TIMED) || (double)lot < chance * 0x1p32;
}

static uint64_t turn_of_slice(const gprof_command_event *command)
{
    uint64_t began = GPROF_LOAD(slice_ticks);
    if (began < command->ticks && gprof_ticks_between_ns(began, command->ticks) >= SLICE_NS &&
        atomic_compare_exchange_strong(&slice_ticks, &began, command->ticks)) {
        GPROF_STORE(slice_turn, deal_turn(command));
    }
    GPROF_STORE(in_steps.count, GPROF_LOAD(in_steps.count) + command->in_bulk);
    return GPROF_LOAD(slice_turn) & ~(uint64_t)TURN_FOLLOWS;
}

/* What has no turn, as at the start, is timed for certain. So is the command that ends the gap
 * after a timed step. */
static __attribute__((noinline)) uint64_t
draw_in_bulk(const gprof_thread *thread, gprof_command_event *command, const command_class *class)
{
    uint64_t turn = 0;
    if (command->in_bulk != GPROF_BULK_UNKNOWN) {
        turn = turn_of(thread, command);
        turn = turn != 0 ? turn : turn_of_slice(command);
    }
    const bool is_certain =
        (turn & TURN_WEIGHT) == 0 || (turn & (TURN_FOLLOWS | TURN_TIMED)) == TURN_FOLLOWS;
    command->tag.budget_weight = is_certain ? 1 : turn & TURN_WEIGHT;
    if (is_certain || (turn & TURN_TIMED)) {
        command->tag.budget_class = (uint16_t)(class - classes + 1);
    }
    return gprof_budget_weight_of(command->tag);
}

uint64_t gprof_budget_draw(const gprof_thread *thread, gprof_command_event *command)
{
    command_class *class = class_of(command);
    if (GPROF_UNLIKELY(command->in_bulk)) {
        return draw_in_bulk(thread, command, class);
    }
    const uint64_t count = GPROF_LOAD(class->count);
    GPROF_STORE(class->count, count + 1);
    if (count % REWEIGH_EVERY == 0 || count < REWEIGH_EVERY) {
        reweigh(class, count, command);
    }
    uint32_t packed = GPROF_MAX(GPROF_LOAD(class->weight), 1);
    const uint64_t lot = lot_of(command->correlation);
    const uint64_t turn = turn_of(thread, command);
    bool is_timed =
        turn != 0 ? draw_in_turn(turn, lot, &packed) : lot * gprof_budget_unpack(packed) >> 32 == 0;
    /* The gap after a timed step ends with this command, which stands for no other. */
    if (!is_timed && (turn & TURN_FOLLOWS)) {
        is_timed = true;
        packed = 1;
    }
    command->tag.budget_weight = (uint8_t)packed;
    if (!is_timed) {
        return 0;
    }
    command->tag.budget_class = (uint16_t)(class - classes + 1);
    return gprof_budget_unpack(packed);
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
    current_round = 0;
    slice_ticks = slice_turn = 0;
    gprof_meters_use(GPROF_METERS_FOR_BUDGET, gprof_budget_share != 0);
}

const gprof_config_section gprof_budget_section = {
    .keys = keys, .size = sizeof(double), .apply = apply};
