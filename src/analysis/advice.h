/* Advice: rules that read the report's document, so each finding rests on figures that it shows. */
#ifndef GPROF_ANALYSIS_ADVICE_H
#define GPROF_ANALYSIS_ADVICE_H

#include "analysis/document.h"

/* Fills in the document's `advice`: errors first, then by the time that each costs. */
void gprof_advise(cJSON *document);

/* What a rule found. Without `of_ns`, it claims no saving. */
typedef struct gprof_finding {
    const char *rule;
    const char *severity; /* "error", "warning" or "note" */
    const char *action;
    double cost_ns;      /* the time that no other finding claims; 0 stands for the next */
    double saves_ns;     /* the most that mending it could save */
    double of_ns;        /* the time that it is a share of */
    const cJSON *source; /* what the evidence is a copy of. Its `path` is the finding's */
    const char *kind;    /* of step, if the finding is about one of several */
    const char *part_of; /* the rule of another finding that has the same cause */
} gprof_finding;

void gprof_add_finding(cJSON *document, const gprof_finding *finding, const char *format, ...)
    GPROF_PRINTF(3, 4);

/* Appends the words and then the object's path, or else its op. False if it has neither. */
bool gprof_append_place(char **text, const char *words, const cJSON *object);

/* The row of `stragglers` for the rank that sets the job's pace, or NULL if none does. */
const cJSON *gprof_straggler_of(const cJSON *document);

/* The rules about the program's habits; about its kernels and ranks; about its memory; and about
 * faults and the use of the API. */
void gprof_advise_on_habits(cJSON *document);
void gprof_advise_on_time(cJSON *document);
void gprof_advise_on_memory(cJSON *document);
void gprof_advise_on_use(cJSON *document);

#endif
