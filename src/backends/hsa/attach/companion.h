/* The companion: the small library that ROCr loads as a tool, and that leads it to gprof. */
#ifndef GPROF_HSA_ATTACH_COMPANION_H
#define GPROF_HSA_ATTACH_COMPANION_H

#include "core/base/common.h"

#include <gprof/base.h>

#define GPROF_HSA_COMPANION "libgprof_hsa.so"

/* ROCr's list of tools, and what makes it load any at all once rocprofiler-sdk has registered. */
#define GPROF_HSA_TOOLS "HSA_TOOLS_LIB"
#define GPROF_HSA_ALSO_TOOLS "HSA_TOOLS_ROCPROFILER_V1_TOOLS"

/* Names a file of `run`'s, to which the companion adds one of these bytes when ROCr loads it. */
#define GPROF_HSA_LOAD_LOG "GPROF_HSA_LOG"
enum {
    GPROF_HSA_JOINED = 'j',
    GPROF_HSA_NOT_STARTED = 's',
    GPROF_HSA_NO_BACKEND = 'b'
};

/* The module's `entry_points`. Copies of different versions meet through this, so it only grows. */
typedef struct gprof_hsa_entry_points {
    size_t size;
    void (*load)(void *api_table);
    void (*unload)(void);
} gprof_hsa_entry_points;

/* Whether this ROCr, a handle from dlopen(), was built to leave tools to rocprofiler-sdk. */
bool gprof_hsa_defers_to_rocprofiler(void *runtime);

/* Sets the variables with which any ROCr loads a companion, unless they are set. It goes first in
 * the list, so that other tools' hooks lie above ours and see all that the host does. Errors:
 * LIMIT.
 */
gprof_status gprof_hsa_list_tool(const char *path);

/* Offers this copy's companion to the next hsa_init(), and takes that back. `runtime` is ROCr's
 * handle, or NULL if it is not loaded yet. The environment is changed only as far as that ROCr may
 * need it. Errors: IO, LIMIT. */
gprof_status gprof_hsa_offer_companion(void *runtime);
void gprof_hsa_withdraw_companion(void);

#endif
