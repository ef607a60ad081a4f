/* The recorder opens and closes recordings: the rings, the trace file and the drain together.
 * Everything here takes the recorder's lock, and gives up with TIMEOUT if a disk holds that. */
#ifndef GPROF_CORE_RECORD_RECORDER_H
#define GPROF_CORE_RECORD_RECORDER_H

#include "core/record/output.h"

#include <limits.h>

typedef struct gprof_trace_request {
    const char *pattern;
    bool is_main;             /* the configured `output`, which `gprofctl run` is told of */
    bool forked;              /* in a child of a process in which gprof ran */
    const char *rings_folder; /* NULL unless the rings are away from the trace */
} gprof_trace_request;

/* 0 is no limit. */
typedef struct gprof_trace_limits {
    uint64_t segment_bytes;
    uint64_t keep_bytes;
} gprof_trace_limits;

/* The trace file's writer, which lies above the core. */
typedef struct gprof_trace_writer {
    gprof_status (*open)(const gprof_trace_request *request, gprof_output **output);
    /* These two are for the main trace. A new segment begins between two rounds: under the name
     * that `request` gives or, if that is NULL, under the next one. On an error the old goes on. */
    gprof_status (*rotate)(gprof_output *output, const gprof_trace_request *request);
    void (*limit)(gprof_output *output, gprof_trace_limits limits);
    const char *(*path)(const gprof_output *output);
    gprof_status (*check)(gprof_output *output); /* IO if a write has failed */
    void (*close)(gprof_output *output, bool removes);
    void (*abandon)(gprof_output *output); /* in a forked child */
} gprof_trace_writer;

typedef struct gprof_recorder_settings {
    char output[PATH_MAX];          /* a pattern; "" for no file */
    char rings_directory[PATH_MAX]; /* a pattern; "" for the trace's folder */
    uint64_t buffer_kib;            /* UINT64_MAX for the default */
    bool arguments;                 /* record the whole command line */
    gprof_trace_limits limits;
} gprof_recorder_settings;

/* Between these two, recordings can be opened. If `lazy`, none is before its first record. */
void gprof_recorder_start(const gprof_trace_writer *writer, bool lazy);
gprof_status gprof_recorder_stop(uint64_t deadline_ns);

/* Takes the settings and, with `open`, makes sure of a recording. A new output begins a new
 * segment there. On an error nothing has changed. Errors: IO, LIMIT, TIMEOUT. */
gprof_status gprof_recorder_configure(const gprof_recorder_settings *settings, bool open);

/* Makes sure of a recording, as a switch is turned on. Errors: as above. */
gprof_status gprof_recorder_open(void);

/* The same for a record that finds none, as the first in a forked child does. */
void gprof_recorder_open_late(void);

gprof_status gprof_recorder_flush(uint64_t deadline_ns);

/* Completes the trace file, and goes on in a new segment. Errors: STATE (no file), IO, TIMEOUT. */
gprof_status gprof_recorder_rotate(void);

/* A further output. It joins the recording under way, and each later one, until it is removed. */
gprof_status gprof_recorder_add(gprof_output *output);
gprof_status gprof_recorder_remove(gprof_output *output, uint64_t deadline_ns);

/* The trace file being written or, if none is, the last one that was kept; else "". */
gprof_status gprof_recorder_path(char path[PATH_MAX]);

void gprof_recorder_forked(void);

/* How long a caller waits for a disk or a sink that makes no progress. */
#define GPROF_PATIENCE_NS (10 * GPROF_SECOND)

#endif
