/* How the driver leads to gprof as it starts: it loads the library that a variable names. */
#ifndef GPROF_CUDA_ATTACH_INJECTION_H
#define GPROF_CUDA_ATTACH_INJECTION_H

#include "core/base/common.h"

#include <gprof/base.h>

#define GPROF_CU_COMPANION "libgprof_cuda.so"
#define GPROF_CU_INJECTION "CUDA_INJECTION64_PATH"

/* Names a file of `run`'s, to which the companion adds a line on how it fared. */
#define GPROF_CU_LOAD_LOG "GPROF_CUDA_LOG"

/* The module's `entry_points`. Copies of different versions meet through this, so it only grows. */
typedef struct gprof_cu_entry_points {
    size_t size;
    void (*arrive)(void); /* cuInit() is calling; gprof need not be running */
    /* Follows that. Returns NULL, or why CUDA is not recorded although a switch asks for it. */
    const char *(*attach)(void);
} gprof_cu_entry_points;

/* The other tool's library that the variable names, or NULL. */
const char *gprof_cu_other_injection(void);

/* Has the next cuInit() load this copy's companion, and takes that back. Errors: CONFLICT, IO,
 * LIMIT. */
gprof_status gprof_cu_offer_companion(void);
void gprof_cu_withdraw_companion(void);
bool gprof_cu_has_offered_companion(void);

#endif
