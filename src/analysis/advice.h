/* Advice: rules that read the report's document, so each finding rests on figures that it shows. */
#ifndef GPROF_ANALYSIS_ADVICE_H
#define GPROF_ANALYSIS_ADVICE_H

#include "analysis/document.h"

/* Fills in the document's `advice`: errors first, then by the time that each could save. */
void gprof_advise(cJSON *document);

/* What a rule found. Without `of_ns`, it claims no saving. */
typedef struct gprof_finding {
    const char *rule;
    const char *severity; /* "error", "warning" or "note" */
    const char *action;
    double saves_ns;
    double of_ns;        /* the time that it is a share of */
    const cJSON *source; /* what the evidence is a copy of */
} gprof_finding;

void gprof_add_finding(cJSON *document, const gprof_finding *finding, const char *format, ...)
    GPROF_PRINTF(3, 4);

/* " in op NAME", or "", for the text at `path`: the two arguments of "%s%s". */
#define GPROF_IN_OP(object, path)                   \
    gprof_json_text(object, path) ? " in op " : "", \
        gprof_json_text(object, path) ? gprof_json_text(object, path) : ""

/* The rules about time, and those about faults, memory and the use of the API. */
void gprof_advise_on_time(cJSON *document);
void gprof_advise_on_use(cJSON *document);

#endif
