#include "core/device/errand.h"

#include "core/base/worker.h"
#include "core/record/thread.h"

#include <errno.h>
#include <stdlib.h>

typedef struct errand {
    void (*run)(void *context);
    void *context;
    _Atomic uint32_t is_done;
    _Atomic bool is_decided; /* set by whichever comes first, the work's end or the deadline */
} errand;

static void *run_errand(void *argument)
{
    errand *work = argument;
    gprof_thread *thread = gprof_thread_self();
    if (thread) {
        thread->muted++;
    }
    work->run(work->context);
    if (thread) {
        thread->muted--;
    }
    gprof_signal(&work->is_done);
    if (atomic_exchange(&work->is_decided, true)) {
        free(work->context);
        free(work);
    }
    return NULL;
}

bool gprof_errand(void (*run)(void *context), void *context, uint64_t deadline_ns)
{
    pthread_t thread;
    errand *work = malloc(sizeof *work);
    if (work) {
        *work = (errand){.run = run, .context = context};
    }
    if (!work || !gprof_spawn(&thread, "gprof-errand", run_errand, work)) {
        free(work);
        free(context);
        errno = EAGAIN;
        return false;
    }
    while (!work->is_done && gprof_await(&work->is_done, 0, deadline_ns)) {
    }
    if (!work->is_done && !atomic_exchange(&work->is_decided, true)) {
        pthread_detach(thread);
        errno = ETIMEDOUT;
        return false;
    }
    pthread_join(thread, NULL);
    free(work);
    return true;
}
