/* Reading one of CUPTI's records, and reporting the commands of a replay. */
#ifndef GPROF_CUDA_COMMANDS_RECORDS_H
#define GPROF_CUDA_COMMANDS_RECORDS_H

#include "backends/cuda/commands/pending.h"

/* CUPTI's clock beside the host's, at one moment after the records at hand were written. */
typedef struct gprof_cu_clock {
    uint64_t cupti_ns;
    uint64_t host_ns;
    uint64_t error_ns;
} gprof_cu_clock;

gprof_cu_clock gprof_cu_clock_read(void);

uint64_t gprof_cu_host_ns(const gprof_cu_clock *clock, uint64_t cupti_ns);

/* The correlation of the call that a record comes from. False for a record of another kind. */
bool gprof_cu_record_key(const gprof_cupti_record *record, uint32_t *key);

/* The id of the graph that ran it, or 0. */
uint32_t gprof_cu_record_graph(const gprof_cupti_record *record);

/* Adds the record to what has been heard of its command. A replay's is reported at once, with this
 * origin. */
void gprof_cu_record_take(gprof_thread *thread, gprof_cu_pending *entry, const gprof_origin *origin,
                          const gprof_cupti_record *record, const gprof_cu_clock *clock);

/* Raises the command's `complete`, with what has been heard. */
void gprof_cu_complete(gprof_thread *thread, const gprof_cu_pending *entry,
                       const gprof_cu_clock *clock);

/* Reports, untimed, the commands of a replay that has no records, as an earlier replay had them. */
void gprof_cu_report_learnt(gprof_thread *thread, const gprof_cu_pending *replay);

#endif
