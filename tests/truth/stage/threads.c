/* The script's threads take turns: the one that is due first runs, and the clock jumps to then. */
#include "truth/stage/inside.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <utlist.h>

/* As often as gprof's drain would run in real time. */
#define ROUND_NS (100 * MS)

struct truth_thread {
    pthread_t thread;
    sem_t turn;
    uint64_t due_ns;
    void (*script)(const void *argument);
    const void *argument;
    truth_thread *joiner;
    bool has_ended;
    truth_thread *next;
};

static truth_thread main_thread;
static truth_thread *living;
static _Thread_local truth_thread *self;
static uint64_t round_due_ns;

void stage_threads_begin(void)
{
    self = living = &main_thread;
    sem_init(&self->turn, 0, 0);
    stage_clock_join();
    round_due_ns = truth_now() + ROUND_NS;
}

bool stage_is_main_thread(void)
{
    return self == &main_thread;
}

static void advance_to(uint64_t ns)
{
    for (; round_due_ns <= ns; round_due_ns += ROUND_NS) {
        stage_clock_set(round_due_ns);
        stage_harvest();
        STAGE_NEEDS(gprof_flush() == GPROF_OK);
    }
    stage_clock_set(ns);
}

static truth_thread *advance_to_next(void)
{
    truth_thread *first = living;
    for (truth_thread *other = living; other; other = other->next) {
        first = other->due_ns < first->due_ns ? other : first;
    }
    STAGE_NEEDS(first && first->due_ns != UINT64_MAX);
    advance_to(first->due_ns);
    return first;
}

static void await_turn(void)
{
    while (sem_wait(&self->turn) != 0) {
    }
}

void stage_sleep_until(uint64_t ns)
{
    self->due_ns = ns > truth_now() ? ns : truth_now();
    truth_thread *next = advance_to_next();
    if (next != self) {
        sem_post(&next->turn);
        await_turn();
    }
}

void truth_host(uint64_t ns)
{
    stage_sleep_until(truth_now() + ns);
}

static void *run_thread(void *thread)
{
    self = thread;
    stage_clock_join();
    await_turn();
    self->script(self->argument);
    self->has_ended = true;
    if (self->joiner) {
        self->joiner->due_ns = truth_now();
    }
    LL_DELETE(living, self);
    sem_post(&advance_to_next()->turn);
    return NULL;
}

truth_thread *truth_spawn(void (*script)(const void *argument), const void *argument)
{
    truth_thread *thread = calloc(1, sizeof *thread);
    STAGE_NEEDS(thread);
    *thread = (truth_thread){.due_ns = truth_now(), .script = script, .argument = argument};
    sem_init(&thread->turn, 0, 0);
    LL_APPEND(living, thread);
    STAGE_NEEDS(pthread_create(&thread->thread, NULL, run_thread, thread) == 0);
    return thread;
}

void truth_join(truth_thread *thread)
{
    if (!thread->has_ended) {
        thread->joiner = self;
        stage_sleep_until(UINT64_MAX);
    }
    pthread_join(thread->thread, NULL);
    free(thread);
}
