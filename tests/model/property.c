/* A seeded, simulated driver whose threads overtake each other, and whose reports come late, out of
 * order or never. The queues, the counter, the dumps and the trace are held against a reference
 * that keeps one flag for each command. */
#include "core/core.h"
#include "core/device/raise.h"
#include "dumps/dumps.h"
#include "subscribers/counters/builtin.h"

CORE_SUITE(property);

enum {
    SEEDS = 40,
    QUEUES = 3,
    COMMANDS = 400,
    MOVES = 2500
};

typedef enum stage {
    NUMBERED,
    SUBMITTING,
    TAKEN,
    RAN,
    REFUSED
} stage;

typedef struct command {
    gprof_command_event event;
    gprof_ticket ticket;
    stage stage;
    unsigned place; /* in the driver's order, from 1 */
    bool is_recorded;
    bool has_failed;
    bool is_reported;
    bool has_completed;
    bool is_known_ended; /* the reference */
} command;

/* A host's wait for a whole queue. */
typedef struct host_wait {
    bool is_open;
    uint64_t settled;
    unsigned last_place;
} host_wait;

static struct {
    unsigned seed;
    unsigned random;
    gprof_thread *thread;
    gprof_queue *queues[QUEUES];
    host_wait waits[QUEUES];
    command commands[COMMANDS];
    unsigned count;
    unsigned places;
    bool is_tracing;
} world;

/* How often the cases that matter came up, over all seeds. */
static struct {
    unsigned overtaken;
    unsigned ended_early;
    unsigned unfinished;
    unsigned followed_while_off;
} seen;

#define EACH(c) for (command *c = world.commands; c < world.commands + world.count; c++)
#define CHECK(condition)                                               \
    do {                                                               \
        if (!(condition)) {                                            \
            cr_assert_fail("seed %u: not %s", world.seed, #condition); \
        }                                                              \
    } while (0)

static unsigned draw(unsigned bound)
{
    return (unsigned)rand_r(&world.random) % bound;
}

static command *pick(stage wanted)
{
    command *picked = NULL;
    unsigned count = 0;
    EACH(c)
    {
        if (c->stage == wanted && !c->is_reported && draw(++count) == 0) {
            picked = c;
        }
    }
    return picked;
}

static void retire(gprof_thread *thread, gprof_queue *queue, uint64_t sequence)
{
    gprof_queue_retire(thread, queue, sequence);
    EACH(c)
    {
        c->is_known_ended |= c->event.progress == queue && c->event.sequence <= sequence;
    }
}

static void number(void)
{
    if (world.count == COMMANDS) {
        return;
    }
    command *c = &world.commands[world.count++];
    gprof_command_begin(&c->event, world.queues[draw(QUEUES)], GPROF_RECORD_KERNEL,
                        gprof_intern_command("model", GPROF_RECORD_KERNEL, "kernel", 0, 1));
    c->event.can_time = draw(3) != 0;
    c->event.correlation = gprof_new_correlation(world.thread);
    c->ticket = gprof_queue_number(c->event.progress, 1);
    c->event.sequence = c->ticket.sequence;
}

static void submit(command *c)
{
    c->stage = SUBMITTING;
    c->is_recorded = world.is_tracing;
    gprof_emit_submit(world.thread, &c->event);
}

static void answer(command *c)
{
    const bool is_refused = draw(12) == 0;
    c->stage = is_refused ? REFUSED : TAKEN;
    c->place = is_refused ? 0 : ++world.places;
    c->is_known_ended |= is_refused;
    gprof_raise_submitted(world.thread, &c->event, 1, is_refused ? -5 : 0);
    EACH(other)
    {
        if (other->event.progress == c->event.progress && other->stage < TAKEN) {
            CHECK(other->event.sequence > c->ticket.before);
            seen.overtaken += other->event.sequence < c->event.sequence;
        }
    }
}

/* The device runs this command or, on an in-order queue, the first that the driver took. */
static void execute(command *c)
{
    EACH(other)
    {
        if (!c->event.progress->out_of_order && other->event.progress == c->event.progress &&
            other->stage == TAKEN && other->place < c->place) {
            c = other;
        }
    }
    c->stage = RAN;
    c->has_failed = draw(15) == 0;
    c->is_reported = draw(10) == 0; /* its report is lost */
}

static void report(command *c)
{
    c->is_reported = true;
    if (c->event.wants_timing) {
        const uint64_t now = gprof_now_ns();
        const gprof_complete_event done = {
            .correlation = c->event.correlation,
            .queue = c->event.queue,
            .sequence = c->event.sequence,
            .tag = c->event.tag,
            .flags = c->has_failed ? GPROF_FLAG_FAILED : GPROF_FLAG_TIMED,
            .queued_ns = now,
            .submitted_ns = now,
            .start_ns = now,
            .end_ns = now + c->event.sequence,
        };
        gprof_emit_complete(world.thread, &done);
        c->has_completed = true;
    }
    seen.followed_while_off += c->is_recorded && !world.is_tracing;
    gprof_queue_end(world.thread, c->event.progress, c->event.sequence, 1);
    c->is_known_ended = true;
    seen.ended_early += c->event.sequence > c->event.progress->retired;
    if (!c->has_failed && draw(2) == 0) {
        retire(world.thread, c->event.progress, c->ticket.proves);
    }
}

/* Begins a wait, or ends it if the device has run all that the driver had when it began. */
static void wait_for(unsigned index)
{
    gprof_queue *queue = world.queues[index];
    host_wait *wait = &world.waits[index];
    if (!wait->is_open) {
        *wait = (host_wait){true, gprof_queue_settled(queue), world.places};
        return;
    }
    EACH(c)
    {
        if (c->event.progress == queue && c->stage == TAKEN && c->place <= wait->last_place) {
            return;
        }
    }
    wait->is_open = false;
    retire(draw(3) == 0 ? NULL : world.thread, queue, wait->settled);
}

static void flip_tracing(void)
{
    world.is_tracing = !world.is_tracing;
    assert_ok(world.is_tracing ? gprof_enable_profiling(GPROF_PROFILING_TASK_TIME)
                               : gprof_disable_profiling(GPROF_PROFILING_TASK_TIME));
}

static void (*const advance[])(command *) = {
    [NUMBERED] = submit, [SUBMITTING] = answer, [TAKEN] = execute, [RAN] = report};

/* The seed also sets how eagerly the host submits, and so how long the backlogs grow. */
static void move(void)
{
    const unsigned lot = draw(100);
    if (lot == 0 && world.seed % 2 == 1) {
        flip_tracing();
    } else if (lot < 4) {
        wait_for(draw(QUEUES));
    } else if (lot < 14 + world.seed % 16) {
        number();
    } else {
        command *c = pick(draw(REFUSED));
        if (c) {
            advance[c->stage](c);
        }
    }
}

static command *with_correlation(uint64_t correlation)
{
    EACH(c)
    {
        if (c->event.correlation == correlation) {
            return c;
        }
    }
    cr_assert_fail("seed %u: a command from nowhere", world.seed);
    return NULL;
}

static void check_queues_and_counter(void)
{
    int64_t total = 0;
    for (size_t i = 0; i < QUEUES; i++) {
        gprof_queue *queue = world.queues[i];
        const uint64_t after = draw(2) ? 0 : draw(COMMANDS / QUEUES);
        uint64_t count = 0;
        uint64_t oldest = 0;
        EACH(c)
        {
            if (c->event.progress != queue) {
                continue;
            }
            CHECK(!c->is_known_ended || c->stage >= RAN);
            CHECK(gprof_queue_has_ended(queue, c->event.sequence) == c->is_known_ended);
            total += !c->is_known_ended;
            if (!c->is_known_ended && c->event.sequence > after && count++ == 0) {
                oldest = c->event.sequence;
            }
        }
        CHECK(gprof_queue_in_flight(queue, after) == count);
        CHECK(gprof_queue_oldest(queue, after) == oldest);
    }
    CHECK(gprof_counter_read(gprof_builtin_in_flight) == total);
}

static void check_dump(void)
{
    const gprof_fault_event fault = {.name = gprof_intern_text("lost"), .fatal = true};
    gprof_emit_fault(world.thread, &fault);
    const cJSON *manifest = read_manifest(count_dumps() - 1);
    assert_text(manifest, "error.name", "lost");
    assert_number(manifest, "in_flight_omitted", 0);
    int expected = 0;
    EACH(c)
    {
        expected += c->stage != NUMBERED && !c->is_known_ended;
    }
    CHECK(cJSON_GetArraySize(json_at(manifest, "in_flight")) == expected);
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, json_at(manifest, "in_flight"))
    {
        CHECK(
            !with_correlation((uint64_t)json_at(item, "correlation")->valuedouble)->is_known_ended);
    }
    cJSON_ArrayForEach(item, json_at(manifest, "recent"))
    {
        const command *c = with_correlation((uint64_t)json_at(item, "correlation")->valuedouble);
        CHECK(c->is_known_ended && c->stage == RAN);
    }
}

static void check_trace(const records *all)
{
    size_t expected = 0;
    EACH(c)
    {
        expected += c->is_recorded && c->stage != REFUSED;
    }
    CHECK(count_records(all, GPROF_RECORD_KERNEL, NULL) == expected);
    uint64_t unfinished = 0;
    for (const gprof_record *record = all->items; record < all->items + all->count; record++) {
        if (record->kind != GPROF_RECORD_KERNEL) {
            continue;
        }
        const command *c = with_correlation(record->correlation);
        const uint32_t outcome = c->has_failed ? GPROF_FLAG_FAILED : GPROF_FLAG_TIMED;
        const uint32_t flags = record->flags & ~(uint32_t)GPROF_FLAG_OUT_OF_ORDER;
        CHECK(c->is_recorded);
        CHECK(flags == (c->has_completed    ? outcome
                        : c->is_known_ended ? 0
                                            : GPROF_FLAG_UNFINISHED));
        CHECK(flags != GPROF_FLAG_TIMED || record->end_ns - record->start_ns == c->event.sequence);
        unfinished += !c->is_known_ended;
    }
    CHECK(end_of(all)->unfinished == unfinished);
    seen.unfinished += unfinished != 0;
}

/* With nobody else submitting, one wait must end everything. */
static void drain(void)
{
    for (stage from = NUMBERED; from < RAN; from++) {
        for (command *c; (c = pick(from));) {
            advance[from](c);
        }
    }
    for (size_t i = 0; i < QUEUES; i++) {
        retire(world.thread, world.queues[i], gprof_queue_settled(world.queues[i]));
        CHECK(gprof_queue_is_idle(world.queues[i]));
    }
}

static void play(unsigned seed)
{
    memset(&world, 0, sizeof world);
    world.seed = world.random = seed;
    cr_assert_eq(run("rm -rf d " TRACE).status, 0);
    start_dumps(GPROF_DUMP_LITE_EXCEPTION, "");
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_COUNTERS));
    flip_tracing();
    world.thread = gprof_thread_self();
    for (size_t i = 0; i < QUEUES; i++) {
        const gprof_queue_info info = {.id = gprof_new_object_id(), .out_of_order = i == 0};
        world.queues[i] = gprof_queue_open(&info);
    }

    for (unsigned moves = draw(MOVES); moves > 0; moves--) {
        move();
        check_queues_and_counter();
    }
    if (seed % 5 == 0) {
        drain();
    }
    for (size_t i = 0; i < QUEUES; i++) {
        retire(world.thread, world.queues[i], 0); /* raises any `retire` that had no thread */
    }
    check_dump();
    check_trace(finish());
    for (size_t i = 0; i < QUEUES; i++) {
        gprof_queue_unpin(world.queues[i]);
    }
}

Test(property, everyone_agrees_with_the_reference_on_what_is_in_flight)
{
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        play(seed);
    }
    cr_assert(seen.overtaken && seen.ended_early && seen.unfinished && seen.followed_while_off);
}
