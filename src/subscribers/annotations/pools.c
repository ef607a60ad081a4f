/* The host's own memory pools, which the `memory` switch records. */
#include "core/base/text.h"
#include "core/calls/stack.h"
#include "core/record/thread.h"
#include "subscribers/memory.h"
#include "switch/first_use.h"

#include <gprof/pool.h>

/* A pool is a count << 32 | its name's entry, so the records need nothing else of it. */
gprof_pool gprof_pool_create(const char *name)
{
    static _Atomic uint64_t count;
    gprof_start_if_awaited();
    gprof_process_setup();
    return ++count << 32 | gprof_intern_dynamic(name && *name ? name : "pool");
}

static gprof_thread *recording_thread(gprof_pool pool)
{
    return pool != 0 && gprof_memory_is_recording() ? gprof_thread_self() : NULL;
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
                     .phase = gprof_thread_phase(thread), .stack = stack);
}

void gprof_pool_free(gprof_pool pool, const void *block, uint64_t offset)
{
    gprof_thread *thread = recording_thread(pool);
    if (thread) {
        GPROF_WRITE(thread, free, gprof_ticks_in_order(), .address = (uintptr_t)block,
                    .offset = offset, .op = thread->op, .step = gprof_thread_step(thread) + 1,
                    .pool = pool, .phase = gprof_thread_phase(thread));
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
