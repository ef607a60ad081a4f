/* What newer_runtime.c takes. These are kept apart from gprof's own, so that each checks the other.
 */
#ifndef GPROF_TESTS_HSA_HOSTS_NEWER_RUNTIME_H
#define GPROF_TESTS_HSA_HOSTS_NEWER_RUNTIME_H

#include "tables.h"

typedef struct queue_descriptor {
    uint16_t version;
    uint16_t flags;
    uint32_t engine_type;
    uint32_t ring_bytes;
    uint32_t priority;
    error_callback callback;
    void *data;
    hsa_queue_t *queue;
    uint64_t engine[4];
    uint32_t reserved[6];
} queue_descriptor;

/* With entries, `from`, `to`, `to_agent` and `bytes` hold the addresses of lists. */
typedef struct copy_descriptor {
    uint16_t version;
    uint16_t type;
    uint16_t entries;
    hsa_signal_t done;
    void *from;
    hsa_agent_t from_agent;
    hsa_agent_t to_agent;
    void *to;
    size_t bytes;
    uint64_t reserved[9];
} copy_descriptor;

typedef hsa_status_t (*acquire_function)(hsa_agent_t agent, uint32_t type, uint32_t priority,
                                         error_callback callback, void *data, uint64_t flags,
                                         hsa_queue_t **queue);
typedef hsa_status_t (*create_function)(hsa_agent_t agent, queue_descriptor *wanted,
                                        uint32_t count);
typedef hsa_status_t (*batch_function)(const copy_descriptor *operations, uint32_t count,
                                       uint32_t after_count, const hsa_signal_t *after);

#endif
