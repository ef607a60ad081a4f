/* The trace file's writer. */
#ifndef GPROF_CORE_RECORD_TRACE_FILE_H
#define GPROF_CORE_RECORD_TRACE_FILE_H

#include "core/record/frame.h"
#include "core/record/recorder.h"

extern const gprof_trace_writer gprof_trace_file;

/* The traces that are closed from now on say that the process exited with this status. */
void gprof_trace_file_set_exit_status(int status);

#endif
