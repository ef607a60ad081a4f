/* A runtime's own devices, such as an NPU or a Vulkan path. What it reports here goes wherever an
 * OpenCL or HSA device's work goes. docs/your-device.md is the guide.
 *
 * These start gprof only under `gprofctl run`, and handles stay valid across flips, shutdowns and
 * fork(). Those that return no status cannot fail, and ignore NULL, a struct with no `size`, and a
 * handle that is 0, unknown or destroyed. Zero each struct, then set `size`. Host times are
 * nanoseconds on CLOCK_MONOTONIC. */
#ifndef GPROF_DEVICE_H
#define GPROF_DEVICE_H

#include "context.h"
#include "record.h"

GPROF_BEGIN_DECLS

/* Devices, queues and commands. Declare them at any time, whatever the switches. */

typedef uint64_t gprof_device;
typedef uint64_t gprof_device_queue; /* records bear it as their `queue` */
typedef uint64_t gprof_device_command;

/* Only `name` is required. */
typedef struct gprof_device_info {
    size_t size; /* sizeof(gprof_device_info) */
    const char *name;
    const char *backend; /* your path's name in records, such as "vulkan"; NULL is "custom" */
    const char *type;    /* "gpu", "cpu", "other", or NULL for "accelerator" */
    const char *vendor;
    const char *driver;
    uint64_t compute_units;
    uint64_t clock_mhz;
    uint64_t memory_bytes;
    uint64_t local_bytes;
    uint64_t max_group_size;
    uint64_t wave_size;
    uint64_t unified_memory; /* 1 if it shares the host's memory, and so the host's addresses */

    double ns_per_tick; /* of the device's stamps; 0 if they are host times already */
    uint64_t tick_bits; /* where the stamps wrap; 0 is 64 */

    /* These run under no lock of gprof's, and only for a queue that has not been destroyed.
     * `poll` asks you to report what has finished, without waiting. gprof_flush() calls it, as does
     * the hang watchdog, on a thread of its own. */
    void (*poll)(gprof_device_queue queue, void *user);
    /* The `data`, `overflow` and `exception` dumps need these two, and call them from inside
     * gprof_device_submit() and gprof_device_submitted(). `wait` waits for all that the driver has
     * of the queue, and gives GPROF_ERROR_TIMEOUT if that takes longer. `read` copies the device's
     * memory to the host. Work that they submit is not recorded. */
    gprof_status (*wait)(gprof_device_queue queue, uint64_t timeout_ns, void *user);
    gprof_status (*read)(gprof_device_queue queue, uint64_t address, size_t bytes, void *to,
                         void *user);
    void *user;

    /* If launches can be recorded once and replayed, your word for that, such as "a graph". The
     * report's advice uses it. */
    const char *graph;
} gprof_device_info;

/* Each call declares another device, which lasts as long as the process. After a failure `*device`
 * is 0. Errors: ARGUMENT, LIMIT (128 devices). */
GPROF_API gprof_status gprof_device_declare(const gprof_device_info *info, gprof_device *device)
    GPROF_OR(GPROF_OK);

/* The device's clock read `ticks` at some moment between the two host times. Say so at the start,
 * and about once a second while you report times, so that its drift is followed. Without this,
 * gprof places the clock from when work was submitted and seen to end, which is less exact. */
GPROF_API void gprof_device_sync_clock(gprof_device device, uint64_t ticks, uint64_t before_ns,
                                       uint64_t after_ns) GPROF_OR_NOTHING;

/* The host's time. Async-signal-safe. */
GPROF_API uint64_t gprof_device_host_ns(void) GPROF_OR(0);

#define GPROF_QUEUE_OUT_OF_ORDER 0x1u /* its work may overlap, and end in any order */

/* After a failure `*queue` is 0. Errors: ARGUMENT, LIMIT (no memory). */
GPROF_API gprof_status gprof_device_queue_create(gprof_device device, uint64_t flags,
                                                 gprof_device_queue *queue) GPROF_OR(GPROF_OK);

/* Work that is not known to have ended stays unfinished, unless you complete it later. This waits
 * up to 10 s for a `poll` that another thread is in, so hold no lock that `poll` takes. */
GPROF_API void gprof_device_queue_destroy(gprof_device_queue queue) GPROF_OR_NOTHING;

/* Names a kernel (GPROF_RECORD_KERNEL), a sort of transfer (_COPY) or another command (_COMMAND).
 * `variant` tells apart kernels that share a name, as a hash of their code does. Equal arguments
 * give the same handle. Gives 0 for a bad argument. */
GPROF_API gprof_device_command gprof_device_command_register(gprof_device device,
                                                             gprof_record_kind kind,
                                                             const char *name, uint64_t variant)
    GPROF_OR(0);

/* Work. These take no lock, and return at once while no switch or subscriber wants work. */

/* A kernel's argument, for the dumps: a value if `value` is set, else memory at `address`. */
typedef struct gprof_device_argument {
    const char *name; /* may be NULL, as may `type` */
    const char *type; /* in OpenCL C's words: "float*", "half*", "int" */
    const void *value;
    uint64_t address;
    uint64_t bytes;
    uint64_t role; /* a gprof_tensor_role */
} gprof_device_argument;

#define GPROF_WORK_BLOCKING 0x1u    /* the host waits for it */
#define GPROF_WORK_UNTIMED 0x2u     /* the device cannot time it */
#define GPROF_WORK_ONLY_ORDERS 0x4u /* as a barrier does: the device is idle during it */

typedef struct gprof_device_work {
    size_t size; /* sizeof(gprof_device_work) */
    gprof_device_command command;
    uint64_t flags;                         /* GPROF_WORK_* */
    uint64_t bytes;                         /* of a transfer */
    uint64_t direction;                     /* of a transfer: a gprof_direction */
    const gprof_launch_shape *shape;        /* of a kernel, if it is known yet */
    const gprof_device_argument *arguments; /* dumps take the first 64 */
    size_t argument_count;
    uint64_t parent; /* the `correlation` of the graph's launch that holds it, or 0 */
} gprof_device_work;

/* What gprof must remember of work in flight. You keep it, and may copy or drop it. */
typedef struct gprof_submission {
    uint64_t correlation; /* as in the work's record; 0 if nobody wanted the work */
    uint64_t reserved[11];
} gprof_submission;

/* Call this just before the driver gets the work, which takes this thread's op, phase and step.
 * Non-zero means that it is to be timed, and that you owe it a gprof_device_complete(). With a NULL
 * `submission` it never is. */
GPROF_API int gprof_device_submit(gprof_device_queue queue, const gprof_device_work *work,
                                  gprof_submission *submission) GPROF_OR(0);

/* The driver has taken this thread's last submission or, if `status` is not 0, refused it. The
 * thread's next submission, completion, report or fence implies a call with 0. */
GPROF_API void gprof_device_submitted(int64_t status) GPROF_OR_NOTHING;

/* How work ended. */
typedef struct gprof_device_outcome {
    size_t size;          /* sizeof(gprof_device_outcome) */
    uint64_t start_ticks; /* on the device's clock; both 0 if it was not timed */
    uint64_t end_ticks;
    int64_t status;                  /* your error code if it failed, which is also a fault */
    const char *error;               /* that error's name; may be NULL */
    const gprof_launch_shape *shape; /* of a kernel that was submitted without one */
} gprof_device_outcome;

/* The work has ended. Any thread may say so, in any order; a second call with the same struct is
 * ignored. A NULL `outcome` is a success without times. On an in-order queue, a success also ends
 * all work that reached the driver before it. */
GPROF_API void gprof_device_complete(gprof_submission *submission,
                                     const gprof_device_outcome *outcome) GPROF_OR_NOTHING;

/* Ends many at once. Take a fence when you begin to wait for a queue or hand the driver a batch. It
 * stands for all of the queue's work that the driver has taken. Pass it when that work has ended.
 */
GPROF_API uint64_t gprof_device_fence(gprof_device_queue queue) GPROF_OR(0);
GPROF_API void gprof_device_fence_passed(gprof_device_queue queue, uint64_t fence) GPROF_OR_NOTHING;

/* Reports work that has already ended and was never submitted here, from any thread and in any
 * order. It belongs to `context`, or to no op and step if that is NULL. `enqueue_ns` is when the
 * host issued it; 0 stands for its start. It is recorded if `task_time` was on then, and still is.
 */
GPROF_API void gprof_device_report(gprof_device_queue queue, const gprof_device_work *work,
                                   const gprof_device_outcome *outcome,
                                   const gprof_context *context,
                                   uint64_t enqueue_ns) GPROF_OR_NOTHING;

/* Stalls, faults and memory. */

typedef struct gprof_device_stall {
    size_t size;              /* sizeof(gprof_device_stall) */
    gprof_name name;          /* of your function that waited; 0 is "wait" */
    uint32_t cause;           /* a gprof_stall_cause */
    uint64_t start_ns;        /* a stall with 0 is ignored */
    uint64_t end_ns;          /* 0 is now */
    gprof_device_queue queue; /* the one waited for, or 0 */
    uint64_t correlation;     /* of a blocking transfer, or 0 */
} gprof_device_stall;

/* This thread stood still for the device. That ends no work: pass a fence for that. */
GPROF_API void gprof_device_stalled(gprof_device device,
                                    const gprof_device_stall *stall) GPROF_OR_NOTHING;

typedef struct gprof_device_fault {
    size_t size;        /* sizeof(gprof_device_fault) */
    const char *name;   /* the error's, such as "device lost" */
    const char *detail; /* in words; may be NULL */
    int64_t status;
    uint64_t address; /* 0 where unknown, as are the next two */
    gprof_device_queue queue;
    uint64_t correlation;
} gprof_device_fault;

/* A fault that is not one command's outcome. The exception dumps are written before it returns. */
GPROF_API void gprof_device_faulted(gprof_device device,
                                    const gprof_device_fault *fault) GPROF_OR_NOTHING;

/* Report an allocation after it is made, and a free before the address can be handed out again,
 * whatever the switches. The address is the device's, and is never dereferenced. `sort` says what
 * memory it is; 0 is "buffer". */
GPROF_API void gprof_device_alloc(gprof_device device, uint64_t address, uint64_t bytes,
                                  gprof_name sort) GPROF_OR_NOTHING;
GPROF_API void gprof_device_free(gprof_device device, uint64_t address,
                                 uint64_t bytes) GPROF_OR_NOTHING;

GPROF_END_DECLS

#endif
