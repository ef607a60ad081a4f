/* Launches carry no events, so work that nobody has waited for looks like work that hangs. A queue
 * that seems stuck is therefore probed. A driver may block the probe, so that has its own thread.
 */
#include "subscribers/dump/faults/watchdog.h"

#include "core/base/worker.h"
#include "core/device/queue.h"
#include "subscribers/dump/faults/fault.h"
#include "subscribers/dump/format/settings.h"
#include "subscribers/meters/meters.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Rounds are counted, not time, so that a process that was stopped for a while does not hang. */
#define ROUNDS_TO_HANG 8

/* The first probe only asks, and the later ones read the answer. */
#define PROBES_TO_HANG 3

/* Like the queue's own memory, it is never freed. */
typedef struct queue_watch {
    struct queue_watch *next;
    gprof_queue *queue;
    uint64_t id;
    uint64_t oldest;
    uint64_t rounds;
    bool is_reported;
    _Atomic uint64_t to_probe; /* the queue, until the prober takes it */
    const gprof_services *_Atomic services;
    _Atomic uint32_t probes;
} queue_watch;

static queue_watch *_Atomic watches; /* in the order of the queues */
static _Atomic bool is_enabled;

static uint64_t probe_queues(void *context)
{
    (void)context;
    for (queue_watch *watch = watches; watch; watch = watch->next) {
        const uint64_t queue = watch->to_probe ? atomic_exchange(&watch->to_probe, 0) : 0;
        if (queue != 0 && is_enabled) {
            watch->services->probe(queue);
            watch->probes++;
        }
    }
    return GPROF_NEVER;
}

static gprof_worker prober = {.name = "gprof-probe", .run = probe_queues};

static void report(const gprof_services *services, uint64_t queue, uint64_t hang_ms)
{
    gprof_hangs_found++;
    char detail[128];
    snprintf(detail, sizeof detail, "a queue has made no progress for %" PRIu64 " ms", hang_ms);
    const gprof_fault_event fault = {
        .backend = services ? gprof_intern_text(services->backend) : 0,
        .name = gprof_intern_text("hang"),
        .detail = detail,
        .queue = queue,
    };
    gprof_fault_dump(gprof_thread_self(), GPROF_FAULT_HANG, &fault);
}

static void watch_queue(queue_watch *watch, uint64_t hang_ms)
{
    gprof_queue *queue = watch->queue;
    const uint64_t id = queue->id;
    const gprof_services *services = queue->services;
    const uint64_t oldest =
        queue->is_released ? 0 : gprof_queue_oldest(queue, queue->marks[GPROF_MARK_DUMPS]);
    if (id != watch->id || oldest != watch->oldest) {
        watch->id = id;
        watch->oldest = oldest;
        watch->rounds = 0;
        watch->probes = 0;
        watch->is_reported = false;
        return;
    }
    if (watch->oldest == 0) {
        return;
    }
    watch->rounds++;
    const bool can_probe = services && services->probe;
    const bool is_unanswered = can_probe && watch->probes < PROBES_TO_HANG;
    if (!watch->is_reported && watch->rounds >= ROUNDS_TO_HANG * (is_unanswered ? 2 : 1)) {
        watch->is_reported = true;
        report(services, id, hang_ms);
    }
    if (can_probe) {
        watch->services = services;
        watch->to_probe = id;
        gprof_worker_start(&prober);
        gprof_worker_wake(&prober);
    }
}

/* New queues join their list at its head. This adds them oldest first, so that if memory runs out,
 * the next round can go on from the head of ours. */
static void add_watches(void)
{
    for (;;) {
        const gprof_queue *watched = watches ? watches->queue : NULL;
        gprof_queue *queue = gprof_queue_newest();
        queue_watch *watch = queue != watched ? calloc(1, sizeof *watch) : NULL;
        if (!watch) {
            return;
        }
        while (queue->next != watched) {
            queue = queue->next;
        }
        watch->queue = queue;
        watch->next = watches;
        watches = watch;
    }
}

static uint64_t watch_queues(void *context)
{
    (void)context;
    static uint64_t due_ns;
    const uint64_t hang_ms = gprof_dumps.hang_ms;
    if (!is_enabled || hang_ms == 0) {
        return GPROF_NEVER;
    }
    const uint64_t period_ns = GPROF_MAX(hang_ms * GPROF_MS / ROUNDS_TO_HANG, GPROF_MS);
    const uint64_t now_ns = gprof_now_ns();
    if (now_ns < due_ns && due_ns <= now_ns + period_ns) {
        return due_ns;
    }
    add_watches();
    for (queue_watch *watch = watches; watch; watch = watch->next) {
        watch_queue(watch, hang_ms);
    }
    due_ns = gprof_now_ns() + period_ns;
    return due_ns;
}

static gprof_worker watchdog = {.name = "gprof-watchdog", .run = watch_queues};

void gprof_watchdog_update(void)
{
    if (is_enabled && gprof_dumps.hang_ms != 0 && gprof_worker_start(&watchdog)) {
        gprof_worker_wake(&watchdog);
    }
}

void gprof_watchdog_enable(bool on)
{
    is_enabled = on;
    gprof_dumps.on_applied = gprof_watchdog_update;
    gprof_watchdog_update();
}

void gprof_watchdog_stop(void)
{
    is_enabled = false;
    gprof_worker_stop(&watchdog, gprof_now_ns() + 5 * GPROF_SECOND);
    gprof_worker_stop(&prober, gprof_now_ns() + GPROF_SECOND);
}
