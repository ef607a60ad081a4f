#include "switch/first_use.h"

#include "core/base/instance.h"
#include "core/base/lock.h"
#include "core/record/launcher.h"
#include "core/record/recorder.h"
#include "core/record/thread.h"

#include <gprof/annotate.h>
#include <pthread.h>

_Atomic uint32_t gprof_first_use;

static _Atomic uintptr_t starter;

static void set_active(bool is_active)
{
    __atomic_store_n(&gprof_active, is_active, __ATOMIC_RELEASE);
}

static bool move_on(uint32_t from, uint32_t to)
{
    return atomic_compare_exchange_strong(&gprof_first_use, &from, to);
}

/* The thread that was starting gprof is not in the child. */
static void forget_starter(void)
{
    move_on(GPROF_FIRST_USE_STARTING, GPROF_FIRST_USE_NOT_AWAITED);
}

/* Starting here would come before a gprof_init() of the host's own. The macros call the library
 * only while it is active, so it passes for active until its first use. This runs after the
 * library's other constructors, and before those of a host that links it statically. */
__attribute__((constructor(102))) static void await_first_use(void)
{
    GPROF_KEEP_ERRNO;
    if (*gprof_launcher_list() != '\0') {
        gprof_process_setup();
        pthread_atfork(NULL, NULL, forget_starter);
        gprof_first_use = GPROF_FIRST_USE_AWAITED;
        set_active(true);
    }
}

void gprof_stop_awaiting_first_use(void)
{
    if (move_on(GPROF_FIRST_USE_AWAITED, GPROF_FIRST_USE_NOT_AWAITED)) {
        set_active(false);
    }
}

/* Of several copies, only the one that a driver would pick starts. If a plugin's own came before
 * the program's, the program's gprof_init() would fail. */
static void start(void)
{
    starter = gprof_thread_pointer();
    if (gprof_find_instance() == &gprof_this_instance) {
        gprof_this_instance.start_from_driver();
    }
    if (!gprof_this_instance.running) {
        set_active(false);
    }
    gprof_first_use = GPROF_FIRST_USE_NOT_AWAITED;
    gprof_nudge(&gprof_first_use);
}

/* Other threads wait, or a team that sets off together would lose its first ranges. */
void gprof_start_at_first_use(void)
{
    GPROF_KEEP_ERRNO;
    gprof_hold_signals();
    gprof_hold_cancellation();
    if (move_on(GPROF_FIRST_USE_AWAITED, GPROF_FIRST_USE_STARTING)) {
        start();
    } else if (starter != gprof_thread_pointer()) {
        const uint64_t deadline = gprof_now_ns() + GPROF_PATIENCE_NS;
        while (gprof_first_use == GPROF_FIRST_USE_STARTING &&
               gprof_await(&gprof_first_use, GPROF_FIRST_USE_STARTING, deadline)) {
        }
    }
    gprof_release_cancellation();
    gprof_release_signals();
}
