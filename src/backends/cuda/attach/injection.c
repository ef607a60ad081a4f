#include "backends/cuda/attach/injection.h"

#include "core/base/companion.h"
#include "core/base/error.h"
#include "core/base/variable.h"

#include <stdlib.h>
#include <string.h>

GPROF_COMPANION(companion, GPROF_CU_COMPANION, GPROF_CU_COMPANION_FILE);

static _Atomic bool has_offered;

bool gprof_cu_has_offered_companion(void)
{
    return has_offered;
}

const char *gprof_cu_other_injection(void)
{
    const char *named = getenv(GPROF_CU_INJECTION);
    return named && *named && strcmp(basename(named), GPROF_CU_COMPANION) != 0 ? named : NULL;
}

gprof_status gprof_cu_offer_companion(void)
{
    const char *named = getenv(GPROF_CU_INJECTION);
    if (gprof_cu_other_injection()) {
        return gprof_fail(GPROF_ERROR_CONFLICT,
                          GPROF_CU_INJECTION " names another tool, %.200s. Unset it, or turn the "
                                             "switches on after CUDA has started.",
                          named);
    }
    /* A name without a folder is that of a carried copy, which may have been a parent's. */
    if (has_offered || (named && *named == '/')) {
        return GPROF_OK;
    }
    char name[PATH_MAX];
    gprof_status status = gprof_companion_load(&companion, name);
    status = status == GPROF_OK ? gprof_set_variable(GPROF_CU_INJECTION, name) : status;
    has_offered = status == GPROF_OK;
    return status;
}

void gprof_cu_withdraw_companion(void)
{
    if (has_offered && !gprof_cu_other_injection()) {
        gprof_set_variable(GPROF_CU_INJECTION, NULL);
    }
    gprof_companion_unload(&companion);
    has_offered = false;
}
