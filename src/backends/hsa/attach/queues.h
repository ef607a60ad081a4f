/* Taking over the queues that the host makes. */
#ifndef GPROF_HSA_ATTACH_QUEUES_H
#define GPROF_HSA_ATTACH_QUEUES_H

void gprof_hsa_queues_close(void);

/* Why some queue's work cannot be recorded, or NULL. */
const char *gprof_hsa_unwatched_queue(void);

#endif
