/* A dispatch's arguments. */
#ifndef GPROF_HSA_COMMANDS_ARGUMENTS_H
#define GPROF_HSA_COMMANDS_ARGUMENTS_H

#include "backends/hsa/objects/program.h"

#define GPROF_HSA_KERNARG_LIMIT 4096

/* Returns the number of arguments, whose long values point into `kernargs`. */
uint32_t gprof_hsa_read_arguments(gprof_hsa_kernel *kernel, const void *kernarg_address,
                                  uint8_t kernargs[GPROF_HSA_KERNARG_LIMIT],
                                  gprof_argument arguments[GPROF_HSA_PARAMETER_LIMIT]);

#endif
