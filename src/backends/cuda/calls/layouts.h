/* What the capture itself must know of NVIDIA's types. tests/cuda/call_declarations.c checks it. */
#ifndef GPROF_CUDA_CALLS_LAYOUTS_H
#define GPROF_CUDA_CALLS_LAYOUTS_H

#include "backends/cuda/table/interface.h"

enum {
    GPROF_CU_FILE_NOT_FOUND = 301,
    GPROF_CU_NOT_FOUND = 500,
    GPROF_CU_UPDATE_REFUSED = 910
};

typedef struct gprof_cu_launch_attribute {
    uint32_t id;
    union {
        uint64_t alignment;
        uint32_t cluster[3];
        uint8_t bytes[64];
    };
} gprof_cu_launch_attribute;

typedef struct gprof_cu_launch_config {
    gprof_cu_geometry geometry;
    const gprof_cu_launch_attribute *attributes;
    uint32_t attribute_count;
} gprof_cu_launch_config;

#endif
