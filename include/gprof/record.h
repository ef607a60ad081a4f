/* Records, as sinks and the trace reader hand them out.
 *
 * Times are nanoseconds on the host's CLOCK_MONOTONIC, device times included. A record comes when
 * what it describes has ended, so starts are not sorted. `name` is never NULL; other texts are
 * NULL where they do not apply. Texts hold the host's bytes, which need not be UTF-8. */
#ifndef GPROF_RECORD_H
#define GPROF_RECORD_H

#include "base.h"

GPROF_BEGIN_DECLS

/* X(constant, name): later versions add kinds at the end, so ignore those you don't know. Each
 * comment names the member of the record's union that the kind uses. */
#define GPROF_RECORD_KINDS(X)                                                                   \
    X(PROCESS, "process")   /* process: always first. name: the command line */                 \
    X(END, "end")           /* end: always last */                                              \
    X(THREAD, "thread")     /* name: the thread's */                                            \
    X(SWITCH, "switch")     /* switches: those in force from here on */                         \
    X(NOTE, "note")         /* name: a fixed code. detail: what is lacking, and what to do */   \
    X(LOSS, "loss")         /* name: the cause. count: how many were lost */                    \
    X(STEP, "step")         /* range */                                                         \
    X(RANGE, "range")       /* range */                                                         \
    X(SPAN, "span")         /* range */                                                         \
    X(MARK, "mark")         /* name, detail */                                                  \
    X(API, "api")           /* call. count: the calls of a collapsed run, else 1 */             \
    X(KERNEL, "kernel")     /* command */                                                       \
    X(COPY, "copy")         /* command: a transfer, fill or mapping of `bytes` */               \
    X(COMMAND, "command")   /* command: any other, such as a barrier or a command buffer */     \
    X(STALL, "stall")       /* stall: the host stood still inside the driver */                 \
    X(DEVICE, "device")     /* device */                                                        \
    X(ALLOC, "alloc")       /* memory: from a driver or, if `pool` is set, from a pool */       \
    X(FREE, "free")         /* memory */                                                        \
    X(RESERVE, "reserve")   /* memory: a pool took a block */                                   \
    X(RELEASE, "release")   /* memory: a pool gave a block back */                              \
    X(LEAK, "leak")         /* memory: an allocation that was still live at the end */          \
    X(OBJECT, "object")     /* object. name: its type. detail: its own name */                  \
    X(COUNTER, "counter")   /* counter */                                                       \
    X(FAULT, "fault")       /* fault. name: the error. detail: in words */                      \
    X(OVERFLOW, "overflow") /* dump. name: the kernel. count: bad values. detail: the tensor */ \
    X(DUMP, "dump")         /* dump. name: the kernel. detail: the reason */                    \
    X(CHECK, "check")       /* dump: as for an overflow, but of every launch, found bad or not */

typedef enum gprof_record_kind {
#define GPROF_RECORD_CONSTANT(constant, name) GPROF_RECORD_##constant,
    GPROF_RECORD_KINDS(GPROF_RECORD_CONSTANT)
#undef GPROF_RECORD_CONSTANT
} gprof_record_kind;

/* Bits of gprof_record.flags. */
#define GPROF_FLAG_CUT 0x1u            /* a flip, or its parent's end, cut part of it off */
#define GPROF_FLAG_UNFINISHED 0x2u     /* not known to have ended: for a command, in flight */
#define GPROF_FLAG_FAILED 0x4u         /* a call, command or build gave an error */
#define GPROF_FLAG_TIMED 0x8u          /* a command's times are the device's */
#define GPROF_FLAG_FALSE_STAMPS 0x10u  /* the device gave impossible times, which were dropped */
#define GPROF_FLAG_BLOCKING 0x20u      /* the host waited for this command */
#define GPROF_FLAG_OUT_OF_ORDER 0x40u  /* the command's queue may overlap its work */
#define GPROF_FLAG_SAMPLED_OUT 0x80u   /* left untimed to keep within the overhead budget */
#define GPROF_FLAG_REPLAYED 0x100u     /* ran inside the command buffer at `command.parent` */
#define GPROF_FLAG_UNMATCHED 0x200u    /* a free of something whose allocation was not recorded */
#define GPROF_FLAG_GAP 0x400u          /* a note about missing or doubtful data */
#define GPROF_FLAG_DESTROYED 0x800u    /* an object's end, not its beginning */
#define GPROF_FLAG_SETS_PHASE 0x1000u  /* a range that began its phase */
#define GPROF_FLAG_DELTA 0x2000u       /* a counter's value is the change since its last sample */
#define GPROF_FLAG_HOST_MEMORY 0x4000u /* an allocation that the host's memory backs */
#define GPROF_FLAG_INTERNAL 0x8000u    /* an object that a runtime such as HIP made for itself */
#define GPROF_FLAG_NO_WORK 0x10000u    /* a command, such as a barrier, that only orders others */
#define GPROF_FLAG_MAY_NOT_MOVE \
    0x80000u /* a mapping or migration: its bytes may be there already */

/* Bits of gprof_record.call.traits. */
#define GPROF_CALL_ENQUEUES 0x1u
#define GPROF_CALL_WAITS 0x2u
#define GPROF_CALL_POLLS 0x4u
#define GPROF_CALL_BUILDS 0x8u
#define GPROF_CALL_ALLOCATES 0x10u
#define GPROF_CALL_DEPRECATED 0x20u

/* Bits of gprof_record.dump.values. */
#define GPROF_FOUND_NAN 0x1u
#define GPROF_FOUND_PLUS_INF 0x2u
#define GPROF_FOUND_MINUS_INF 0x4u
#define GPROF_FOUND_LEFT 0x8u /* they were in its output before, and it may have rewritten them */

typedef enum gprof_direction {
    GPROF_DIRECTION_NONE = 0, /* a fill, an unmapping, or not known */
    GPROF_DIRECTION_TO_DEVICE = 1,
    GPROF_DIRECTION_TO_HOST = 2,
    GPROF_DIRECTION_ON_DEVICE = 3,
    GPROF_DIRECTION_ON_HOST = 4
} gprof_direction;

typedef enum gprof_stall_cause {
    GPROF_STALL_WAIT = 0,     /* for a queue, an event or a signal */
    GPROF_STALL_TRANSFER = 1, /* a blocking read, write or mapping */
    GPROF_STALL_BUILD = 2,    /* compiling or loading a program */
    GPROF_STALL_ALLOCATION = 3
} gprof_stall_cause;

/* What the check for NaN and Inf made of a launch. The first three get an `overflow` record. */
typedef enum gprof_verdict {
    GPROF_VERDICT_MADE = 0,       /* it wrote bad values that nothing it could read explains */
    GPROF_VERDICT_SUSPECT = 1,    /* it may have made them, or only passed them on */
    GPROF_VERDICT_FIRST_SEEN = 2, /* it wrote some, and one of its inputs was not checked */
    GPROF_VERDICT_CARRIED = 3,    /* it passed on those that it read */
    GPROF_VERDICT_MASK = 4,       /* it wrote only -inf, and evidently meant to */
    GPROF_VERDICT_ABSORBED = 5,   /* it was given bad values, and wrote only finite ones */
    GPROF_VERDICT_CLEAN = 6,
    GPROF_VERDICT_UNCHECKED = 7 /* none was seen, but not every buffer was looked at */
} gprof_verdict;

/* A launch's geometry and resources. All zero unless `device` was on. */
typedef struct gprof_launch_shape {
    uint64_t dimensions;
    uint64_t global[3];
    uint64_t local[3]; /* 0 where the driver chose */
    uint64_t offset[3];
    uint64_t local_bytes; /* local (group) memory of a work-group */
    uint64_t private_bytes;
    /* What the compiler gave the kernel, and how many it had to keep in memory for want of more.
     * All are 0 where the driver does not say. */
    uint32_t vector_registers; /* of a work-item */
    uint32_t scalar_registers; /* of a wavefront */
    uint32_t vector_spills;
    uint32_t scalar_spills;
} gprof_launch_shape;

typedef struct gprof_record_process {
    const char *host;
    const char *version;    /* of the library that wrote it */
    int64_t rank;           /* -1 if it has none */
    int64_t wall_offset_ns; /* add to a time to get CLOCK_REALTIME */
} gprof_record_process;

typedef struct gprof_record_end {
    uint32_t complete;       /* closed, and each count below but the clock's is 0 */
    uint32_t closed;         /* the process ended the recording itself */
    uint64_t lost;           /* records */
    uint64_t lost_endings;   /* completions and range ends: their records come untimed or open */
    uint64_t unfinished;     /* commands in flight */
    uint64_t gaps;           /* notes with GPROF_FLAG_GAP */
    uint64_t clock_error_ns; /* the largest uncertainty of a device time */
} gprof_record_end;

typedef struct gprof_record_range {
    uint64_t id;     /* unique in the trace */
    uint64_t parent; /* the id of the enclosing range on its thread, or 0 */
    uint64_t flops;  /* and `bytes` in the record */
    uint64_t gap_ns; /* of a step: since its thread's previous step ended */
    uint32_t depth;
    uint32_t end_tid; /* the thread that ended a span */
    /* Of a range begun directly inside an adopted context: the id of the range that the context was
     * captured in, on any thread. 0 if there is none, or if it was not recorded. */
    uint64_t origin;
    /* How much of a range or step was spent suspended, while its thread did other work. Such a one
     * may overlap others of its thread without nesting. */
    uint64_t suspended_ns;
} gprof_record_range;

typedef struct gprof_record_call {
    int64_t status;    /* the driver's error code */
    uint32_t function; /* the same for one name throughout a trace */
    uint32_t traits;
    /* The call as it was captured. The gprof_call_*() functions decode it. */
    uint32_t definition;
    uint32_t word_count;
    const uint64_t *words;
    const uint8_t *data;
    size_t data_size;
} gprof_record_call;

/* Without GPROF_FLAG_TIMED, the record's start and end both equal `enqueue_ns`. */
typedef struct gprof_record_command {
    uint64_t enqueue_ns; /* when the host began to submit it */
    uint64_t queued_ns;  /* the driver's stamps */
    uint64_t submitted_ns;
    uint64_t kernel_id; /* hashes program, build options and name: group by this */
    uint64_t queue;     /* object ids */
    uint64_t context;
    uint64_t parent;    /* the correlation of the command buffer that holds it, or 0 */
    uint64_t range;     /* the id of its op's range, if that was recorded */
    uint64_t weight;    /* timed at random, it stands for this many launches; else 1 */
    int64_t status;     /* the driver's error code, with GPROF_FLAG_FAILED */
    uint32_t type;      /* the driver's own command or packet type */
    uint32_t direction; /* a gprof_direction */
    uint32_t device;    /* from 1; 0 if unknown */
    const char *device_name;
    gprof_launch_shape shape;
    /* How much longer the submitting thread, and the device, took over it than they would without
     * gprof. Both are 0 if that is not known; if it is, the first is at least 1. */
    uint64_t host_cost_ns;
    uint64_t device_cost_ns;
    uint64_t clock_error_ns; /* how far its times may be off against the host's */
} gprof_record_command;

/* A build that failed has GPROF_FLAG_FAILED, and the start of its log as the record's `detail`. */
typedef struct gprof_record_stall {
    uint64_t queue;  /* the one waited for, or 0 */
    uint32_t cause;  /* a gprof_stall_cause; `name` is the driver's function */
    uint64_t own_ns; /* so much at its end was gprof's work, not the driver's */
    int64_t status;  /* the driver's error code, with GPROF_FLAG_FAILED */
} gprof_record_stall;

typedef struct gprof_record_device {
    uint32_t id;
    const char *type; /* "gpu", "cpu", "accelerator" or "other" */
    const char *vendor;
    const char *platform;
    const char *version;
    const char *driver;
    uint64_t compute_units;
    uint64_t clock_mhz;
    uint64_t memory_bytes;
    uint64_t local_bytes;
    uint64_t max_group_size;
    uint64_t wave_size;      /* 0 if unknown */
    uint64_t unified_memory; /* 1 if it shares the host's */
    const char *graph; /* its word for launches recorded once and replayed: "a command buffer" */
} gprof_record_device;

/* `name` is the tensor's, or the sort of memory: "buffer", "image", "svm" and so on. */
typedef struct gprof_record_memory {
    uint64_t id;      /* the same on an allocation and on its free or leak */
    uint64_t address; /* the handle or pointer */
    uint64_t offset;
    uint64_t live_bytes; /* after this record: of all drivers, or this pool's tensors or blocks */
    uint64_t pool_id;    /* 0 for a driver's allocation */
    const char *pool;
    const char *alloc_op; /* where it was allocated */
    uint64_t alloc_step;
    uint64_t context;
    uint32_t device; /* 0 where a context, not a device, owns it */
    const char *device_name;
} gprof_record_memory;

typedef struct gprof_record_object {
    uint64_t id; /* never reused, even when the handle is */
    uint64_t handle;
    uint64_t parent; /* the id of its context or program, or 0 */
    uint32_t device; /* 0 if it has none */
    const char *device_name;
} gprof_record_object;

typedef struct gprof_record_counter {
    int64_t value;
    const char *category;
    const char *unit;
} gprof_record_counter;

typedef struct gprof_record_fault {
    int64_t status; /* the driver's code, or a signal's number */
    uint64_t address;
    uint64_t queue;
} gprof_record_fault;

typedef struct gprof_record_dump {
    const char *path; /* its folder; NULL if none was written */
    uint64_t index;   /* of an overflow's first bad value */
    /* The rest is of overflows and checks. */
    uint32_t verdict;      /* a gprof_verdict */
    uint32_t values;       /* which kinds of bad value it wrote: GPROF_FOUND_* */
    uint64_t chain;        /* equal on the launches that bad values went through; else 0 */
    const char *ranges;    /* the open ranges, outermost first, with "/" between them */
    const char *evidence;  /* why it got this verdict */
    const char *unchecked; /* why the launch, or a buffer of it, was not checked; else NULL */
} gprof_record_dump;

typedef struct gprof_record_switches {
    uint64_t profiling;
    uint64_t dump;
} gprof_record_switches;

/* A trace's names and tables. */
typedef struct gprof_tables gprof_tables;

/* A range's name, and through `parent` those of the ranges around it, on any thread that it has
 * adopted a context from. Equal paths of one trace have one address, which lasts until its end. */
typedef struct gprof_path {
    const struct gprof_path *parent; /* NULL for an outermost range */
    const char *name;
    const char *detail; /* NULL, unless gprofctl was asked to tell ranges apart by it */
    uint32_t id;        /* counts from 1 in each trace */
    uint32_t depth;     /* the number of names */
    uint32_t flags;     /* GPROF_FLAG_CUT: it is "(other)", for ranges that found no room */
} gprof_path;

typedef struct gprof_record {
    uint32_t size; /* sizeof(gprof_record) in the library */
    uint32_t kind; /* a gprof_record_kind */
    uint32_t flags;
    uint32_t phase; /* a gprof_phase */
    uint32_t pid;
    uint32_t tid;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t step;        /* or GPROF_NO_STEP */
    uint64_t correlation; /* equal on a call and its device work; else 0 */
    uint64_t bytes;
    uint64_t count;
    const char *name;
    const char *op; /* the innermost range at submission */
    const char *detail;
    const char *backend; /* "opencl", "hsa", or what a runtime calls its own */
    const gprof_tables *tables;
    uint64_t stack; /* the call stack's number in the trace, or 0 */
    union {
        gprof_record_process process;
        gprof_record_end end;
        gprof_record_switches switches;
        gprof_record_range range;
        gprof_record_call call;
        gprof_record_command command;
        gprof_record_stall stall;
        gprof_record_device device;
        gprof_record_memory memory;
        gprof_record_object object;
        gprof_record_counter counter;
        gprof_record_fault fault;
        gprof_record_dump dump;
        uint64_t room[32]; /* members may grow to this size, so that `path` stays in place */
    };
    const gprof_path *path; /* it ends in `op`, or in a range's own name; NULL outside any range */
} gprof_record;

/* The names that exports use. Static strings; NULL for an unknown value and for no phase. */
GPROF_API const char *gprof_record_kind_name(uint32_t kind) GPROF_OR(NULL);
GPROF_API const char *gprof_phase_name(uint32_t phase) GPROF_OR(NULL);

GPROF_END_DECLS

#endif
