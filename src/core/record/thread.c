#include "core/record/thread.h"

#include "core/base/error.h"
#include "core/base/lock.h"
#include "core/base/worker.h"
#include "core/record/note.h"
#include "core/record/recorder.h"
#include "core/record/shortcut.h"

#include <assert.h>
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#define CORRELATION_BLOCK 4096

static gprof_thread signal_thread;
static atomic_flag signal_thread_taken = ATOMIC_FLAG_INIT;

/* An empty slot has a state that no thread ever owns, which spares the hot path a test for NULL. */
#define NOBODY (&signal_thread)

__extension__ gprof_thread *_Atomic gprof_thread_cache[1 << GPROF_THREAD_CACHE_BITS] = {
    [0 ...(1 << GPROF_THREAD_CACHE_BITS) - 1] = NOBODY};
_Atomic uint64_t gprof_open_steps;
_Atomic uint64_t gprof_switch_epoch;
_Alignas(64) _Atomic uint64_t gprof_epoch = GPROF_EPOCH_STEP;

gprof_thread *_Atomic gprof_threads[GPROF_THREAD_LIMIT];
static _Atomic uint32_t thread_count;
static gprof_thread *unused;

static pthread_key_t key;
static bool has_key;
static void (*_Atomic fork_handler)(void);
static void (*_Atomic visitor)(gprof_thread *thread);
static _Thread_local pid_t stands_in_for;

gprof_local_slot gprof_local_register(void)
{
    static _Atomic size_t next = GPROF_LOCAL_BACKENDS;
    const size_t index = next++;
    assert(index < GPROF_LOCAL_COUNT);
    return offsetof(gprof_thread, locals) + index * sizeof(gprof_local);
}

static void release_locals(gprof_thread *thread)
{
    for (size_t i = 0; i < GPROF_LOCAL_COUNT; i++) {
        if (thread->locals[i].release) {
            thread->locals[i].release(thread->locals[i].data);
            thread->locals[i].release = NULL;
            thread->locals[i].data = NULL;
        }
    }
}

static void put_aside(gprof_thread *thread)
{
    gprof_shortcut_give_up(thread);
    gprof_thread_set_step(thread, GPROF_NO_STEP);
    thread->op = 0;
    thread->phase = 0;
    thread->depth = 0;
    thread->adoptions = 0;
    thread->in_call = 0;
    thread->in_hook = 0;
    thread->muted = 0;
    thread->correlation = 0;
    thread->stream.may_not_wait = 0;
    thread->owner = 0;

    gprof_lock(GPROF_LOCK_THREADS);
    thread->next_unused = unused;
    unused = thread;
    gprof_unlock(GPROF_LOCK_THREADS);
}

static void thread_ended(void *state)
{
    gprof_thread *thread = state;
    /* A module's clean-up may still look for this thread's state. */
    pthread_setspecific(key, thread);
    release_locals(thread);
    gprof_stream_end(&thread->stream);
    pthread_setspecific(key, NULL);
    put_aside(thread);
}

static void forget_page(gprof_stream *stream)
{
    stream->page = NULL;
    stream->hold.limit = 0;
    stream->hold.state = 0;
    stream->repeats = 0;
    stream->id = 0;
}

static void after_fork_in_child(void)
{
    GPROF_KEEP_ERRNO;
    gprof_locks_forked();
    gprof_workers_forked();
    gprof_begin_session();
    gprof_recorder_forked();

    forget_page(&signal_thread.stream);
    for (uint32_t i = 0; i < thread_count; i++) {
        gprof_thread *thread = gprof_threads[i];
        forget_page(&thread->stream);
        if (thread->owner == gprof_thread_pointer()) {
            release_locals(thread);
            thread->stream.tid = (uint32_t)gettid();
        } else if (thread->owner != 0) {
            release_locals(thread);
            put_aside(thread);
        }
    }
    if (fork_handler) {
        fork_handler();
    }
}

#pragma weak _DYNAMIC /* a program that is linked statically has none */

/* False for the shared library, and for most programs. */
static bool may_be_unloaded(void)
{
    for (const ElfW(Dyn) *entry = _DYNAMIC; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_FLAGS_1) {
            return !(entry->d_un.d_val & (DF_1_NODELETE | DF_1_PIE));
        }
    }
    return true;
}

/* Our threads and destructors must not outlive their code, even in a plugin that is unloaded. The
 * loader is asked only if need be: a constructor may hold its lock and wait for this thread. */
static void pin_library(void)
{
    Dl_info info;
    if (may_be_unloaded() && dladdr(&key, &info) &&
        !dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) {
        dlerror(); /* it is the main program: leave no error for the host to find */
    }
}

static void interrupt_all(void)
{
    for (uint32_t i = 0; i < thread_count; i++) {
        gprof_threads[i]->stream.hold.limit = 0;
    }
}

static void set_up_process(void)
{
    GPROF_KEEP_ERRNO;
    gprof_clock_setup();
    gprof_rings_on_interrupt(interrupt_all);
    has_key = pthread_key_create(&key, thread_ended) == 0;
    pthread_atfork(gprof_lock_all, gprof_unlock_all, after_fork_in_child);
}

void gprof_process_setup(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic bool is_set_up;
    if (!is_set_up) {
        /* A handler that interrupted the once, and called gprof, would wait for it for ever. */
        gprof_hold_signals();
        gprof_hold_cancellation();
        pthread_once(&once, set_up_process);
        gprof_release_cancellation();
        gprof_release_signals();
        is_set_up = true;
    }

    /* Outside the once, since it takes the dynamic loader's lock, which our caller may wait for. */
    static atomic_flag pinned = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&pinned)) {
        GPROF_KEEP_ERRNO;
        pin_library();
    }
}

void gprof_on_fork(void (*child)(void))
{
    fork_handler = child;
}

static gprof_thread *take_state(void)
{
    gprof_lock(GPROF_LOCK_THREADS);
    gprof_thread *thread = unused;
    if (thread) {
        unused = thread->next_unused;
    } else if (thread_count < GPROF_THREAD_LIMIT) {
        /* On the heap, where a host's leak checker can follow it to what it holds. */
        thread = calloc(1, sizeof *thread);
        if (thread) {
            thread->index = thread_count;
            thread->step = thread->own_step = GPROF_NO_STEP;
            for (uint64_t depth = 0; depth < GPROF_RANGE_DEPTH; depth++) {
                thread->frames[depth].token = (uint64_t)(thread->index + 1) << 48 | depth;
                thread->frames[depth].forms = gprof_brief_forms_at(depth % GPROF_BRIEF_DEPTH);
            }
            gprof_threads[thread->index] = thread;
            thread_count++;
        }
    }
    gprof_unlock(GPROF_LOCK_THREADS);
    return thread;
}

gprof_thread *gprof_thread_find(void)
{
    GPROF_KEEP_ERRNO;
    gprof_process_setup();
    gprof_thread *thread = has_key ? pthread_getspecific(key) : NULL;
    if (!thread) {
        thread = has_key ? take_state() : NULL;
        if (thread && pthread_setspecific(key, thread) != 0) {
            put_aside(thread);
            thread = NULL;
        }
        if (!thread) {
            gprof_note_gap("thread_unrecorded",
                           "a thread's work is missing: no memory for its ring");
            return NULL;
        }
        thread->stream.tid = (uint32_t)(stands_in_for ? stands_in_for : gettid());
        thread->owner = gprof_thread_pointer();
    }

    /* Of two threads that share a slot, the later takes the key's slower way and evicts nobody. */
    const size_t slot = gprof_thread_slot(gprof_thread_pointer());
    const gprof_thread *cached = gprof_thread_cache[slot];
    if (cached->owner == 0 || gprof_thread_slot(cached->owner) != slot) {
        gprof_thread_cache[slot] = thread;
    }
    void (*visit)(gprof_thread *) = visitor;
    if (visit) {
        visit(thread);
    }
    return thread;
}

gprof_thread *gprof_thread_known(void)
{
    gprof_thread *thread = gprof_thread_cached();
    for (uint32_t i = 0; !thread && i < thread_count; i++) {
        thread = gprof_threads[i]->owner == gprof_thread_pointer() ? gprof_threads[i] : NULL;
    }
    return thread;
}

/* A thread that is not in the cache takes the slow way, so the hot path needs no check for this. */
void gprof_threads_visit(void (*visit)(gprof_thread *thread))
{
    visitor = visit;
    for (size_t slot = 0; slot < GPROF_COUNT(gprof_thread_cache); slot++) {
        gprof_thread_cache[slot] = NOBODY;
    }
    gprof_epoch += GPROF_EPOCH_STEP; /* the shortcut's thread then asks for its state too */
    gprof_thread_find();
}

void gprof_thread_stand_in_for(pid_t other)
{
    stands_in_for = other;
}

gprof_thread *gprof_thread_borrow_for_signal(void)
{
    if (atomic_flag_test_and_set(&signal_thread_taken)) {
        return NULL;
    }
    signal_thread.step = GPROF_NO_STEP;
    signal_thread.stream.in_signal = true;
    signal_thread.stream.tid = (uint32_t)gettid();
    return &signal_thread;
}

void gprof_thread_return_from_signal(gprof_thread *thread)
{
    if (thread) {
        gprof_stream_end(&thread->stream);
        atomic_flag_clear(&signal_thread_taken);
    }
}

void gprof_thread_set_step(gprof_thread *thread, uint64_t step)
{
    const bool was_open = GPROF_LOAD(thread->own_step) != GPROF_NO_STEP;
    GPROF_STORE(thread->own_step, step);
    GPROF_STORE(thread->step, step);
    if (step != GPROF_NO_STEP && !was_open) {
        gprof_open_steps += GPROF_OPEN_STEP + thread->index;
    } else if (step == GPROF_NO_STEP && was_open) {
        gprof_open_steps -= GPROF_OPEN_STEP + thread->index;
    }
    gprof_epoch += GPROF_EPOCH_STEP;
}

const char *gprof_thread_op_name(const gprof_thread *thread)
{
    if (thread->op >= GPROF_LOCAL_NAME) {
        return thread->local_names[thread->op - GPROF_LOCAL_NAME];
    }
    return gprof_tables_text(&gprof_registry, thread->op);
}

uint64_t gprof_new_correlation(gprof_thread *thread)
{
    static _Atomic uint64_t next_block;
    if (thread->next_correlation % CORRELATION_BLOCK == 0) {
        thread->next_correlation = atomic_fetch_add(&next_block, CORRELATION_BLOCK);
    }
    thread->correlation = ++thread->next_correlation;
    return thread->correlation;
}

uint64_t gprof_new_object_id(void)
{
    static _Atomic uint64_t last;
    return ++last;
}

uint32_t gprof_new_device_id(void)
{
    static _Atomic uint32_t last;
    return ++last;
}
