#include "subscribers/metrics/work.h"

#include "core/base/text.h"
#include "subscribers/budget.h"
#include "subscribers/counters/busy.h"
#include "subscribers/meters/steps.h"

#include <string.h>

/* A tag's `metered_op` is one of these, or FIRST_OP plus the op's entry. */
enum {
    UNCOUNTED,
    NO_KERNEL,
    FIRST_OP,
    OP_MASK = (1 << 24) - 1
};

typedef struct device {
    gprof_account account;
    gprof_busy busy;
} device;

gprof_metered_work gprof_metrics_work;

static device devices[GPROF_DEVICE_PLACES];
static _Atomic bool has_asked_for_sweep;
static _Atomic uint64_t began_ns;

static bool is_on(uint32_t *needs)
{
    *needs = GPROF_NEED_TIMED_COMMANDS;
    if (gprof_metrics_are_on() && began_ns == 0) {
        began_ns = gprof_now_ns();
    }
    return gprof_metrics_are_on();
}

/* If `task_time` is on, it has asked the budget already, and one answer serves both. */
static void on_submit(gprof_thread *thread, gprof_command_event *command)
{
    gprof_meters_note_work();
    if (command->flags & GPROF_FLAG_NO_WORK) {
        return;
    }
    uint32_t key = NO_KERNEL;
    if (command->kind == GPROF_RECORD_KERNEL) {
        const gprof_entry op = command->origin ? command->origin->op : thread->op;
        key = FIRST_OP + (op <= OP_MASK - FIRST_OP ? op : 0);
    }
    command->tag.metered_op = key & OP_MASK;
    command->tag.busy_device = gprof_device_place(command->device);
    if (command->can_time) {
        if (command->tag.budget_weight == 0 && !command->origin) {
            gprof_budget_weight(thread, command);
        }
        command->wants_timing |= gprof_budget_weight_of(command->tag) != 0;
    }
}

bool gprof_metrics_work_is_crowded(void)
{
    return GPROF_LOAD(gprof_metrics_work.kernels.is_crowded) ||
           GPROF_LOAD(gprof_metrics_work.ops.is_crowded);
}

static void count_launch(const gprof_thread *thread, const gprof_command_event *command,
                         uint64_t weight)
{
    gprof_metered_work *work = &gprof_metrics_work;
    const gprof_entry op = (gprof_entry)command->tag.metered_op - FIRST_OP;
    gprof_account_count(gprof_ranking_account(&work->kernels, command->command), weight);
    gprof_account_count(gprof_ranking_account(&work->ops, op), weight);
    gprof_metered_step *step = gprof_metered_step_find(thread, gprof_command_step(thread, command));
    if (step) {
        gprof_metered_step_launch(step, command->command);
    }
    if (GPROF_UNLIKELY(gprof_metrics_work_is_crowded()) &&
        !atomic_exchange(&has_asked_for_sweep, true)) {
        GPROF_KEEP_ERRNO;
        gprof_worker_wake(work->writer);
    }
}

static void on_submitted(gprof_thread *thread, const gprof_command_event *command)
{
    if (command->status != 0 || command->tag.metered_op == UNCOUNTED) {
        return;
    }
    const uint64_t weight = gprof_budget_weight_of(command->tag);
    if (weight == 0 && command->tag.busy_device != 0) {
        gprof_account_count(&devices[command->tag.busy_device - 1].account, weight);
    }
    /* A replayed command needs no times of its own: those of its command buffer cover it. */
    if (!command->can_time && !(command->flags & GPROF_FLAG_REPLAYED)) {
        gprof_metrics_work.untimeable++;
    }
    if (command->tag.metered_op >= FIRST_OP) {
        count_launch(thread, command, weight);
    }
}

static void on_complete(gprof_thread *thread, const gprof_complete_event *done)
{
    (void)thread;
    gprof_metered_work *work = &gprof_metrics_work;
    const uint64_t weight = gprof_budget_weight_of(done->tag);
    if (done->tag.metered_op == UNCOUNTED || weight == 0) {
        return;
    }
    if (!(done->flags & GPROF_FLAG_TIMED)) {
        work->untimeable += (done->flags & GPROF_FLAG_FALSE_STAMPS) != 0;
        return;
    }
    if (done->tag.is_unrecorded) {
        gprof_budget_completed(done);
    }
    work->timed++;
    if (done->tag.busy_device != 0) {
        device *its = &devices[done->tag.busy_device - 1];
        const gprof_busy_span span = {done->start_ns, done->end_ns};
        gprof_account_time(&its->account, gprof_busy_add(&its->busy, span), weight);
    }
    if (done->tag.metered_op >= FIRST_OP) {
        const gprof_entry op = (gprof_entry)done->tag.metered_op - FIRST_OP;
        const uint64_t ns = done->end_ns - done->start_ns;
        gprof_account_time(gprof_ranking_account(&work->kernels, done->command), ns, weight);
        gprof_account_time(gprof_ranking_account(&work->ops, op), ns, weight);
    }
}

static void on_fault(gprof_thread *thread, const gprof_fault_event *fault)
{
    (void)thread;
    (void)fault;
    gprof_metrics_work.faults++;
}

const gprof_listener gprof_metrics_listener = {
    .is_on = is_on,
    .on_submit = on_submit,
    .on_submitted = on_submitted,
    .on_complete = on_complete,
    .on_fault = on_fault,
};

static void op_name(gprof_entry op, char *name, size_t capacity)
{
    gprof_text_copy(name, capacity, gprof_tables_text(&gprof_registry, op));
}

void gprof_metrics_work_sweep(void)
{
    gprof_metered_work *work = &gprof_metrics_work;
    gprof_ranking_sweep(&work->kernels, gprof_command_name);
    gprof_ranking_sweep(&work->ops, op_name);
    has_asked_for_sweep = false;
    for (size_t place = 0; place < GPROF_DEVICE_PLACES && gprof_device_in_place(place); place++) {
        gprof_takings takings = {0};
        gprof_account_take(&devices[place].account, &takings);
        work->sampled_out += takings.figures[GPROF_FIGURE_SAMPLED_OUT];
        gprof_balance *busy = &work->busy[place];
        const uint64_t measured_ns = busy->ns + takings.figures[GPROF_FIGURE_MEASURED_NS];
        gprof_balance_add(busy, &takings);
        /* An estimate cannot see all overlap, but it must not exceed the time that has passed. */
        busy->ns = GPROF_MAX(GPROF_MIN(busy->ns, gprof_now_ns() - began_ns), measured_ns);
    }
}

void gprof_metrics_work_forked(void)
{
    gprof_metered_work *work = &gprof_metrics_work;
    gprof_ranking_clear(&work->kernels);
    gprof_ranking_clear(&work->ops);
    for (size_t place = 0; place < GPROF_DEVICE_PLACES && gprof_device_in_place(place); place++) {
        memset(&devices[place], 0, sizeof devices[place]);
        work->busy[place] = (gprof_balance){0};
    }
    work->timed = 0;
    work->untimeable = 0;
    work->faults = 0;
    work->sampled_out = 0;
    has_asked_for_sweep = false;
    began_ns = gprof_now_ns();
}
