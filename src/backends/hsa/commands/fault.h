/* Queue errors and memory faults. ROCr reports both on a thread of its own, and as a rule aborts
 * as soon as the handlers return. */
#ifndef GPROF_HSA_COMMANDS_FAULT_H
#define GPROF_HSA_COMMANDS_FAULT_H

#include "backends/hsa/driver.h"

void gprof_hsa_faults_open(void);

/* Each queue's error callback. `data` is the queue. */
void gprof_hsa_on_queue_error(hsa_status_t status, hsa_queue_t *source, void *data);

#endif
