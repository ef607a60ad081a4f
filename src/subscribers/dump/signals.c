#include "subscribers/dump/signals.h"

#include "core/error.h"
#include "subscribers/dump/fault.h"
#include "switch/switch.h"

#include <signal.h>

static struct watched {
    int number;
    const char *name;
    gprof_entry entry;
    bool is_installed;
    _Atomic bool was_passed_on; /* to a handler of the host's, and the process has lived on */
    struct sigaction previous;
} watched[] = {
    {.number = SIGSEGV, .name = "SIGSEGV"}, {.number = SIGBUS, .name = "SIGBUS"},
    {.number = SIGILL, .name = "SIGILL"},   {.number = SIGFPE, .name = "SIGFPE"},
    {.number = SIGABRT, .name = "SIGABRT"},
};

/* A second handler of ours, above one that came later and lies above the first. */
static struct watched abort_again = {.number = SIGABRT, .name = "SIGABRT"};
static _Atomic bool is_abort_watched_again;

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* An instruction raised it, and will again when the handler returns. */
static bool is_trap(const siginfo_t *info)
{
    return info && info->si_code > 0;
}

static void dump(const struct watched *signal, const siginfo_t *info)
{
    if (!gprof_dump_on(GPROF_DUMPS_OF_FAULTS)) {
        return;
    }
    const gprof_thread *thread = gprof_thread_cached();
    const bool in_host = thread && thread->next_correlation != 0 && thread->in_hook == 0;
    const gprof_fault_event fault = {
        .name = signal->entry,
        .detail = is_handler(&signal->previous)
                      ? "a signal, passed on to the handler that the process had for it"
                      : "a fatal signal",
        .status = signal->number,
        .address = is_trap(info) ? (uintptr_t)info->si_addr : 0,
    };
    gprof_fault_dump(NULL, in_host ? GPROF_FAULT_HOST_SIGNAL : GPROF_FAULT_SIGNAL, &fault);
}

static void restore_default(int number)
{
    const struct sigaction action = {.sa_handler = SIG_DFL};
    sigaction(number, &action, NULL);
}

/* The host's handler may never return, so the dump comes first. Some runtimes recover from these
 * signals as a matter of course, though, so from the second on it comes only if they give up. */
static void pass_on(struct watched *signal, siginfo_t *info, void *context)
{
    const struct sigaction *previous = &signal->previous;
    const bool is_routine = signal->was_passed_on && signal->number != SIGABRT;
    if (!is_routine) {
        dump(signal, info);
        signal->was_passed_on = true;
    }
    if (previous->sa_flags & SA_RESETHAND) {
        restore_default(signal->number);
    }
    if (previous->sa_flags & SA_SIGINFO) {
        previous->sa_sigaction(signal->number, info, context);
    } else {
        previous->sa_handler(signal->number);
    }
    GPROF_KEEP_ERRNO;
    struct sigaction now;
    if (is_routine && sigaction(signal->number, NULL, &now) == 0 && !is_handler(&now)) {
        dump(signal, info);
    }
}

static void handle_as(struct watched *signal, siginfo_t *info, void *context)
{
    const int number = signal->number;
    if (is_handler(&signal->previous)) {
        pass_on(signal, info, context);
    } else if (signal->previous.sa_handler == SIG_DFL || is_trap(info)) {
        GPROF_KEEP_ERRNO;
        dump(signal, info);
        restore_default(number);
        /* A trap recurs, so that a core file shows it and not this handler. */
        if (!is_trap(info)) {
            raise(number);
        }
    }
}

static void handle(int number, siginfo_t *info, void *context)
{
    struct watched *signal = watched;
    while (signal->number != number) {
        signal++;
    }
    handle_as(signal, info, context);
}

static void handle_again(int number, siginfo_t *info, void *context)
{
    (void)number;
    handle_as(&abort_again, info, context);
}

static void install(struct watched *signal, void (*handler)(int, siginfo_t *, void *))
{
    if (sigaction(signal->number, NULL, &signal->previous) != 0) {
        return;
    }
    signal->entry = gprof_intern_text(signal->name);
    signal->was_passed_on = false;
    /* The host's handler runs under the mask and flags that it asked for. */
    struct sigaction ours = signal->previous;
    ours.sa_sigaction = handler;
    ours.sa_flags = (int)((unsigned)ours.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    if (!is_handler(&signal->previous)) {
        ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    }
    signal->is_installed = sigaction(signal->number, &ours, NULL) == 0;
}

void gprof_signals_reclaim(void)
{
    struct sigaction now;
    if (!is_abort_watched_again && sigaction(SIGABRT, NULL, &now) == 0 && is_handler(&now) &&
        now.sa_sigaction != handle && !atomic_exchange(&is_abort_watched_again, true)) {
        install(&abort_again, handle_again);
    }
}

void gprof_signals_watch(bool on)
{
    struct sigaction top;
    if (!on && sigaction(SIGABRT, NULL, &top) == 0 && top.sa_sigaction == handle_again) {
        sigaction(SIGABRT, &abort_again.previous, NULL);
        is_abort_watched_again = false;
    }
    for (struct watched *signal = watched; signal < watched + GPROF_COUNT(watched); signal++) {
        struct sigaction now;
        if (sigaction(signal->number, NULL, &now) != 0) {
            continue;
        }
        /* A handler that came after ours may chain to it, so ours then stays where it is. */
        if (on && (!signal->is_installed || !is_handler(&now))) {
            install(signal, handle);
        } else if (!on && now.sa_sigaction == handle) {
            sigaction(signal->number, &signal->previous, NULL);
            signal->is_installed = false;
        }
    }
}
