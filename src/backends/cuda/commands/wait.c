#include "backends/cuda/commands/wait.h"

#include "core/base/handle_map.h"

#include <stdlib.h>

/* What a wait for an event would prove. One thread may record it anew while another waits, so the
 * version is odd during a change. */
typedef struct mark {
    _Atomic uint32_t version;
    gprof_queue *_Atomic queue;
    _Atomic uint64_t id;
    _Atomic uint64_t sequence;
} mark;

static gprof_handle_map marks;

static void add_proof(gprof_cu_call *call, gprof_queue *queue)
{
    if (call->proof_count < GPROF_CU_PROOF_LIMIT) {
        call->proofs[call->proof_count++] =
            (gprof_cu_proof){queue, queue->id, gprof_queue_settled(queue)};
    }
}

static void add_stream(gprof_cu_call *call)
{
    const gprof_cu_stream *stream =
        gprof_cu_stream_find(call->data->context, gprof_cu_stream_argument(call));
    if (stream) {
        add_proof(call, stream->queue);
    }
}

static void add_event(gprof_cu_call *call)
{
    const mark *its = gprof_handle_map_find(&marks, gprof_cu_word(call, 0));
    if (its) {
        const uint32_t version = its->version;
        call->proofs[0] = (gprof_cu_proof){its->queue, its->id, its->sequence};
        call->proof_count = version % 2 == 0 && version == its->version && call->proofs[0].queue;
    }
}

static void add_context(gprof_cu_call *call)
{
    gprof_cu_handle named = call->function->detail ? gprof_cu_pointer(call, 0) : NULL;
    const gprof_cu_context *context = gprof_cu_context_find(named ? named : call->data->context);
    GPROF_CU_EACH_STREAM (queue) {
        const gprof_cu_stream *stream = queue->native;
        if (stream->context == context && !gprof_queue_is_idle(queue)) {
            add_proof(call, queue);
        }
    }
}

void gprof_cu_wait_begins(gprof_cu_call *call)
{
    const gprof_cu_role role = call->function->role;
    call->proof_count = 0;
    if (role == GPROF_CU_WAIT_CONTEXT) {
        add_context(call);
    } else if (role == GPROF_CU_WAIT_STREAM || role == GPROF_CU_POLL_STREAM) {
        add_stream(call);
    } else {
        add_event(call);
    }
    if (role != GPROF_CU_POLL_STREAM && role != GPROF_CU_POLL_EVENT) {
        gprof_cu_stalls(call, GPROF_STALL_WAIT);
        call->stall_queue = call->proof_count == 1 ? call->proofs[0].id : 0;
    }
}

void gprof_cu_wait_ends(gprof_cu_call *call, int status)
{
    for (uint32_t i = 0; status == 0 && i < call->proof_count; i++) {
        const gprof_cu_proof *proof = &call->proofs[i];
        if (proof->sequence > proof->queue->retired && gprof_queue_try_pin(proof->queue)) {
            if (proof->queue->id == proof->id) {
                gprof_queue_retire(call->thread, proof->queue, proof->sequence);
            }
            gprof_queue_unpin(proof->queue);
        }
    }
}

static void set_mark(mark *its, const gprof_cu_proof *proof)
{
    its->version++;
    its->queue = proof->queue;
    its->id = proof->id;
    its->sequence = proof->sequence;
    its->version++;
}

/* Until the driver has answered, a wait may be for either recording, and so proves nothing. */
void gprof_cu_event_record_begins(gprof_cu_call *call)
{
    mark *its = gprof_handle_map_find(&marks, gprof_cu_word(call, 0));
    if (its) {
        set_mark(its, &(gprof_cu_proof){0});
    }
    call->proof_count = 0;
    add_stream(call);
}

void gprof_cu_event_record_ends(gprof_cu_call *call, int status)
{
    if (status != 0 || call->proof_count == 0) {
        return;
    }
    const uint64_t handle = gprof_cu_word(call, 0);
    mark *its = gprof_handle_map_find(&marks, handle);
    if (!its && (its = calloc(1, sizeof *its)) &&
        !gprof_handle_map_put(&marks, handle, its, 0, NULL)) {
        free(its);
        its = NULL;
    }
    if (its) {
        set_mark(its, &call->proofs[0]);
    }
}

void gprof_cu_event_ends(gprof_cu_call *call)
{
    if (gprof_handle_map_find(&marks, gprof_cu_word(call, 0))) {
        free(gprof_handle_map_remove(&marks, gprof_cu_word(call, 0)));
    }
}

static bool forget(uint64_t handle, void *object, void *may_free)
{
    (void)handle;
    if (*(const bool *)may_free) {
        free(object);
        return false;
    }
    set_mark(object, &(gprof_cu_proof){0});
    return true;
}

void gprof_cu_events_forget(bool may_free)
{
    gprof_handle_map_sweep(&marks, forget, &may_free);
}
