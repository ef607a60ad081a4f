#include "core/device/queue.h"

#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/record/note.h"

#include <stdlib.h>
#include <string.h>

/* A queue that was closed with work in flight can still answer a dump's questions until its memory
 * is reused, so that is put off until there are this many. */
#define KEPT_QUEUES 1024

/* The holder of the runs calls nothing that can block, so only a stopped thread outlasts this. */
#define RUNS_PATIENCE_NS GPROF_SECOND

typedef struct gprof_queue_run {
    uint64_t first;
    uint64_t last;
} run;

static gprof_queue *_Atomic queues; /* only ever grows, at its head */
static _Atomic uint32_t queue_count;

static gprof_queue *reuse(bool must_be_idle)
{
    for (gprof_queue *queue = queues; queue; queue = queue->next) {
        if (!queue->is_in_use && (!must_be_idle || gprof_queue_is_idle(queue)) &&
            !atomic_exchange(&queue->is_in_use, true)) {
            return queue;
        }
    }
    return NULL;
}

static gprof_queue *add_queue(void)
{
    gprof_queue *queue = calloc(1, sizeof *queue);
    if (queue) {
        queue->is_in_use = true;
        queue->next = queues;
        while (!atomic_compare_exchange_weak(&queues, &queue->next, queue)) {
        }
        queue_count++;
    }
    return queue;
}

gprof_queue *gprof_queue_open(const gprof_queue_info *info)
{
    gprof_queue *queue = reuse(true);
    if (!queue && queue_count >= KEPT_QUEUES) {
        queue = reuse(false);
    }
    if (!queue && !(queue = add_queue())) {
        return NULL;
    }
    queue->id = 0;
    queue->numbered = queue->answered = queue->settled = queue->retired = 0;
    for (size_t i = 0; i < GPROF_MARK_COUNT; i++) {
        queue->marks[i] = 0;
    }
    queue->run_count = 0;
    queue->out_of_order = info->out_of_order;
    queue->has_been_shared = queue->is_released = queue->owes_retire = false;
    queue->device = info->device;
    queue->services = info->services;
    queue->native = info->native;
    queue->destroy = info->destroy;
    queue->id = info->id;
    queue->pins = 1; /* last, since this is what shows it to gprof_queue_next() */
    return queue;
}

void gprof_queue_unpin(gprof_queue *queue)
{
    if (--queue->pins == 0) {
        queue->is_released = true;
        if (queue->destroy) {
            queue->destroy(queue->native);
        }
        queue->is_in_use = false;
    }
}

bool gprof_queue_try_pin(gprof_queue *queue)
{
    uint32_t pins = queue->pins;
    while (pins != 0 && !atomic_compare_exchange_weak(&queue->pins, &pins, pins + 1)) {
    }
    return pins != 0;
}

gprof_queue *gprof_queue_next(gprof_queue *queue, const gprof_services *services)
{
    gprof_queue *next = queue ? queue->next : queues;
    if (queue) {
        gprof_queue_unpin(queue);
    }
    for (; next; next = next->next) {
        /* A pin on another backend's queue could be its last, and run its `destroy` here. */
        if ((!services || next->services == services) && gprof_queue_try_pin(next)) {
            if (!services || next->services == services) {
                break;
            }
            gprof_queue_unpin(next);
        }
    }
    return next;
}

gprof_queue *gprof_queue_newest(void)
{
    return queues;
}

void gprof_queues_mark(gprof_queue_mark mark)
{
    for (gprof_queue *queue = queues; queue; queue = queue->next) {
        const uint64_t id = queue->id;
        queue->marks[mark] = queue->numbered;
        if (queue->id != id || id == 0) {
            queue->marks[mark] = 0; /* it has just become another queue, which begins unmarked */
        }
    }
}

static bool raise_retired(gprof_queue *queue, uint64_t sequence)
{
    uint64_t retired = queue->retired;
    while (retired < sequence &&
           !atomic_compare_exchange_weak(&queue->retired, &retired, sequence)) {
    }
    return retired < sequence;
}

/* The index of the first run that ends at or after this number. */
static uint32_t find_run(const gprof_queue *queue, uint64_t sequence)
{
    uint32_t low = 0;
    for (uint32_t high = queue->run_count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (queue->runs[middle].last < sequence) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Puts `added` runs, to be filled in by the caller, in place of those from `from` up to `to`. */
static void replace_runs(gprof_queue *queue, uint32_t from, uint32_t to, uint32_t added)
{
    const uint32_t count = queue->run_count;
    memmove(&queue->runs[from + added], &queue->runs[to], (count - to) * sizeof(run));
    queue->run_count = count - (to - from) + added;
}

static bool add_run(gprof_queue *queue, run fresh)
{
    if (!queue->runs && !(queue->runs = malloc(GPROF_QUEUE_RUN_LIMIT * sizeof(run)))) {
        return false;
    }
    const uint32_t from = find_run(queue, fresh.first - 1);
    uint32_t to = from;
    for (; to < queue->run_count && queue->runs[to].first <= fresh.last + 1; to++) {
        fresh.first = GPROF_MIN(fresh.first, queue->runs[to].first);
        fresh.last = GPROF_MAX(fresh.last, queue->runs[to].last);
    }
    if (from == to && queue->run_count == GPROF_QUEUE_RUN_LIMIT) {
        return false;
    }
    replace_runs(queue, from, to, 1);
    queue->runs[from] = fresh;
    return true;
}

/* Retires the runs that have nothing in flight before them. */
static bool absorb_runs(gprof_queue *queue)
{
    bool is_news = false;
    uint32_t absorbed = 0;
    for (; absorbed < queue->run_count && queue->runs[absorbed].first <= queue->retired + 1;
         absorbed++) {
        is_news |= raise_retired(queue, queue->runs[absorbed].last);
    }
    if (absorbed > 0) {
        replace_runs(queue, 0, absorbed, 0);
    }
    return is_news;
}

static void announce(gprof_thread *thread, gprof_queue *queue)
{
    GPROF_STORE(queue->owes_retire, !thread);
    if (GPROF_LIKELY(thread)) {
        gprof_emit_retire(thread,
                          &(gprof_retire_event){GPROF_LOAD(queue->id), queue->retired, queue});
    }
}

/* This raises `retired` and then looks at the runs, while gprof_queue_end() adds a run and then
 * looks at `retired`. So if the two race, at least one of them absorbs the run. */
bool gprof_queue_retire(gprof_thread *thread, gprof_queue *queue, uint64_t sequence)
{
    if (!raise_retired(queue, sequence)) {
        if (GPROF_UNLIKELY(GPROF_LOAD(queue->owes_retire))) {
            announce(thread, queue);
        }
        return false;
    }
    if (GPROF_UNLIKELY(queue->run_count != 0) &&
        gprof_claim_take(&queue->runs_claim, RUNS_PATIENCE_NS)) {
        absorb_runs(queue);
        gprof_claim_give_back(&queue->runs_claim);
    }
    announce(thread, queue);
    return true;
}

bool gprof_queue_end(gprof_thread *thread, gprof_queue *queue, uint64_t sequence, uint64_t count)
{
    const run ended = {sequence, sequence + count - 1};
    if (sequence <= queue->retired + 1) {
        return gprof_queue_retire(thread, queue, ended.last);
    }
    if (!gprof_claim_take(&queue->runs_claim, RUNS_PATIENCE_NS)) {
        return false;
    }
    GPROF_KEEP_ERRNO;
    const bool is_kept = add_run(queue, ended);
    const bool is_news = absorb_runs(queue);
    gprof_claim_give_back(&queue->runs_claim);
    if (!is_kept) {
        gprof_note_gap("too_many_in_flight",
                       "so many commands of one queue ended ahead of earlier ones that dumps and "
                       "counters count some as in flight until the host waits for the whole queue");
    }
    if (is_news) {
        announce(thread, queue);
    }
    if (thread && sequence > queue->retired) {
        gprof_emit_ended(
            thread, &(gprof_ended_event){GPROF_LOAD(queue->id), ended.first, ended.last, queue});
    }
    return is_news;
}

static bool take_runs(gprof_queue *queue)
{
    return queue->run_count != 0 && gprof_claim_take(&queue->runs_claim, RUNS_PATIENCE_NS);
}

/* The first number after this one that is not known to have ended. */
static uint64_t next_not_ended(gprof_queue *queue, uint64_t after)
{
    const bool has_runs = take_runs(queue);
    const uint64_t retired = queue->retired; /* only now, since a run may just have been absorbed */
    uint64_t next = GPROF_MAX(after, retired) + 1;
    if (has_runs) {
        const uint32_t index = find_run(queue, next);
        if (index < queue->run_count && queue->runs[index].first <= next) {
            next = queue->runs[index].last + 1;
        }
        gprof_claim_give_back(&queue->runs_claim);
    }
    return next;
}

bool gprof_queue_ended_early(gprof_queue *queue, uint64_t sequence)
{
    return next_not_ended(queue, sequence - 1) != sequence;
}

uint64_t gprof_queue_oldest(gprof_queue *queue, uint64_t after)
{
    const uint64_t next = next_not_ended(queue, after);
    return next <= queue->numbered ? next : 0;
}

uint64_t gprof_queue_in_flight(gprof_queue *queue, uint64_t after)
{
    /* Read first, or a command that is numbered and ends meanwhile would be counted. */
    const uint64_t numbered = queue->numbered;
    const bool has_runs = take_runs(queue);
    const uint64_t retired = queue->retired;
    after = GPROF_MAX(after, retired);
    uint64_t count = numbered - GPROF_MIN(after, numbered);
    if (has_runs) {
        for (uint32_t i = find_run(queue, after + 1);
             count != 0 && i < queue->run_count && queue->runs[i].first <= numbered; i++) {
            count -= GPROF_MIN(queue->runs[i].last, numbered) -
                     GPROF_MAX(queue->runs[i].first - 1, after);
        }
        gprof_claim_give_back(&queue->runs_claim);
    }
    return count;
}

void gprof_queue_forked(void)
{
    for (gprof_queue *queue = queues; queue; queue = queue->next) {
        queue->answered = queue->retired = queue->numbered;
        queue->run_count = 0;
        queue->owes_retire = false;
        gprof_claim_give_back(&queue->runs_claim);
    }
}
