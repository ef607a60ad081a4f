#include "subscribers/dump/faults/signal_stack.h"

#include "core/base/error.h"
#include "core/base/worker.h"
#include "core/record/note.h"
#include "core/record/thread.h"

#include <signal.h>
#include <sys/mman.h>

/* The host's handlers with SA_ONSTACK run here too, so it is roomy. Only what is used takes memory.
 */
#define STACK_BYTES GPROF_MIB
#define GUARD_BYTES (64 * GPROF_KIB)

/* Each takes two of the mappings that the kernel allows a process, 65,530 as a rule. */
#define STACK_LIMIT 4096

static _Atomic bool are_wanted;
static _Atomic unsigned stack_count;

/* Stands for the stack of a thread that needs none of ours, or could get none. */
static char no_stack;

static bool is_installed(const char *mapping, const stack_t *now)
{
    return !(now->ss_flags & SS_DISABLE) && now->ss_sp == mapping + GUARD_BYTES;
}

static void release(void *mapping)
{
    stack_t now;
    if (mapping == &no_stack || sigaltstack(NULL, &now) != 0) {
        return;
    }
    /* Disabling fails while a handler is running on it. */
    if (!is_installed(mapping, &now) ||
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0) {
        munmap(mapping, GUARD_BYTES + STACK_BYTES);
        stack_count--;
    }
}

static void *install(void)
{
    stack_t now;
    if (gprof_on_worker() || sigaltstack(NULL, &now) != 0 || !(now.ss_flags & SS_DISABLE)) {
        return &no_stack;
    }
    if (stack_count >= STACK_LIMIT) {
        gprof_note_info(
            "too_many_stacks",
            "over %d threads were alive at once, so a stack overflow in a later one gets no dump",
            STACK_LIMIT);
        return &no_stack;
    }
    char *mapping = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) {
        return &no_stack;
    }
    stack_count++;
    const stack_t ours = {.ss_sp = mapping + GUARD_BYTES, .ss_size = STACK_BYTES};
    if (mprotect(ours.ss_sp, STACK_BYTES, PROT_READ | PROT_WRITE) != 0 ||
        sigaltstack(&ours, NULL) != 0) {
        release(mapping);
        return &no_stack;
    }
    return mapping;
}

/* A host that has put its own in place of ours may yet put ours back, so ours then stays. */
static bool can_go(const char *mapping)
{
    stack_t now;
    return mapping == &no_stack || (sigaltstack(NULL, &now) == 0 && is_installed(mapping, &now) &&
                                    !(now.ss_flags & SS_ONSTACK));
}

static void visit(gprof_thread *thread)
{
    gprof_local *local = &thread->locals[GPROF_LOCAL_SIGNAL_STACK];
    if (are_wanted && !local->data) {
        *local = (gprof_local){install(), release};
    } else if (!are_wanted && local->data && can_go(local->data)) {
        release(local->data);
        *local = (gprof_local){0};
    }
}

void gprof_signal_stacks_provide(bool on)
{
    are_wanted = on;
    gprof_threads_visit(visit);
}

void gprof_signal_stacks_forked(void)
{
    gprof_thread *thread = gprof_thread_known();
    if (thread) {
        visit(thread);
    }
}
