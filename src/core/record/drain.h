/* The drain: moves records from the rings to the outputs, a round at a time. */
#ifndef GPROF_CORE_RECORD_DRAIN_H
#define GPROF_CORE_RECORD_DRAIN_H

#include "core/record/output.h"

typedef struct gprof_drain_settings {
    uint64_t flush_ms;
    uint64_t wait_ms; /* that a writer with no free page waits for the trace file */
} gprof_drain_settings;

void gprof_drain_configure(const gprof_drain_settings *settings);

/* The switches in force. While all are off and the rings are quiet, the drain thread never wakes.
 */
void gprof_drain_set_switches(uint64_t profiling, uint64_t dump);

/* Records that the rings or the trace file have lost, in the life of the process. */
uint64_t gprof_lost_records(void);

/* True while the disk is what holds up writers, so that there is no time to compress. */
bool gprof_drain_is_behind(void);

/* For writers' slow path. They take no lock and are async-signal-safe. */
void gprof_drain_page_sealed(void);
void gprof_drain_page_wanted(void);
void gprof_drain_rouse(void);
void gprof_drain_wake(void);

/* Zero it and set `allowed`. Prepare before each try for a page, and wait after each failure. */
typedef struct gprof_page_wait {
    bool allowed;
    uint32_t rounds_seen;
    uint64_t deadline_ns;
    uint64_t ledger_ns; /* gprof_ledger_busy_ns() as the deadline was set */
} gprof_page_wait;

void gprof_drain_prepare_wait(gprof_page_wait *wait);

/* Puts a deadline off by the ledger's work since `ledger_ns`, and updates that. False if none. */
bool gprof_drain_extend(uint64_t *deadline_ns, uint64_t *ledger_ns);

/* False if the writer should drop its record. */
bool gprof_drain_wait(gprof_page_wait *wait);

/* For the recorder, under its lock. `trace` is the configured trace file, or NULL. */
bool gprof_drain_begin(gprof_output *trace, uint64_t trace_id, bool rings_share_disk);
void gprof_drain_round(uint64_t flags);
void gprof_drain_end(void);
bool gprof_drain_add(gprof_output *output);
void gprof_drain_remove(gprof_output *output);

/* Under no lock. */
void gprof_drain_stop_thread(uint64_t deadline_ns);
void gprof_drain_forked(void);

#endif
