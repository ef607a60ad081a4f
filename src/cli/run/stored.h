/* What `run` learns of a trace on the disk, and the folding of its rings. */
#ifndef GPROF_CLI_RUN_STORED_H
#define GPROF_CLI_RUN_STORED_H

#include "reader/recovery.h"

typedef struct gprof_stored_trace {
    struct stat file;
    gprof_trace_origin origin;
    bool is_trace;
    bool is_live;     /* its process still writes it */
    bool is_awaited;  /* the `run` that it was written for has not ended */
    bool is_original; /* gprof wrote it under this name, so it is no copy that somebody saved */
    bool is_closed;
    gprof_remark_block ending; /* 0 unless its rings were folded into it */
} gprof_stored_trace;

/* Reads the two ends of the file, and follows no link. False if nothing has this name. */
bool gprof_stored_look(const char *path, gprof_stored_trace *trace);

/* Whether the trace has a record of the program's work or, if `gaps_count`, says why it has none.
 */
bool gprof_stored_has_records(const char *path, bool gaps_count);

/* Appends the rings of a process that has ended to its trace, with `ending`, and removes them. The
 * trace then reads as before. If anything fails, both files stay as they were. */
bool gprof_stored_fold(const char *path, gprof_remark_block ending);

/* Adds its process's exit status to a trace that was closed before that was known. */
void gprof_stored_mark_failed(const char *path, const gprof_stored_trace *trace, uint32_t status);

#endif
