/* The `memory` switch: drivers' allocations, and whether any went unrecorded. */
#include "subscribers/memory.h"

#include "core/calls/stack.h"
#include "core/record/note.h"
#include "switch/module.h"

static _Atomic bool was_on;
_Atomic bool gprof_memory_was_missed;
_Atomic bool gprof_memory_was_seen;

static void note_if_partial(void)
{
    if (was_on && gprof_memory_was_missed) {
        gprof_note_gap("memory_partial",
                       "memory was allocated or freed while the memory switch was off, so the peak "
                       "and the leaks are partial. Turn it on at the start, and leave it on");
    }
}

void gprof_memory_note_missed(void)
{
    gprof_memory_was_missed = true;
    note_if_partial();
}

void gprof_memory_note_new_recording(void)
{
    if (was_on && gprof_memory_was_seen) {
        gprof_note_gap("memory_partial",
                       "memory was allocated before this recording began, so the peak and the "
                       "leaks are partial. Give the trace a file from the start, and leave "
                       "recording.buffer_kib as it is");
    }
}

static void on_alloc(gprof_thread *thread, const gprof_memory_event *memory)
{
    if (gprof_memory_is_recording()) {
        const gprof_entry stack = gprof_stack_here();
        GPROF_WRITE(thread, alloc, gprof_ticks_in_order(), .address = memory->address,
                    .bytes = memory->bytes, .name = memory->name, .op = thread->op,
                    .step = gprof_thread_step(thread) + 1, .phase = gprof_thread_phase(thread),
                    .flags = memory->flags, .backend = memory->backend, .device = memory->device,
                    .context = memory->context, .stack = stack, .space = memory->space);
    }
}

static void on_free(gprof_thread *thread, const gprof_memory_event *memory)
{
    if (gprof_memory_is_recording()) {
        GPROF_WRITE(thread, free, gprof_ticks_in_order(), .address = memory->address,
                    .bytes = memory->bytes, .op = thread->op, .step = gprof_thread_step(thread) + 1,
                    .phase = gprof_thread_phase(thread), .backend = memory->backend,
                    .space = memory->space);
    }
}

static void on_kept(gprof_thread *thread, const gprof_memory_event *memory)
{
    if (was_on) {
        GPROF_WRITE(thread, kept, gprof_ticks_in_order(), .address = memory->address);
    }
}

/* It listens while off too, to know whether it missed anything. */
static bool is_on(uint32_t *needs)
{
    *needs = 0;
    return true;
}

static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    (void)dump;
    (void)needs;
    if (profiling & GPROF_PROFILING_MEMORY) {
        was_on = true;
        note_if_partial();
    }
    return GPROF_OK;
}

static void stop(void)
{
    was_on = false;
    gprof_memory_was_missed = false;
}

/* The child has its parent's allocations, which its own trace does not. */
static void forked(void)
{
    gprof_memory_was_missed = gprof_memory_was_seen;
    note_if_partial();
}

static const gprof_listener listener = {
    .profiling = GPROF_PROFILING_MEMORY,
    .needs = GPROF_NEED_ALLOCATIONS | GPROF_NEED_OBJECTS,
    .is_on = is_on,
    .on_alloc = on_alloc,
    .on_free = on_free,
    .on_kept = on_kept,
};

const gprof_module gprof_memory_module = {
    .name = "memory", .listener = &listener, .change = change, .stop = stop, .forked = forked};
