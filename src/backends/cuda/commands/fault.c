#include "backends/cuda/commands/fault.h"

#include "backends/cuda/commands/harvest.h"

/* NULL for an error that is only the call's own. */
static const char *what_happened(int status)
{
    switch (status) {
    case 214:
    case 220:
    case 226:
        return "the device's memory or its link failed";
    case 700:
    case 717:
        return "a kernel used an illegal address";
    case 702:
        return "a kernel ran for too long, and was ended";
    case 710:
        return "an assert failed in a kernel";
    case 716:
        return "a kernel used a misaligned address";
    case 714:
    case 715:
    case 718:
    case 719:
    case 721:
        return "a kernel failed";
    default:
        return NULL;
    }
}

void gprof_cu_check_for_fault(gprof_thread *thread, gprof_cu_handle context, const char *function,
                              int status)
{
    const char *what = what_happened(status);
    gprof_cu_context *ruined = what ? gprof_cu_context_find(context) : NULL;
    if (!ruined || atomic_exchange(&ruined->has_faulted, true)) {
        return;
    }
    /* The records of what had ended share their buffers with some that will never be complete. */
    gprof_cu_harvest(GPROF_CU_FORCED);
    gprof_raise_fault(thread, (gprof_fault_event){.backend = gprof_cu_backend(), .status = status},
                      gprof_cu_error_name(status), "%s, and %s reported it", what, function);
}

void gprof_cu_check_probes(gprof_thread *thread)
{
    GPROF_CU_EACH_STREAM (queue) {
        const gprof_cu_context *context = ((const gprof_cu_stream *)queue->native)->context;
        gprof_cu_check_for_fault(thread, context->handle, "cuStreamQuery", context->probe_error);
    }
}
