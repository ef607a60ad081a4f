/* The first measurement comes as the host makes a queue, so that every command has a cost. But a
 * machine is slower then than once it is at work, so the host's part is measured again: after the
 * first commands, and each time their number has doubled. A small cost is measured once. */
#include "backends/opencl/commands/cost.h"

#include "backends/opencl/commands/trial.h"
#include "core/base/error.h"
#include "core/record/note.h"
#include "switch/switch.h"

enum {
    MOST_FAILURES = 3,
    FIRST_REPEAT = 512, /* commands */
    NOTABLE_NS = 2000
};

static uint32_t excess(uint64_t ns, uint64_t over_ns)
{
    return (uint32_t)GPROF_MIN(ns - GPROF_MIN(over_ns, ns), UINT32_MAX);
}

static uint32_t extra_ns(const uint64_t ns[GPROF_CL_WAYS], unsigned way)
{
    return excess(ns[GPROF_CL_WITH_BOTH], ns[way]);
}

/* The lower median. */
static uint32_t typical(const uint32_t *values, uint32_t count)
{
    uint32_t found = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at_most = 0;
        for (uint32_t other = 0; other < count; other++) {
            at_most += values[other] <= values[i];
        }
        found = 2 * at_most >= count ? GPROF_MIN(found, values[i]) : found;
    }
    return found;
}

static void take_trial(gprof_cl_cost *cost, const gprof_cl_trial *trial)
{
    const uint32_t place = cost->rounds++ % GPROF_CL_COST_ROUNDS;
    for (unsigned way = 0; way < GPROF_CL_WAYS; way++) {
        for (unsigned sort = 0; !cost->is_known && sort < GPROF_CL_COST_SORTS; sort++) {
            cost->host_ns[sort][way] = extra_ns(trial->host_ns[sort], way);
            cost->device_ns[sort][way] = extra_ns(trial->device_ns[sort], way);
        }
        cost->recent_ns[way][place] = extra_ns(trial->host_ns[GPROF_CL_COST_OF_KERNEL], way);
        cost->host_ns[GPROF_CL_COST_OF_KERNEL][way] =
            typical(cost->recent_ns[way], GPROF_MIN(cost->rounds, GPROF_CL_COST_ROUNDS));
    }
    if (!cost->is_known) {
        cost->pause_ns =
            excess(trial->device_ns[GPROF_CL_COST_OF_KERNEL][GPROF_CL_WITH_BOTH], trial->queued_ns);
        cost->alone_ns = excess(trial->alone_ns, trial->queued_ns);
    }
    cost->is_known = true;
    cost->due_at = cost->host_ns[GPROF_CL_COST_OF_KERNEL][0] >= NOTABLE_NS
                       ? GPROF_MAX(2 * cost->timed, FIRST_REPEAT)
                       : UINT64_MAX;
}

static void take_failure(gprof_cl_cost *cost)
{
    cost->due_at = ++cost->failures < MOST_FAILURES ? 2 * cost->timed + 1 : UINT64_MAX;
    if (cost->failures == MOST_FAILURES && !cost->is_known) {
        gprof_note_info("cost_unknown",
                        "what timing costs could not be measured on an OpenCL "
                        "device, so gprof's own cost is not told from the program's");
    }
}

static bool is_due(const gprof_cl_cost *cost)
{
    return GPROF_LOAD(cost->timed) >= GPROF_LOAD(cost->due_at);
}

static bool may_measure(const gprof_thread *thread, const gprof_cl_queue *queue)
{
    return gprof_cl.may_measure_cost && gprof_profiling_on(GPROF_PROFILING_TASK_TIME) && thread &&
           !thread->stream.may_not_wait && queue->can_time && !queue->only_records &&
           !queue->progress->is_released && !gprof_cl_is_exiting();
}

void gprof_cl_cost_measure(gprof_cl_queue *queue)
{
    gprof_cl_cost *cost = &queue->device->cost;
    if (GPROF_LIKELY(!is_due(cost))) {
        return;
    }
    GPROF_KEEP_ERRNO;
    gprof_thread *thread = gprof_unmuted_thread();
    if (!may_measure(thread, queue) || gprof_cl_queues_busy() ||
        atomic_exchange(&cost->is_measuring, true)) {
        return;
    }
    gprof_assert_unlocked();
    thread->in_hook++;
    thread->in_call++;
    gprof_cl_trial trial;
    if (gprof_cl_run_trial(queue, !cost->is_known, &trial)) {
        take_trial(cost, &trial);
    } else {
        take_failure(cost);
    }
    thread->in_call--;
    thread->in_hook--;
    cost->is_measuring = false;
}

/* A wait is the better moment, so this one comes only when a measurement is long overdue. */
bool gprof_cl_cost_wants_pause(const gprof_cl_queue *queue)
{
    const gprof_cl_cost *cost = &queue->device->cost;
    const uint64_t timed = GPROF_LOAD(cost->timed);
    return timed != 0 && timed / 2 >= GPROF_LOAD(cost->due_at) &&
           may_measure(gprof_unmuted_thread(), queue);
}

void gprof_cl_cost_measure_or_put_off(gprof_cl_queue *queue)
{
    gprof_cl_cost *cost = &queue->device->cost;
    gprof_cl_cost_measure(queue);
    if (is_due(cost)) {
        cost->due_at = 2 * cost->timed;
    }
}

static gprof_cl_cost_sort sort_of(cl_command_type type)
{
    return type == CL_COMMAND_NDRANGE_KERNEL || type == CL_COMMAND_TASK ||
                   type == CL_COMMAND_FILL_BUFFER || type == CL_COMMAND_FILL_IMAGE ||
                   type == CL_COMMAND_SVM_MEMFILL
               ? GPROF_CL_COST_OF_KERNEL
               : GPROF_CL_COST_OF_TRANSFER;
}

/* A launch waits for the driver's lock while another thread harvests. The launches that meet no
 * harvest show how long one takes otherwise. */
static uint64_t held_up_ns(gprof_cl_queue *queue, const gprof_cl_bill *bill, uint64_t call_ns)
{
    const uint64_t calm_ns = queue->calm_call_ns;
    if (bill->met_harvest) {
        return calm_ns ? excess(call_ns, calm_ns) : 0;
    }
    queue->calm_call_ns = calm_ns ? (7 * calm_ns + GPROF_MIN(call_ns, 2 * calm_ns)) / 8 : call_ns;
    return 0;
}

void gprof_cl_cost_charge(gprof_cl_queue *queue, const gprof_pending *entry,
                          const gprof_cl_bill *bill, gprof_complete_event *done)
{
    gprof_cl_cost *cost = &queue->device->cost;
    GPROF_STORE(cost->timed, GPROF_LOAD(cost->timed) + 1);
    const uint32_t gap_ns = excess(done->start_ns, queue->last_charged_end);
    queue->last_charged_end = done->end_ns;
    if (!cost->is_known) {
        return;
    }
    const unsigned sort = sort_of(bill->type);
    const unsigned way = (bill->is_hosts_event ? GPROF_CL_WITH_EVENT : 0) |
                         (GPROF_LOAD(queue->flag_is_ours) ? 0 : GPROF_CL_WITH_FLAG);
    const uint64_t call_ns = (uint64_t)entry->call_time << GPROF_CALL_TIME_SHIFT;
    const uint64_t hook_ns = gprof_ticks_between_ns(bill->first_ticks, bill->last_ticks);
    const uint64_t around_ns =
        entry->call_time == UINT32_MAX ? 0 : hook_ns - GPROF_MIN(call_ns, hook_ns);
    uint64_t inside_ns = GPROF_LOAD(cost->host_ns[sort][way]);
    done->device_cost_ns = GPROF_LOAD(cost->device_ns[sort][way]);
    if (sort == GPROF_CL_COST_OF_KERNEL) {
        const uint32_t pause_ns = GPROF_LOAD(cost->pause_ns);
        const bool was_alone = done->device_cost_ns != 0 && gap_ns > pause_ns + pause_ns / 8;
        done->device_cost_ns += was_alone ? GPROF_LOAD(cost->alone_ns) : 0;
        inside_ns += held_up_ns(queue, bill, call_ns);
    }
    done->host_cost_ns = 1 + around_ns + GPROF_MIN(inside_ns, call_ns);
}
