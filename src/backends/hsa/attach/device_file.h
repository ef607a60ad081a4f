/* The kernel driver's device file, through which every program reaches an AMD GPU's queues. */
#ifndef GPROF_HSA_ATTACH_DEVICE_FILE_H
#include <sys/stat.h>

#define GPROF_HSA_ATTACH_DEVICE_FILE_H

#include "core/base/common.h"

#define GPROF_HSA_DEVICE_FILE "/dev/kfd"

/* Whether the machine has a driver that ROCr could start on. */
bool gprof_hsa_has_driver(void);

/* As stat() of the device file. False if there is none. */
bool gprof_hsa_identify_driver(struct stat *device);

/* Whether the process with this folder under /proc has that file open. */
bool gprof_hsa_has_file_open(const char *process, const struct stat *device);

#endif
