/* A kernel is reported as soon as its record has come. A replay has any number of records, a copy
 * may have none or several, and CUPTI may drop any. Those are reported when the queue says that
 * they have ended, and every buffer that could hold their records has been read. */
#include "backends/cuda/commands/harvest.h"

#include "backends/cuda/commands/activity.h"
#include "backends/cuda/commands/branches.h"
#include "backends/cuda/commands/records.h"
#include "core/record/note.h"

#define PENDING_LIMIT 65536
#define CLAIM_PATIENCE_NS (2 * GPROF_SECOND)

/* Stands for a horizon that the next flush will give. */
#define NEXT_HORIZON UINT64_MAX

/* The commands of one queue that a pass has found ended, for one `retire` to cover. */
typedef struct progress {
    gprof_queue *queue;
    uint64_t sequence;
} progress;

typedef struct round_state {
    gprof_thread *thread;
    gprof_cu_clock clock;
    progress ended;
    gprof_cu_branch_search branch;
    bool is_forced;
} round_state;

static gprof_pace run_round(void);
static void run_last_round(void);

gprof_harvester gprof_cu_harvester = {
    .worker = GPROF_HARVESTER_WORKER(gprof_cu_harvester, "gprof-cuda"),
    .round = run_round,
    .shortest_nap_ns = 50 * GPROF_MS,
    .longest_nap_ns = 50 * GPROF_MS,
    .last_round = run_last_round,
};

gprof_pending_pool gprof_cu_pool = {
    .entry_size = sizeof(gprof_cu_pending), .batch = 64, .limit = PENDING_LIMIT};

static gprof_pending_list list;
static void (*_Atomic after_each_round)(bool is_done);
static _Atomic bool is_open;
static gprof_claim claim;

/* Under the claim. */
static gprof_map by_key;
static uint64_t losses;
static bool has_matched;

static void hurry(void)
{
    gprof_harvester_hurry(&gprof_cu_harvester);
}

int gprof_cu_harvest_open(void (*after_round)(bool is_done))
{
    after_each_round = after_round;
    has_matched = false;
    const int result = gprof_cu_activity_open(hurry);
    is_open = result == 0;
    return result;
}

void gprof_cu_harvest_push(gprof_cu_pending *entry)
{
    gprof_pending_push(&list, &entry->base);
    if (GPROF_UNLIKELY(GPROF_LOAD(gprof_cu_pool.taken) > PENDING_LIMIT / 4) &&
        !GPROF_LOAD(gprof_cu_harvester.is_urgent) && entry->base.correlation % 1024 == 0) {
        hurry();
    }
}

#define EACH_PENDING(entry, first)                                       \
    for (gprof_cu_pending *entry = (gprof_cu_pending *)(first); (entry); \
         (entry) = (gprof_cu_pending *)(entry)->base.next)

static void receive(void)
{
    const gprof_pending *known = list.newest;
    gprof_pending_receive(&list);
    EACH_PENDING (entry, known ? known->next : list.oldest) {
        entry->heard = (gprof_cu_heard){0};
        entry->horizon = 0;
        entry->is_abandoned = false;
        entry->losses = losses;
        entry->has_records = entry->has_records && GPROF_MAP_ADD(&by_key, entry, key);
    }
}

static gprof_cu_pending *find(uint32_t key)
{
    char *link = GPROF_MAP_FIND(&by_key, key);
    return link ? (gprof_cu_pending *)(link - offsetof(gprof_cu_pending, link)) : NULL;
}

static void take_record(const gprof_cupti_record *record, void *context)
{
    round_state *round = context;
    uint32_t key;
    if (!gprof_cu_record_key(record, &key)) {
        return;
    }
    gprof_cu_pending *entry = find(key);
    if (!entry && list.inbox) {
        receive();
        round->branch.graph = 0;
        entry = find(key);
    }
    const gprof_origin *origin = entry ? &entry->origin : NULL;
    if (GPROF_UNLIKELY(key == 0) && gprof_cu_record_graph(record) != 0) {
        gprof_cu_graphs_have_conditions = true;
        gprof_cu_branch_find(&round->branch, &list, gprof_cu_record_graph(record),
                             gprof_cu_host_ns(&round->clock, record->start));
        entry = round->branch.replay;
        origin = &round->branch.origin;
    }
    if (entry) {
        has_matched = true;
        gprof_cu_record_take(round->thread, entry, origin, record, &round->clock);
    } else if (record->kind == GPROF_CUPTI_KERNEL && has_matched && record->start != 0 &&
               !round->is_forced && !gprof_cu_activity_has_passed()) {
        gprof_note_gap("cuda_unseen_launch",
                       "some kernels were launched in a way that gprof does not follow, such as "
                       "from the device, and are missing");
    }
}

static void announce(round_state *round)
{
    if (round->ended.queue) {
        gprof_queue_retire(round->thread, round->ended.queue, round->ended.sequence);
        gprof_queue_unpin(round->ended.queue);
        round->ended.queue = NULL;
    }
}

static void prove(round_state *round, gprof_queue *queue, uint64_t sequence)
{
    if (sequence <= queue->retired) {
        return;
    }
    if (round->ended.queue != queue) {
        announce(round);
        gprof_queue_pin(queue);
        round->ended = (progress){queue, 0};
    }
    round->ended.sequence = GPROF_MAX(round->ended.sequence, sequence);
}

static bool has_all_records(const gprof_cu_pending *entry)
{
    const gprof_cu_heard *heard = &entry->heard;
    return entry->kind != GPROF_RECORD_COMMAND && heard->has_times && !heard->has_false_times &&
           heard->bytes >= entry->base.bytes &&
           (entry->kind == GPROF_RECORD_KERNEL || entry->base.bytes != 0);
}

/* Nobody can ask after the default stream of a thread that has ended. But a record has its place in
 * a buffer from the launch on, and CUPTI keeps that buffer until the work has ended. */
static bool is_orphaned(const gprof_cu_pending *entry)
{
    return entry->stream->owner != 0 && entry->stream->is_gone &&
           entry->answer == GPROF_CU_ACCEPTED;
}

/* Reports the command if its time has come, and says whether the entry is done with. */
static bool report(round_state *round, gprof_cu_pending *entry, uint64_t passed)
{
    gprof_queue *queue = entry->stream->queue;
    const gprof_ticket *ticket = &entry->ticket;
    if (entry->answer != GPROF_CU_ACCEPTED) {
        return entry->answer == GPROF_CU_REFUSED;
    }
    if (entry->kind == GPROF_RECORD_COMMAND && !entry->has_records && !entry->wants_timing) {
        gprof_cu_report_learnt(round->thread, entry);
        return true;
    }
    if (entry->heard.has_times) {
        prove(round, queue, ticket->before);
    }
    const bool is_proven = has_all_records(entry);
    if (!is_proven && (entry->horizon == 0 || entry->horizon > passed)) {
        /* What a faulted context had in flight stays so, and is a suspect. */
        return entry->stream->context->has_faulted && (entry->horizon == 0 || is_orphaned(entry));
    }
    if (entry->wants_timing) {
        gprof_cu_complete(round->thread, entry, &round->clock);
    }
    const bool has_ended = is_proven || (entry->heard.has_times && !entry->heard.has_false_times);
    if (has_ended && ticket->proves == ticket->sequence) {
        prove(round, queue, ticket->proves);
    } else if (has_ended) {
        gprof_queue_end(round->thread, queue, ticket->sequence, 1);
    }
    return true;
}

static void release(gprof_cu_pending *entry)
{
    if (entry->has_records) {
        gprof_map_remove(&by_key, &entry->link);
    }
    if (entry->graph) {
        const bool is_whole = entry->horizon != 0 && entry->losses == losses;
        gprof_cu_graph_conclude(entry->graph, entry, is_whole ? entry->heard.count : 0);
        gprof_cu_graph_unpin(entry->graph);
    }
    if (entry->stream) {
        gprof_queue_unpin(entry->stream->queue);
    } else {
        gprof_cu_node_forget(entry->ended_node);
    }
}

/* An entry that its submitter has yet to answer is never given up, since that will write to it.
 * Returns whether any is left that is worth waiting for. */
static bool report_all(round_state *round, uint64_t passed, bool gives_up)
{
    gprof_pending *previous = NULL;
    gprof_pending *done = NULL;
    bool follows_replay = false;
    bool awaits_any = false;
    for (gprof_pending *at = list.oldest, *next; at; at = next) {
        gprof_cu_pending *entry = (gprof_cu_pending *)at;
        next = at->next;
        const bool is_done = entry->stream ? report(round, entry, passed) : !follows_replay;
        entry->is_abandoned |= gives_up;
        if (is_done || (entry->is_abandoned && entry->answer != GPROF_CU_UNANSWERED)) {
            gprof_pending_remove(&list, previous, at);
            release(entry);
            at->next = done;
            done = at;
        } else {
            follows_replay |= entry->kind == GPROF_RECORD_COMMAND && !entry->is_abandoned;
            awaits_any |= !entry->is_abandoned;
            previous = at;
        }
    }
    announce(round);
    gprof_pending_return(&gprof_cu_pool, done);
    return awaits_any;
}

/* Returns how many have ended without being reported. */
static uint64_t mark_ended(void)
{
    uint64_t overdue = 0;
    EACH_PENDING (entry, list.oldest) {
        overdue += entry->horizon != 0;
        if (entry->stream && entry->horizon == 0 &&
            (gprof_queue_has_ended(entry->stream->queue, entry->base.sequence) ||
             is_orphaned(entry))) {
            entry->horizon = NEXT_HORIZON;
        }
    }
    return overdue;
}

static void count_losses(gprof_thread *thread)
{
    const uint64_t dropped = gprof_cu_activity_dropped();
    if (dropped != 0) {
        losses += dropped;
        gprof_raise_loss(thread, dropped);
        gprof_note_gap("cuda_records_dropped",
                       "CUPTI dropped some of its records, so some commands are untimed, and some "
                       "kernels of graphs are missing. Set overhead_percent to time fewer");
    }
}

static bool harvest_claimed(gprof_thread *thread, gprof_cu_harvest_mode mode)
{
    round_state round = {.thread = thread, .is_forced = mode == GPROF_CU_FORCED};
    receive();
    gprof_cu_streams_probe(thread);
    if (list.oldest || mode != GPROF_CU_GENTLY) {
        /* A kernel that runs for ever holds one buffer back, and so every horizon. */
        const bool is_stuck = mark_ended() > PENDING_LIMIT / 2;
        const uint64_t horizon = gprof_cu_activity_flush(mode != GPROF_CU_GENTLY || is_stuck);
        EACH_PENDING (entry, list.oldest) {
            entry->horizon = entry->horizon == NEXT_HORIZON ? horizon : entry->horizon;
        }
    }
    round.clock = gprof_cu_clock_read();
    const uint64_t passed = gprof_cu_activity_read(take_record, &round);
    count_losses(thread);
    const bool awaits_any = report_all(&round, passed, mode == GPROF_CU_FINALLY);
    return gprof_cu_streams_are_done() && !awaits_any && !list.inbox;
}

bool gprof_cu_harvest(gprof_cu_harvest_mode mode)
{
    GPROF_KEEP_ERRNO;
    gprof_thread *thread = is_open ? gprof_unmuted_thread() : NULL;
    if (!thread || !gprof_claim_take(&claim, CLAIM_PATIENCE_NS)) {
        return !is_open;
    }
    const uint64_t correlation = thread->correlation; /* of the call that this may be inside */
    thread->in_hook++;
    const bool is_done = !is_open || harvest_claimed(thread, mode);
    thread->in_hook--;
    thread->correlation = correlation;
    gprof_claim_give_back(&claim);
    return is_done;
}

void gprof_cu_harvest_close(bool is_quiet)
{
    is_open = false;
    if (gprof_claim_take(&claim, CLAIM_PATIENCE_NS)) {
        gprof_cu_graphs_doubt(is_quiet);
        gprof_cu_activity_trim();
        gprof_claim_give_back(&claim);
    }
}

static gprof_pace run_round(void)
{
    const bool is_done = gprof_cu_harvest(GPROF_CU_GENTLY);
    after_each_round(is_done);
    return is_done ? GPROF_PACE_IDLE : GPROF_PACE_ACTIVE;
}

static void run_last_round(void)
{
    if (!gprof_cu_harvest(GPROF_CU_GENTLY)) {
        gprof_cu_harvest(GPROF_CU_FINALLY);
    }
}
