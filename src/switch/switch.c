/* The words in force, and passing each change on to the modules. */
#include "switch/switch.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/device/event.h"
#include "core/record/drain.h"
#include "core/record/recorder.h"
#include "switch/handlers.h"

#include <gprof/annotate.h>
#include <inttypes.h>

#define WORD_MASK 0xffff
#define ONE_CHANGE (UINT64_C(1) << 32)

uint32_t gprof_active;
_Atomic uint64_t gprof_switch_state;

static _Atomic uint64_t requested[GPROF_WORD_COUNT];
static _Atomic uint64_t changed_at;
static _Atomic bool was_on;

/* gprof_switch_state, copied once every module has followed it. The public functions read this one,
 * so that work which a host starts after seeing a switch on is sure to be recorded. */
static _Atomic uint64_t settled_state;

/* Under the switch lock. */
static const gprof_switch_followers *followers;
static bool running;

uint64_t gprof_profiling_flags(void)
{
    return settled_state & WORD_MASK;
}

uint64_t gprof_dump_flags(void)
{
    return settled_state >> 16 & WORD_MASK;
}

uint64_t gprof_switch_requested(gprof_word word)
{
    return requested[word];
}

bool gprof_switch_was_on(void)
{
    return was_on;
}

uint64_t gprof_switch_changed_at(void)
{
    return changed_at;
}

static uint64_t with_implied(gprof_word word)
{
    uint64_t bits = requested[word];
    for (const gprof_switch *row = gprof_switches; row->name; row++) {
        if (row->word == word && (bits & row->bit)) {
            bits |= row->implies;
        }
    }
    return bits;
}

static void record_change(uint64_t profiling, uint64_t dump)
{
    gprof_thread *thread = gprof_pages_generation() & 1 ? gprof_thread_self() : NULL;
    if (thread) {
        thread->stream.may_not_wait++;
        GPROF_WRITE(thread, switches, changed_at, .profiling = profiling, .dump = dump);
        thread->stream.may_not_wait--;
    }
}

static gprof_status publish(void)
{
    const uint64_t wanted = with_implied(GPROF_WORD_PROFILING);
    const uint64_t profiling = followers->is_window_open(wanted != 0) ? wanted : 0;
    const uint64_t dump = with_implied(GPROF_WORD_DUMP);
    const bool words_changed = profiling != gprof_profiling_flags() || dump != gprof_dump_flags();
    if (words_changed) {
        changed_at = gprof_ticks();
        gprof_switch_state =
            ((gprof_switch_state & -ONE_CHANGE) + ONE_CHANGE) | dump << 16 | profiling;
        gprof_switch_epoch = gprof_epoch += GPROF_EPOCH_STEP;
        gprof_drain_set_switches(profiling, dump);
        record_change(profiling, dump);
        gprof_handlers_queue(profiling, dump);
    }

    const uint32_t needs = followers->set_listeners(profiling, dump, running);
    __atomic_store_n(&gprof_active, (profiling | dump | needs) != 0, __ATOMIC_RELEASE);
    if (atomic_exchange(&gprof_the_bus.needs, needs) == needs && !words_changed) {
        return GPROF_OK;
    }
    const gprof_status result = followers->change(profiling, dump, needs);
    settled_state = gprof_switch_state;
    return result;
}

gprof_status gprof_switch_check(const uint64_t bits[GPROF_WORD_COUNT])
{
    for (gprof_word word = 0; word < GPROF_WORD_COUNT; word++) {
        const uint64_t unknown = bits[word] & ~gprof_switches_all(word);
        if (unknown != 0) {
            return gprof_fail(GPROF_ERROR_ARGUMENT, "0x%" PRIx64 " is no %s switch", unknown,
                              gprof_word_names[word]);
        }
    }
    return GPROF_OK;
}

gprof_status gprof_switch_change(const uint64_t clear[GPROF_WORD_COUNT],
                                 const uint64_t set[GPROF_WORD_COUNT])
{
    const bool sets = set[GPROF_WORD_PROFILING] != 0 || set[GPROF_WORD_DUMP] != 0;
    gprof_status status = gprof_switch_check(set);
    if (status == GPROF_OK && sets) {
        status = gprof_recorder_open();
    }
    if (status != GPROF_OK) {
        return status;
    }

    gprof_lock(GPROF_LOCK_SWITCH);
    gprof_status (*const settle)(void) = running ? followers->settle : NULL;
    if (running) {
        was_on = was_on || sets;
        for (gprof_word word = 0; word < GPROF_WORD_COUNT; word++) {
            requested[word] = (requested[word] & ~clear[word]) | set[word];
        }
        status = publish();
    } else if (sets) {
        status = gprof_fail(GPROF_ERROR_STATE, "gprof has shut down");
    }
    gprof_unlock(GPROF_LOCK_SWITCH);
    if (settle && settle() != GPROF_OK) {
        status = GPROF_PARTIAL;
    }
    gprof_handlers_run();
    return status;
}

gprof_status gprof_switch_refresh(void)
{
    const uint64_t none[GPROF_WORD_COUNT] = {0};
    return gprof_switch_change(none, none);
}

static gprof_status disable(gprof_word word, uint64_t bits)
{
    GPROF_KEEP_ERRNO;
    const uint64_t none[GPROF_WORD_COUNT] = {0};
    uint64_t clear[GPROF_WORD_COUNT] = {0};
    clear[word] = bits;
    const gprof_status status = gprof_switch_check(clear);
    if (status == GPROF_OK) {
        gprof_switch_change(clear, none);
    }
    return status;
}

gprof_status gprof_disable_profiling(uint64_t flags)
{
    return disable(GPROF_WORD_PROFILING, flags);
}

gprof_status gprof_disable_dump(uint64_t flags)
{
    return disable(GPROF_WORD_DUMP, flags);
}

void gprof_switch_start(const gprof_switch_followers *given)
{
    gprof_lock(GPROF_LOCK_SWITCH);
    followers = given;
    running = true;
    was_on = false;
    followers->set_listeners(0, 0, running);
    gprof_unlock(GPROF_LOCK_SWITCH);
}

void gprof_switch_stop(void)
{
    gprof_lock(GPROF_LOCK_SWITCH);
    running = false;
    requested[GPROF_WORD_PROFILING] = 0;
    requested[GPROF_WORD_DUMP] = 0;
    publish();
    gprof_unlock(GPROF_LOCK_SWITCH);
}
