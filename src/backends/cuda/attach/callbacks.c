#include "backends/cuda/attach/callbacks.h"

#include "backends/cuda/calls/handles.h"
#include "backends/cuda/calls/trace.h"
#include "backends/cuda/commands/activity.h"
#include "backends/cuda/commands/command.h"
#include "backends/cuda/commands/fault.h"
#include "backends/cuda/commands/harvest.h"
#include "backends/cuda/commands/nodes.h"
#include "backends/cuda/commands/wait.h"
#include "backends/cuda/memory.h"
#include "backends/cuda/objects/kernel.h"
#include "core/base/handle_map.h"
#include "core/record/note.h"

#include <stdlib.h>

typedef struct handlers {
    void (*before)(gprof_cu_call *call);
    void (*after)(gprof_cu_call *call, int status);
} handlers;

static gprof_local_slot slot;
static _Atomic uint64_t subscription; /* counts them; odd while new calls are seen */
static _Atomic bool is_silent;
static _Atomic uint32_t open_calls;
static _Atomic uint32_t holding_calls;
static bool has_every_function;

/* The streams on which captures have begun. An entry counts only while its stream is capturing. */
static gprof_handle_map origins;

/* Nobody can end a capture once its stream is gone. */
static void stream_ends(gprof_cu_call *call)
{
    gprof_cu_handle handle = gprof_cu_pointer(call, 0);
    if ((uintptr_t)handle <= (uintptr_t)GPROF_CU_THREAD_STREAM) {
        return;
    }
    gprof_cu_stream_is_destroyed(call->thread, call->data->context, handle);
    if (gprof_handle_map_remove(&origins, (uintptr_t)handle) && gprof_cu_is_capturing(handle)) {
        gprof_cu_capture_ends();
    }
}

static void capture_begins(gprof_cu_call *call)
{
    (void)call;
    gprof_cu_capture_begins();
}

static void capture_has_begun(gprof_cu_call *call, int status)
{
    if (status != 0) {
        gprof_cu_capture_ends();
    } else {
        gprof_handle_map_put(&origins, gprof_cu_word(call, 0), &origins, 0, NULL);
    }
}

static void capture_ends(gprof_cu_call *call)
{
    call->is_captured = gprof_cu_is_capturing(gprof_cu_stream_argument(call));
}

/* A capture that was spoilt ends with an error, while one that the wrong thread ends may go on. */
static void capture_has_ended(gprof_cu_call *call, int status)
{
    if (call->is_captured &&
        (status == 0 || !gprof_cu_is_capturing(gprof_cu_stream_argument(call)))) {
        gprof_handle_map_remove(&origins, gprof_cu_word(call, 0));
        gprof_cu_capture_ends();
    }
}

static void graph_changes(gprof_cu_call *call)
{
    gprof_cu_graph_changes(gprof_cu_pointer(call, 0));
}

static void replay_has_begun(gprof_cu_call *call, int status)
{
    (void)call;
    (void)status;
    gprof_cu_activity_has_replayed();
}

/* CUPTI's callback for a new node does not tell its type. */
static void condition_is_made(gprof_cu_call *call)
{
    (void)call;
    gprof_cu_graphs_have_conditions = true;
}

static void load_begins(gprof_cu_call *call)
{
    gprof_cu_stalls(call, GPROF_STALL_BUILD);
}

static const handlers by_role[GPROF_CU_ROLE_COUNT] = {
    [GPROF_CU_LAUNCH... GPROF_CU_LAUNCH_EX] = {gprof_cu_launch_begins, NULL},
    [GPROF_CU_REPLAY] = {gprof_cu_replay_begins, replay_has_begun},
    [GPROF_CU_COPY... GPROF_CU_FILL_2D] = {gprof_cu_transfer_begins, NULL},
    [GPROF_CU_WAIT_STREAM... GPROF_CU_WAIT_CONTEXT] = {gprof_cu_wait_begins, gprof_cu_wait_ends},
    [GPROF_CU_RECORD_EVENT] = {gprof_cu_event_record_begins, gprof_cu_event_record_ends},
    [GPROF_CU_END_EVENT] = {gprof_cu_event_ends, NULL},
    [GPROF_CU_END_STREAM] = {stream_ends, NULL},
    [GPROF_CU_BEGIN_CAPTURE] = {capture_begins, capture_has_begun},
    [GPROF_CU_END_CAPTURE] = {capture_ends, capture_has_ended},
    [GPROF_CU_CHANGE_GRAPH] = {graph_changes, NULL},
    [GPROF_CU_MAKE_CONDITION] = {condition_is_made, NULL},
    [GPROF_CU_INSTANTIATE] = {NULL, gprof_cu_instantiated},
    [GPROF_CU_END_GRAPH] = {gprof_cu_graph_ends, NULL},
    [GPROF_CU_LOAD] = {load_begins, NULL},
    [GPROF_CU_ALLOCATE... GPROF_CU_UNMAP] = {gprof_cu_memory_begins, gprof_cu_memory_ends},
};

/* A blocking copy or a free may wait for the device with locks of the driver's held. */
static bool holds_driver(const gprof_cu_call *call)
{
    return call->stalls && call->cause != GPROF_STALL_WAIT;
}

static uint32_t weight_at_door(gprof_cu_role role)
{
    if (role <= GPROF_CU_REPLAY || (role >= GPROF_CU_INSTANTIATE && role <= GPROF_CU_MAY_LOAD)) {
        return GPROF_CU_LOADER;
    }
    return role <= GPROF_CU_FILL_2D ? GPROF_CU_MOVER : 0;
}

/* CUPTI was given back inside this call, and has been taken again. */
static bool is_abandoned(const gprof_cu_call *call)
{
    return call->subscription + 1 < GPROF_LOAD(subscription);
}

static void close_call(gprof_cu_call *call)
{
    if (call->entrant.weight != 0 && GPROF_LIKELY(!is_abandoned(call))) {
        gprof_cu_door_leave(call->entrant);
    }
    if (holds_driver(call)) {
        holding_calls--;
    }
    call->function = NULL;
    open_calls--;
}

bool gprof_cu_driver_may_be_held(void)
{
    return holding_calls != 0;
}

/* Its answer never came. A command counts as taken. */
static GPROF_COLD void close_abandoned(gprof_cu_call *call)
{
    if (call->stream) {
        call->outlasts_command = false;
        call->event.services = NULL;
        gprof_cu_command_end(call, 0);
    }
    gprof_cu_clones_abandon(call);
    close_call(call);
}

static void release_call(void *data)
{
    gprof_cu_call *call = data;
    /* An abandoned call is closed without events, which a thread that ends can no longer raise. */
    if (call->function && call->stream && call->pending) {
        call->pending->answer = GPROF_CU_REFUSED;
    }
    if (call->function) {
        close_call(call);
    }
    if (!is_silent) {
        gprof_cu_thread_streams_end();
    }
    gprof_pending_return_spares(call->spares.data);
    free(call->arguments);
    free(call);
}

static gprof_cu_call *call_of(gprof_thread *thread)
{
    gprof_local *local = gprof_thread_local(thread, slot);
    if (GPROF_UNLIKELY(!local->data)) {
        local->data = calloc(1, sizeof(gprof_cu_call));
        local->release = local->data ? release_call : NULL;
    }
    return local->data;
}

/* A call counts itself and then reads `subscription`, while closing changes that and then reads the
 * count. So either the call goes by unseen, or it is waited for. */
static void enter(gprof_cu_call *call, uint32_t id)
{
    open_calls++;
    /* In this order, so that no call of an old subscription enters a new one's door. */
    call->entrant.door = gprof_cu_the_door;
    call->subscription = subscription;
    if (GPROF_UNLIKELY(call->subscription % 2 == 0)) {
        open_calls--;
        return;
    }
    call->function = gprof_cu_functions[id];
    call->entrant.weight = weight_at_door(call->function->role);
    if (call->entrant.weight != 0) {
        gprof_cu_door_enter(call->entrant);
    }
    call->is_twin = id != call->function->id;
    call->has_loaded = call->stalls = false;
    call->nested = 0;
    call->stream = NULL;
    call->stall_queue = 0;
    call->start_ticks = gprof_stall_start();
    if (by_role[call->function->role].before) {
        by_role[call->function->role].before(call);
    }
    if (holds_driver(call)) {
        holding_calls++;
    }
    /* What a subscriber did in `submit`, such as reading memory, is not the host's wait. */
    if (call->stalls && call->start_ticks != 0) {
        call->start_ticks = gprof_ticks();
    }
}

static void raise_stall(gprof_cu_call *call, int status)
{
    const gprof_stall_cause cause = call->stalls ? call->cause : GPROF_STALL_BUILD;
    gprof_raise_stall(
        call->thread,
        &(gprof_stall_event){
            .cause = cause,
            .backend = gprof_cu_backend(),
            .name = gprof_lazy_entry(&call->function->name),
            .start_ticks = call->start_ticks,
            .queue = call->stall_queue,
            .correlation = cause == GPROF_STALL_TRANSFER ? call->event.correlation : 0,
            .status = call->function->role == GPROF_CU_LOAD ? status : 0,
        });
}

/* A stream or an event may be another device's than the thread's current one. */
static gprof_cu_handle context_asked(const gprof_cu_call *call)
{
    gprof_cu_handle context = call->stream ? call->stream->context->handle : call->data->context;
    const gprof_cu_role role = call->function->role;
    const bool waits = role >= GPROF_CU_WAIT_STREAM && role <= GPROF_CU_WAIT_CONTEXT;
    gprof_queue *queue = waits && call->proof_count != 0 ? call->proofs[0].queue : NULL;
    if (queue && gprof_queue_try_pin(queue)) {
        if (queue->id == call->proofs[0].id) {
            context = ((const gprof_cu_stream *)queue->native)->context->handle;
        }
        gprof_queue_unpin(queue);
    }
    return context;
}

static void leave(gprof_cu_call *call)
{
    const int status = *call->data->result;
    if (call->stalls || call->has_loaded) {
        raise_stall(call, status);
    }
    if (GPROF_UNLIKELY(status != 0)) {
        /* A command that is refused for an earlier one's fault is no suspect. */
        if (call->stream) {
            gprof_queue_end(NULL, call->event.progress, call->ticket.sequence, 1);
        }
        gprof_cu_check_for_fault(call->thread, context_asked(call), call->function->name.text,
                                 status);
    }
    if (call->stream) {
        gprof_cu_command_end(call, call->is_captured ? GPROF_CU_NOT_READY : status);
    }
    if (by_role[call->function->role].after) {
        by_role[call->function->role].after(call, status);
    }
    close_call(call);
}

static void on_call(gprof_thread *thread, uint32_t id, const gprof_cupti_call *data)
{
    gprof_cu_call *call =
        id < GPROF_CU_FUNCTION_LIMIT && gprof_cu_functions[id] ? call_of(thread) : NULL;
    if (!call) {
        return;
    }
    thread->in_hook++;
    if (GPROF_UNLIKELY(call->function && is_abandoned(call))) {
        close_abandoned(call);
    }
    call->thread = thread;
    call->data = data;
    if (!call->function && !data->has_returned) {
        enter(call, id);
    } else if (call->function && data->has_returned && call->nested == 0) {
        leave(call);
    } else if (call->function) {
        call->nested = data->has_returned ? call->nested - 1 : call->nested + 1;
    }
    thread->in_hook--;
}

/* It counts as open, since the trace looks streams up. */
static void on_traced_call(gprof_thread *thread, uint32_t id, const gprof_cupti_call *data,
                           const void *caller)
{
    open_calls++;
    gprof_cu_trace *trace = gprof_cu_trace_callback(thread, id, data, caller);
    on_call(thread, id, data);
    if (trace) {
        gprof_cu_trace_end(trace, gprof_cu_functions[id] ? call_of(thread) : NULL);
    }
    open_calls--;
}

/* Whatever it had not finished has ended now, unless a fault has left it as a suspect. */
static void context_ends(gprof_thread *thread, gprof_cu_context *context)
{
    GPROF_CU_EACH_STREAM (queue) {
        if (((gprof_cu_stream *)queue->native)->context == context && !context->has_faulted) {
            gprof_queue_retire(thread, queue, gprof_queue_settled(queue));
        }
    }
    gprof_cu_harvest(GPROF_CU_GENTLY);
    gprof_cu_memory_context_ends(thread, context->id);
    gprof_cu_handles_of_context_end(thread, context->id);
    gprof_cu_context_ends(thread, context);
    GPROF_CU_EACH_STREAM (queue) {
        if (((gprof_cu_stream *)queue->native)->context == context) {
            gprof_cu_stream_ends(thread, queue->native);
        }
    }
    gprof_cu_kernels_forget();
}

static void on_resource(gprof_thread *thread, uint32_t id, const gprof_cupti_resource *resource)
{
    gprof_cu_call *call = call_of(thread);
    gprof_cu_context *context = NULL;
    if (!call || !resource) {
        return;
    }
    thread->in_hook++;
    if (id == GPROF_CUPTI_MODULE_LOADED) {
        call->has_loaded = true;
    } else if (id == GPROF_CUPTI_MODULE_UNLOADS) {
        gprof_cu_kernels_forget();
        gprof_cu_handles_of_kernels_end(thread);
    } else if (id == GPROF_CUPTI_NODE_MADE) {
        gprof_cu_node_made(thread, resource->details, false);
        /* The stream has joined a capture that began before CUPTI was ours. */
        if (call->function && call->stream && call->event.kind != GPROF_RECORD_COMMAND) {
            call->is_captured = true;
            gprof_cu_streams_version++;
        }
    } else if (id == GPROF_CUPTI_NODE_CLONED) {
        gprof_cu_node_made(thread, resource->details, true);
        gprof_cu_node_cloned(call, resource->details);
    } else if (id == GPROF_CUPTI_NODE_ENDS) {
        gprof_cu_node_ends(call, ((const gprof_cupti_node *)resource->details)->node);
    } else if (id == GPROF_CUPTI_CONTEXT_ENDS &&
               (context = gprof_cu_context_find(resource->context))) {
        context_ends(thread, context);
    }
    thread->in_hook--;
}

void gprof_cu_callback(void *user, uint32_t domain, uint32_t id, const void *data)
{
    (void)user;
    GPROF_KEEP_ERRNO;
    if (GPROF_UNLIKELY(GPROF_LOAD(is_silent))) {
        return;
    }
    if (GPROF_LIKELY(domain == GPROF_CUPTI_DOMAIN_DRIVER)) {
        gprof_thread *thread = gprof_host_thread();
        if (thread && GPROF_UNLIKELY(gprof_cu_traces_calls())) {
            on_traced_call(thread, id, data, __builtin_return_address(0));
        } else if (thread) {
            on_call(thread, id, data);
        }
    } else if (domain == GPROF_CUPTI_DOMAIN_RESOURCE) {
        gprof_thread *thread = gprof_thread_self();
        open_calls++;
        if (thread && subscription % 2 == 1) {
            on_resource(thread, id, data);
        }
        open_calls--;
    } else if (domain == GPROF_CUPTI_DOMAIN_STATE) {
        const char *message = ((const gprof_cupti_state *)data)->message;
        gprof_note_gap("cuda_stopped", "CUPTI has failed, and later CUDA work is missing: %.200s",
                       message ? message : "it gives no reason");
    }
}

static const uint32_t resources[] = {GPROF_CUPTI_CONTEXT_ENDS,   GPROF_CUPTI_MODULE_LOADED,
                                     GPROF_CUPTI_MODULE_UNLOADS, GPROF_CUPTI_NODE_MADE,
                                     GPROF_CUPTI_NODE_ENDS,      GPROF_CUPTI_NODE_CLONED};

static int enable(bool on, uint32_t domain, uint32_t id)
{
    return GPROF_CUPTI(cuptiEnableCallback, on, gprof_cupti.subscriber, domain, id);
}

/* An older CUPTI refuses the functions that it does not know, which its programs cannot call. */
int gprof_cu_callbacks_open(void)
{
    if (subscription == 0) {
        slot = gprof_local_register();
        gprof_cu_functions_open();
    }
    has_every_function = false;
    for (size_t i = 0; i < GPROF_COUNT(resources); i++) {
        const int result = enable(true, GPROF_CUPTI_DOMAIN_RESOURCE, resources[i]);
        if (result != 0) {
            subscription += 2;
            return result;
        }
    }
    enable(true, GPROF_CUPTI_DOMAIN_STATE, GPROF_CUPTI_FATAL_ERROR);
    for (uint32_t id = 0; id < GPROF_CU_FUNCTION_LIMIT; id++) {
        if (gprof_cu_functions[id]) {
            enable(true, GPROF_CUPTI_DOMAIN_DRIVER, id);
        }
    }
    subscription++;
    return 0;
}

/* The functions with rows stay on throughout, so that none of their calls lacks its end. */
void gprof_cu_callbacks_follow(uint32_t needs)
{
    const bool wanted = needs & GPROF_NEED_CALLS;
    if (!wanted) {
        gprof_cu_trace_follow(false);
    }
    for (uint32_t id = 1; wanted != has_every_function && id < GPROF_CU_FUNCTION_LIMIT; id++) {
        if (!gprof_cu_functions[id]) {
            enable(wanted, GPROF_CUPTI_DOMAIN_DRIVER, id);
        }
    }
    has_every_function = wanted;
    gprof_cu_trace_follow(wanted);
}

bool gprof_cu_callbacks_close(uint64_t patience_ns)
{
    gprof_cu_trace_follow(false);
    subscription++;
    for (const uint64_t deadline = gprof_now_ns() + patience_ns;
         open_calls != 0 && gprof_now_ns() < deadline;) {
        gprof_nap(100 * GPROF_US);
    }
    return open_calls == 0;
}

void gprof_cu_callbacks_disable(void)
{
    for (size_t i = 0; i < GPROF_COUNT(resources); i++) {
        enable(false, GPROF_CUPTI_DOMAIN_RESOURCE, resources[i]);
    }
    for (uint32_t id = 1; id < GPROF_CU_FUNCTION_LIMIT; id++) {
        if (gprof_cu_functions[id] || has_every_function) {
            enable(false, GPROF_CUPTI_DOMAIN_DRIVER, id);
        }
    }
}

void gprof_cu_callbacks_silence(void)
{
    is_silent = true;
}
