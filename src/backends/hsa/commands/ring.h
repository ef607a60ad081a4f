/* The ring that the device reads. */
#ifndef GPROF_HSA_COMMANDS_RING_H
#define GPROF_HSA_COMMANDS_RING_H

#include "backends/hsa/objects/queue.h"

/* The read index that the host is shown. */
uint64_t gprof_hsa_read_index(const gprof_hsa_queue *queue);

/* Where the packets of one call of the handler go. Set the first three members. */
typedef struct gprof_hsa_outlet {
    gprof_hsa_queue *queue;
    gprof_hsa_packet_writer writer;
    uint64_t count; /* that the handler was given */
    uint64_t sent;
    hsa_kernel_dispatch_packet_t *held; /* packets that must go on together, with the last */
    uint64_t held_count;
} gprof_hsa_outlet;

/* Passes on the next of the handler's packets. All of them must be passed on. */
void gprof_hsa_send(gprof_hsa_outlet *outlet, const void *packets, uint64_t count);

#endif
