/* The stand-in for libcupti. With STANDIN_SHARES it is one of 13.2 or later, whose subscribers may
 * allow others; only the first of those gets callbacks and records here.
 *
 * A record takes its place in a buffer at the launch, and gets its times when the work ends. A
 * buffer comes back on another thread, when it is flushed and none of its records lacks its times.
 * A forced flush also returns the others, with zeros for those. */
#include "cuda/standin/standin.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

GPROF_CUPTI_CALLS(DECLARE)
GPROF_CUPTI_NEWER_CALLS(DECLARE)

/* For tests: drops so many of the next records, or moves the stamps of all by so much. */
EXPORTED void standin_drop(unsigned count);
EXPORTED void standin_skew(int64_t ns);

#define RECORD_BYTES 216
#define ID_LIMIT 900

enum {
    INVALID_PARAMETER = 1,
    NO_MORE = 12,
    NOT_COMPATIBLE = 14
};

typedef struct buffer {
    struct buffer *next;
    uint8_t *bytes;
    size_t size;
    size_t used;
    unsigned waiting;
    bool is_returned;
} buffer;

typedef struct place {
    buffer *in;
    gprof_cupti_record *record;
} place;

typedef struct subscriber {
    gprof_cupti_callback callback;
    char name[64];
    bool allows_others;
    _Atomic bool is_on;
} subscriber;

static subscriber subscribers[2];
static _Atomic bool enabled[8][ID_LIMIT];
static pthread_mutex_t flush_lock = PTHREAD_MUTEX_INITIALIZER;

/* Under the device's lock. */
static gprof_cupti_lend lend;
static gprof_cupti_return take_back;
static uint64_t kinds;
static buffer *buffers; /* newest first */
static size_t dropped;
static unsigned to_drop;
static int64_t skew_ns;
static unsigned life; /* each cuptiFinalize() ends one */

static uint64_t read_clock(clockid_t which)
{
    struct timespec now;
    clock_gettime(which, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t clock_lead_ns;

__attribute__((constructor)) static void set_clock(void)
{
    clock_lead_ns = read_clock(CLOCK_REALTIME) - read_clock(CLOCK_MONOTONIC);
}

static void tell(uint32_t domain, uint32_t id, const void *data)
{
    if (subscribers[0].is_on && enabled[domain][id]) {
        subscribers[0].callback(NULL, domain, id, data);
    }
}

static void on_call(uint32_t id, gprof_cupti_call *data)
{
    tell(GPROF_CUPTI_DOMAIN_DRIVER, id, data);
}

static void on_resource(uint32_t id, const gprof_cupti_resource *resource)
{
    tell(GPROF_CUPTI_DOMAIN_RESOURCE, id, resource);
}

static bool make_room(void)
{
    if (buffers && buffers->used + RECORD_BYTES <= buffers->size) {
        return true;
    }
    buffer fresh = {.next = buffers};
    lend(&fresh.bytes, &fresh.size, &(size_t){0});
    if (fresh.bytes) {
        buffers = malloc(sizeof fresh);
        *buffers = fresh;
    }
    return fresh.bytes != NULL;
}

static void *on_submitted(const work *its, uint32_t on, uint32_t correlation)
{
    if (!(kinds >> its->kind & 1)) {
        return NULL;
    }
    if (to_drop != 0 || !make_room()) {
        to_drop -= to_drop != 0;
        dropped++;
        return NULL;
    }
    correlation = its->is_in_branch && !STANDIN_SHARES ? 0 : correlation;
    void *at = memset(buffers->bytes + buffers->used, 0, RECORD_BYTES);
    buffers->used += RECORD_BYTES;
    buffers->waiting++;
    if (its->kernel) {
        const gprof_cu_geometry *size = &its->geometry;
        *(gprof_cupti_kernel *)at = (gprof_cupti_kernel){
            .head = {.kind = its->kind, .registers = (uint16_t)its->kernel->registers},
            .stream = on,
            .grid = {size->grid[0], size->grid[1], size->grid[2]},
            .block = {size->block[0], size->block[1], size->block[2]},
            .shared_bytes = {(uint32_t)its->kernel->shared_bytes, size->shared_bytes},
            .correlation = correlation,
            .name = its->kernel->name,
            .node = its->node};
    } else {
        *(gprof_cupti_transfer *)at = (gprof_cupti_transfer){
            .head = {.kind = its->kind, .copy_kind = its->copy_kind, .bytes = its->bytes},
            .stream = on,
            .correlation = correlation,
            .node = its->node};
    }
    place *made = malloc(sizeof *made);
    *made = (place){buffers, at};
    return made;
}

static void on_ended(void *record, uint64_t start_ns, uint64_t end_ns)
{
    place *its = record;
    if (!its->in->is_returned) {
        its->record->start = start_ns + clock_lead_ns + (uint64_t)skew_ns;
        its->record->end = end_ns + clock_lead_ns + (uint64_t)skew_ns;
    }
    if (--its->in->waiting == 0 && its->in->is_returned) {
        free(its->in);
    }
    free(its);
}

/* A graph that was traced, and whose last replay was not, does not survive cuptiFinalize(). */
static bool on_replay(tracing *its)
{
    if (its->life != life && its->is_stale) {
        return false;
    }
    const bool was_traced = its->life == life && its->was_traced;
    *its = (tracing){life, was_traced || kinds != 0, was_traced && kinds == 0};
    return true;
}

static int subscribe(void **made, gprof_cupti_callback callback, const char *name,
                     bool allows_others)
{
    static const observer watcher = {on_call, on_resource, on_submitted, on_ended, on_replay};
    standin_lock();
    subscriber *its = &subscribers[subscribers[0].is_on];
    const bool may =
        its == subscribers || (allows_others && subscribers[0].allows_others && !its->is_on);
    if (may) {
        if (its->callback != callback) {
            its->callback = callback;
        }
        its->allows_others = allows_others;
        snprintf(its->name, sizeof its->name, "CUPTI for %s", name ? name : "<not provided>");
        its->is_on = true;
        *made = its;
        standin_observe(&watcher);
    }
    standin_unlock();
    return may ? 0 : GPROF_CUPTI_TAKEN;
}

int cuptiSubscribe(void **made, gprof_cupti_callback callback, void *user)
{
    (void)user;
    return subscribe(made, callback, NULL, false);
}

int cuptiSubscribe_v2(void **made, gprof_cupti_callback callback, void *user,
                      gprof_cupti_terms *terms)
{
    (void)user;
    const int result =
        subscribe(made, callback, terms->name,
                  STANDIN_SHARES && terms->size == sizeof *terms && terms->allows_others);
    if (result != 0 && terms->holder) {
        snprintf(terms->holder, terms->holder_capacity, "%s", subscribers[0].name);
    }
    return result;
}

int cuptiUnsubscribe(void *its)
{
    for (size_t i = 0; its == subscribers && i < 8 * (size_t)ID_LIMIT; i++) {
        enabled[i / ID_LIMIT][i % ID_LIMIT] = false;
    }
    ((subscriber *)its)->is_on = false;
    return 0;
}

int cuptiEnableCallback(uint32_t on, void *its, uint32_t domain, uint32_t id)
{
    if (id < ID_LIMIT && its == subscribers) {
        enabled[domain][id] = on;
    }
    return id < ID_LIMIT ? 0 : INVALID_PARAMETER;
}

int cuptiGetVersion(uint32_t *version)
{
    *version = STANDIN_SHARES ? 130200 : 130001;
    return 0;
}

int cuptiGetResultString(int result, const char **text)
{
    *text = result == NOT_COMPATIBLE ? "CUPTI_ERROR_NOT_COMPATIBLE" : "CUPTI_ERROR_UNKNOWN";
    return 0;
}

int cuptiGetGraphNodeId(handle node, uint64_t *id)
{
    *id = ((const work *)node)->node;
    return 0;
}

int cuptiGetGraphExecId(handle executable, uint32_t *id)
{
    *id = (uint32_t)((const graph *)executable)->id;
    return 0;
}

static int read_time(uint64_t *ns)
{
    *ns = read_clock(CLOCK_MONOTONIC) + clock_lead_ns;
    return 0;
}

static int set_callbacks(gprof_cupti_lend given_lend, gprof_cupti_return given_take_back)
{
    standin_lock();
    lend = given_lend;
    take_back = given_take_back;
    standin_unlock();
    return 0;
}

/* Beside a load, the real one may hang. */
static int set_kind(uint32_t kind, bool on)
{
    if (!on && standin_is_loading()) {
        abort();
    }
    standin_lock();
    kinds = (kinds & ~(UINT64_C(1) << kind)) | (uint64_t)on << kind;
    standin_unlock();
    return 0;
}

static int next_record(uint8_t *bytes, size_t used, gprof_cupti_record **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + RECORD_BYTES : bytes;
    *record = (gprof_cupti_record *)next;
    return next < bytes + used ? 0 : NO_MORE;
}

static int count_dropped(size_t *count)
{
    standin_lock();
    *count = dropped;
    dropped = 0;
    standin_unlock();
    return 0;
}

/* A subscriber that allows others may not use the older functions. */
#define OLDER(call) (subscribers[0].is_on && subscribers[0].allows_others ? NOT_COMPATIBLE : (call))

int cuptiGetTimestamp(uint64_t *ns)
{
    return OLDER(read_time(ns));
}

int cuptiActivityRegisterCallbacks(gprof_cupti_lend given_lend, gprof_cupti_return given_take_back)
{
    return OLDER(set_callbacks(given_lend, given_take_back));
}

int cuptiActivityEnable(uint32_t kind)
{
    return OLDER(set_kind(kind, true));
}

int cuptiActivityDisable(uint32_t kind)
{
    return OLDER(set_kind(kind, false));
}

int cuptiActivityGetNextRecord(uint8_t *bytes, size_t used, gprof_cupti_record **record)
{
    return OLDER(next_record(bytes, used, record));
}

int cuptiActivityGetNumDroppedRecords(handle context, uint32_t on, size_t *count)
{
    return context || on ? INVALID_PARAMETER : OLDER(count_dropped(count));
}

static void *deliver(void *list)
{
    for (buffer *its = list, *next; its; its = next) {
        next = its->next;
        take_back(NULL, 0, its->bytes, its->size, its->used);
        free(its);
    }
    return NULL;
}

int cuptiActivityFlushAll(uint32_t flags)
{
    buffer *ready = NULL;
    standin_await_copies();
    pthread_mutex_lock(&flush_lock);
    standin_lock();
    for (buffer **link = &buffers, *its; (its = *link);) {
        if (its->waiting != 0 && flags != GPROF_CUPTI_FLUSH_FORCED) {
            link = &its->next;
            continue;
        }
        *link = its->next;
        buffer *copy = malloc(sizeof *copy);
        *copy = *its;
        copy->next = ready;
        ready = copy;
        its->is_returned = true;
        if (its->waiting == 0) {
            free(its);
        }
    }
    standin_unlock();
    pthread_t thread;
    if (ready && pthread_create(&thread, NULL, deliver, ready) == 0) {
        pthread_join(thread, NULL);
    }
    pthread_mutex_unlock(&flush_lock);
    return 0;
}

/* The real one may crash or hang other threads that use CUDA, so it is for tests to allow. */
int cuptiFinalize(void)
{
    if (!getenv("STANDIN_MAY_FINALIZE")) {
        abort();
    }
    standin_lock();
    life++;
    standin_unlock();
    return setenv("STANDIN_HAS_FINALIZED", "1", 1);
}

void standin_drop(unsigned count)
{
    standin_lock();
    to_drop = count;
    standin_unlock();
}

void standin_skew(int64_t ns)
{
    standin_lock();
    skew_ns = ns;
    standin_unlock();
}

#if STANDIN_SHARES
static gprof_cupti_lend_v2 lend_v2;
static gprof_cupti_return_v2 take_back_v2;

static void lend_newer(uint8_t **bytes, size_t *size, size_t *record_limit)
{
    lend_v2(bytes, size, record_limit, NULL);
}

static void take_back_newer(handle context, uint32_t on, uint8_t *bytes, size_t size, size_t used)
{
    (void)context;
    (void)on;
    take_back_v2(bytes, size, used, NULL);
}

#define NEWER(call) (its == subscribers ? (call) : INVALID_PARAMETER)

int cuptiGetTimestamp_v2(void *its, uint64_t *ns)
{
    return NEWER(read_time(ns));
}

int cuptiActivityRegisterCallbacks_v2(void *its, gprof_cupti_lend_v2 given_lend,
                                      gprof_cupti_return_v2 given_take_back)
{
    lend_v2 = given_lend;
    take_back_v2 = given_take_back;
    return NEWER(set_callbacks(lend_newer, take_back_newer));
}

int cuptiActivityEnable_v2(void *its, uint32_t kind, void *options)
{
    return options ? INVALID_PARAMETER : NEWER(set_kind(kind, true));
}

int cuptiActivityDisable_v2(void *its, uint32_t kind, void *options)
{
    return options ? INVALID_PARAMETER : NEWER(set_kind(kind, false));
}

int cuptiActivityGetNextRecord_v2(void *its, uint8_t *bytes, size_t used,
                                  gprof_cupti_record **record)
{
    return NEWER(next_record(bytes, used, record));
}

int cuptiActivityGetNumDroppedRecords_v2(void *its, handle context, uint32_t on, size_t *count)
{
    return context || on ? INVALID_PARAMETER : NEWER(count_dropped(count));
}
#endif
