#include "subscribers/dump/faults/signals.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "subscribers/dump/faults/fault.h"
#include "subscribers/dump/format/settings.h"
#include "switch/switch.h"

#include <signal.h>

#define ONE_SHOT_PATIENCE GPROF_SECOND

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* A handler of ours, and the one that lies beneath it. */
typedef struct layer {
    gprof_entry entry;
    _Atomic bool is_installed;
    _Atomic bool was_passed_on; /* to a handler of the host's, and the process has lived on */
    struct sigaction previous;
    _Atomic uintptr_t shooter; /* the thread that called `previous`, if that is one-shot */
    _Atomic uint32_t has_shot; /* and has returned from it */
} layer;

static struct watched {
    int number;
    const char *name;
    layer first;
    layer again; /* above a handler that came later and lies above the first */
} watched[] = {
    {.number = SIGSEGV, .name = "SIGSEGV"}, {.number = SIGBUS, .name = "SIGBUS"},
    {.number = SIGILL, .name = "SIGILL"},   {.number = SIGFPE, .name = "SIGFPE"},
    {.number = SIGABRT, .name = "SIGABRT"},
};

static signal_handler handle;
static signal_handler handle_again;

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static bool is_one_shot(const struct sigaction *action)
{
    return ((unsigned)action->sa_flags & SA_RESETHAND) != 0;
}

static bool is_on_top(int number, signal_handler *ours)
{
    struct sigaction now;
    return sigaction(number, NULL, &now) == 0 && now.sa_sigaction == ours;
}

/* By a later handler. Ours may also be gone because another thread has just had this signal. */
static bool is_covered(int number, signal_handler *ours)
{
    struct sigaction now;
    return sigaction(number, NULL, &now) == 0 && is_handler(&now) && now.sa_sigaction != ours &&
           now.sa_sigaction != handle;
}

/* An instruction raised it, and will again when the handler returns. */
static bool is_trap(const siginfo_t *info)
{
    return info && info->si_code > 0;
}

static void dump(int number, const layer *ours, const siginfo_t *info)
{
    if (!gprof_dump_on(GPROF_DUMPS_OF_FAULTS)) {
        return;
    }
    const gprof_thread *thread = gprof_thread_known();
    const bool in_host = thread && thread->next_correlation != 0 && thread->in_hook == 0;
    const gprof_fault_event fault = {
        .name = ours->entry,
        .detail = is_handler(&ours->previous)
                      ? "a signal, passed on to the handler that the process had for it"
                      : "a fatal signal",
        .status = number,
        .address = is_trap(info) ? (uintptr_t)info->si_addr : 0,
    };
    gprof_fault_dump(NULL, in_host ? GPROF_FAULT_HOST_SIGNAL : GPROF_FAULT_SIGNAL, &fault);
}

static void restore_default(int number)
{
    const struct sigaction action = {.sa_handler = SIG_DFL};
    sigaction(number, &action, NULL);
}

/* A trap recurs unaided, so that a core file shows it and not this handler. */
static void recur(int number, const siginfo_t *info)
{
    if (!is_trap(info)) {
        raise(number);
    }
}

static void call(const struct sigaction *action, int number, siginfo_t *info, void *context)
{
    if (action->sa_flags & SA_SIGINFO) {
        action->sa_sigaction(number, info, context);
    } else {
        action->sa_handler(number);
    }
}

/* Threads pile up behind the dump. Were the default put back before the call, as the kernel does
 * it, the second of them would end the process before the handler had done anything. So one calls
 * it, and the others then meet whatever it has left in place. */
static void call_once(int number, layer *ours, signal_handler *handler, siginfo_t *info,
                      void *context)
{
    const uintptr_t self = gprof_thread_pointer();
    uintptr_t shooter = 0;
    const bool is_first = atomic_compare_exchange_strong(&ours->shooter, &shooter, self);
    if (is_first) {
        call(&ours->previous, number, info, context);
    } else if (shooter != self) {
        const uint64_t deadline = gprof_now_ns() + ONE_SHOT_PATIENCE;
        while (!ours->has_shot && gprof_await(&ours->has_shot, 0, deadline)) {
        }
    }
    GPROF_KEEP_ERRNO;
    if (is_on_top(number, handler)) {
        restore_default(number);
    }
    gprof_signal(&ours->has_shot);
    if (!is_first) {
        recur(number, info);
    }
}

/* The host's handler may never return, so the dump comes first. Some runtimes recover from these
 * signals as a matter of course, though, so from the second on it comes only if they give up. */
static void pass_on(int number, layer *ours, signal_handler *handler, siginfo_t *info,
                    void *context)
{
    /* A handler that is called by a later one, and not by the kernel, is not used up. */
    const bool is_once = is_one_shot(&ours->previous) && !is_covered(number, handler);
    const bool is_routine = ours->was_passed_on && number != SIGABRT;
    if (!is_routine) {
        dump(number, ours, info);
        ours->was_passed_on = true;
    }
    if (is_once) {
        call_once(number, ours, handler, info, context);
    } else {
        call(&ours->previous, number, info, context);
    }
    GPROF_KEEP_ERRNO;
    struct sigaction now;
    if (is_routine && sigaction(number, NULL, &now) == 0 && !is_handler(&now)) {
        dump(number, ours, info);
    }
}

static void handle_as(int number, signal_handler *handler, siginfo_t *info, void *context)
{
    struct watched *signal = watched;
    while (signal->number != number) {
        signal++;
    }
    layer *ours = handler == handle ? &signal->first : &signal->again;
    if (is_handler(&ours->previous)) {
        pass_on(number, ours, handler, info, context);
    } else if (ours->previous.sa_handler == SIG_DFL || is_trap(info)) {
        GPROF_KEEP_ERRNO;
        dump(number, ours, info);
        restore_default(number);
        recur(number, info);
    }
}

static void handle(int number, siginfo_t *info, void *context)
{
    handle_as(number, handle, info, context);
}

static void handle_again(int number, siginfo_t *info, void *context)
{
    handle_as(number, handle_again, info, context);
}

static void install(const struct watched *signal, layer *ours, signal_handler *handler)
{
    if (sigaction(signal->number, NULL, &ours->previous) != 0) {
        return;
    }
    ours->entry = gprof_intern_text(signal->name);
    ours->was_passed_on = false;
    ours->shooter = 0;
    ours->has_shot = 0;
    /* The host's handler runs under the mask and flags that it asked for. */
    struct sigaction action = ours->previous;
    action.sa_sigaction = handler;
    action.sa_flags = (int)((unsigned)action.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    if (!is_handler(&ours->previous)) {
        action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    }
    ours->is_installed = sigaction(signal->number, &action, NULL) == 0;
}

/* A handler that came after ours may chain to it, so ours then stays where it is. */
static void uninstall(int number, layer *ours, signal_handler *handler)
{
    if (is_on_top(number, handler)) {
        sigaction(number, &ours->previous, NULL);
        ours->is_installed = false;
    }
}

void gprof_signals_reclaim(void)
{
    for (struct watched *signal = watched; signal < watched + GPROF_COUNT(watched); signal++) {
        struct sigaction now;
        if (signal->again.is_installed || sigaction(signal->number, NULL, &now) != 0) {
            continue;
        }
        const bool hides_ours = is_handler(&now) && now.sa_sigaction != handle &&
                                (signal->number == SIGABRT || is_one_shot(&now));
        if (hides_ours && !atomic_exchange(&signal->again.is_installed, true)) {
            install(signal, &signal->again, handle_again);
        }
    }
}

void gprof_signals_watch(bool on)
{
    for (struct watched *signal = watched; signal < watched + GPROF_COUNT(watched); signal++) {
        struct sigaction now;
        if (!on) {
            uninstall(signal->number, &signal->again, handle_again);
            uninstall(signal->number, &signal->first, handle);
        } else if (sigaction(signal->number, NULL, &now) == 0 &&
                   (!signal->first.is_installed || !is_handler(&now))) {
            install(signal, &signal->first, handle);
        }
    }
}
