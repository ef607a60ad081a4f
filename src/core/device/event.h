/* The event bus: backends say what the driver does, in neutral terms, and subscribers listen.
 *
 * Events run on the thread that caused them, under no lock, and are valid during the call. A
 * subscriber may still get one just after it was turned off. */
#ifndef GPROF_CORE_DEVICE_EVENT_H
#define GPROF_CORE_DEVICE_EVENT_H

#include "core/device/services.h"
#include "core/record/registry.h"
#include "core/record/thread.h"

/* What subscribers need of the backends, which hook no more than that. Allocations, objects and
 * devices are reported always. */
enum {
    GPROF_NEED_CALLS = 1 << 0,       /* call */
    GPROF_NEED_COMMANDS = 1 << 1,    /* submit, submitted, retire, ended, fault */
    GPROF_NEED_TIMING = 1 << 2,      /* complete, for each command whose `wants_timing` was set */
    GPROF_NEED_STALLS = 1 << 3,      /* stall */
    GPROF_NEED_RESOURCES = 1 << 4,   /* a launch's local and private bytes */
    GPROF_NEED_ARGUMENTS = 1 << 5,   /* a launch's arguments */
    GPROF_NEED_BUFFERS = 1 << 6,     /* the services, and programs built with argument info */
    GPROF_NEED_ALLOCATIONS = 1 << 7, /* no allocation may be missed: a backend that did says so */
    GPROF_NEED_OBJECTS = 1 << 8      /* object, also for those made at each launch, as events are */
};

/* A driver call that has returned. core/calls/schema.h says how words and data hold its arguments.
 */
typedef struct gprof_call_event {
    uint32_t function;
    uint32_t word_count;
    uint64_t start_ticks;
    uint64_t end_ticks;
    int32_t status;
    bool failed;
    const struct gprof_function *definition;
    uint64_t *words; /* the first GPROF_CALL_HEAD_WORDS are left free for the recorder */
    const uint8_t *data;
    size_t data_size;
} gprof_call_event;

/* What subscribers note about a command in `submit`, to find it again in `complete`. A backend only
 * copies it, whole, from the one event to the other. */
typedef struct gprof_command_tag {
    _Alignas(4) uint16_t budget_class; /* the class that it was drawn from, plus one; or 0 */
    uint8_t busy_device;               /* the counters' place for its device, plus one; or 0 */
    bool is_unrecorded;                /* the trace lacks its submission, so must lack its end */
    uint32_t budget_weight : 8; /* see gprof_budget_weight_of(); 0 if the budget was not asked */
    uint32_t metered_op : 24;   /* the metrics' key for its op; 0 if they did not count it */
} gprof_command_tag;

/* Where the host was when it issued a command that the backend reports later, on any thread. */
typedef struct gprof_origin {
    uint64_t step;  /* or GPROF_NO_STEP */
    gprof_entry op; /* 0, or a name in the registry: never a thread's GPROF_LOCAL_NAME */
    uint32_t phase;
    uint32_t tid;
    gprof_entry path; /* of the ranges that were open when a graph's node was made; or 0 */
    /* Its tag starts as that of the replay that held it, and it is recorded and weighed as that
     * was, whatever the switches are by now. */
    bool inherits_tag;
} gprof_origin;

/* As a command's `in_bulk`: a replay whose commands are known only by timing it. */
#define GPROF_BULK_UNKNOWN UINT16_MAX

/* A kernel, transfer or other command. The same struct goes to `submit`, before the driver has it,
 * so that it is on record if it hangs or kills the process, and then to `submitted`.
 *
 * A backend may first hear of a command when it has run, as with the kernels of a graph. It then
 * numbers the command, and raises `submit`, `submitted` and `complete` in a row, with an `origin`
 * and no arguments. */
typedef struct gprof_command_event {
    uint64_t correlation; /* from gprof_new_correlation() */
    uint64_t ticks;       /* as the host began to submit it */
    uint64_t queue;       /* object ids */
    uint64_t context;
    uint64_t sequence; /* from gprof_queue_number() */
    uint64_t parent;   /* with GPROF_FLAG_REPLAYED */
    uint64_t bytes;
    gprof_entry command; /* from gprof_intern_command() */
    gprof_entry device;
    uint32_t kind;  /* GPROF_RECORD_KERNEL, _COPY or _COMMAND */
    uint32_t flags; /* GPROF_FLAG_BLOCKING, _OUT_OF_ORDER, _REPLAYED */
    uint32_t direction;
    bool can_time;
    bool wants_timing; /* a subscriber sets this in `submit`; a `complete` then follows */
    /* Not 0 if the driver times all commands or none, and is slow to change between the two. It
     * then says how many commands this one stands for: 1, or about as many as a replay holds. */
    uint16_t in_bulk;
    int64_t status; /* in `submitted`: non-zero if the driver refused, and nothing follows */
    const gprof_launch_shape *shape; /* of a kernel, unless it is known only in `complete` */
    const gprof_origin *origin;      /* NULL for the emitting thread's own op, phase and step */
    struct gprof_queue *progress;    /* the queue whose id is `queue`, or NULL if it has none */

    const gprof_argument *arguments; /* with GPROF_NEED_ARGUMENTS */
    uint32_t argument_count;
    gprof_command_tag tag;
    const gprof_services *services;
    void *native; /* the backend's own, for its services */
} gprof_command_event;

GPROF_INLINE uint64_t gprof_command_step(const gprof_thread *thread,
                                         const gprof_command_event *command)
{
    return command->origin ? command->origin->step : gprof_thread_step(thread);
}

GPROF_INLINE const char *gprof_command_op_name(const gprof_thread *thread,
                                               const gprof_command_event *command)
{
    return command->origin ? gprof_tables_text(&gprof_registry, command->origin->op)
                           : gprof_thread_op_name(thread);
}

/* A command that was to be timed has ended, which says nothing of any other. The backend also tells
 * the queue, after this event. Times are on CLOCK_MONOTONIC. */
typedef struct gprof_complete_event {
    uint64_t correlation;
    uint64_t queue;
    uint64_t sequence;
    uint64_t bytes;
    gprof_entry command;
    uint32_t flags; /* GPROF_FLAG_TIMED, _FALSE_STAMPS or _FAILED; the times count only if TIMED */
    int64_t status;
    uint64_t queued_ns;
    uint64_t submitted_ns;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t error_ns;               /* how far the mapping to the host's clock may be off */
    const gprof_launch_shape *shape; /* of a kernel whose `submit` had none; else NULL */
    gprof_command_tag tag;           /* as `submit` left it */
    /* How much longer the submitting thread, and the device, took over it than they would without
     * gprof. Both stay 0 unless they were measured, and then the first is at least 1. */
    uint64_t host_cost_ns;
    uint64_t device_cost_ns;
} gprof_complete_event;

/* Every command of the queue, up to this one, has ended. Only core/device/queue.c raises this.
 * Those that were to be timed get their `complete` as well, before or after. */
typedef struct gprof_retire_event {
    uint64_t queue;
    uint64_t sequence;
    struct gprof_queue *progress;
} gprof_retire_event;

/* These commands have ended while an earlier one is still in flight. Only core/device/queue.c
 * raises this. A later `retire` covers them again. */
typedef struct gprof_ended_event {
    uint64_t queue;
    uint64_t first;
    uint64_t last;
    struct gprof_queue *progress;
} gprof_ended_event;

typedef struct gprof_stall_event {
    gprof_stall_cause cause;
    gprof_entry backend;
    gprof_entry name; /* the driver's function */
    uint64_t start_ticks;
    uint64_t end_ticks;
    uint64_t queue;
    uint64_t correlation; /* of a blocking transfer */
    uint64_t own_ns;      /* so much at its end was gprof's work, such as a harvest */
    int64_t status;       /* not 0 if a build failed */
    const char *log;      /* of that build; or NULL */
} gprof_stall_event;

/* Emit `free` before the address can be handed out again, and `alloc` after it was. `kept` says
 * that a live allocation is a runtime's own, which the host could not have freed. */
typedef struct gprof_memory_event {
    uint64_t address; /* the handle or pointer */
    uint64_t bytes;
    uint64_t context;
    gprof_entry backend;
    gprof_entry name; /* "buffer", "image", "svm" and so on */
    gprof_entry device;
    uint32_t flags;  /* GPROF_FLAG_HOST_MEMORY */
    uint32_t space;  /* tells equal addresses of different devices apart; 0 for the host's */
    bool is_pointer; /* kernels reach it at `address`, so a faulting address can be near it */
} gprof_memory_event;

typedef struct gprof_object_event {
    uint64_t id;
    uint64_t handle;
    uint64_t parent;
    gprof_entry backend;
    gprof_entry type; /* "context", "queue", "program", "kernel", "event", "signal" and so on */
    gprof_entry name;
    gprof_entry device;
    bool destroyed;   /* the host holds no more references */
    bool is_internal; /* a runtime, or gprof, made it for itself */
} gprof_object_event;

/* The host has made a queue on this device. */
typedef struct gprof_device_event {
    gprof_entry device;
} gprof_device_event;

/* A device fault, or a command or wait that failed. */
typedef struct gprof_fault_event {
    gprof_entry backend;
    gprof_entry name; /* the error's */
    const char *detail;
    int64_t status;
    uint64_t address; /* 0 where unknown, as are the next two */
    uint64_t queue;
    uint64_t correlation;
    bool fatal; /* the driver aborts the process when this returns */
} gprof_fault_event;

/* X(event, payload) */
#define GPROF_EVENTS(X)                     \
    X(call, const gprof_call_event)         \
    X(submit, gprof_command_event)          \
    X(submitted, const gprof_command_event) \
    X(complete, const gprof_complete_event) \
    X(retire, const gprof_retire_event)     \
    X(ended, const gprof_ended_event)       \
    X(stall, const gprof_stall_event)       \
    X(alloc, const gprof_memory_event)      \
    X(free, const gprof_memory_event)       \
    X(kept, const gprof_memory_event)       \
    X(object, const gprof_object_event)     \
    X(device, const gprof_device_event)     \
    X(fault, const gprof_fault_event)

/* A subscriber. It is on while any of its switches is in force, or while `is_on` says so. */
typedef struct gprof_listener {
    uint64_t profiling;
    uint64_t dump;
    uint32_t needs;
    /* Optional, and called under the switch lock: says which needs it has while its switches are
     * off, and whether it listens then. Call gprof_switch_refresh() when the answer changes. */
    bool (*is_on)(uint32_t *needs);
#define GPROF_EVENT_HANDLER(event, payload) void (*on_##event)(gprof_thread *, payload *);
    GPROF_EVENTS(GPROF_EVENT_HANDLER)
#undef GPROF_EVENT_HANDLER
} gprof_listener;

#define GPROF_LISTENER_LIMIT 32

typedef struct gprof_bus {
#define GPROF_EVENT_MASK(event, payload) _Atomic uint32_t on_##event;
    GPROF_EVENTS(GPROF_EVENT_MASK) /* for each event, a bit for each listener that wants it */
#undef GPROF_EVENT_MASK
    _Atomic uint32_t needs;
    const gprof_listener *listeners[GPROF_LISTENER_LIMIT];
} gprof_bus;

extern GPROF_HIDDEN gprof_bus gprof_the_bus;

/* Rises after each change of who listens to calls, or of which calls the recorder wants. */
extern GPROF_HIDDEN _Atomic uint64_t gprof_call_epoch;

/* Turns the listener at `index` on or off. The caller serialises these. */
void gprof_bus_set(unsigned index, const gprof_listener *listener, bool on);

GPROF_INLINE uint32_t gprof_needs(void)
{
    return GPROF_LOAD(gprof_the_bus.needs);
}

/* gprof_emit_call(thread, &event), gprof_emit_submit(thread, &event) and so on. */
#define GPROF_EVENT_EMITTER(event, payload)                                                      \
    GPROF_INLINE void gprof_emit_##event(gprof_thread *thread, payload *details)                 \
    {                                                                                            \
        uint32_t wanted = atomic_load_explicit(&gprof_the_bus.on_##event, memory_order_acquire); \
        for (; wanted != 0; wanted &= wanted - 1) {                                              \
            gprof_the_bus.listeners[__builtin_ctz(wanted)]->on_##event(thread, details);         \
        }                                                                                        \
    }
GPROF_EVENTS(GPROF_EVENT_EMITTER)
#undef GPROF_EVENT_EMITTER

#endif
