/* Streams, each of which is one of the kit's queues, and asking the driver whether they are idle.
 */
#ifndef GPROF_CUDA_OBJECTS_STREAM_H
#define GPROF_CUDA_OBJECTS_STREAM_H

#include "backends/cuda/objects/context.h"

/* It is the `native` of its queue, and lives as long as that has a pin. */
typedef struct gprof_cu_stream {
    gprof_queue *queue;
    gprof_cu_context *context;
    gprof_cu_handle handle; /* never NULL: the default streams have handles of their own */
    uint64_t key;
    uintptr_t owner;           /* the thread pointer, if it is a thread's default stream */
    _Atomic uint64_t epoch;    /* see gprof_cu_streams_doubt() */
    _Atomic bool is_gone;      /* the handle may no longer be used */
    _Atomic bool has_own_pin;  /* which it keeps until it is gone and idle */
    _Atomic uint64_t stuck_at; /* a dump has given up waiting for the command with this number */

    /* An event of gprof's behind so many commands, or NULL. They belong to whoever probes. */
    _Atomic gprof_cu_handle marker;
    uint64_t marked;
} gprof_cu_stream;

/* services.c defines these. They also tell this backend's queues from the others'. */
extern GPROF_HIDDEN const gprof_services gprof_cu_services;

#define GPROF_CU_EACH_STREAM(queue) \
    for (gprof_queue *queue = NULL; ((queue) = gprof_queue_next(queue, &gprof_cu_services));)

/* Whether work that is given to this stream now would go into a graph, and not run. Ask this first:
 * most other questions about such a stream spoil its capture. */
bool gprof_cu_is_capturing(gprof_cu_handle handle);

/* `context` is the calling thread's. NULL if the handle is no stream. */
gprof_cu_stream *gprof_cu_stream_of(gprof_thread *thread, gprof_cu_handle context,
                                    gprof_cu_handle handle);

/* Rises whenever a handle may have come to mean another stream, or a stream to be captured. While
 * it stays the same, what the last two gave for a handle holds, and the driver need not be asked.
 */
extern GPROF_HIDDEN _Atomic uint64_t gprof_cu_streams_version;

/* As gprof_cu_stream_of(), but only if it has had a command. */
gprof_cu_stream *gprof_cu_stream_find(gprof_cu_handle context, gprof_cu_handle handle);

/* Call it before the driver destroys the stream. Its work goes on, and a marker behind that work
 * tells of its end. */
void gprof_cu_stream_is_destroyed(gprof_thread *thread, gprof_cu_handle context,
                                  gprof_cu_handle handle);

/* The stream's handle may no longer be used. */
void gprof_cu_stream_ends(gprof_thread *thread, gprof_cu_stream *stream);

/* The calling thread ends, and with it its default streams. */
void gprof_cu_thread_streams_end(void);

/* No stream is probed between these two, since any may join a capture at any moment. */
void gprof_cu_capture_begins(void);
void gprof_cu_capture_ends(void);

bool gprof_cu_any_capture(void);

/* Retires the stream's commands if the driver says that it is idle. It never waits for the device.
 * If `may_mark`, it puts an event behind a busy stream's work, which later probes look at. */
void gprof_cu_stream_probe(gprof_thread *thread, gprof_cu_stream *stream, bool may_mark);

/* Probes every stream, and closes those that are done with. */
void gprof_cu_streams_probe(gprof_thread *thread);

/* True if none has work in flight that may yet be seen to end. */
bool gprof_cu_streams_are_done(void);

/* Call this before the callbacks close. A handle may then be destroyed unheard, so no stream is
 * asked again until gprof_cu_streams_doubt() has forgotten them. */
void gprof_cu_streams_leave_alone(void);

/* Streams may be destroyed unseen while CUPTI is not ours, so from here on no handle is used until
 * the host has used it again. If `may_close`, no callback is running, and streams are closed unless
 * they are worth keeping for the next time. With a thread, the trace is told that they are no
 * longer followed, so that none seems to have leaked. */
void gprof_cu_streams_doubt(gprof_thread *thread, bool may_close);

#endif
