/* What gprof knows of a thread: its ring, and the step and ranges that it is in. */
#ifndef GPROF_CORE_RECORD_THREAD_H
#define GPROF_CORE_RECORD_THREAD_H

#include "core/base/lock.h"
#include "core/base/name_set.h"
#include "core/record/stream.h"

#include <sys/types.h>

#define GPROF_RANGE_DEPTH 128
#define GPROF_THREAD_LIMIT 32768

/* A name that found no room in the registry is numbered this plus its range's depth. */
#define GPROF_LOCAL_NAME ((gprof_entry)1 << 24)

#define GPROF_TOKEN_STEP 256

#define GPROF_EPOCH_STEP 32u
#define GPROF_RANGE_UNRECORDED 1u

/* An open range. */
typedef struct gprof_frame {
    uint64_t token; /* the thread's index + 1 << 48 | how many have had this frame << 8 | depth */
    gprof_entry outer_op;
    uint32_t outer_phase; /* only if it sets the phase */
    uint64_t start;       /* the gprof_epoch in which it began, with flags below GPROF_EPOCH_STEP */
    gprof_brief_forms forms;
} gprof_frame;

/* A frame's path, once it has been asked for. It holds while the frame has this token. */
typedef struct gprof_known_path {
    uint64_t token;
    gprof_entry path;
} gprof_known_path;

/* What a step has done so far, by which the flight recorder tells its kind. */
typedef struct gprof_step_traits {
    gprof_name_set ranges;
    gprof_name_set kernels;
    uint64_t launches;
    uint64_t items; /* work-items, over all launches */
} gprof_step_traits;

/* Modules that keep something for each thread. */
typedef enum gprof_local_id {
    GPROF_LOCAL_CALLS,
    GPROF_LOCAL_DUMPS,
    GPROF_LOCAL_SIGNAL_STACK,
    GPROF_LOCAL_BACKENDS, /* the first of the backends' own */
    GPROF_LOCAL_COUNT = GPROF_LOCAL_BACKENDS + GPROF_BACKEND_LIMIT
} gprof_local_id;

typedef struct gprof_local {
    void *data;
    void (*release)(void *data); /* if set, called as the thread ends, and in a forked child */
} gprof_local;

/* Never freed: when a thread ends, a later one takes this over. */
typedef struct gprof_thread {
    _Atomic uintptr_t owner; /* the thread pointer; 0 while unused */
    _Atomic uint64_t step;   /* of its work: its own, an adopted one, or GPROF_NO_STEP */
    gprof_entry op;
    _Atomic uint32_t phase; /* other threads read it: see gprof_thread_phase() */
    uint32_t depth;
    uint32_t index;

    uint32_t in_call;     /* inside a traced driver call: calls within it are not the host's */
    uint32_t in_hook;     /* inside a backend's hook, likewise */
    uint32_t muted;       /* inside a host's subscriber: nothing raises events */
    uint64_t correlation; /* of the command that the current call submitted, else 0 */
    uint64_t next_correlation;

    uint64_t step_ticks;
    uint64_t step_switches;
    gprof_entry step_kind; /* the name that the host gave its kind, or 0 */
    bool step_recorded;
    uint32_t adoptions;        /* how many of its frames are adopted contexts */
    _Atomic uint64_t own_step; /* the one that it has open, or GPROF_NO_STEP */

    gprof_local locals[GPROF_LOCAL_COUNT];

    struct gprof_thread *next_unused;
    gprof_stream stream;
    union {
        gprof_frame innermost_at[1 + GPROF_RANGE_DEPTH]; /* by the thread's depth, which may be 0 */
        struct {
            gprof_frame no_frame; /* all zero: it began in no epoch */
            gprof_frame frames[GPROF_RANGE_DEPTH];
        };
    };
    uint64_t adopted_steps[GPROF_RANGE_DEPTH]; /* of each of those contexts */
    gprof_known_path paths[GPROF_RANGE_DEPTH];
    gprof_step_traits step_traits;
    bool is_watched; /* its step's ranges go into those traits */
    char local_names[GPROF_RANGE_DEPTH][GPROF_NAME_MAX + 1]; /* untouched pages, as a rule */
} gprof_thread;

/* A backend's slot in every thread's state. It is a byte offset, which needs no scaling. */
typedef size_t gprof_local_slot;

/* Call it once for each backend, before the slot's first use. */
gprof_local_slot gprof_local_register(void);

GPROF_INLINE gprof_local *gprof_thread_local(gprof_thread *thread, gprof_local_slot slot)
{
    return (gprof_local *)((char *)thread + slot);
}

/* Threads are found by their thread pointer. In a shared library that is faster than TLS of the
 * default model, and the fast model can make dlopen() fail. */
#define GPROF_THREAD_CACHE_BITS 10
extern GPROF_HIDDEN gprof_thread *_Atomic gprof_thread_cache[1 << GPROF_THREAD_CACHE_BITS];

/* Stacks lie whole pages apart, so the factor is the golden ratio of the 20 bits above a page's. */
GPROF_INLINE size_t gprof_thread_slot(uintptr_t pointer)
{
    return (uint32_t)pointer * 0x9e377u >> (32 - GPROF_THREAD_CACHE_BITS);
}

/* This thread's state if the cache has it, else NULL. Async-signal-safe. */
GPROF_INLINE gprof_thread *gprof_thread_cached(void)
{
    const uintptr_t pointer = gprof_thread_pointer();
    gprof_thread *thread =
        atomic_load_explicit(&gprof_thread_cache[gprof_thread_slot(pointer)], memory_order_acquire);
    if (!thread) {
        __builtin_unreachable(); /* no slot is ever NULL */
    }
    return GPROF_LIKELY(gprof_equals(&thread->owner, pointer)) ? thread : NULL;
}

/* This thread's state if it has one, cached or not. Async-signal-safe. */
gprof_thread *gprof_thread_known(void);

gprof_thread *gprof_thread_find(void);

/* This thread's state, set up on first use; NULL if memory has run out. Keeps errno. */
GPROF_INLINE gprof_thread *gprof_thread_self(void)
{
    gprof_thread *thread = gprof_thread_cached();
    return GPROF_LIKELY(thread) ? thread : gprof_thread_find();
}

/* A spare state that a signal handler may write records with, since the interrupted thread's may
 * be in the middle of one. NULL if another handler has it. Both are async-signal-safe. */
gprof_thread *gprof_thread_borrow_for_signal(void);
void gprof_thread_return_from_signal(gprof_thread *thread);

/* Rises whenever a switch or any thread's step changes, so one comparison shows that none has. */
extern GPROF_HIDDEN _Atomic uint64_t gprof_epoch;

/* The epoch that the last change of the switches began. */
extern GPROF_HIDDEN _Atomic uint64_t gprof_switch_epoch;

/* How many threads have a step open, times GPROF_OPEN_STEP, plus the sum of their indexes. */
#define GPROF_OPEN_STEP (UINT64_C(1) << 32)
extern GPROF_HIDDEN _Atomic uint64_t gprof_open_steps;

/* By their indexes. */
extern GPROF_HIDDEN gprof_thread *_Atomic gprof_threads[GPROF_THREAD_LIMIT];

void gprof_thread_set_step(gprof_thread *thread, uint64_t step);

/* NULL if there is none, or several. */
GPROF_INLINE const gprof_thread *gprof_only_thread_in_a_step(void)
{
    const uint64_t index = gprof_open_steps - GPROF_OPEN_STEP;
    return GPROF_UNLIKELY(index < GPROF_THREAD_LIMIT) ? gprof_threads[index] : NULL;
}

typedef struct gprof_step_and_phase {
    uint64_t step;
    uint32_t phase;
} gprof_step_and_phase;

/* What this thread's work belongs to. With no step and no adopted context, it takes the step of the
 * only thread that has one open, and that thread's phase unless it has its own. */
GPROF_INLINE gprof_step_and_phase gprof_thread_step_and_phase(const gprof_thread *thread)
{
    gprof_step_and_phase own = {GPROF_LOAD(thread->step), GPROF_LOAD(thread->phase)};
    if (own.step != GPROF_NO_STEP || GPROF_LIKELY(GPROF_LOAD(gprof_open_steps) == 0)) {
        return own;
    }
    const gprof_thread *other = thread->adoptions == 0 ? gprof_only_thread_in_a_step() : NULL;
    if (other) {
        own.step = GPROF_LOAD(other->own_step);
        own.phase = own.phase != 0 ? own.phase : GPROF_LOAD(other->phase);
    }
    return own;
}

GPROF_INLINE uint64_t gprof_thread_step(const gprof_thread *thread)
{
    return gprof_thread_step_and_phase(thread).step;
}

GPROF_INLINE uint32_t gprof_thread_phase(const gprof_thread *thread)
{
    return gprof_thread_step_and_phase(thread).phase;
}

/* The innermost range's name, or NULL. Valid until that range ends. Async-signal-safe. */
const char *gprof_thread_op_name(const gprof_thread *thread);

/* Numbers a command, and leaves the number for the call that is submitting it. */
uint64_t gprof_new_correlation(gprof_thread *thread);

/* Ids from 1, shared by the backends. */
uint64_t gprof_new_object_id(void);
uint32_t gprof_new_device_id(void);

/* The one-time set-up behind every thread's state: the clock, and what fork() and dlclose() need.
 */
void gprof_process_setup(void);

/* Has `child` called in a forked child, after the core has repaired itself. */
void gprof_on_fork(void (*child)(void));

/* Has each thread call `visit` itself: this one now, and the others when they next ask for their
 * state. A thread may call it many times. */
void gprof_threads_visit(void (*visit)(gprof_thread *thread));

/* Has this thread's records bear another's id. Call it before the first. */
void gprof_thread_stand_in_for(pid_t other);

#endif
