/* The config of the trace file, the rings and the flight recorder. */
#ifndef GPROF_SWITCH_RECORDING_H
#define GPROF_SWITCH_RECORDING_H

#include "core/record/drain.h"
#include "core/record/flight.h"
#include "core/record/recorder.h"
#include "switch/module.h"

typedef struct gprof_recording_settings {
    gprof_recorder_settings recorder;
    gprof_drain_settings drain;
    gprof_flight_settings flight;
    uint64_t sink_queue_kib;
    uint64_t rank;
} gprof_recording_settings;

extern const gprof_module gprof_recording_module;

#endif
