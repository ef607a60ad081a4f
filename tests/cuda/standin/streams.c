/* Streams, events and waits: the device's side of the stand-in. */
#include "cuda/standin/standin.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define LATENCY_NS 2000

/* A launch blocks while so many are queued. */
#define QUEUE_DEPTH 1024

typedef struct event {
    stream *of;
    uint64_t count;
} event;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static stream *streams;
static stream *destroyed;
static stream *legacy;
static _Atomic int fault;
static _Atomic int holders;
static _Thread_local stream *own;
static _Thread_local int capture_mode;

uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void advance(stream *its)
{
    for (work *head; !fault && (head = its->oldest);) {
        const uint64_t ready_ns = head->submitted_ns + LATENCY_NS;
        const uint64_t start_ns = ready_ns > its->free_ns ? ready_ns : its->free_ns;
        uint64_t end_ns = 0;
        const int status = run_work(head, start_ns, &end_ns);
        if (status != 0) {
            fault = status == GPROF_CU_NOT_READY ? 0 : status;
            return;
        }
        if (head->record) {
            the_observer()->ended(head->record, start_ns, end_ns);
        }
        its->free_ns = end_ns;
        its->ended++;
        its->oldest = head->next;
        free(head);
    }
}

void standin_lock(void)
{
    pthread_mutex_lock(&lock);
    for (stream *its = streams; its; its = its->next) {
        advance(its);
    }
    for (stream *its = destroyed; its; its = its->next) {
        advance(its);
    }
}

void standin_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* Under the lock. */
static stream *new_stream(void)
{
    static uint32_t last_id;
    stream *its = calloc(1, sizeof *its);
    its->id = ++last_id;
    its->next = streams;
    return streams = its;
}

stream *stream_of(handle given)
{
    pthread_mutex_lock(&lock);
    stream *its = streams;
    if (!given || given == GPROF_CU_LEGACY_STREAM) {
        its = legacy = legacy ? legacy : new_stream();
    } else if (given == GPROF_CU_THREAD_STREAM) {
        its = own = own ? own : new_stream();
    } else {
        while (its && its != given) {
            its = its->next;
        }
    }
    pthread_mutex_unlock(&lock);
    if (!its) {
        abort();
    }
    return its;
}

static void destroy(stream **link)
{
    stream *its = *link;
    *link = its->next;
    its->next = destroyed;
    destroyed = its;
}

void forget_streams(void)
{
    standin_lock();
    while (streams) {
        destroy(&streams);
    }
    legacy = own = NULL;
    fault = 0;
    standin_unlock();
}

static bool has_ended(const stream *its, uint64_t count)
{
    standin_lock();
    const bool answer = its->ended >= count;
    standin_unlock();
    return answer;
}

static uint64_t submitted_to(const stream *its)
{
    standin_lock();
    const uint64_t count = its->submitted;
    standin_unlock();
    return count;
}

int wait_for(stream *its, uint64_t count)
{
    count = count == UINT64_MAX ? submitted_to(its) : count;
    while (!has_ended(its, count) && !fault) {
        nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
    }
    return fault;
}

void standin_await_copies(void)
{
    while (holders != 0) {
        nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
    }
}

int wait_with_driver_held(stream *its)
{
    holders++;
    const int status = wait_for(its, UINT64_MAX);
    holders--;
    return status;
}

int wait_for_all(void)
{
    stream *all[4096];
    size_t count = 0;
    standin_lock();
    for (int list = 0; list < 2; list++) {
        for (stream *its = list ? destroyed : streams; its; its = its->next) {
            all[count] = its;
            count += its->oldest != NULL;
        }
    }
    standin_unlock();
    while (count > 0) {
        wait_for(all[--count], UINT64_MAX);
    }
    return fault;
}

int submit(stream *to, const work *its)
{
    graph *capture = to->capture;
    if (capture) {
        add_node(capture, its);
        return capture->is_spoilt ? CAPTURE_SPOILT : 0;
    }
    const uint64_t queued = submitted_to(to);
    if (wait_for(to, queued > QUEUE_DEPTH ? queued - QUEUE_DEPTH : 0) != 0) {
        return fault;
    }
    work *copy = malloc(sizeof *copy);
    *copy = *its;
    copy->next = NULL;
    const observer *watcher = the_observer();
    standin_lock();
    copy->submitted_ns = now_ns();
    copy->record = watcher ? watcher->submitted(copy, to->id, current_correlation()) : NULL;
    *(to->oldest ? &to->newest->next : &to->oldest) = copy;
    to->newest = copy;
    to->submitted++;
    standin_unlock();
    return 0;
}

/* Asking after a stream's work spoils its capture and, unless the thread is relaxed, any other. */
static bool spoils_capture(const stream *asked)
{
    bool spoils = false;
    standin_lock();
    for (stream *its = streams; its; its = its->next) {
        if (its->capture && (its == asked || capture_mode != GPROF_CU_CAPTURE_RELAXED)) {
            spoils = its->capture->is_spoilt = true;
        }
    }
    standin_unlock();
    return spoils;
}

int cuThreadExchangeStreamCaptureMode(int *mode)
{
    const int old = capture_mode;
    capture_mode = *mode;
    *mode = old;
    return 0;
}

int cuStreamCreate(handle *made, unsigned flags)
{
    BEGIN_AS(124, WORD(made), flags);
    standin_lock();
    *made = new_stream();
    standin_unlock();
    RETURN(0);
}

int cuStreamDestroy_v2(handle given)
{
    BEGIN(WORD(given));
    const stream *its = stream_of(given);
    standin_lock();
    stream **link = &streams;
    while (*link != its) {
        link = &(*link)->next;
    }
    destroy(link);
    standin_unlock();
    RETURN(0);
}

int cuStreamGetId(handle given, unsigned long long *id)
{
    const stream *its = stream_of(given);
    *id = its->id;
    return its->capture && spoils_capture(its) ? NOT_WHILE_CAPTURING : 0;
}

int cuStreamIsCapturing(handle given, int *status)
{
    BEGIN_AS(499, WORD(given), WORD(status));
    *status = stream_of(given)->capture != NULL;
    RETURN(0);
}

int cuStreamQuery(handle given)
{
    BEGIN(WORD(given));
    stream *its = stream_of(given);
    if (spoils_capture(its)) {
        RETURN(NOT_WHILE_CAPTURING);
    }
    const bool is_idle = has_ended(its, submitted_to(its));
    RETURN(fault ? fault : is_idle ? 0 : GPROF_CU_NOT_READY);
}

int cuStreamSynchronize(handle given)
{
    BEGIN(WORD(given));
    stream *its = stream_of(given);
    RETURN(its->capture && spoils_capture(its) ? NOT_WHILE_CAPTURING : wait_for(its, UINT64_MAX));
}

int cuCtxSynchronize(void)
{
    BEGIN(0);
    RETURN(spoils_capture(NULL) ? NOT_WHILE_CAPTURING : wait_for_all());
}

int cuEventCreate(handle *made, unsigned flags)
{
    BEGIN_AS(118, WORD(made), flags);
    *made = calloc(1, sizeof(event));
    RETURN(0);
}

int cuEventRecord(handle marker, handle given)
{
    BEGIN(WORD(marker), WORD(given));
    stream *its = stream_of(given);
    *(event *)marker = (event){its, submitted_to(its)};
    RETURN(fault);
}

int cuEventSynchronize(handle marker)
{
    BEGIN(WORD(marker));
    const event *its = marker;
    RETURN(its->of ? wait_for(its->of, its->count) : 0);
}

int cuEventQuery(handle marker)
{
    BEGIN(WORD(marker));
    const event *its = marker;
    RETURN(!its->of || has_ended(its->of, its->count) ? 0 : fault ? fault : GPROF_CU_NOT_READY);
}

int cuEventDestroy_v2(handle marker)
{
    BEGIN(WORD(marker));
    free(marker);
    RETURN(0);
}
