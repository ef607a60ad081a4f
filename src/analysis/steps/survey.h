/* A look at the beginning of a trace, before it is read in earnest: does it mark its steps or must
 * they be inferred, and when does its start-up end? */
#ifndef GPROF_ANALYSIS_STEPS_SURVEY_H
#define GPROF_ANALYSIS_STEPS_SURVEY_H

#include "analysis/steps/rule.h"
#include "analysis/steps/warm_up.h"

/* The notes by which what was found travels with the records. The first is timed at the end of
 * start-up, and has the first steady step. */
#define GPROF_NOTE_START_UP "start_up"
#define GPROF_NOTE_INFERRED "steps_inferred"

/* A note that lasts while the device ran work that was not chosen. */
#define GPROF_NOTE_LEFT_OUT "left_out"

/* Such a note, timed at the beginning of the trace that has this `process` record. */
gprof_record gprof_note_of(const gprof_record *process, const char *code, const char *detail);

typedef struct gprof_plan {
    gprof_start_up start_up;
    bool infers;
    gprof_rule rule;
} gprof_plan;

typedef struct gprof_survey gprof_survey;

gprof_survey *gprof_survey_create(void);

/* Takes a trace's next records. Returns false once it has seen enough. */
bool gprof_survey_take(gprof_survey *self, const gprof_record *const *records, size_t count);

/* Frees the survey. A trace that bears such notes already gets an empty plan. */
gprof_plan gprof_survey_finish(gprof_survey *self);

#endif
