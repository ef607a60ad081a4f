#include "analysis/steps/stepper.h"

static void pass(const gprof_stepper *self, const gprof_record *const *records, size_t count)
{
    if (count) {
        self->sink->write(records, count, self->sink->user);
    }
}

static void pass_note(const gprof_stepper *self, gprof_record note, const char *code,
                      const char *detail)
{
    note.name = code;
    note.detail = detail;
    pass(self, &(const gprof_record *){&note}, 1);
}

static void begin(gprof_stepper *self, const gprof_record *process)
{
    const gprof_plan *plan = &self->plan;
    self->note = (gprof_record){
        .size = sizeof(gprof_record),
        .kind = GPROF_RECORD_NOTE,
        .pid = process->pid,
        .start_ns = process->start_ns,
        .end_ns = process->start_ns,
        .step = GPROF_NO_STEP,
        .tables = process->tables,
    };
    pass(self, &process, 1);
    if (plan->start_up.end_ns) {
        gprof_record note = self->note;
        note.start_ns = note.end_ns = plan->start_up.end_ns;
        note.step = plan->start_up.first_step;
        pass_note(self, note, GPROF_NOTE_START_UP, "start-up ends here");
    }
    if (plan->infers) {
        pass_note(self, self->note, GPROF_NOTE_INFERRED,
                  plan->rule.by_range ? "ranges" : "launches");
        self->delay = gprof_delay_create(&plan->rule, self->sink);
    }
}

void gprof_stepper_finish(gprof_stepper *self)
{
    if (self->delay && gprof_delay_finish(self->delay) != 0) {
        self->note.flags = GPROF_FLAG_GAP;
        pass_note(self, self->note, "steps_unsure",
                  "some launches ended far out of order, so inferred steps may be cut in the wrong "
                  "places; mark the steps with gprof_step_begin()");
    }
    self->delay = NULL;
}

void gprof_stepper_take(gprof_stepper *self, const gprof_record *const *records, size_t count)
{
    size_t at = 0;
    if (count && records[0]->kind == GPROF_RECORD_PROCESS) {
        begin(self, records[at++]);
    }
    for (; self->delay && at < count; at++) {
        /* Should the host begin to mark steps after all, those rule from there on. */
        if (records[at]->kind == GPROF_RECORD_END || records[at]->step != GPROF_NO_STEP) {
            gprof_stepper_finish(self);
            break;
        }
        gprof_delay_take(self->delay, records[at]);
    }
    pass(self, records + at, count - at);
}
