#include "core/base/spare_stack.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <ucontext.h>

/* As much as a thread has by default, since the function may load a driver. Only the pages that it
 * touches take memory. */
#define STACK_BYTES ((size_t)8 << 20)

/* setcontext() and not swapcontext(), which prints a warning in a host with AddressSanitizer. The
 * GNU C library passes pointers through makecontext() whole. */
static void run_on(void *stack, ucontext_t *contexts, void (*function)(void *), void *argument)
{
    ucontext_t *here = &contexts[0], *there = &contexts[1];
    getcontext(there);
    there->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    there->uc_link = here;
    makecontext(there, (void (*)(void))function, 1, argument);

    volatile bool has_run = false;
    getcontext(here);
    if (!has_run) {
        has_run = true;
        setcontext(there);
    }
}

void gprof_on_spare_stack(void (*function)(void *argument), void *argument)
{
    /* The two contexts are large too, so they lie above the new stack. */
    const size_t bytes = STACK_BYTES + 2 * sizeof(ucontext_t);
    char *stack = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED) {
        function(argument);
        return;
    }
    run_on(stack, (ucontext_t *)(stack + STACK_BYTES), function, argument);
    munmap(stack, bytes);
}
