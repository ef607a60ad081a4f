/* Each packet on its way from the host to the device. */
#ifndef GPROF_HSA_COMMANDS_PACKETS_H
#define GPROF_HSA_COMMANDS_PACKETS_H

#include "backends/hsa/objects/program.h"
#include "backends/hsa/objects/queue.h"

/* A dispatch, as the `native` of its event. */
typedef struct gprof_hsa_dispatch {
    gprof_hsa_queue *queue;
    gprof_hsa_kernel *kernel; /* or NULL */
    bool is_submitted;
} gprof_hsa_dispatch;

/* The intercept handler. `data` is the queue. */
void gprof_hsa_on_packets(const void *packets, uint64_t count, uint64_t index, void *data,
                          gprof_hsa_packet_writer writer);

#endif
