/* The companion: the small library that ROCr loads as a tool, and that leads it to gprof. */
#ifndef GPROF_HSA_COMPANION_H
#define GPROF_HSA_COMPANION_H

#include "core/common.h"

#include <gprof/base.h>

#define GPROF_HSA_COMPANION "libgprof_hsa.so"
#define GPROF_HSA_RUNTIME "libhsa-runtime64.so.1"

/* The module's `entry_points`. Copies of different versions meet through this, so it only grows. */
typedef struct gprof_hsa_entry_points {
    size_t size;
    void (*load)(void *api_table);
    void (*unload)(void);
} gprof_hsa_entry_points;

/* Whether the machine has a driver that ROCr could start on. */
bool gprof_hsa_has_driver(void);

/* Puts a companion first in HSA_TOOLS_LIB, so that other tools' hooks lie above ours and see all
 * that the host does. It does nothing if one is listed. Errors: LIMIT. */
gprof_status gprof_hsa_list_tool(const char *path);

/* Lists this copy's companion for the next hsa_init(), and takes that back. Errors: IO, LIMIT. */
gprof_status gprof_hsa_offer_companion(void);
void gprof_hsa_withdraw_companion(void);

#endif
