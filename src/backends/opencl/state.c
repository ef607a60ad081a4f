#include "backends/opencl/state.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/record/note.h"

#include <stdio.h>

gprof_cl_state gprof_cl = {.argument_epoch = 1};

GPROF_BACKEND_LOCK(gprof_cl_lock);

static char attach_failure[512]; /* under gprof_cl_lock */

#define MEMORY_PARTIAL                                                                     \
    "OpenCL was in use before gprof attached, so the memory peak and leaks may lack some " \
    "allocations. Call gprof_init() before the first OpenCL call, or use gprofctl run"

gprof_status gprof_cl_note_missed_memory(uint32_t needs)
{
    if (!(needs & GPROF_NEED_ALLOCATIONS) || !gprof_cl.missed_memory) {
        return GPROF_OK;
    }
    gprof_note_gap("memory_partial", MEMORY_PARTIAL);
    return gprof_fail(GPROF_PARTIAL, MEMORY_PARTIAL);
}

gprof_status gprof_cl_note_unattached(uint32_t needs)
{
    if (needs == 0 || !gprof_cl.unattached) {
        return GPROF_OK;
    }
    char text[sizeof attach_failure];
    gprof_lock(gprof_cl_lock);
    gprof_text_copy(text, sizeof text, attach_failure);
    gprof_unlock(gprof_cl_lock);
    gprof_note_gap("not_attached", "%s", text);
    return gprof_fail(GPROF_PARTIAL, "%s", text);
}

void gprof_cl_miss_memory(void)
{
    gprof_cl.missed_memory = true;
    if (gprof_needs() & GPROF_NEED_ALLOCATIONS) {
        gprof_note_gap("memory_partial", MEMORY_PARTIAL);
    }
}

void gprof_cl_fail_to_attach(const char *platform, const char *reason)
{
    gprof_lock(gprof_cl_lock);
    snprintf(attach_failure, sizeof attach_failure,
             "gprof could not attach to %.150s, so its OpenCL work is missing: %.200s. "
             "Run gprofctl doctor",
             platform, reason);
    gprof_unlock(gprof_cl_lock);
    gprof_cl.unattached = true;
    gprof_cl_note_unattached(gprof_needs());
}
