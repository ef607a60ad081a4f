/* Every counter, the built-in ones first. A counter's index is its uid in Arm's protocol. */
#ifndef GPROF_SUBSCRIBERS_COUNTERS_TABLE_H
#define GPROF_SUBSCRIBERS_COUNTERS_TABLE_H

#include "core/device/event.h"

#include <gprof/counter.h>

#define GPROF_COUNTER_LIMIT 512
#define GPROF_BUILTIN_CATEGORY "gprof"

#define GPROF_NEED_TIMED_COMMANDS (GPROF_NEED_COMMANDS | GPROF_NEED_TIMING)

/* X(name, kind, unit, stream scale, needs, description) */
#define GPROF_BUILTINS(X)                                                                       \
    X(launches, DELTA, "launches", 1, GPROF_NEED_COMMANDS, "Kernels that the driver took")      \
    X(device_busy, DELTA, "ns", 1, GPROF_NEED_TIMED_COMMANDS,                                   \
      "Time in which a device ran any command, summed over devices")                            \
    X(bytes_to_device, DELTA, "bytes", 1, GPROF_NEED_COMMANDS, "Transfers from host to device") \
    X(bytes_to_host, DELTA, "bytes", 1, GPROF_NEED_COMMANDS, "Transfers from device to host")   \
    X(device_memory, ABSOLUTE, "bytes", 1024, GPROF_NEED_ALLOCATIONS,                           \
      "Memory that is allocated from the drivers")                                              \
    X(in_flight, ABSOLUTE, "commands", 1, GPROF_NEED_TIMED_COMMANDS,                            \
      "Commands that are submitted and not known to have finished")                             \
    X(steps, DELTA, "steps", 1, 0, "Steps that have ended")                                     \
    X(driver_errors, DELTA, "errors", 1, GPROF_NEED_CALLS | GPROF_NEED_COMMANDS,                \
      "Driver calls and commands that failed, and device faults")                               \
    X(lost_records, DELTA, "records", 1, 0, "Records that the trace has lost")

typedef enum gprof_builtin {
#define GPROF_BUILTIN_CONSTANT(name, ...) gprof_builtin_##name,
    GPROF_BUILTINS(GPROF_BUILTIN_CONSTANT)
#undef GPROF_BUILTIN_CONSTANT
    GPROF_BUILTIN_COUNT
} gprof_builtin;

#define GPROF_BUILTIN_BIT(name) (UINT32_C(1) << gprof_builtin_##name)

/* Each has a cache line, so that threads which update different ones do not slow each other. */
struct gprof_counter {
    _Alignas(64) _Atomic uint64_t value;
};

extern GPROF_HIDDEN gprof_counter gprof_counters[GPROF_COUNTER_LIMIT];

#define GPROF_BUILTIN_ADD(name, amount)                                            \
    atomic_fetch_add_explicit(&gprof_counters[gprof_builtin_##name].value, amount, \
                              memory_order_relaxed)

/* These take no lock: the table only grows. `description` is never NULL; `unit` may be. */
uint32_t gprof_counter_count(void);
const gprof_counter_info *gprof_counter_at(uint32_t index);

/* Adds a checked definition, under the counters' lock. Errors: as gprof_counter_register(). */
gprof_status gprof_counter_define(const gprof_counter_info *info, gprof_counter **counter);

/* The counter's entry in the registry; 0 if that is full. */
gprof_entry gprof_counter_intern(uint32_t index);

/* Whether a glob matches "category.name" or the name alone, in any letter case. */
bool gprof_counter_matches(const char *glob, const char *category, const char *name);

#endif
