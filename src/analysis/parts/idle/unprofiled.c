#include "analysis/parts/idle/unprofiled.h"

#include "analysis/table.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

/* Past these, the oldest make room. A thread that is forgotten begins again at its device's lead,
 * and a wait that is forgotten lies so far back that a later one has settled the lead anew. */
#define THREAD_LIMIT 4096
#define WAIT_MEMORY 4096
#define END_MEMORY 1024
#define DEVICE_LIMIT 1024

typedef struct ending {
    uint64_t ns;
    int64_t lead_ns;
} ending;

typedef struct device {
    gprof_row row;
    ending last;             /* zero before the first */
    ending ends[END_MEMORY]; /* the latest, in order */
    uint64_t end_count;
    int64_t most_lead_ns;
    int64_t latency_ns; /* typical, from a submission to its start on an idle device */
    int64_t pause_ns;   /* typical, between commands that were ready */
} device;

typedef struct thread {
    gprof_row row;
    int64_t lead_ns;
    uint64_t next_wait;
    uint64_t submitted_ns; /* the last time that it did, and where to */
    uint64_t queue;
    device *device;
    ending before_wait; /* of what had been submitted before its last wait */
} thread;

typedef struct wait {
    uint64_t start_ns;
    uint64_t end_ns; /* of the driver's part */
    uint64_t own_ns;
    uint64_t queue;
    uint64_t step;
    uint32_t tid;
} wait;

struct gprof_unprofiled {
    gprof_table threads;
    gprof_table devices;
    thread *host; /* of the last command, or NULL */
    wait waits[WAIT_MEMORY];
    uint64_t wait_count;
    ending last;      /* of all devices */
    int64_t saved_ns; /* the greatest lead that the last ending has had */
};

gprof_unprofiled *gprof_unprofiled_new(void)
{
    gprof_unprofiled *run = xcalloc(1, sizeof *run);
    run->threads = GPROF_TABLE(thread, SIZE_MAX);
    run->devices = GPROF_TABLE(device, DEVICE_LIMIT);
    return run;
}

void gprof_unprofiled_free(gprof_unprofiled *run)
{
    if (run) {
        gprof_table_clear(&run->threads);
        gprof_table_clear(&run->devices);
        free(run);
    }
}

/* A damaged trace can hold any number, and sums of these must not overflow. */
static int64_t bounded(uint64_t ns)
{
    return (int64_t)GPROF_MIN(ns, UINT64_C(1) << 40);
}

static int64_t after(uint64_t earlier_ns, uint64_t later_ns)
{
    return bounded(later_ns - GPROF_MIN(earlier_ns, later_ns));
}

void gprof_unprofiled_wait(gprof_unprofiled *run, const gprof_idle_message *stall)
{
    run->waits[run->wait_count++ % WAIT_MEMORY] = (wait){
        .start_ns = stall->start_ns,
        .end_ns = stall->end_ns - stall->stall.own_ns,
        .own_ns = (uint64_t)bounded(stall->stall.own_ns),
        .queue = stall->stall.queue,
        .step = stall->step,
        .tid = stall->tid,
    };
}

/* The device's last ending up to this time, or NULL. That is nearly always one of the latest, so
 * the search first goes back from there, in growing strides. */
static const ending *ending_by(const device *on, uint64_t ns)
{
    if (on->end_count == 0) {
        return NULL;
    }
    const uint64_t oldest = on->end_count - GPROF_MIN(on->end_count, END_MEMORY);
    uint64_t low = on->end_count - 1;
    uint64_t high = on->end_count;
    for (uint64_t stride = 1; low > oldest && on->ends[low % END_MEMORY].ns > ns; stride *= 2) {
        high = low;
        low -= GPROF_MIN(stride, low - oldest);
    }
    while (high - low > 1) {
        const uint64_t middle = low + (high - low) / 2;
        *(on->ends[middle % END_MEMORY].ns > ns ? &high : &low) = middle;
    }
    return &on->ends[low % END_MEMORY];
}

/* A wait that held its thread was for what ended last. One that left work in flight and hardly held
 * it could have been for anything, but such a host mostly runs one wait ahead of its device. */
static const ending *awaited(const wait *waited, const thread *host)
{
    const ending *earlier = &host->before_wait;
    const bool is_partial = host->device->last.ns > waited->end_ns;
    const bool is_brief = after(waited->start_ns, waited->end_ns) <= 2 * host->device->latency_ns;
    return is_partial && earlier->ns != 0 && earlier->ns <= waited->end_ns &&
                   (is_brief || earlier->ns >= waited->start_ns)
               ? earlier
               : ending_by(host->device, waited->end_ns);
}

/* A wait ends when both the thread has come to it and the device has finished. */
static int64_t lead_after(const wait *waited, int64_t lead_ns, const ending *done)
{
    if (!done) {
        return lead_ns;
    }
    const uint64_t done_ns = GPROF_MIN(done->ns, waited->end_ns);
    return GPROF_MIN(lead_ns + after(waited->start_ns, done_ns),
                     done->lead_ns + after(done_ns, waited->start_ns));
}

/* A worker that submitted nothing while another thread waited for its queue is taken to have been
 * held by that wait too. Returns the last wait that counted, or NULL. */
static const wait *pass_waits(const gprof_unprofiled *run, thread *host, uint64_t until_ns)
{
    const wait *last = NULL;
    host->next_wait =
        GPROF_MAX(host->next_wait, run->wait_count - GPROF_MIN(run->wait_count, WAIT_MEMORY));
    for (; host->next_wait < run->wait_count; host->next_wait++) {
        const wait *waited = &run->waits[host->next_wait % WAIT_MEMORY];
        if (waited->end_ns > until_ns) {
            break;
        }
        if (waited->tid == host->row.key[0] ||
            (waited->queue == host->queue && waited->start_ns >= host->submitted_ns)) {
            host->lead_ns =
                lead_after(waited, host->lead_ns, awaited(waited, host)) + (int64_t)waited->own_ns;
            host->before_wait = host->device->last;
            last = waited;
        }
    }
    return last;
}

static thread *thread_of(gprof_unprofiled *run, const gprof_idle_message *command, device *on)
{
    if (GPROF_UNLIKELY(gprof_table_count(&run->threads) > THREAD_LIMIT)) {
        gprof_table_remove(&run->threads, gprof_map_oldest(&run->threads.rows));
    }
    thread *host = gprof_table_by_key(&run->threads, command->tid, 0, 0);
    if (GPROF_UNLIKELY(!host->device)) {
        const uint64_t enqueue_ns = command->command.enqueue_ns;
        const ending *done = ending_by(on, enqueue_ns);
        host->device = on;
        host->lead_ns = done ? done->lead_ns : 0;
        host->next_wait = run->wait_count;
        while (host->next_wait > 0 && run->wait_count - host->next_wait < WAIT_MEMORY &&
               run->waits[(host->next_wait - 1) % WAIT_MEMORY].end_ns > enqueue_ns) {
            host->next_wait--;
        }
    }
    return host;
}

/* A running mean that one stall barely moves upwards. */
static void follow(int64_t *typical_ns, int64_t ns)
{
    *typical_ns = *typical_ns == 0 || ns < *typical_ns / 2
                      ? ns
                      : (7 * *typical_ns + GPROF_MIN(ns, 2 * *typical_ns + 8)) / 8;
}

/* A command ends as early as both allow: its submission, and the command before it. */
static int64_t lead_at_end(device *on, const ending *before, const gprof_idle_message *command,
                           int64_t host_lead_ns)
{
    /* gprof may have had work of its own between the host's call and the driver's. */
    const uint64_t enqueue_ns = GPROF_MAX(command->command.enqueue_ns, command->command.queued_ns);
    const int64_t cost_ns = bounded(command->command.device_cost_ns);
    const int64_t gap_ns = after(before->ns, command->start_ns);
    const int64_t queued_for_ns = after(enqueue_ns, command->start_ns);
    if (enqueue_ns >= before->ns || queued_for_ns < on->latency_ns) {
        follow(&on->latency_ns, queued_for_ns);
    }
    const bool was_ready = after(enqueue_ns, before->ns) > on->latency_ns;
    if (was_ready) {
        follow(&on->pause_ns, gap_ns);
    }
    /* The device's cost is partly that pause, and partly inside the command's own time. */
    const int64_t inside_ns = GPROF_MAX(cost_ns - on->pause_ns, 0);
    const int64_t host_slack_ns = was_ready ? GPROF_MAX(queued_for_ns - on->latency_ns, 0) : 0;
    const int64_t device_slack_ns = was_ready ? 0 : GPROF_MAX(gap_ns - on->pause_ns, 0);
    return GPROF_MIN(host_lead_ns + host_slack_ns + inside_ns,
                     before->lead_ns + device_slack_ns + cost_ns);
}

/* A lead can shrink again, as when a host is late whatever the device does. So only what exceeds
 * every earlier lead counts. */
static uint64_t gain(int64_t *most_ns, int64_t lead_ns)
{
    const int64_t ns = GPROF_MAX(lead_ns - *most_ns, 0);
    *most_ns += ns;
    return (uint64_t)ns;
}

gprof_saving gprof_unprofiled_command(gprof_unprofiled *run, const gprof_idle_message *command)
{
    thread *host = run->host;
    device *on = host ? host->device : NULL;
    if (GPROF_UNLIKELY(!host || host->row.key[0] != command->tid ||
                       on->row.key[0] != command->command.device)) {
        on = gprof_table_by_key(&run->devices, command->command.device, 0, 0);
        host = run->host = thread_of(run, command, on);
    }
    const wait *waited = host->next_wait < run->wait_count
                             ? pass_waits(run, host, command->command.enqueue_ns)
                             : NULL;
    host->lead_ns += bounded(command->command.host_cost_ns);
    host->submitted_ns = command->command.enqueue_ns;
    host->queue = command->command.queue;
    host->device = on;

    const ending before = on->last;
    gprof_saving saving = {0};
    if (command->end_ns < before.ns) {
        return saving; /* it ran beside another, which ended later */
    }
    const ending end = {command->end_ns, lead_at_end(on, &before, command, host->lead_ns)};
    on->last = on->ends[on->end_count++ % END_MEMORY] = end;
    saving.idle_ns = gain(&on->most_lead_ns, end.lead_ns);
    saving.idle_ns =
        GPROF_MIN(saving.idle_ns, before.ns ? (uint64_t)after(before.ns, command->start_ns) : 0);
    if (end.ns >= run->last.ns) {
        run->last = end;
        saving.ns = gain(&run->saved_ns, end.lead_ns);
    }
    if (waited) {
        saving.wait_ns = GPROF_MIN(waited->own_ns, saving.ns);
        saving.wait_step = waited->step;
    }
    return saving;
}

gprof_saving gprof_unprofiled_rest(const gprof_unprofiled *run)
{
    gprof_saving saving = {0};
    for (uint64_t age = 1; age <= GPROF_MIN(run->wait_count, WAIT_MEMORY); age++) {
        const wait *waited = &run->waits[(run->wait_count - age) % WAIT_MEMORY];
        if (waited->end_ns >= run->last.ns && waited->own_ns > saving.ns) {
            saving = (gprof_saving){
                .ns = waited->own_ns, .wait_ns = waited->own_ns, .wait_step = waited->step};
        }
    }
    return saving;
}
