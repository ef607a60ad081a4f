/* The simulated machine. It has one GPU, all of whose memory the host can reach, unless these are
 * set to 1:
 *
 *   SIMULATED_TWO_GPUS    a second GPU, with memory and a clock of its own
 *   SIMULATED_SMALL_BAR   the host cannot touch device memory, which HIP's graphs need
 *   SIMULATED_HMM         a newer driver, with managed memory and ROCr's virtual memory functions
 *   SIMULATED_DEBUGGER    a driver with debugger support, without which ROCm 6.4 and later cannot
 *                         start a second time. Queue errors are not reported with it
 */
#ifndef GPROF_TESTS_HSA_MACHINE_H
#define GPROF_TESTS_HSA_MACHINE_H

#include <stdbool.h>
#include <stdio.h>

#define GPU_LIMIT 2

unsigned machine_gpus(void);
bool machine_has_hmm(void);
bool machine_has_debugger(void);

/* Where a file or folder of the driver's topology really is. Any other path stays as it is. */
const char *machine_path(const char *path, char *moved);

/* Takes an open file, and gives one with the properties that the machine's options change. */
FILE *machine_amend(const char *path, FILE *file);

#endif
