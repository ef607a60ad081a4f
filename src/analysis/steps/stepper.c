#include "analysis/steps/stepper.h"

static void pass(const gprof_stepper *self, gprof_record *const *records, size_t count)
{
    if (count) {
        self->sink->write((const gprof_record *const *)records, count, self->sink->user);
    }
}

static void pass_note(const gprof_stepper *self, gprof_record note)
{
    pass(self, &(gprof_record *){&note}, 1);
}

static void begin(gprof_stepper *self, gprof_record *process)
{
    const gprof_plan *plan = &self->plan;
    self->process = *process;
    pass(self, &process, 1);
    if (plan->start_up.end_ns) {
        gprof_record note = gprof_note_of(process, GPROF_NOTE_START_UP, "start-up ends here");
        note.start_ns = note.end_ns = plan->start_up.end_ns;
        note.step = plan->start_up.first_step;
        pass_note(self, note);
    }
    if (plan->infers) {
        pass_note(self, gprof_note_of(process, GPROF_NOTE_INFERRED,
                                      plan->rule.by_range ? "ranges" : "launches"));
        self->delay = gprof_delay_create(&plan->rule, process, self->sink);
    }
}

void gprof_stepper_finish(gprof_stepper *self)
{
    if (self->delay && gprof_delay_finish(self->delay) != 0) {
        gprof_record note =
            gprof_note_of(&self->process, "steps_unsure",
                          "some launches ended far out of order, so inferred steps may be cut in "
                          "the wrong places; mark the steps with gprof_step_begin()");
        note.flags = GPROF_FLAG_GAP;
        pass_note(self, note);
    }
    self->delay = NULL;
}

void gprof_stepper_take(gprof_stepper *self, gprof_record *const *records, size_t count,
                        size_t text_bytes)
{
    size_t at = 0;
    if (count && records[0]->kind == GPROF_RECORD_PROCESS) {
        begin(self, records[at++]);
    }
    if (self->delay) {
        at += gprof_delay_take(self->delay, records + at, count - at, text_bytes);
    }
    if (at < count) {
        gprof_stepper_finish(self);
        pass(self, records + at, count - at);
    }
}

size_t gprof_stepper_held(const gprof_stepper *self)
{
    return self->delay ? gprof_delay_held(self->delay) : 0;
}
