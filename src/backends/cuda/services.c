/* What the dumps can ask for. All but `probe` run inside a callback of the host's launch. */
#include "backends/cuda/commands/arguments.h"
#include "backends/cuda/commands/fault.h"
#include "core/base/error.h"

/* A wait polls, since the driver's own has no time limit. Most kernels end within this. */
#define SPIN_NS (200 * GPROF_US)
#define NAP_NS (100 * GPROF_US)

/* Another thread may begin a capture at any moment, which the relaxed mode keeps whole. */
static int query(const gprof_cu_stream *stream)
{
    int mode = GPROF_CU_CAPTURE_RELAXED;
    GPROF_CU(cuThreadExchangeStreamCaptureMode, &mode);
    const int status = GPROF_CU(cuStreamQuery, stream->handle);
    GPROF_CU(cuThreadExchangeStreamCaptureMode, &mode);
    return status;
}

static bool is_gated(const gprof_command_event *command)
{
    const gprof_cu_stream *stream = ((const gprof_cu_call *)command->native)->stream;
    return gprof_cu_any_capture() ||
           (stream->stuck_at > stream->queue->retired && query(stream) == GPROF_CU_NOT_READY);
}

/* A long backlog is waited out for as long as it is seen to shrink. */
static int await_idle(const gprof_cu_stream *stream)
{
    uint64_t since_ns = gprof_now_ns();
    uint64_t retired = stream->queue->retired;
    int status;
    while ((status = query(stream)) == GPROF_CU_NOT_READY) {
        const uint64_t waited_ns = gprof_now_ns() - since_ns;
        if (waited_ns > gprof_wait_patience_ns && retired == stream->queue->retired) {
            break;
        }
        if (waited_ns > gprof_wait_patience_ns) {
            since_ns += waited_ns;
            retired = stream->queue->retired;
        } else if (waited_ns > SPIN_NS) {
            gprof_nap(NAP_NS);
        }
    }
    return status;
}

static gprof_status wait_for(const gprof_command_event *command, int64_t *status)
{
    const gprof_cu_call *call = command->native;
    const uint64_t awaited = call->is_submitted ? call->ticket.proves : call->ticket.before;
    *status = await_idle(call->stream);
    if (*status == 0) {
        gprof_queue_retire(call->thread, command->progress, awaited);
        return GPROF_OK;
    }
    if (*status == GPROF_CU_NOT_READY) {
        *status = 0;
        call->stream->stuck_at = command->sequence;
        return gprof_fail(GPROF_ERROR_LIMIT, "the stream made no progress");
    }
    /* Before the launch, the driver is about to refuse it with this error, and the fault is raised
     * then. So this launch is never taken for a suspect. */
    if (call->is_submitted) {
        gprof_cu_check_for_fault(call->thread, call->stream->context->handle, "cuStreamQuery",
                                 (int)*status);
    }
    return gprof_fail(GPROF_ERROR_DRIVER, "the stream failed with %s",
                      gprof_cu_error_name((int)*status));
}

/* A stream of its own keeps the copy from standing behind another thread's work. */
static gprof_status read_memory(const gprof_command_event *command, const gprof_argument *argument,
                                uint64_t offset, size_t bytes, void *to)
{
    (void)command;
    if (offset > argument->bytes || bytes > argument->bytes - offset) {
        return gprof_fail(GPROF_ERROR_LIMIT, "it reaches past the end of its allocation");
    }
    int mode = GPROF_CU_CAPTURE_RELAXED;
    gprof_cu_handle own = NULL;
    GPROF_CU(cuThreadExchangeStreamCaptureMode, &mode);
    int status = GPROF_CU(cuStreamCreate, &own, GPROF_CU_STREAM_APART);
    if (status == 0) {
        status = GPROF_CU(cuMemcpyAsync, (uintptr_t)to, argument->handle + offset, bytes, own);
        status = status != 0 ? status : GPROF_CU(cuStreamSynchronize, own);
        GPROF_CU(cuStreamDestroy_v2, own);
    }
    GPROF_CU(cuThreadExchangeStreamCaptureMode, &mode);
    return status == 0
               ? GPROF_OK
               : gprof_fail(GPROF_ERROR_DRIVER, "the copy gave %s", gprof_cu_error_name(status));
}

static gprof_status describe(const gprof_command_event *command, uint32_t index,
                             gprof_argument_info *info)
{
    *info = (gprof_argument_info){.may_share_memory = true};
    gprof_cu_name_argument(command->native, index, info->name, sizeof info->name);
    return GPROF_OK;
}

static void probe(uint64_t id)
{
    gprof_thread *thread = gprof_unmuted_thread();
    GPROF_CU_EACH_STREAM (queue) {
        if (thread && queue->id == id) {
            gprof_cu_stream_probe(thread, queue->native, true);
        }
    }
}

const gprof_services gprof_cu_services = {
    .backend = GPROF_CU_BACKEND,
    .is_gated = is_gated,
    .wait = wait_for,
    .read = read_memory,
    .describe = describe,
    .probe = probe,
};
