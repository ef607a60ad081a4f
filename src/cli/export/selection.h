/* What an export takes from its traces, and on which clock. */
#ifndef GPROF_CLI_EXPORT_SELECTION_H
#define GPROF_CLI_EXPORT_SELECTION_H

#include "cli/lead_in.h"
#include "cli/scope.h"
#include "offline/source.h"
#include "reader/fields.h"

#include <gprof/sink.h>

/* Takes "kernel,copy", in any letter case, and adds those kinds. Errors: ARGUMENT. */
gprof_status gprof_kind_set_parse(const char *text, gprof_kind_set *kinds);

/* Zero it, then set `kinds`, `source` and any limits. */
typedef struct gprof_selection {
    gprof_kind_set kinds;
    gprof_kind_set uncut; /* kept in every step and at every time */
    gprof_scope scope;
    bool is_for_report; /* it keeps the notes that only a report needs */
    bool has_lead_ins;  /* it keeps what lies in the gap before a chosen step */
    const gprof_source *source;

    uint64_t kept;    /* records that lay within the steps and times */
    uint64_t dropped; /* and that did not */

    uint64_t origin_ns;
    int64_t offset_ns;
    gprof_lead_ins lead_ins;
} gprof_selection;

/* Passes the selected records to the sink, with their times on the first trace's clock. Work that
 * overlaps the time range comes whole. Records that describe the trace itself are never cut away,
 * and a note follows each `process` record to say that the rest was. */
void gprof_selection_write(gprof_selection *selection, const gprof_record *const *records,
                           size_t count, const gprof_sink *sink);

#endif
