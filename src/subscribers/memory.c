/* The `memory` switch: drivers' allocations, and the host's own pools. */
#include "core/base/text.h"
#include "core/calls/stack.h"
#include "core/record/note.h"
#include "switch/module.h"

#include <gprof/pool.h>

static _Atomic bool was_on;
static _Atomic bool missed;
static _Atomic bool any_seen;

static void note_if_partial(void)
{
    if (was_on && missed) {
        gprof_note_gap("memory_partial",
                       "memory was allocated or freed while the memory switch was off, so the peak "
                       "and the leaks are partial. Turn it on at the start, and leave it on");
    }
}

/* False, and remembered, if what has just happened goes unrecorded. */
static bool is_recording(void)
{
    if (!GPROF_LOAD(any_seen)) {
        any_seen = true;
    }
    if (gprof_profiling_on(GPROF_PROFILING_MEMORY)) {
        return true;
    }
    if (!GPROF_LOAD(missed)) {
        missed = true;
        note_if_partial();
    }
    return false;
}

static void on_alloc(gprof_thread *thread, const gprof_memory_event *memory)
{
    if (is_recording()) {
        const gprof_entry stack = gprof_stack_here();
        GPROF_WRITE(thread, alloc, gprof_ticks_in_order(), .address = memory->address,
                    .bytes = memory->bytes, .name = memory->name, .op = thread->op,
                    .step = gprof_thread_step(thread) + 1, .phase = thread->phase,
                    .flags = memory->flags, .backend = memory->backend, .device = memory->device,
                    .context = memory->context, .stack = stack);
    }
}

static void on_free(gprof_thread *thread, const gprof_memory_event *memory)
{
    if (is_recording()) {
        GPROF_WRITE(thread, free, gprof_ticks_in_order(), .address = memory->address,
                    .bytes = memory->bytes, .op = thread->op, .step = gprof_thread_step(thread) + 1,
                    .phase = thread->phase, .backend = memory->backend);
    }
}

static void on_kept(gprof_thread *thread, const gprof_memory_event *memory)
{
    if (was_on) {
        GPROF_WRITE(thread, kept, gprof_ticks_in_order(), .address = memory->address);
    }
}

/* A pool is a count << 32 | its name's entry, so the records need nothing else of it. */
gprof_pool gprof_pool_create(const char *name)
{
    static _Atomic uint64_t count;
    gprof_process_setup();
    return ++count << 32 | gprof_intern_dynamic(name && *name ? name : "pool");
}

static gprof_thread *recording_thread(gprof_pool pool)
{
    return pool != 0 && is_recording() ? gprof_thread_self() : NULL;
}

void gprof_pool_reserve(gprof_pool pool, const void *block, uint64_t bytes)
{
    gprof_thread *thread = recording_thread(pool);
    if (thread) {
        GPROF_WRITE(thread, reserve, gprof_ticks_in_order(), .address = (uintptr_t)block,
                    .bytes = bytes, .op = thread->op, .step = gprof_thread_step(thread) + 1,
                    .pool = pool);
    }
}

void gprof_pool_release(gprof_pool pool, const void *block)
{
    gprof_thread *thread = recording_thread(pool);
    if (thread) {
        GPROF_WRITE(thread, release, gprof_ticks_in_order(), .address = (uintptr_t)block,
                    .op = thread->op, .step = gprof_thread_step(thread) + 1, .pool = pool);
    }
}

void gprof_pool_alloc(gprof_pool pool, const void *block, uint64_t offset, uint64_t bytes,
                      const char *name)
{
    gprof_thread *thread = recording_thread(pool);
    if (!thread) {
        return;
    }
    name = name && *name ? name : "tensor";
    const gprof_entry entry = gprof_intern_dynamic(name);
    const gprof_entry stack = gprof_stack_from(__builtin_return_address(0));
    GPROF_WRITE_DATA(thread, alloc, gprof_ticks_in_order(), name,
                     entry == 0 ? gprof_text_length(name, GPROF_NAME_MAX) : 0,
                     .address = (uintptr_t)block, .offset = offset, .bytes = bytes, .name = entry,
                     .op = thread->op, .step = gprof_thread_step(thread) + 1, .pool = pool,
                     .phase = thread->phase, .stack = stack);
}

void gprof_pool_free(gprof_pool pool, const void *block, uint64_t offset)
{
    gprof_thread *thread = recording_thread(pool);
    if (thread) {
        GPROF_WRITE(thread, free, gprof_ticks_in_order(), .address = (uintptr_t)block,
                    .offset = offset, .op = thread->op, .step = gprof_thread_step(thread) + 1,
                    .pool = pool, .phase = thread->phase);
    }
}

void gprof_pool_reset(gprof_pool pool)
{
    gprof_thread *thread = recording_thread(pool);
    if (thread) {
        GPROF_WRITE(thread, pool_reset, gprof_ticks_in_order(), .op = thread->op,
                    .step = gprof_thread_step(thread) + 1, .pool = pool);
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
    missed = false;
}

/* The child has its parent's allocations, which its own trace does not. */
static void forked(void)
{
    missed = any_seen;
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
