/* The kernels with which HIP and AMD's OpenCL copy, fill and wait. To the host they are no kernels.
 */
#ifndef GPROF_HSA_OBJECTS_BLITS_H
#define GPROF_HSA_OBJECTS_BLITS_H

#include "backends/hsa/objects/metadata.h"

#include <gprof/record.h>

#define GPROF_HSA_BLIT_PREFIX "__amd_rocclr_"

/* The most words of 64 bits that a blit's arguments take. */
#define GPROF_HSA_BLIT_WORDS 24

/* An end that is 0 is an image or, for the source of a fill, nothing. */
typedef struct gprof_hsa_transfer {
    uint64_t from;
    uint64_t to;
    uint64_t bytes;
} gprof_hsa_transfer;

typedef struct gprof_hsa_blit {
    const char *name;  /* what follows the prefix */
    const char *sizes; /* of its parameters, a character each: see blits.c */
    /* NULL where the arguments do not give the size. */
    gprof_hsa_transfer (*read)(const uint64_t words[GPROF_HSA_BLIT_WORDS]);
    enum {
        GPROF_HSA_BLIT_COPY,
        GPROF_HSA_BLIT_FILL,
        GPROF_HSA_BLIT_WAIT,
        GPROF_HSA_BLIT_OTHER
    } job;
} gprof_hsa_blit;

/* NULL for a kernel of the host's. `symbol` is its descriptor's. */
const gprof_hsa_blit *gprof_hsa_find_blit(const char *symbol, const gprof_hsa_parameter *parameters,
                                          uint32_t count);

#endif
