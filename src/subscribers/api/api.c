/* The `api` switch: each driver call becomes a record, unless a control says otherwise. */
#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/calls/capture.h"
#include "core/calls/stack.h"
#include "core/record/note.h"
#include "subscribers/api/cpu.h"
#include "subscribers/api/filter.h"
#include "subscribers/api/objects.h"
#include "switch/module.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct api_settings {
    gprof_text_list include;
    gprof_text_list exclude;
    char filter_file[PATH_MAX];
    uint64_t max_calls;
    bool collapse_polls;
    bool stacks;
    bool cpu_counters;
    gprof_filter filter; /* made of the first three */
} api_settings;

static const gprof_config_key keys[] = {
    {.name = "api.include",
     .type = GPROF_KEY_LIST,
     .offset = offsetof(api_settings, include),
     .help = "record only the calls that match these names or globs"},
    {.name = "api.exclude",
     .type = GPROF_KEY_LIST,
     .offset = offsetof(api_settings, exclude),
     .help = "leave out the calls that match these names or globs"},
    {.name = "api.filter_file",
     .type = GPROF_KEY_PATH,
     .offset = offsetof(api_settings, filter_file),
     .help = "a file of more names or globs to leave out, one a line"},
    {.name = "api.max_calls",
     .type = GPROF_KEY_COUNT,
     .offset = offsetof(api_settings, max_calls),
     .help = "stop recording calls after so many; 0 is no limit"},
    {.name = "api.collapse_polls",
     .type = GPROF_KEY_BOOL,
     .offset = offsetof(api_settings, collapse_polls),
     .initial = "true",
     .help = "make one record of identical back-to-back polls"},
    {.name = "api.stacks",
     .type = GPROF_KEY_BOOL,
     .offset = offsetof(api_settings, stacks),
     .help = "record the call stack of each call, object and allocation"},
    {.name = "api.cpu_counters",
     .type = GPROF_KEY_BOOL,
     .offset = offsetof(api_settings, cpu_counters),
     .help = "sample CPU counters around each call"},
    {0},
};

/* Reasons for a call to leave the fast path. */
enum {
    GATE_SKIP = 1 << 0,
    GATE_COLLAPSE = 1 << 1,
    GATE_CAP = 1 << 2,
    GATE_STACK = 1 << 3,
    GATE_CPU = 1 << 4,
    GATE_ANNOUNCE = 1 << 5, /* the first call since `api` came on */
    GATE_FULL = 1 << 6,     /* the cap was hit */
    GATE_UNSET = 1 << 7     /* the function's gates are worked out at its next call */
};

/* After closing one, raise gprof_call_epoch. */
static _Atomic uint32_t common_gates = GATE_SKIP;
static _Atomic uint8_t function_gates[GPROF_FUNCTION_LIMIT];

static _Atomic uint64_t call_cap;
static _Atomic uint64_t calls_counted;
static _Atomic uint32_t epoch; /* rises at each change, so that no run of polls spans a pause */

/* Under the switch lock. A change of the first also takes GPROF_LOCK_CALLS. */
static api_settings settings;
static bool is_on;
static _Atomic bool filter_is_stale;

/* What was taken as a call began. */
typedef struct call_start {
    uintptr_t place; /* of its words on the stack, which tells it from the calls in its callbacks */
    uint32_t epoch;
    bool has_cpu;
    const void *return_address;
    uint64_t cpu[2];
} call_start;

/* What a thread needs off the fast path. */
typedef struct caller_state {
    gprof_cpu_counters cpu;
    unsigned depth;
    call_start starts[8];
    struct {
        uint64_t position; /* in the stream, just after its record */
        uint32_t epoch;
        uint32_t function;
        uint32_t word_count;
        uint64_t words[GPROF_WIRE_WORDS];
    } poll;
} caller_state;

static void release_state(void *data)
{
    caller_state *state = data;
    if (state) {
        gprof_cpu_close(&state->cpu);
        free(state);
    }
}

static caller_state *state_of(gprof_thread *thread)
{
    if (GPROF_UNLIKELY(!thread->locals[GPROF_LOCAL_CALLS].data)) {
        GPROF_KEEP_ERRNO;
        thread->locals[GPROF_LOCAL_CALLS].data = calloc(1, sizeof(caller_state));
        thread->locals[GPROF_LOCAL_CALLS].release = release_state;
    }
    return thread->locals[GPROF_LOCAL_CALLS].data;
}

/* Calls that went unrecorded leave their starts behind, at or below the next call's place. */
static void drop_starts_below(caller_state *state, uintptr_t place)
{
    while (state->depth > 0 && state->starts[state->depth - 1].place < place) {
        state->depth--;
    }
}

static void before_call(gprof_thread *thread, const uint64_t *words, const void *return_address)
{
    caller_state *state = state_of(thread);
    if (!state) {
        return;
    }
    drop_starts_below(state, (uintptr_t)words + 1);
    if (state->depth == GPROF_COUNT(state->starts)) {
        state->depth = 0;
    }
    call_start *start = &state->starts[state->depth++];
    start->place = (uintptr_t)words;
    start->epoch = GPROF_LOAD(epoch);
    start->return_address = return_address;
    start->has_cpu = (GPROF_LOAD(common_gates) & (GATE_CPU | GATE_FULL)) == GATE_CPU &&
                     gprof_cpu_read(&state->cpu, start->cpu);
}

static const call_start *start_of(caller_state *state, const gprof_call_event *call)
{
    drop_starts_below(state, (uintptr_t)call->words);
    if (state->depth == 0 || state->starts[state->depth - 1].place != (uintptr_t)call->words) {
        return NULL;
    }
    const call_start *start = &state->starts[--state->depth];
    return start->epoch == GPROF_LOAD(epoch) ? start : NULL;
}

GPROF_INLINE void fill_head(const gprof_thread *thread, const gprof_call_event *call,
                            gprof_entry stack)
{
    *(gprof_wire_call *)call->words =
        gprof_call_head(thread, call->end_ticks - call->start_ticks,
                        gprof_call_outcome(call->status, call->failed, stack));
}

GPROF_INLINE bool write_call(gprof_thread *thread, const gprof_call_event *call, const void *data,
                             size_t data_size)
{
    return gprof_stream_write(&thread->stream, GPROF_KIND_FIRST_CALL + call->function,
                              call->end_ticks, call->words, call->word_count, data, data_size);
}

static bool is_within_cap(void)
{
    const uint64_t cap = GPROF_LOAD(call_cap);
    if (cap == 0 || atomic_fetch_add_explicit(&calls_counted, 1, memory_order_relaxed) < cap) {
        return true;
    }
    if (!(atomic_fetch_or(&common_gates, GATE_FULL) & GATE_FULL)) {
        GPROF_KEEP_ERRNO;
        gprof_note_gap("api_max_calls",
                       "The cap of %" PRIu64 " calls was hit, and later calls are missing. Raise "
                       "api.max_calls, or leave out some functions with api.exclude.",
                       cap);
    }
    return false;
}

/* All but the duration must be equal: arguments, outputs, result, op, step and stack. */
static bool repeats_last_poll(gprof_thread *thread, const caller_state *state,
                              const gprof_call_event *call)
{
    return state->poll.function == call->function && state->poll.word_count == call->word_count &&
           state->poll.epoch == GPROF_LOAD(epoch) &&
           memcmp(state->poll.words + 1, call->words + 1,
                  (call->word_count - 1) * sizeof(uint64_t)) == 0 &&
           gprof_stream_repeat(&thread->stream, state->poll.position, call->end_ticks);
}

static void write_poll(gprof_thread *thread, caller_state *state, const gprof_call_event *call)
{
    if (repeats_last_poll(thread, state, call) || !is_within_cap()) {
        return;
    }
    state->poll.word_count = write_call(thread, call, NULL, 0) ? call->word_count : 0;
    state->poll.position = gprof_stream_position(&thread->stream);
    state->poll.epoch = GPROF_LOAD(epoch);
    state->poll.function = call->function;
    memcpy(state->poll.words, call->words, call->word_count * sizeof(uint64_t));
}

__attribute__((noinline)) static void write_with_cpu(gprof_thread *thread,
                                                     const gprof_call_event *call, unsigned set,
                                                     const uint64_t changes[2])
{
    uint8_t data[GPROF_WIRE_DATA_MAX];
    uint64_t *held = &call->words[GPROF_CALL_HEAD_WORDS];
    if (call->data_size != 0) {
        memcpy(data, call->data, call->data_size);
    }
    memcpy(data + call->data_size, changes, GPROF_CPU_BYTES);
    *held |= (uint64_t)set << GPROF_CPU_SHIFT;
    write_call(thread, call, data, call->data_size + GPROF_CPU_BYTES);
}

static bool measure_cpu(caller_state *state, const call_start *start, uint64_t changes[2])
{
    const bool measured = start->has_cpu && gprof_cpu_read(&state->cpu, changes);
    changes[0] -= start->cpu[0];
    changes[1] -= start->cpu[1];
    return measured;
}

/* Under GPROF_LOCK_CALLS. */
static uint8_t set_gates_of(gprof_function *function)
{
    gprof_schema_publish(function);
    uint8_t gates = 0;
    if (function->number == GPROF_NO_FUNCTION ||
        !gprof_filter_passes(&settings.filter, function->name)) {
        gates = GATE_SKIP;
    } else if (settings.collapse_polls && (function->traits & GPROF_CALL_POLLS)) {
        gates = GATE_COLLAPSE;
    }
    atomic_store_explicit(&function_gates[function->number], gates, memory_order_release);
    return gates;
}

static GPROF_COLD uint8_t meet(const gprof_function *function)
{
    GPROF_KEEP_ERRNO;
    gprof_lock(GPROF_LOCK_CALLS);
    gprof_filter_meet(function);
    const uint8_t gates = set_gates_of((gprof_function *)function);
    gprof_unlock(GPROF_LOCK_CALLS);
    return gates;
}

__attribute__((noinline)) static void on_gated_call(gprof_thread *thread,
                                                    const gprof_call_event *call, unsigned gates)
{
    if (gates & GATE_UNSET) {
        gates |= meet(call->definition);
    }
    if (gates & (GATE_SKIP | GATE_FULL)) {
        return;
    }
    caller_state *state = gates & (GATE_COLLAPSE | GATE_STACK | GATE_CPU) ? state_of(thread) : NULL;

    /* A run has no room for its later calls' counters, so a poll gets none. */
    const bool is_poll = state && (gates & GATE_COLLAPSE) && call->data_size == 0;
    uint64_t changes[2] = {0};
    const call_start *start = state ? start_of(state, call) : NULL;
    const bool has_cpu = start && !is_poll && measure_cpu(state, start, changes);

    if ((gates & GATE_ANNOUNCE) &&
        (atomic_fetch_and(&common_gates, ~(uint32_t)GATE_ANNOUNCE) & GATE_ANNOUNCE)) {
        gprof_objects_announce(thread, call->start_ticks);
    }
    fill_head(thread, call,
              gates & GATE_STACK ? gprof_stack_from(start ? start->return_address : NULL) : 0);
    if (is_poll) {
        write_poll(thread, state, call);
    } else if (!is_within_cap()) {
        return;
    } else if (has_cpu) {
        write_with_cpu(thread, call, state->cpu.set, changes);
    } else {
        write_call(thread, call, call->data, call->data_size);
    }
}

static void on_call(gprof_thread *thread, const gprof_call_event *call)
{
    /* Read first, so that it is out of date if any of the rest is. */
    const uint64_t call_epoch = gprof_call_epoch;
    const unsigned gates = common_gates | function_gates[call->function];
    const uint32_t listeners = gprof_the_bus.on_call;
    if (gates == 0 && (listeners & (listeners - 1)) == 0 &&
        GPROF_LOAD(call->definition->plain_epoch) != call_epoch) {
        GPROF_STORE(((gprof_function *)call->definition)->plain_epoch, call_epoch);
    }
    if (GPROF_UNLIKELY(gates != 0 || call->data_size != 0)) {
        on_gated_call(thread, call, gates);
    } else {
        gprof_call_write(thread, call->words, call->word_count, call->start_ticks, call->end_ticks,
                         call->function, gprof_call_outcome(call->status, call->failed, 0));
    }
}

static void on_object(gprof_thread *thread, const gprof_object_event *object)
{
    /* `memory` wants them too, to list those that were never released. */
    const bool traces_calls = !(GPROF_LOAD(common_gates) & (GATE_SKIP | GATE_FULL));
    gprof_objects_track(thread, object, traces_calls || gprof_profiling_on(GPROF_PROFILING_MEMORY));
}

/* Functions that are left out are described too, so that a reader can tell what a glob stood for.
 */
static void set_function_gates(void)
{
    const gprof_schema *schema = NULL;
    gprof_function *function = NULL;
    gprof_lock(GPROF_LOCK_CALLS);
    for (size_t number = 0; number < GPROF_FUNCTION_LIMIT; number++) {
        GPROF_STORE(function_gates[number], GATE_UNSET);
    }
    GPROF_FUNCTIONS_EACH (schema, function) {
        if (!schema->open_prefix) {
            set_gates_of(function);
        }
    }
    gprof_unlock(GPROF_LOCK_CALLS);
}

static void refresh(void)
{
    if (is_on && filter_is_stale) {
        set_function_gates();
        gprof_filter_report(&settings.filter);
        filter_is_stale = false;
    }
    const uint8_t gates = GATE_ANNOUNCE | (settings.max_calls != 0 ? GATE_CAP : 0) |
                          (settings.stacks ? GATE_STACK : 0) |
                          (settings.cpu_counters ? GATE_CPU : 0);
    epoch++;
    gprof_the_call_prologue = is_on && (gates & (GATE_STACK | GATE_CPU)) ? before_call : NULL;
    common_gates = is_on ? gates : GATE_SKIP;
    gprof_call_epoch++;
}

static gprof_status check(void *given)
{
    api_settings *next = given;
    return gprof_filter_build(&next->filter, &next->include, &next->exclude, next->filter_file);
}

static void apply(const void *given)
{
    gprof_lock(GPROF_LOCK_CALLS);
    settings = *(const api_settings *)given;
    gprof_unlock(GPROF_LOCK_CALLS);
    GPROF_STORE(call_cap, settings.max_calls);
    gprof_stacks_enable(settings.stacks);
    filter_is_stale = true;
    refresh();
}

static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    (void)dump;
    (void)needs;
    if (is_on != ((profiling & GPROF_PROFILING_API) != 0)) {
        is_on = !is_on;
        refresh();
    }
    return GPROF_OK;
}

static void start(bool from_driver)
{
    (void)from_driver;
    calls_counted = 0;
    gprof_objects_start();
}

static void finish(void)
{
    gprof_lock(GPROF_LOCK_CALLS);
    if (!filter_is_stale) {
        gprof_filter_finish(&settings.filter);
    }
    gprof_unlock(GPROF_LOCK_CALLS);
}

/* The child's trace is a new one, which lacks the parent's notes and objects. */
static void forked(void)
{
    calls_counted = 0;
    filter_is_stale = true;
    refresh();
}

/* Objects are reported whatever the needs, and are followed while `api` is off. */
static bool listens_while_off(uint32_t *needs)
{
    *needs = 0;
    return true;
}

static const gprof_config_section section = {
    .keys = keys, .size = sizeof(api_settings), .check = check, .apply = apply};

static const gprof_listener listener = {.profiling = GPROF_PROFILING_API,
                                        .needs = GPROF_NEED_CALLS | GPROF_NEED_OBJECTS,
                                        .is_on = listens_while_off,
                                        .on_call = on_call,
                                        .on_object = on_object};

const gprof_module gprof_api_module = {.name = "api",
                                       .config = &section,
                                       .listener = &listener,
                                       .start = start,
                                       .finish = finish,
                                       .stop = gprof_objects_stop,
                                       .forked = forked,
                                       .change = change};
