/* The trace file's writer. */
#ifndef GPROF_SINKS_TRACE_FILE_H
#define GPROF_SINKS_TRACE_FILE_H

#include "core/recorder.h"
#include "sinks/frame.h"

extern const gprof_trace_writer gprof_trace_file;

#endif
