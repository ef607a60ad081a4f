#include "core/record/drain.h"

#include "core/base/file.h"
#include "core/base/worker.h"
#include "core/record/flight.h"
#include "core/record/note.h"
#include "core/record/rings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

/* Sealed pages that are worth a wake-up. Few, so that the pages in use stay in the cache. */
#define WAKE_PAGES 32

/* The longest that somebody waits to open a guarded ring file. */
#define GUARD_PERIOD_NS (100 * GPROF_MS)

/* A disk that holds up one write for this long has stopped, and is not just busy. */
#define STALL_NS GPROF_SECOND

static uint64_t run_drain(void *context);

static gprof_worker worker = {.name = "gprof-drain", .run = run_drain};

/* What writers read. */
static struct {
    _Atomic uint64_t flush_ns;
    _Atomic uint64_t wait_ns;
    _Atomic uint64_t switches[2];
    _Atomic uint64_t lost;
    _Atomic uint32_t rounds;
    _Atomic uint32_t retained; /* sealed pages that a flight recorder keeps on purpose */
    _Atomic bool round_wanted;
    _Atomic bool woken;
    _Atomic bool asleep;
    _Atomic bool stuck; /* a writer has waited in vain: the rest need not, until a round ends */
} shared;

/* Under the recorder's lock. */
static struct {
    gprof_output *outputs;
    gprof_output *trace;
    gprof_page_view *views; /* NULL outside a recording */
    gprof_start_block start;
    uint64_t lost_before;
    uint64_t round_due_ns;
    uint64_t activity;     /* changes whenever a record is written */
    bool rings_share_disk; /* with the trace */
} drain;

void gprof_drain_configure(const gprof_drain_settings *settings)
{
    shared.flush_ns = settings->flush_ms * GPROF_MS;
    shared.wait_ns = settings->wait_ms * GPROF_MS;
    gprof_drain_wake();
}

void gprof_drain_set_switches(uint64_t profiling, uint64_t dump)
{
    shared.switches[0] = profiling;
    shared.switches[1] = dump;
}

uint64_t gprof_lost_records(void)
{
    return shared.lost;
}

static uint32_t backlog(void)
{
    const uint32_t sealed = gprof_pages_sealed();
    const uint32_t retained = GPROF_LOAD(shared.retained);
    return sealed > retained ? sealed - retained : 0;
}

bool gprof_drain_is_behind(void)
{
    return backlog() > gprof_pages_count() / 4;
}

void gprof_drain_wake(void)
{
    shared.round_wanted = true;
    gprof_worker_wake(&worker);
}

void gprof_drain_page_sealed(void)
{
    if (backlog() >= GPROF_MIN(WAKE_PAGES, gprof_pages_count() / 8) &&
        !atomic_exchange(&shared.woken, true)) {
        gprof_drain_wake();
    }
}

void gprof_drain_page_wanted(void)
{
    if (gprof_pages_held() > gprof_pages_usable() / 4 && !atomic_exchange(&shared.woken, true)) {
        gprof_drain_wake();
    }
}

void gprof_drain_rouse(void)
{
    if (shared.asleep && atomic_exchange(&shared.asleep, false)) {
        gprof_drain_wake();
    }
}

void gprof_drain_prepare_wait(gprof_page_wait *wait)
{
    wait->rounds_seen = shared.rounds;
}

bool gprof_drain_extend(uint64_t *deadline_ns, uint64_t *ledger_ns)
{
    const uint64_t worked = gprof_ledger_busy_ns() - *ledger_ns;
    *ledger_ns += worked;
    *deadline_ns += worked;
    return worked != 0;
}

bool gprof_drain_wait(gprof_page_wait *wait)
{
    if (!wait->allowed || shared.wait_ns == 0 || shared.stuck) {
        return false;
    }
    if (wait->deadline_ns == 0) {
        wait->deadline_ns = gprof_now_ns() + shared.wait_ns;
        wait->ledger_ns = gprof_ledger_busy_ns();
    }
    /* With no page sealed, either a round has just freed them or other threads hold them all. A
     * round takes those back, unless the system does not let it. */
    const bool all_are_held = gprof_pages_sealed() == 0;
    if (all_are_held && !gprof_pages_can_take_back()) {
        wait->allowed = false;
        return true;
    }
    gprof_drain_wake();
    do {
        if (gprof_now_ns() < wait->deadline_ns &&
            gprof_await(&shared.rounds, wait->rounds_seen, wait->deadline_ns)) {
            return true;
        }
    } while (gprof_drain_extend(&wait->deadline_ns, &wait->ledger_ns));
    shared.stuck = true;
    return false;
}

static void describe_start(void)
{
    drain.start.anchor = gprof_clock_anchor();
    drain.start.wall_offset_ns = (int64_t)(gprof_wall_ns() - gprof_now_ns());
    drain.start.profiling = shared.switches[0];
    drain.start.dump = shared.switches[1];
}

static bool join(gprof_output *output, size_t view_count)
{
    describe_start();
    return gprof_output_begin(output, drain.views, view_count) &&
           gprof_output_send_tables(output, &drain.start);
}

bool gprof_drain_begin(gprof_output *trace, uint64_t trace_id, bool rings_share_disk)
{
    drain.rings_share_disk = rings_share_disk;
    drain.views = calloc(gprof_pages_most(), sizeof *drain.views);
    drain.start = (gprof_start_block){
        .size = sizeof drain.start,
        .pid = (uint32_t)getpid(),
        .session = gprof_session(),
        .page_count = gprof_pages_count(),
        .trace_id = trace_id,
        .rank = gprof_rank(),
        .origin = gprof_clock_origin(),
    };
    if (!drain.views || (trace && !join(trace, 0)) || !gprof_worker_start(&worker)) {
        if (trace) {
            gprof_output_end(trace);
        }
        free(drain.views);
        drain.views = NULL;
        return false;
    }

    gprof_output *output = NULL;
    LL_FOREACH (drain.outputs, output) {
        join(output, 0);
    }
    drain.trace = trace;
    drain.lost_before = shared.lost;
    gprof_flight_begin();
    gprof_drain_wake();
    return true;
}

/* An output that has lost its beginning gets the start block again, with the switches of now. */
static bool send_tables(gprof_output *output)
{
    if (output->prepare) {
        output->prepare(output);
    }
    drain.start.profiling = shared.switches[0];
    drain.start.dump = shared.switches[1];
    return gprof_output_send_tables(output, &drain.start);
}

static void serve(gprof_output *output, size_t count, gprof_anchor anchor, uint64_t flags)
{
    if (output->cursors) {
        const bool usable = send_tables(output);
        gprof_output_send_pages(output, drain.views, count, anchor, usable);
        gprof_output_send_round(output, anchor, flags);
    }
}

static void serve_trace(size_t count, gprof_anchor anchor, uint64_t flags)
{
    const gprof_flight_plan plan = gprof_flight_next(anchor, drain.trace->has_records);
    if (plan.resumes) {
        gprof_output_skip(drain.trace, drain.views, count, plan.horizon.ticks);
        send_tables(drain.trace);
        gprof_output_send_round(drain.trace, plan.horizon, GPROF_ROUND_RESUME);
        gprof_pages_header()->horizon_ticks = 0;
    }
    if (plan.writes) {
        serve(drain.trace, count, anchor, flags | (plan.pauses ? GPROF_ROUND_PAUSE : 0));
    }
}

static void free_pages(size_t count, gprof_anchor anchor)
{
    const uint64_t horizon =
        drain.trace ? gprof_flight_advance(drain.views, count, anchor) : UINT64_MAX;
    if (horizon != UINT64_MAX) {
        gprof_output_skip(drain.trace, drain.views, count, horizon);
    }
    uint32_t retained = 0;
    for (size_t i = 0; i < count; i++) {
        const gprof_page_view *view = &drain.views[i];
        if (view->sealed && view->page->last_ticks > horizon) {
            retained++;
        } else if (view->sealed) {
            gprof_page_free(view->index);
        }
    }
    shared.retained = retained;
}

static void publish_progress(gprof_anchor anchor)
{
    gprof_rings_header *header = gprof_pages_header();
    header->anchors[!header->newest_anchor] = anchor;
    header->newest_anchor = !header->newest_anchor;
    if (drain.trace) {
        memcpy(header->unwritten, drain.trace->round.unwritten, sizeof header->unwritten);
    }
    shared.lost = drain.lost_before + header->dropped[0] + header->unwritten[0];
    shared.stuck = false;
    gprof_signal(&shared.rounds);
}

/* A frozen file system holds up each store to a mapped file, and the thread that makes the store
 * cannot tell. The drain is held up with it, in a write or a store of its own, so the drain tells.
 */
static void note_stall(uint64_t stalled_ns)
{
    if (stalled_ns >= STALL_NS) {
        gprof_note_gap("disk_stalled",
                       "the disk stood still for a second or more, and threads that recorded "
                       "meanwhile may have waited for it, so their times are too long. Put "
                       "recording.rings_directory on another disk, such as /dev/shm");
    }
}

void gprof_drain_round(uint64_t flags)
{
    if (!drain.views) {
        return;
    }
    shared.woken = false;
    gprof_pages_take_back();
    const gprof_anchor anchor = gprof_clock_anchor();
    const size_t count = gprof_pages_snapshot(drain.views);
    drain.activity = 0;
    for (size_t i = 0; i < count; i++) {
        drain.activity += drain.views[i].serial * GPROF_PAGE_BYTES + drain.views[i].committed;
    }

    if (drain.trace) {
        serve_trace(count, anchor, flags & ~(uint64_t)GPROF_ROUND_FLUSH);
    }
    gprof_output *output = NULL;
    LL_FOREACH (drain.outputs, output) {
        serve(output, count, anchor, flags);
    }
    const uint64_t before_stores = gprof_now_ns();
    free_pages(count, anchor);
    gprof_pages_allow_growth();
    publish_progress(anchor);
    if (drain.trace) {
        note_stall(gprof_now_ns() - before_stores);
        note_stall(drain.rings_share_disk ? drain.trace->longest_write_ns : 0);
        drain.trace->longest_write_ns = 0;
    }
}

static void leave(gprof_output *output)
{
    if (output->cursors) {
        send_tables(output);
        gprof_output_send_round(output, gprof_clock_anchor(), GPROF_ROUND_LAST);
        gprof_output_end(output);
    }
}

void gprof_drain_end(void)
{
    if (drain.trace) {
        leave(drain.trace);
        drain.trace = NULL;
    }
    gprof_output *output = NULL;
    LL_FOREACH (drain.outputs, output) {
        leave(output);
    }
    free(drain.views);
    drain.views = NULL;
    shared.retained = 0;
}

bool gprof_drain_add(gprof_output *output)
{
    if (drain.views && !join(output, gprof_pages_snapshot(drain.views))) {
        gprof_output_end(output);
        return false;
    }
    LL_PREPEND(drain.outputs, output);
    return true;
}

void gprof_drain_remove(gprof_output *output)
{
    gprof_drain_round(0);
    leave(output);
    LL_DELETE(drain.outputs, output);
}

/* Writers wake a sleeping drain from their slow path. One may be past that check as they are sent
 * there, so the drain looks once more before it sleeps. */
static bool may_sleep(bool quiet)
{
    if (!quiet || !gprof_flight_is_settled()) {
        shared.asleep = false;
        return false;
    }
    if (atomic_exchange(&shared.asleep, true)) {
        return true;
    }
    gprof_rings_interrupt_writers();
    return false;
}

/* Returns when the next is due. */
static uint64_t run_round(void)
{
    const uint64_t activity = drain.activity;
    gprof_drain_round(0);
    const bool is_off = shared.switches[0] == 0 && shared.switches[1] == 0;
    const bool sleeps = !drain.views || may_sleep(is_off && activity == drain.activity);

    /* Early rounds come sooner: a trace cut short then has anchors far enough apart for a rate. */
    const uint64_t now = gprof_now_ns();
    const uint64_t age = now - gprof_clock_origin().ns + GPROF_MS;
    return sleeps ? GPROF_NEVER : now + GPROF_MIN(age, shared.flush_ns);
}

static uint64_t run_drain(void *context)
{
    (void)context;
    gprof_lock(GPROF_LOCK_RECORDER);
    /* The guard comes first, so that a reader's snapshot still has all that the trace lacks. */
    const bool guards = gprof_rings_guard();
    if (atomic_exchange(&shared.round_wanted, false) || gprof_now_ns() >= drain.round_due_ns) {
        drain.round_due_ns = run_round();
    }
    uint64_t due = drain.round_due_ns;
    worker.listens = guards;
    if (guards && due != GPROF_NEVER) {
        due = GPROF_MIN(due, gprof_now_ns() + GUARD_PERIOD_NS);
    }
    gprof_unlock(GPROF_LOCK_RECORDER);
    return due;
}

void gprof_drain_stop_thread(uint64_t deadline_ns)
{
    gprof_worker_stop(&worker, deadline_ns);
}

/* The parent's memory is left alone: its drain may have been in the middle of changing it. */
void gprof_drain_forked(void)
{
    gprof_leave_inherited(drain.views);
    memset(&drain, 0, sizeof drain);
    shared.retained = 0;
    shared.woken = false;
    shared.stuck = false;
}
