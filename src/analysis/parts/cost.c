/* How much longer gprof made the run, and each step. */
#include "analysis/parts.h"
#include "analysis/parts/unprofiled.h"

#include <gprof/switches.h>
#include <math.h>

/* A few commands may come before a backend has measured its cost, or after it gave up. */
#define UNKNOWN_SHARE_LIMIT 0.02

typedef struct cost {
    gprof_unprofiled *run; /* of the trace being read, from its first command with a cost */
    uint64_t trace_ns;
    uint64_t total_ns; /* the largest of any trace, since ranks run side by side */
    uint64_t known;    /* timed commands */
    uint64_t unknown;
    double host_ns; /* the sums of their costs */
    double device_ns;
    bool has_dumps;
} cost;

static void count_saving(cost *self, gprof_analysis *analysis, gprof_step *step,
                         gprof_saving saving)
{
    self->trace_ns += saving.ns;
    step->sums.own_ns += saving.ns - saving.wait_ns;
    gprof_step_with_serial(&analysis->steps, saving.wait_tag)->sums.own_ns += saving.wait_ns;
}

static void take_command(cost *self, gprof_analysis *analysis, gprof_item *item)
{
    const gprof_record_command *command = &item->record->command;
    if (command->host_cost_ns == 0) {
        self->unknown++;
    } else {
        self->run = self->run ? self->run : gprof_unprofiled_new();
        self->known++;
        self->host_ns += (double)command->host_cost_ns;
        self->device_ns += (double)command->device_cost_ns;
    }
    if (self->run) {
        const gprof_saving saving = gprof_unprofiled_command(self->run, item->record);
        item->own_idle_ns = saving.idle_ns;
        count_saving(self, analysis, item->step, saving);
    }
}

static void end_trace(cost *self, gprof_analysis *analysis)
{
    if (self->run) {
        count_saving(self, analysis, &analysis->steps.outside, gprof_unprofiled_rest(self->run));
        const uint64_t wall_ns = analysis->end_ns - GPROF_MIN(analysis->start_ns, analysis->end_ns);
        self->total_ns = GPROF_MAX(self->total_ns, GPROF_MIN(self->trace_ns, wall_ns));
    }
    gprof_unprofiled_free(self->run);
    self->run = NULL;
    self->trace_ns = 0;
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    cost *self = state;
    const gprof_record *record = item->record;
    if (record->kind == GPROF_RECORD_END) {
        end_trace(self, analysis);
    } else if (record->kind == GPROF_RECORD_SWITCH) {
        self->has_dumps |= (record->switches.dump & GPROF_WAITING_DUMPS) != 0;
    } else if (record->kind == GPROF_RECORD_STALL) {
        if (self->run && (record->stall.cause == GPROF_STALL_WAIT ||
                          record->stall.cause == GPROF_STALL_TRANSFER)) {
            gprof_unprofiled_wait(self->run, record, item->step->serial);
        }
    } else if (record->flags & GPROF_FLAG_TIMED) {
        take_command(self, analysis, item);
    }
}

/* NULL if nothing stands against giving the figures. */
static const char *why_withheld(const cost *self)
{
    if (self->known + self->unknown == 0) {
        return "no command was timed";
    }
    if ((double)self->unknown > UNKNOWN_SHARE_LIMIT * (double)self->known) {
        return "the trace does not say what timing its commands cost";
    }
    return self->has_dumps ? "dumps waited for the device" : NULL;
}

static void finish(void *state, gprof_analysis *analysis)
{
    const cost *self = state;
    const char *withheld = why_withheld(self);
    const double known = (double)GPROF_MAX(self->known, 1);
    cJSON *out = gprof_json_add_object(analysis->document, "profiling_cost");
    gprof_json_add_whole(out, "total_ns", withheld ? NAN : (double)self->total_ns);
    gprof_json_add_whole(out, "host_ns", withheld ? NAN : self->host_ns / known);
    gprof_json_add_whole(out, "device_ns", withheld ? NAN : self->device_ns / known);
    gprof_json_add_text(out, "withheld", withheld);
}

const gprof_part gprof_cost_part = {
    .size = sizeof(cost),
    .kinds = GPROF_COMMAND_KINDS | GPROF_KIND(STALL) | GPROF_KIND(SWITCH) | GPROF_KIND(END),
    .take = take,
    .finish = finish,
};

static void add_pace(cJSON *out, const cJSON *steps, bool is_known)
{
    const double ns = gprof_json_number(steps, "pace_ns") - gprof_json_number(steps, "own_ns");
    gprof_json_add_whole(out, "pace_without_ns", is_known && ns > 0 ? ns : NAN);
}

static void finish_pace(void *state, gprof_analysis *analysis)
{
    (void)state;
    cJSON *out = gprof_json_at(analysis->document, "profiling_cost");
    const bool is_known = !gprof_json_text(out, "withheld");
    add_pace(out, gprof_json_at(analysis->document, "step_summary"), is_known);
    GPROF_JSON_EACH (kind, gprof_json_at(analysis->document, "step_kinds")) {
        add_pace(kind, kind, is_known);
    }
}

/* A part of its own, since it must finish after the steps, while the one above must take each
 * command before the idle time is given its causes. */
const gprof_part gprof_pace_without_part = {.size = 1, .finish = finish_pace};
