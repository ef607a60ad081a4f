#include "analysis/parts/op_times.h"

/* A worker that adopts an op, and opens a range of the same name while that op lasts, does a share
 * of it. The op is counted once, and lasts until its last share has ended. */
static bool take_share(gprof_op_times *self, const gprof_op_message *message)
{
    const gprof_node *shared = (const gprof_node *)message->node->path.parent;
    if (!shared || shared->op != message->node->op) {
        return false;
    }
    uint64_t *end_ns = gprof_rater_end_of(self->rater, message->range.origin);
    if (end_ns && *end_ns <= message->range.start_ns) {
        return false;
    }
    if (end_ns && *end_ns < message->range.end_ns) {
        const bool period = message->is_steady;
        gprof_split more = {0};
        more.ns[period] = message->range.end_ns - *end_ns;
        *end_ns = message->range.end_ns;
        gprof_tree_add(self->tree, shared, &more, &more, period, 0);
        message->op->sums[period].total_ns += more.ns[period];
        message->op->sums[period].self_ns += more.ns[period];
    }
    return true;
}

/* A range that takes its op up again on another thread, after the first has ended, is not in it. */
static bool is_in_itself(const gprof_op_message *message)
{
    const gprof_node *node = message->node;
    const gprof_node *outer = (const gprof_node *)node->path.parent;
    return node->is_in_itself && !(message->range.origin && outer->op == node->op);
}

static void add_to_step(gprof_op_times *self, const gprof_op_message *message, uint64_t self_ns)
{
    gprof_op *op = message->op;
    gprof_step *step = message->step;
    const uint64_t ns = gprof_series_add(&op->self_series, &self->octaves, step->serial, self_ns);
    if (!message->is_named_for_its_phase) {
        gprof_step_lead(step->ops, (gprof_leader){op->work.name, &op->self_series, ns});
    }
}

static void take_range(gprof_op_times *self, const gprof_op_message *message)
{
    gprof_split whole;
    gprof_split own;
    gprof_nesting_take(&self->nesting, message, *self->steady_from_ns, &whole, &own);
    const bool is_share = message->range.origin && take_share(self, message);
    gprof_rater_take_range(self->rater, message, !is_share);
    if (is_share) {
        return;
    }
    /* One that holds the whole loop has time in both periods, and is counted in the steady one. */
    const bool is_steady = message->is_steady || whole.ns[true] != 0;
    gprof_op_sums *sums = message->op->sums;
    gprof_tree_add(self->tree, message->node, &whole, &own, is_steady, 1);
    gprof_times_add(&sums[is_steady].each, &self->octaves, gprof_range_ns(message), 1);
    if (!is_in_itself(message)) {
        sums[false].total_ns += whole.ns[false];
        sums[true].total_ns += whole.ns[true];
    }
    sums[false].self_ns += own.ns[false];
    sums[true].self_ns += own.ns[true];
    if (message->step->serial) {
        add_to_step(self, message, own.ns[false] + own.ns[true]);
    }
}

static void take_command(gprof_op_times *self, const gprof_op_message *message)
{
    const __auto_type command = &message->command;
    if (command->range != 0 || command->parent != 0) {
        gprof_rater_take_command(self->rater, message);
    }
    if (command->work) {
        gprof_tree_take_command(self->tree, message);
    }
    if (message->kind != GPROF_RECORD_KERNEL || !message->op) {
        return;
    }
    gprof_work *op = &message->op->work;
    const uint64_t serial = message->step->serial;
    gprof_work_count(op, command->timing, message->is_steady);
    if (serial && command->timing.flags & (GPROF_FLAG_TIMED | GPROF_FLAG_SAMPLED_OUT)) {
        gprof_series_add(&op->device_series, &self->octaves, serial, command->estimate_ns);
    }
}

void gprof_op_times_take(void *state, const void *messages, size_t count)
{
    const gprof_op_message *message = messages;
    for (const gprof_op_message *end = message + count; message < end; message++) {
        if (message->kind == GPROF_RECORD_RANGE) {
            take_range(state, message);
        } else {
            take_command(state, message);
        }
    }
}
