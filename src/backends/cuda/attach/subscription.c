#include "backends/cuda/attach/subscription.h"

#include "backends/cuda/attach/callbacks.h"
#include "backends/cuda/commands/activity.h"
#include "backends/cuda/commands/harvest.h"
#include "backends/cuda/commands/wait.h"
#include "backends/cuda/memory.h"
#include "backends/cuda/objects/kernel.h"
#include "core/base/error.h"
#include "core/record/note.h"

/* For other threads to leave the driver's calls that they are in. */
#define CALL_PATIENCE_NS (20 * GPROF_MS)

#define HOLDER_PREFIX "CUPTI for "

static gprof_status refuse(int result, const char *holder)
{
    if (result != GPROF_CUPTI_TAKEN) {
        return gprof_fail(GPROF_ERROR_DRIVER, "CUPTI gave %s.", gprof_cupti_error_name(result));
    }
    holder +=
        strncmp(holder, HOLDER_PREFIX, strlen(HOLDER_PREFIX)) == 0 ? strlen(HOLDER_PREFIX) : 0;
    const bool is_named = *holder != '\0' && *holder != '<';
    return gprof_fail(GPROF_ERROR_CONFLICT,
                      "another tool holds CUPTI%s%s%s, which serves one at a time. torch.profiler "
                      "keeps it once it has run, unless TEARDOWN_CUPTI is 1.",
                      is_named ? " (" : "", is_named ? holder : "", is_named ? ")" : "");
}

static gprof_status try_subscribe(bool allows_others, void (*after_round)(bool is_done))
{
    char holder[128] = "";
    gprof_cupti_terms terms = {
        .size = allows_others ? sizeof terms : offsetof(gprof_cupti_terms, allows_others),
        .name = "gprof",
        .holder = holder,
        .holder_capacity = sizeof holder - 1,
        .allows_others = allows_others,
    };
    int result =
        gprof_cupti.cuptiSubscribe_v2
            ? GPROF_CUPTI(cuptiSubscribe_v2, &gprof_cupti.subscriber, gprof_cu_callback, NULL,
                          &terms)
            : GPROF_CUPTI(cuptiSubscribe, &gprof_cupti.subscriber, gprof_cu_callback, NULL);
    if (result != 0) {
        return refuse(result, holder);
    }
    gprof_cupti.is_shared = allows_others;
    result = gprof_cu_harvest_open(after_round);
    result = result != 0 ? result : gprof_cu_callbacks_open();
    if (result != 0) {
        gprof_cu_harvest_close(false);
        GPROF_CUPTI(cuptiUnsubscribe, gprof_cupti.subscriber);
        return refuse(result, "");
    }
    return GPROF_OK;
}

gprof_status gprof_cu_subscribe(void (*after_round)(bool is_done), bool prefers_sharing)
{
    const gprof_status status = gprof_cupti_open();
    if (status != GPROF_OK) {
        return status;
    }
    bool can_share = true;
#define HAS(name, parameters) can_share &= gprof_cupti.name != NULL;
    GPROF_CUPTI_NEWER_CALLS(HAS)
    return can_share && try_subscribe(prefers_sharing, after_round) == GPROF_OK
               ? GPROF_OK
               : try_subscribe(can_share && !prefers_sharing, after_round);
}

bool gprof_cu_unsubscribe(bool trace_goes_on, bool may_finalize)
{
    gprof_cu_streams_leave_alone();
    gprof_cu_activity_close();
    const bool is_quiet = gprof_cu_callbacks_close(CALL_PATIENCE_NS);
    const bool is_done = gprof_cu_harvest(GPROF_CU_GENTLY);
    gprof_cu_harvest(GPROF_CU_FINALLY);
    gprof_cu_harvest_close(is_quiet);
    gprof_cu_streams_doubt(trace_goes_on ? gprof_thread_self() : NULL, is_quiet);
    gprof_cu_callbacks_disable();
    GPROF_CUPTI(cuptiUnsubscribe, gprof_cupti.subscriber);
    if (may_finalize && is_quiet && is_done && !gprof_cupti.is_shared &&
        !gprof_cu_activity_finalize()) {
        gprof_note_info("cuda_not_finalized",
                        "cuda.finalize is ignored, since it would break a graph that has been "
                        "replayed both timed and untimed");
    }
    gprof_cu_activity_leave_graphs();
    gprof_cu_events_forget(is_quiet);
    gprof_cu_kernels_forget();
    return gprof_cu_memory_forget();
}
