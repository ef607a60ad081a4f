/* Copies and fills, which ROCr runs on queues of its own. */
#ifndef GPROF_HSA_COMMANDS_TRANSFER_H
#define GPROF_HSA_COMMANDS_TRANSFER_H

void gprof_hsa_transfers_close(void);

#endif
