/* The built-in counters. Those that need a backend's hooks count only while they are selected. */
#ifndef GPROF_SUBSCRIBERS_COUNTERS_BUILTIN_H
#define GPROF_SUBSCRIBERS_COUNTERS_BUILTIN_H

#include "subscribers/counters/table.h"

typedef enum gprof_counter_reader {
    GPROF_READER_TRACE,
    GPROF_READER_STREAM,
    GPROF_READER_METRICS, /* it chooses for itself which commands are timed */
    GPROF_READER_COUNT
} gprof_counter_reader;

extern GPROF_HIDDEN const gprof_listener gprof_builtin_listener;

/* Says which ones a reader has selected, a bit each; the trace's count while `counters` is on. They
 * begin to count at the next gprof_switch_refresh(). */
void gprof_builtins_select(gprof_counter_reader reader, uint32_t builtins);

#define GPROF_DEVICE_PLACES 32

/* A small number for a device: its place plus one, or 0 if there is no room. */
uint8_t gprof_device_place(gprof_entry device);

/* The device in a place, or 0 if there is none yet. */
gprof_entry gprof_device_in_place(size_t place);

/* Any counter's value now. Takes no lock. */
int64_t gprof_counter_read(uint32_t index);

void gprof_builtins_forked(void);

#endif
