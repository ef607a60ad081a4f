#include "subscribers/counters/sampler.h"

#include "core/base/worker.h"
#include "core/record/note.h"
#include "core/record/recorder.h"
#include "subscribers/counters/builtin.h"

#include <string.h>

typedef struct sampled {
    uint32_t index;
    gprof_entry entry;
    bool is_delta;
    uint64_t written; /* a delta's total at its last sample */
} sampled;

/* Under the counters' lock. */
static struct {
    gprof_text_list select;
    uint64_t period_ns;
    uint64_t due_ns;
    bool on;
    uint32_t considered; /* counters that have been matched against `select` */
    uint32_t count;
    sampled counters[GPROF_COUNTER_LIMIT];
} sampler;

static bool is_selected(uint32_t index)
{
    const gprof_counter_info *info = gprof_counter_at(index);
    for (const char *glob = NULL; (glob = gprof_text_list_next(&sampler.select, glob));) {
        if (gprof_counter_matches(glob, info->category, info->name)) {
            return true;
        }
    }
    return sampler.select.count == 0;
}

/* A counter that is registered while sampling is on counts from 0; the others, from now. */
static void add_new_counters(bool from_now)
{
    for (; sampler.considered < gprof_counter_count(); sampler.considered++) {
        const uint32_t index = sampler.considered;
        const gprof_entry entry = is_selected(index) ? gprof_counter_intern(index) : 0;
        if (entry != 0) {
            sampler.counters[sampler.count++] = (sampled){
                .index = index,
                .entry = entry,
                .is_delta = gprof_counter_at(index)->kind == GPROF_COUNTER_DELTA,
                .written = from_now ? (uint64_t)gprof_counter_read(index) : 0,
            };
        }
    }
}

/* It holds a lock, so it does not wait for a full ring. The next sample makes up a lost delta. */
static void take_sample(void)
{
    gprof_thread *thread = gprof_thread_self();
    if (!thread) {
        return;
    }
    const uint64_t ticks = gprof_ticks();
    const uint64_t step = gprof_thread_step(thread) + 1;
    thread->stream.may_not_wait++;
    for (sampled *its = sampler.counters; its < sampler.counters + sampler.count; its++) {
        const uint64_t value = (uint64_t)gprof_counter_read(its->index);
        if (GPROF_WRITE(thread, counter, ticks, .counter = its->entry,
                        .value = its->is_delta ? value - its->written : value, .step = step)) {
            its->written = value;
        }
    }
    thread->stream.may_not_wait--;
}

static uint64_t run(void *context)
{
    (void)context;
    gprof_lock(GPROF_LOCK_COUNTERS);
    const bool has_work = sampler.on && sampler.count > 0;
    const uint64_t now = gprof_now_ns();
    if (has_work && now >= sampler.due_ns) {
        take_sample();
        sampler.due_ns = gprof_next_period(sampler.due_ns, sampler.period_ns, now);
    }
    const uint64_t next = has_work ? sampler.due_ns : GPROF_NEVER;
    gprof_unlock(GPROF_LOCK_COUNTERS);
    return next;
}

static gprof_worker worker = {.name = "gprof-counters", .run = run};

static void begin(void)
{
    sampler.considered = 0;
    sampler.count = 0;
    add_new_counters(true);
    sampler.due_ns = gprof_now_ns();
    gprof_worker_wake(&worker);
}

static void end(void)
{
    take_sample();
    if (sampler.count == 0) {
        gprof_note_gap("no_counters", "counters.select matched no counter, so none was sampled");
    }
}

void gprof_sampler_configure(const gprof_text_list *select, uint64_t period_ns)
{
    gprof_lock(GPROF_LOCK_COUNTERS);
    const bool reselects = memcmp(&sampler.select, select, sizeof *select) != 0;
    if (sampler.on && reselects) {
        end();
    }
    sampler.select = *select;
    if (sampler.on && reselects) {
        begin();
    }
    if (period_ns != sampler.period_ns) {
        sampler.period_ns = period_ns;
        sampler.due_ns = gprof_now_ns();
        gprof_worker_wake(&worker);
    }

    uint32_t builtins = 0;
    for (uint32_t index = 0; index < GPROF_BUILTIN_COUNT; index++) {
        builtins |= (uint32_t)is_selected(index) << index;
    }
    gprof_builtins_select(GPROF_READER_TRACE, builtins);
    gprof_unlock(GPROF_LOCK_COUNTERS);
}

void gprof_sampler_counters_added(void)
{
    gprof_lock(GPROF_LOCK_COUNTERS);
    if (sampler.on) {
        add_new_counters(false);
        gprof_worker_wake(&worker);
    }
    gprof_unlock(GPROF_LOCK_COUNTERS);
}

bool gprof_sampler_turn(bool on)
{
    gprof_lock(GPROF_LOCK_COUNTERS);
    if (on && !sampler.on) {
        begin();
    } else if (!on && sampler.on) {
        end();
        gprof_worker_wake(&worker);
    }
    sampler.on = on;
    const bool runs = !on || gprof_worker_start(&worker);
    gprof_unlock(GPROF_LOCK_COUNTERS);
    return runs;
}

void gprof_sampler_stop(void)
{
    gprof_worker_stop(&worker, gprof_now_ns() + GPROF_PATIENCE_NS);
}

void gprof_sampler_forked(void)
{
    sampler.on = false;
}
