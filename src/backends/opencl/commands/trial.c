/* The trial has queues and a buffer of its own, in the host's context. A fill stands in for a
 * kernel, since an event costs the same on either, and building one would take a large part of a
 * second, load a compiler and write to the user's cache. */
#include "backends/opencl/commands/trial.h"

#include "backends/opencl/commands/stamps.h"

#include <stdlib.h>

enum {
    BATCH = 8,
    REPEATS = 2,
    WORD = 4,
    /* The ballast copies rows of a byte or two, which takes a device long for little memory. */
    FEWEST_ROWS = 1 << 14,
    MOST_ROWS = 1 << 20,
    ROWS_IN_SLICE = 1 << 10
};

#define PATIENCE_NS (250 * GPROF_MS) /* for each wait */
#define POLL_NS (20 * GPROF_US)

typedef struct trial {
    const gprof_cl_table *real;
    cl_command_queue queues[2]; /* without the flag, and with it */
    cl_mem buffers[2];
    size_t rows;
    bool has_failed;
    uint64_t *shortest_ns; /* if set, it follows the durations of the commands that end */
    size_t event_count;
    cl_event events[2 * REPEATS * BATCH + 2];
} trial;

static bool succeeds(trial *self, cl_int status)
{
    self->has_failed |= status != CL_SUCCESS;
    return !self->has_failed;
}

static cl_command_queue queue_for(const trial *self, unsigned way)
{
    return self->queues[(way & GPROF_CL_WITH_FLAG) != 0];
}

/* Returns the command's event, which lasts until the next settle(); NULL if it has none. */
static cl_event submit(trial *self, gprof_cl_cost_sort sort, unsigned way)
{
    static const cl_uint zero;
    cl_command_queue queue = queue_for(self, way);
    cl_event event = NULL;
    cl_event *out = way & GPROF_CL_WITH_EVENT ? &event : NULL;
    if (!self->has_failed &&
        succeeds(self,
                 sort == GPROF_CL_COST_OF_KERNEL
                     ? self->real->clEnqueueFillBuffer(queue, self->buffers[0], &zero, WORD, 0,
                                                       WORD, 0, NULL, out)
                     : self->real->clEnqueueCopyBuffer(queue, self->buffers[0], self->buffers[1], 0,
                                                       0, WORD, 0, NULL, out)) &&
        event) {
        self->events[self->event_count++] = event;
    }
    return self->has_failed ? NULL : event;
}

static void pause_briefly(void)
{
    const struct timespec nap = gprof_timespec(POLL_NS);
    nanosleep(&nap, NULL);
}

static bool has_ended(trial *self, cl_event event)
{
    cl_int status = CL_COMPLETE;
    self->has_failed |= !GPROF_CL_ASK(self->real->clGetEventInfo, &status, event,
                                      CL_EVENT_COMMAND_EXECUTION_STATUS) ||
                        status < 0;
    return status == CL_COMPLETE;
}

/* It polls, since clFinish() would hold the host for as long as anything else holds the device. */
static void await(trial *self, cl_command_queue queue, cl_event last)
{
    if (!last || !succeeds(self, self->real->clFlush(queue))) {
        self->has_failed = true;
    }
    const uint64_t began_ns = gprof_now_ns();
    while (!self->has_failed && !has_ended(self, last)) {
        const uint64_t waited_ns = gprof_now_ns() - began_ns;
        self->has_failed |= waited_ns > PATIENCE_NS;
        if (waited_ns > POLL_NS) {
            pause_briefly();
        }
    }
}

static void release_events(trial *self)
{
    while (self->event_count > 0) {
        cl_event event = self->events[--self->event_count];
        gprof_stamps stamps;
        if (self->shortest_ns && !self->has_failed &&
            gprof_cl_read_stamps(self->real, event, &stamps)) {
            *self->shortest_ns = GPROF_MIN(*self->shortest_ns, stamps.end - stamps.start);
        }
        self->real->clReleaseEvent(event);
    }
}

/* On a busy machine each wait can cost a time slice, so the trial has few. */
static void settle(trial *self)
{
    cl_event plain = submit(self, GPROF_CL_COST_OF_KERNEL, GPROF_CL_WITH_EVENT);
    cl_event timed = submit(self, GPROF_CL_COST_OF_KERNEL, GPROF_CL_WITH_BOTH);
    await(self, self->queues[0], plain);
    await(self, self->queues[1], timed);
    release_events(self);
}

static int by_size(const void *a, const void *b)
{
    const uint64_t first = *(const uint64_t *)a;
    const uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* The ways take turns, so that a change in the machine's speed touches all alike. Whatever disturbs
 * a call makes it slower, so the lower quartile is the steadiest figure. */
static void time_calls(trial *self, gprof_cl_cost_sort sort, uint64_t ns[GPROF_CL_WAYS])
{
    uint64_t samples[GPROF_CL_WAYS][REPEATS * BATCH];
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        for (unsigned way = 0; way < GPROF_CL_WAYS; way++) {
            for (size_t i = 0; i < BATCH; i++) {
                const uint64_t before_ns = gprof_now_ns();
                submit(self, sort, way);
                samples[way][repeat * BATCH + i] = gprof_now_ns() - before_ns;
            }
        }
    }
    settle(self);
    for (unsigned way = 0; way < GPROF_CL_WAYS; way++) {
        qsort(samples[way], GPROF_COUNT(samples[way]), sizeof(uint64_t), by_size);
        ns[way] = samples[way][GPROF_COUNT(samples[way]) / 4];
    }
}

static cl_event submit_ballast(trial *self)
{
    const size_t origin[3] = {0};
    const size_t region[3] = {1, ROWS_IN_SLICE, self->rows / ROWS_IN_SLICE};
    cl_event event = NULL;
    if (!self->has_failed &&
        succeeds(self, self->real->clEnqueueCopyBufferRect(self->queues[1], self->buffers[0],
                                                           self->buffers[1], origin, origin, region,
                                                           2, 0, 2, 0, 0, NULL, &event))) {
        self->events[self->event_count++] = event;
    }
    return event;
}

/* A device runs such small commands faster than a host submits them, so they queue up behind a long
 * one. Timed commands enclose a batch without events, and one with. False if the first began before
 * all were submitted. */
static bool time_batches(trial *self, gprof_cl_cost_sort sort, uint64_t ns[2])
{
    submit_ballast(self);
    cl_event marks[3] = {submit(self, sort, GPROF_CL_WITH_BOTH)};
    for (unsigned batch = 0; batch < 2; batch++) {
        for (size_t i = 0; i < BATCH; i++) {
            submit(self, sort, batch ? GPROF_CL_WITH_BOTH : GPROF_CL_WITH_FLAG);
        }
        marks[batch + 1] = submit(self, sort, GPROF_CL_WITH_BOTH);
    }
    const bool was_held = !self->has_failed && !has_ended(self, marks[0]);
    await(self, self->queues[1], marks[2]);
    gprof_stamps stamps[3] = {0};
    for (size_t i = 0; i < 3 && !self->has_failed; i++) {
        self->has_failed = !gprof_cl_read_stamps(self->real, marks[i], &stamps[i]);
    }
    release_events(self);
    for (unsigned batch = 0; batch < 2; batch++) {
        ns[batch] =
            (stamps[batch + 1].start - GPROF_MIN(stamps[batch].end, stamps[batch + 1].start)) /
            BATCH;
    }
    return was_held;
}

/* Only a queue with the flag has stamps, so the flag's own cost on the device stays unseen. */
static void time_device(trial *self, gprof_cl_cost_sort sort, uint64_t ns[GPROF_CL_WAYS])
{
    uint64_t least[2] = {UINT64_MAX, UINT64_MAX};
    for (unsigned done = 0; done < REPEATS && !self->has_failed;) {
        uint64_t each[2];
        if (time_batches(self, sort, each)) {
            least[0] = GPROF_MIN(least[0], each[0]);
            least[1] = GPROF_MIN(least[1], each[1]);
            done++;
        } else if (self->rows < MOST_ROWS) {
            self->rows *= 8;
        } else if (done == 0) {
            return; /* the device keeps up with the host whatever comes, so none waits for it */
        } else {
            break;
        }
    }
    for (unsigned way = 0; way < GPROF_CL_WAYS; way++) {
        ns[way] = least[way == GPROF_CL_WITH_BOTH];
    }
}

static cl_uint count_references(const trial *self, cl_context context)
{
    cl_uint count = 0;
    (void)GPROF_CL_ASK(self->real->clGetContextInfo, &count, context, CL_CONTEXT_REFERENCE_COUNT);
    return count;
}

static void set_up(trial *self, cl_context context, cl_device_id device, size_t bytes)
{
    static const cl_uint zero;
    for (size_t i = 0; i < 2 && !self->has_failed; i++) {
        self->queues[i] = self->real->clCreateCommandQueue(context, device,
                                                           i ? CL_QUEUE_PROFILING_ENABLE : 0, NULL);
        self->buffers[i] =
            self->real->clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
        self->has_failed =
            !self->queues[i] || !self->buffers[i] ||
            self->real->clEnqueueFillBuffer(self->queues[i], self->buffers[i], &zero, WORD, 0,
                                            bytes, 0, NULL, NULL) != CL_SUCCESS;
    }
    settle(self);
}

/* A driver's own threads may let go of the last command a moment after it has ended, and until then
 * the host would find the context's count of references too high. */
static void take_down(trial *self, cl_context context, cl_uint references)
{
    for (size_t i = 0; i < 2; i++) {
        if (self->queues[i]) {
            self->real->clReleaseCommandQueue(self->queues[i]);
        }
        if (self->buffers[i]) {
            self->real->clReleaseMemObject(self->buffers[i]);
        }
    }
    const uint64_t until_ns = gprof_now_ns() + PATIENCE_NS / 10;
    while (count_references(self, context) > references && gprof_now_ns() < until_ns) {
        pause_briefly();
    }
}

bool gprof_cl_run_trial(const gprof_cl_queue *queue, bool is_whole, gprof_cl_trial *result)
{
    const gprof_cl_table *real = queue->object.real;
    if (!real->clCreateCommandQueue || !real->clEnqueueFillBuffer ||
        !real->clEnqueueCopyBufferRect) {
        return false;
    }
    *result = (gprof_cl_trial){.alone_ns = UINT64_MAX, .queued_ns = UINT64_MAX};
    trial self = {.real = real, .rows = FEWEST_ROWS};
    cl_context context = queue->object.parent->handle;
    const cl_uint references = count_references(&self, context);
    set_up(&self, context, queue->device_handle, is_whole ? 2 * MOST_ROWS : WORD);
    for (unsigned sort = 0; sort < (is_whole ? GPROF_CL_COST_SORTS : 1); sort++) {
        const bool follows = is_whole && sort == GPROF_CL_COST_OF_KERNEL;
        self.shortest_ns = follows ? &result->alone_ns : NULL;
        time_calls(&self, sort, result->host_ns[sort]);
        if (is_whole) {
            self.shortest_ns = follows ? &result->queued_ns : NULL;
            time_device(&self, sort, result->device_ns[sort]);
        }
    }
    take_down(&self, context, references);
    return !self.has_failed;
}
