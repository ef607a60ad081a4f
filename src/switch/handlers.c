#include "switch/handlers.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/record/exit.h"
#include "core/record/thread.h"

#include <gprof/switches.h>
#include <inttypes.h>

#define HANDLER_LIMIT 32
#define QUEUE_LIMIT 256

typedef struct change {
    uint64_t number;
    uint64_t profiling;
    uint64_t dump;
} change;

typedef struct handler_slot {
    uint64_t id; /* the number of the first change that it hears of; 0 if the slot is free */
    gprof_switch_handler call;
    void *user;
    change heard;
} handler_slot;

/* Under the switch lock. */
static struct {
    handler_slot slots[HANDLER_LIMIT];
    change queue[QUEUE_LIMIT];
    unsigned first;
    _Atomic unsigned count;
    change latest;
    uintptr_t runner; /* the thread that is running handlers */
    uint64_t calling;
    _Atomic uint32_t calls_ended;
} handlers;

void gprof_handlers_queue(uint64_t profiling, uint64_t dump)
{
    /* If a stuck handler has let the queue fill, each change replaces the newest one in it, so that
     * the final state is always heard. */
    if (handlers.count < QUEUE_LIMIT) {
        handlers.count++;
    }
    handlers.latest = (change){handlers.latest.number + 1, profiling, dump};
    handlers.queue[(handlers.first + handlers.count - 1) % QUEUE_LIMIT] = handlers.latest;
}

static void tell(handler_slot *slot, change news)
{
    const bool is_known = slot->heard.number != 0 && slot->heard.profiling == news.profiling &&
                          slot->heard.dump == news.dump;
    if (slot->id == 0 || slot->id > news.number || is_known) {
        return;
    }
    slot->heard = news;
    const handler_slot copy = *slot;
    handlers.calling = copy.id;
    gprof_unlock(GPROF_LOCK_SWITCH);
    gprof_assert_unlocked();
    copy.call(news.profiling, news.dump, copy.user);
    gprof_lock(GPROF_LOCK_SWITCH);
    handlers.calling = 0;
    gprof_signal(&handlers.calls_ended);
}

void gprof_handlers_run(void)
{
    if (handlers.count == 0) {
        return;
    }
    gprof_lock(GPROF_LOCK_SWITCH);
    if (handlers.runner == 0) {
        handlers.runner = gprof_thread_pointer();
        while (handlers.count > 0) {
            const change news = handlers.queue[handlers.first++ % QUEUE_LIMIT];
            handlers.count--;
            for (size_t i = 0; i < HANDLER_LIMIT; i++) {
                tell(&handlers.slots[i], news);
            }
        }
        handlers.runner = 0;
    }
    gprof_unlock(GPROF_LOCK_SWITCH);
}

static handler_slot *find_slot(uint64_t id)
{
    for (size_t i = 0; i < HANDLER_LIMIT; i++) {
        if (handlers.slots[i].id == id) {
            return &handlers.slots[i];
        }
    }
    return NULL;
}

gprof_status gprof_add_switch_handler(gprof_switch_handler handler, void *user, uint64_t *id)
{
    GPROF_KEEP_ERRNO;
    if (!handler) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "the handler is NULL");
    }
    gprof_process_setup();
    gprof_lock(GPROF_LOCK_SWITCH);
    handler_slot *slot = find_slot(0);
    if (slot) {
        /* The others have heard this state, so only the new one is called. */
        gprof_handlers_queue(handlers.latest.profiling, handlers.latest.dump);
        *slot = (handler_slot){.id = handlers.latest.number, .call = handler, .user = user};
        if (id) {
            *id = slot->id;
        }
    }
    gprof_unlock(GPROF_LOCK_SWITCH);
    if (!slot) {
        return gprof_fail(GPROF_ERROR_LIMIT, "there can be at most %d handlers", HANDLER_LIMIT);
    }
    gprof_handlers_run();
    return GPROF_OK;
}

gprof_status gprof_remove_switch_handler(uint64_t id)
{
    gprof_lock(GPROF_LOCK_SWITCH);
    handler_slot *slot = id != 0 ? find_slot(id) : NULL;
    if (slot) {
        slot->id = 0;
    }
    const uint64_t deadline = gprof_deadline(gprof_callback_patience_ns());
    while (slot && handlers.calling == id && handlers.runner != gprof_thread_pointer()) {
        const uint32_t ended = handlers.calls_ended;
        gprof_unlock(GPROF_LOCK_SWITCH);
        if (!gprof_await(&handlers.calls_ended, ended, deadline)) {
            return gprof_fail(GPROF_ERROR_TIMEOUT, "a call of the handler does not return");
        }
        gprof_lock(GPROF_LOCK_SWITCH);
    }
    gprof_unlock(GPROF_LOCK_SWITCH);
    return slot ? GPROF_OK : gprof_fail(GPROF_ERROR_ARGUMENT, "there is no handler %" PRIu64, id);
}

void gprof_handlers_forked(void)
{
    if (handlers.runner != gprof_thread_pointer()) {
        handlers.runner = 0;
        handlers.calling = 0;
    }
}
