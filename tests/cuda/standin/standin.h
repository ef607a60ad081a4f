/* A stand-in for libcuda and libcupti, for machines without a GPU. It follows what the real ones
 * were seen to do on an H200 with CUDA 13.0, and the tests that pass on it are also run on those.
 *
 * The device has no thread. Whoever calls into either library first lets it catch up with the
 * clock. Its memory is the host's, and its kernels are those of fixture/gpu.c, which it knows by
 * name. */
#ifndef GPROF_TESTS_CUDA_STANDIN_H
#define GPROF_TESTS_CUDA_STANDIN_H

#include "cuda/fixture/calls.h"

#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are a name and a list of parameters */
#define DECLARE(name, parameters) EXPORTED int name parameters;
GPROF_CU_DRIVER_CALLS(DECLARE)
GPROF_CU_NEWER_CALLS(DECLARE)
HOST_CALLS(DECLARE)

enum {
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    INVALID_DEVICE = 101,
    INVALID_IMAGE = 200,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    ILLEGAL_ADDRESS = 700,
    FAILED_ASSERT = 710,
    LAUNCH_FAILED = 719,
    NOT_WHILE_CAPTURING = 900,
    CAPTURE_SPOILT = 901
};

#define WORD(pointer) ((uint64_t)(uintptr_t)(pointer))
#define POINTER(word) ((void *)(uintptr_t)(word))

typedef struct kernel_code {
    const char *name;
    unsigned parameter_count;
    unsigned parameter_bytes; /* of each */
    int registers;
    int shared_bytes;
} kernel_code;

/* A kernel, copy or fill: in a stream, or as a graph's node. */
typedef struct work {
    struct work *next;
    uint32_t kind; /* of its record */
    const kernel_code *kernel;
    gprof_cu_geometry geometry;
    uint64_t parameters[4]; /* of a transfer: to, and from or the value */
    uint64_t bytes;
    uint8_t copy_kind;
    uint64_t node;
    bool is_in_branch; /* inside a conditional node */
    uint64_t submitted_ns;
    void *record;
} work;

/* What CUPTI has done to an executable graph. */
typedef struct tracing {
    unsigned life; /* of the CUPTI that did it */
    bool was_traced;
    bool is_stale;
} tracing;

/* How libcupti watches libcuda. The last three run under the device's lock. */
typedef struct observer {
    void (*call)(uint32_t id, gprof_cupti_call *call);
    void (*resource)(uint32_t id, const gprof_cupti_resource *resource);
    void *(*submitted)(const work *its, uint32_t stream, uint32_t correlation);
    void (*ended)(void *record, uint64_t start_ns, uint64_t end_ns);
    bool (*replays)(tracing *its); /* false if the graph is broken */
} observer;

EXPORTED void standin_observe(const observer *watcher);

/* Takes the device's lock, and lets it catch up. */
EXPORTED void standin_lock(void);
EXPORTED void standin_unlock(void);

/* Returns when no thread is waiting inside a blocking copy. */
EXPORTED void standin_await_copies(void);

/* While a test sets the first, no load of a module ends. */
EXPORTED extern _Atomic bool standin_holds_loads;
EXPORTED bool standin_is_loading(void);

/* The rest is libcuda's own. */

typedef struct graph {
    struct graph *older;
    uint64_t id;
    work *nodes;
    bool is_spoilt;
    bool has_child;
    bool is_branch;
    tracing tracing;
} graph;

typedef struct stream {
    struct stream *next;
    uint32_t id;
    work *oldest;
    work *newest;
    uint64_t submitted;
    uint64_t ended;
    uint64_t free_ns;
    graph *_Atomic capture;
} stream;

/* A call between its two callbacks. */
typedef struct call {
    uint32_t id;
    uint64_t scratch;
    int result;
    gprof_cupti_call data;
} call;

void begin_call(call *its, uint32_t id, const char *name, const void *arguments,
                const char *kernel);
int end_call(call *its, int result);

/* CUPTI's number for a function, from the backend's rows. */
uint32_t id_of(const char *function);

/* Begins a function whose arguments take a word each. It ends with RETURN. */
#define BEGIN_AS(id, ...)                   \
    const uint64_t words[] = {__VA_ARGS__}; \
    call current;                           \
    begin_call(&current, id, __func__, words, NULL)
#define BEGIN(...) BEGIN_AS(id_of(__func__), __VA_ARGS__)
#define RETURN(result) return end_call(&current, result)

void tell_resource(uint32_t id, const void *details);

const observer *the_observer(void);
uint32_t current_correlation(void);

/* It aborts on a stream that has been destroyed, as the real driver may. */
stream *stream_of(handle given);
void forget_streams(void);

/* Queues a copy of the work, or adds it to the stream's capture. */
int submit(stream *to, const work *its);
int wait_for(stream *its, uint64_t count);
int wait_for_all(void);

/* As a blocking copy waits: CUPTI cannot flush meanwhile. */
int wait_with_driver_held(stream *its);
void add_node(graph *to, const work *its);

/* GPROF_CU_MEMORY_PAGEABLE if the driver does not know the address. */
uint32_t memory_type(uint64_t address);

/* Runs the work if it can end by now. Returns 0, GPROF_CU_NOT_READY or a fault. */
int run_work(const work *its, uint64_t start_ns, uint64_t *end_ns);

uint64_t now_ns(void);

#endif
