/* The host's queues. Each is one of ROCr's intercept queues: the host writes into a ring of its
 * own, and at each doorbell we pass the packets on to the ring that the device reads. */
#ifndef GPROF_HSA_QUEUE_H
#define GPROF_HSA_QUEUE_H

#include "backends/hsa/lane.h"
#include "backends/hsa/programs.h"

typedef void (*gprof_hsa_error_callback)(hsa_status_t status, hsa_queue_t *source, void *data);

typedef struct gprof_hsa_queue {
    gprof_hsa_lane *lane;
    amd_queue_t *device_ring; /* NULL where it cannot be found */
    gprof_hsa_error_callback on_error;
    void *error_data;
    uint64_t gate; /* until this sequence has retired, work may be waiting for the host */
    uint64_t stuck_gate;
} gprof_hsa_queue;

/* A dispatch, as the `native` of its event. */
typedef struct gprof_hsa_dispatch {
    gprof_hsa_queue *queue;
    gprof_hsa_kernel *kernel; /* or NULL */
    bool is_submitted;
} gprof_hsa_dispatch;

/* queue.c */
void gprof_hsa_queues_close(void);

/* Why some queue's work cannot be recorded, or NULL. */
const char *gprof_hsa_unwatched_queue(void);

/* ring.c */
amd_queue_t *gprof_hsa_find_device_ring(const hsa_queue_t *queue);

/* Passes packets on to the device. `whole` says that they are all that the handler was given. */
void gprof_hsa_write_packets(const gprof_hsa_queue *queue, const void *packets, uint64_t count,
                             bool whole, gprof_hsa_packet_writer writer);

/* packets.c: the intercept handler. `data` is the queue. */
void gprof_hsa_on_packets(const void *packets, uint64_t count, uint64_t index, void *data,
                          gprof_hsa_packet_writer writer);

/* services.c. Returns the number of arguments, whose long values point into `kernargs`. */
#define GPROF_HSA_KERNARG_LIMIT 4096
uint32_t gprof_hsa_read_arguments(gprof_hsa_kernel *kernel, const void *kernarg_address,
                                  uint8_t kernargs[GPROF_HSA_KERNARG_LIMIT],
                                  gprof_argument arguments[GPROF_HSA_PARAMETER_LIMIT]);
extern GPROF_HIDDEN const gprof_services gprof_hsa_services;

/* faults.c. The first is each queue's error callback, and its `data` is the queue. */
void gprof_hsa_on_queue_error(hsa_status_t status, hsa_queue_t *source, void *data);
void gprof_hsa_faults_open(void);

/* copies.c */
void gprof_hsa_copies_close(void);

#endif
