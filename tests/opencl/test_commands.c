#include "opencl/support.h"

#include <pthread.h>
#include <stdatomic.h>

SCRATCH_SUITE(commands);

Test(commands, launches_come_in_order_with_their_op_and_within_the_hosts_bounds)
{
    skip_without(REAL_STAMPS);
    start_gprof(GPROF_PROFILING_DEVICE | GPROF_PROFILING_HOST, NULL);
    const cl_fixture cl = cl_open();
    cl_kernel add = cl_stock_kernel(&cl, "add");
    cl_mem values = cl_new_buffer(&cl, 256, (float[64]){0});
    const float amount = 1;
    CL_SET(add, 0, values);
    CL_SET(add, 1, amount);
    uint64_t began[200];
    uint64_t waited[20];
    for (int step = 0; step < 20; step++) {
        gprof_step_begin(step);
        GPROF_SCOPE("layer");
        for (int i = 0; i < 10; i++) {
            began[10 * step + i] = now_ns();
            cl_launch(&cl, add, 64);
        }
        CL_OK(clFinish(cl.queue));
        waited[step] = now_ns();
    }
    gprof_step_end();
    float sums[64];
    CL_OK(clEnqueueReadBuffer(cl.queue, values, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL));
    cr_assert_eq(sums[63], 200);

    const records *all = finish_trace();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 200);
    uint64_t previous_end = 0;
    for (size_t i = 0; i < 200; i++) {
        const gprof_record *kernel = find_record(all, GPROF_RECORD_KERNEL, "add", i);
        assert_count(kernel->flags, GPROF_FLAG_TIMED);
        assert_count(kernel->step, i / 10);
        cr_assert_str_eq(kernel->op, "layer");
        cr_assert_leq(began[i], kernel->command.queued_ns);
        cr_assert_leq(kernel->command.queued_ns, kernel->command.submitted_ns);
        cr_assert_leq(kernel->command.submitted_ns, kernel->start_ns);
        cr_assert_leq(previous_end, kernel->start_ns);
        cr_assert_lt(kernel->start_ns, kernel->end_ns);
        cr_assert_leq(kernel->end_ns, waited[i / 10]);
        previous_end = kernel->end_ns;
    }
    assert_count(count_records(all, GPROF_RECORD_STALL, "clFinish"), 20);
    assert_count(count_records(all, GPROF_RECORD_STALL, "clBuildProgram"), 1);
    assert_count(count_records(all, GPROF_RECORD_STALL, "clCreateBuffer"), 1);
    assert_count(find_record(all, GPROF_RECORD_STALL, "clEnqueueReadBuffer", 0)->correlation,
                 find_record(all, GPROF_RECORD_COPY, "clEnqueueReadBuffer", 0)->correlation);
    cr_assert(end_of(all)->complete);
}

Test(commands, a_duration_is_the_one_that_the_host_measures)
{
    skip_without(REAL_STAMPS);
    start_gprof(TIMES, NULL);
    const cl_fixture cl = cl_open();
    cl_kernel spin = cl_stock_kernel(&cl, "spin");
    cl_mem values = cl_new_buffer(&cl, 4, &(float){0});
    const int rounds = 2000000;
    CL_SET(spin, 0, values);
    CL_SET(spin, 1, rounds);
    cl_event event;
    launch_after(cl_new_queue(&cl, CL_QUEUE_PROFILING_ENABLE), spin, NULL, &event);
    CL_OK(clWaitForEvents(1, &event));
    const gprof_record *kernel = find_record(finish_trace(), GPROF_RECORD_KERNEL, "spin", 0);
    assert_count(kernel->end_ns - kernel->start_ns, duration_of(event));
}

Test(commands, device_gives_properties_geometry_and_resources)
{
    start_gprof(GPROF_PROFILING_DEVICE, NULL);
    const cl_fixture cl = cl_open();
    cl_kernel kernel = cl_build(&cl, "kernel void tile(local int *t) { t[0] = 1; }", NULL, "tile");
    cl_ulong local[2];
    for (size_t i = 0; i < 2; i++) {
        CL_OK(clSetKernelArg(kernel, 0, 256 << i, NULL));
        CL_OK(clGetKernelWorkGroupInfo(kernel, cl.device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof *local,
                                       &local[i], NULL));
        CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 2, (size_t[]){1, 2}, (size_t[]){8, 6},
                                     (size_t[]){4, 3}, 0, NULL, NULL));
    }
    CL_OK(clFinish(cl.queue));
    char name[256];
    cl_uint units;
    CL_OK(clGetDeviceInfo(cl.device, CL_DEVICE_NAME, sizeof name, name, NULL));
    CL_OK(clGetDeviceInfo(cl.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));

    const records *all = finish_trace();
    assert_count(count_records(all, GPROF_RECORD_DEVICE, name), 1);
    assert_count(find_record(all, GPROF_RECORD_DEVICE, name, 0)->device.compute_units, units);
    for (size_t i = 0; i < 2; i++) {
        const gprof_record_command *launch =
            &find_record(all, GPROF_RECORD_KERNEL, "tile", i)->command;
        const gprof_launch_shape expected = {.dimensions = 2,
                                             .global = {8, 6},
                                             .local = {4, 3},
                                             .offset = {1, 2},
                                             .local_bytes = local[i],
                                             .private_bytes = launch->shape.private_bytes};
        cr_assert_arr_eq(&launch->shape, &expected, sizeof expected);
        cr_assert_str_eq(launch->device_name, name);
    }
}

Test(commands, a_kernel_id_follows_source_and_options_and_not_the_name)
{
    start_gprof(TIMES, NULL);
    const cl_fixture cl = cl_open();
    const char *const builds[][2] = {{"kernel void k(void) {}", NULL},
                                     {"kernel void k(void) {}", NULL},
                                     {"kernel void k(void) {}", "-DX=1"},
                                     {"kernel void k(void) { }", NULL}};
    for (size_t i = 0; i < 4; i++) {
        cl_kernel kernel = cl_build(&cl, builds[i][0], builds[i][1], "k");
        cl_launch(&cl, kernel, 1);
        CL_OK(clFinish(cl.queue));
        CL_OK(clReleaseKernel(kernel));
    }
    const records *all = finish_trace();
    uint64_t ids[4];
    for (size_t i = 0; i < 4; i++) {
        ids[i] = find_record(all, GPROF_RECORD_KERNEL, "k", i)->command.kernel_id;
    }
    assert_count(ids[1], ids[0]);
    cr_assert(ids[2] != ids[0] && ids[3] != ids[0] && ids[3] != ids[2]);
}

static void CL_CALLBACK native_kernel(void *unused)
{
    (void)unused;
}

static void enqueue_on_buffers(const cl_fixture *cl)
{
    cl_command_queue queue = cl->queue;
    cl_mem a = cl_new_buffer(cl, 4096, NULL);
    cl_mem b = cl_new_buffer(cl, 2048, NULL);
    static char host[4096];
    const size_t zero[3] = {0};
    CL_OK(clEnqueueWriteBuffer(queue, a, CL_FALSE, 0, 100, host, ALONE));
    CL_OK(clEnqueueReadBuffer(queue, a, CL_TRUE, 0, 101, host, ALONE));
    CL_OK(clEnqueueCopyBuffer(queue, a, b, 0, 0, 102, ALONE));
    CL_OK(clEnqueueFillBuffer(queue, a, host, 4, 0, 104, ALONE));
    CL_OK(clEnqueueWriteBufferRect(queue, a, CL_FALSE, zero, zero, (size_t[]){5, 3, 2}, 0, 0, 0, 0,
                                   host, ALONE));
    CL_OK(clEnqueueReadBufferRect(queue, a, CL_FALSE, zero, zero, (size_t[]){5, 3, 3}, 0, 0, 0, 0,
                                  host, ALONE));
    CL_OK(clEnqueueCopyBufferRect(queue, a, b, zero, zero, (size_t[]){5, 3, 4}, 0, 0, 0, 0, ALONE));
    void *mapped = clEnqueueMapBuffer(queue, a, CL_TRUE, CL_MAP_READ, 0, 105, ALONE, NULL);
    CL_OK(clEnqueueUnmapMemObject(queue, a, mapped, ALONE));
    CL_OK(clEnqueueMigrateMemObjects(queue, 2, (cl_mem[]){a, b}, 0, ALONE));

    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_mem image = clCreateImage2D(cl->context, 0, &format, 8, 8, 0, NULL, NULL);
    cl_mem other = clCreateImage2D(cl->context, 0, &format, 8, 8, 0, NULL, NULL);
    CL_OK(clEnqueueFillImage(queue, image, host, zero, (size_t[]){8, 8, 1}, ALONE));
    CL_OK(
        clEnqueueWriteImage(queue, image, CL_FALSE, zero, (size_t[]){1, 2, 1}, 0, 0, host, ALONE));
    CL_OK(clEnqueueReadImage(queue, image, CL_TRUE, zero, (size_t[]){1, 3, 1}, 0, 0, host, ALONE));
    CL_OK(clEnqueueCopyImage(queue, image, other, zero, zero, (size_t[]){1, 4, 1}, ALONE));
    CL_OK(clEnqueueCopyImageToBuffer(queue, image, a, zero, (size_t[]){1, 5, 1}, 0, ALONE));
    CL_OK(clEnqueueCopyBufferToImage(queue, a, image, 0, zero, (size_t[]){1, 6, 1}, ALONE));
    size_t pitch;
    mapped = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, zero, (size_t[]){1, 7, 1},
                               &pitch, NULL, ALONE, NULL);
    CL_OK(clEnqueueUnmapMemObject(queue, image, mapped, ALONE));
}

static void enqueue_the_rest(const cl_fixture *cl)
{
    cl_command_queue queue = cl->queue;
    static char host[256];
    void *svm = clSVMAlloc(cl->context, CL_MEM_READ_WRITE, 512, 0);
    CL_OK(clEnqueueSVMMemFill(queue, svm, host, 4, 200, ALONE));
    CL_OK(clEnqueueSVMMemcpy(queue, CL_TRUE, host, svm, 201, ALONE));
    CL_OK(clEnqueueSVMMap(queue, CL_FALSE, CL_MAP_READ, svm, 202, ALONE));
    CL_OK(clEnqueueSVMUnmap(queue, svm, ALONE));
    CL_OK(clEnqueueSVMMigrateMem(queue, 1, (const void *[]){svm}, NULL, 0, ALONE));
    CL_OK(clEnqueueSVMFree(queue, 1, &svm, NULL, NULL, ALONE));
    CL_OK(clEnqueueNativeKernel(queue, native_kernel, host, 4, 0, NULL, NULL, ALONE));
    CL_OK(clEnqueueMarkerWithWaitList(queue, ALONE));
    CL_OK(clEnqueueBarrierWithWaitList(queue, ALONE));
    cl_event event;
    CL_OK(clEnqueueMarker(queue, &event));
    CL_OK(clEnqueueTask(queue, cl_stock_kernel(cl, "empty"), ALONE));
}

enum {
    NONE = GPROF_DIRECTION_NONE,
    UP = GPROF_DIRECTION_TO_DEVICE,
    DOWN = GPROF_DIRECTION_TO_HOST,
    WITHIN = GPROF_DIRECTION_ON_DEVICE
};

typedef struct transfer {
    const char *name;
    uint64_t bytes;
    uint32_t direction;
    bool blocks;
} transfer;

static void check_enqueues(void (*enqueue)(const cl_fixture *cl), const transfer *expected,
                           size_t count)
{
    const bool stamps_markers = !driver_lacks(MARKER_STAMPS);
    start_gprof(TIMES, NULL);
    const cl_fixture cl = cl_open();
    enqueue(&cl);
    CL_OK(clFinish(cl.queue));

    const records *all = finish_trace();
    size_t seen = 0;
    for (const gprof_record *record = all->items; record < all->items + all->count; record++) {
        if (record->kind >= GPROF_RECORD_KERNEL && record->kind <= GPROF_RECORD_COMMAND) {
            cr_assert_lt(seen, count);
            cr_assert_str_eq(record->name, expected[seen].name);
            assert_count(record->bytes, expected[seen].bytes);
            assert_count(record->command.direction, expected[seen].direction);
            const bool is_marker =
                strstr(record->name, "Marker") || strstr(record->name, "Barrier");
            const bool may_not_move =
                strstr(record->name, "Map") || strstr(record->name, "Migrate");
            const uint32_t times = is_marker && !stamps_markers ? 0 : stamped();
            cr_expect_eq(record->flags,
                         times | (is_marker ? GPROF_FLAG_NO_WORK : 0) |
                             (may_not_move ? GPROF_FLAG_MAY_NOT_MOVE : 0) |
                             (expected[seen].blocks ? GPROF_FLAG_BLOCKING : 0),
                         "%s has flags %#x", record->name, record->flags);
            seen++;
        }
    }
    assert_count(seen, count);
    assert_complete(all);
}

Test(commands, every_enqueue_on_buffers_and_images_is_timed_with_its_bytes_and_direction)
{
    static const transfer expected[] = {
        {"clEnqueueWriteBuffer", 100, UP, false},
        {"clEnqueueReadBuffer", 101, DOWN, true},
        {"clEnqueueCopyBuffer", 102, WITHIN, false},
        {"clEnqueueFillBuffer", 104, NONE, false},
        {"clEnqueueWriteBufferRect", 30, UP, false},
        {"clEnqueueReadBufferRect", 45, DOWN, false},
        {"clEnqueueCopyBufferRect", 60, WITHIN, false},
        {"clEnqueueMapBuffer", 105, DOWN, true},
        {"clEnqueueUnmapMemObject", 0, NONE, false},
        {"clEnqueueMigrateMemObjects", 6144, UP, false},
        {"clEnqueueFillImage", 1024, NONE, false},
        {"clEnqueueWriteImage", 32, UP, false},
        {"clEnqueueReadImage", 48, DOWN, true},
        {"clEnqueueCopyImage", 64, WITHIN, false},
        {"clEnqueueCopyImageToBuffer", 80, WITHIN, false},
        {"clEnqueueCopyBufferToImage", 96, WITHIN, false},
        {"clEnqueueMapImage", 112, UP, true},
        {"clEnqueueUnmapMemObject", 0, NONE, false},
    };
    check_enqueues(enqueue_on_buffers, expected, sizeof expected / sizeof *expected);
}

Test(commands, so_is_every_other_enqueue)
{
    static const transfer expected[] = {
        {"clEnqueueSVMMemFill", 200, NONE, false},
        {"clEnqueueSVMMemcpy", 201, DOWN, true},
        {"clEnqueueSVMMap", 202, DOWN, false},
        {"clEnqueueSVMUnmap", 0, NONE, false},
        {"clEnqueueSVMMigrateMem", 512, UP, false},
        {"clEnqueueSVMFree", 0, NONE, false},
        {"clEnqueueNativeKernel", 0, NONE, false},
        {"clEnqueueMarkerWithWaitList", 0, NONE, false},
        {"clEnqueueBarrierWithWaitList", 0, NONE, false},
        {"clEnqueueMarker", 0, NONE, false},
        {"empty", 0, NONE, false},
    };
    skip_without(SVM);
    check_enqueues(enqueue_the_rest, expected, sizeof expected / sizeof *expected);
}

Test(commands, a_refused_command_is_no_record_and_no_fault)
{
    start_gprof(TIMES, NULL);
    const cl_fixture cl = cl_open();
    const size_t one = 1;
    cr_assert_eq(
        clEnqueueNDRangeKernel(cl.queue, cl_stock_kernel(&cl, "add"), 1, NULL, &one, NULL, ALONE),
        CL_INVALID_KERNEL_ARGS);
    cr_assert_eq(clEnqueueReadBuffer(cl.queue, NULL, CL_TRUE, 0, 4, &(int){0}, ALONE),
                 CL_INVALID_MEM_OBJECT);
    const records *all = finish_trace();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 0);
    assert_count(count_records(all, GPROF_RECORD_COPY, NULL), 0);
    assert_count(count_records(all, GPROF_RECORD_FAULT, NULL), 0);
    cr_assert(end_of(all)->complete);
}

Test(commands, work_submitted_while_on_is_recorded_after_off_and_no_other)
{
    start_gprof(0, NULL);
    const cl_fixture cl = cl_open();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    cl_event gate = new_user_event(&cl);
    launch_after(cl.queue, empty, gate, NULL);
    assert_ok(gprof_enable_profiling(TIMES));
    cl_launch(&cl, empty, 1);
    cl_launch(&cl, empty, 1);
    assert_ok(gprof_disable_profiling(TIMES));
    cl_launch(&cl, empty, 1);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
    const records *all = finish_trace();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 2);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, stamped()), 2);
}

static atomic_size_t delivered;

static void count_kernels(const gprof_record *const *batch, size_t count, void *user)
{
    (void)user;
    for (size_t i = 0; i < count; i++) {
        delivered += batch[i]->kind == GPROF_RECORD_KERNEL && (batch[i]->flags & GPROF_FLAG_TIMED);
    }
}

Test(commands, times_arrive_although_the_host_never_waits)
{
    skip_without(REAL_STAMPS);
    start_gprof(TIMES, NULL);
    assert_ok(
        gprof_add_sink(&(gprof_sink){.size = sizeof(gprof_sink), .write = count_kernels}, NULL));
    const cl_fixture cl = cl_open();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    for (size_t round = 1; round <= 2; round++) {
        cl_launch(&cl, empty, 1);
        CL_OK(clFlush(cl.queue));
        assert_soon(delivered == round);
    }
}

Test(commands, a_flush_does_not_wait_and_what_never_ran_is_in_flight)
{
    skip_without(OUT_OF_ORDER);
    start_gprof(TIMES, NULL);
    const cl_fixture cl = cl_open();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    cl_command_queue queue = cl_new_queue(&cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event last;
    cl_event gate = new_user_event(&cl);
    launch_after(queue, empty, gate, NULL);
    launch_after(queue, empty, NULL, &last);
    CL_OK(clWaitForEvents(1, &last));
    assert_ok(gprof_flush());
    const records *all = finish_trace();
    assert_count(find_record(all, GPROF_RECORD_KERNEL, "empty", 0)->flags,
                 GPROF_FLAG_TIMED | GPROF_FLAG_OUT_OF_ORDER);
    assert_count(find_record(all, GPROF_RECORD_KERNEL, "empty", 1)->flags,
                 GPROF_FLAG_UNFINISHED | GPROF_FLAG_OUT_OF_ORDER);
    assert_count(end_of(all)->unfinished, 1);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(queue));
}

Test(commands, a_queue_released_with_work_in_flight_is_still_timed)
{
    skip_without(OWN_THREADS);
    start_gprof(TIMES, NULL);
    const cl_fixture cl = cl_open();
    cl_command_queue queue = cl_new_queue(&cl, 0);
    cl_event gate = new_user_event(&cl);
    cl_event done;
    launch_after(queue, cl_stock_kernel(&cl, "empty"), gate, &done);
    CL_OK(clReleaseCommandQueue(queue));
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clWaitForEvents(1, &done));
    assert_count(find_record(finish_trace(), GPROF_RECORD_KERNEL, "empty", 0)->flags, stamped());
}

Test(commands, commands_past_the_pending_limit_are_counted_and_the_trace_says_so)
{
    start_gprof(TIMES, "{\"opencl\": {\"max_pending\": 64}}");
    const cl_fixture cl = cl_open();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    cl_event gate = new_user_event(&cl);
    for (int i = 0; i < 100; i++) {
        launch_after(cl.queue, empty, i == 0 ? gate : NULL, NULL);
    }
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
    const records *all = finish_trace();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "empty"), 100);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, stamped()), 64);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "too_many_pending"), 1);
    assert_count(end_of(all)->unfinished, 0);
}

Test(commands, each_kind_of_wait_retires_untimed_work)
{
    start_gprof(TIMES, "{\"opencl\": {\"queue_profiling\": false}}");
    const cl_fixture cl = cl_open();
    cl_kernel empty = cl_stock_kernel(&cl, "empty");
    cl_mem buffer = cl_new_buffer(&cl, 4, &(int){0});
    cl_command_queue queues[5];
    cl_event events[5];
    for (size_t i = 0; i < 5; i++) {
        queues[i] = cl_new_queue(&cl, 0);
        launch_after(queues[i], empty, NULL, NULL);
        launch_after(queues[i], empty, NULL, &events[i]);
    }
    CL_OK(clFinish(queues[0]));
    CL_OK(clWaitForEvents(1, &events[1]));
    CL_OK(clFlush(queues[2]));
    cl_int status = CL_QUEUED;
    assert_soon(!clGetEventInfo(events[2], CL_EVENT_COMMAND_EXECUTION_STATUS, 4, &status, NULL) &&
                status == CL_COMPLETE);
    assert_ok(gprof_disable_profiling(TIMES));
    CL_OK(clEnqueueReadBuffer(queues[3], buffer, CL_TRUE, 0, 4, &status, ALONE));
    const records *all = finish_trace();
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "empty"), 10);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, GPROF_FLAG_TIMED), 0);
    assert_count(end_of(all)->unfinished, 2);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "untimed_queue"), 1);
    CL_OK(clFinish(queues[4]));
}

enum {
    THREADS = 4,
    LAUNCHES = 2000
};

typedef struct launcher {
    pthread_t thread;
    cl_command_queue queue;
    cl_kernel kernel;
} launcher;

static void *launch_many(void *context)
{
    const launcher *self = context;
    for (int i = 0; i < LAUNCHES; i++) {
        cl_event event;
        launch_after(self->queue, self->kernel, NULL, &event);
        if (i % 100 == 99) {
            CL_OK(i % 200 == 99 ? clWaitForEvents(1, &event) : clFinish(self->queue));
        }
        CL_OK(clReleaseEvent(event));
    }
    return NULL;
}

static void start_launchers(const cl_fixture *cl, launcher *launchers)
{
    cl_kernel empty = cl_stock_kernel(cl, "empty");
    for (size_t i = 0; i < THREADS; i++) {
        launchers[i] =
            (launcher){.queue = i < 2 ? cl->queue : cl_new_queue(cl, 0), .kernel = empty};
        cr_assert_eq(pthread_create(&launchers[i].thread, NULL, launch_many, &launchers[i]), 0);
    }
}

Test(commands, threads_with_own_and_shared_queues_lose_nothing)
{
    skip_without(OWN_THREADS);
    start_gprof(GPROF_PROFILING_DEVICE, NULL);
    const cl_fixture cl = cl_open();
    launcher launchers[THREADS];
    start_launchers(&cl, launchers);
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(launchers[i].thread, NULL);
    }
    const records *all = finish_trace();
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, stamped()), (size_t)THREADS * LAUNCHES);
    assert_complete(all);
}

Test(commands, switches_flip_while_threads_launch)
{
    skip_without(OWN_THREADS);
    start_gprof(0, NULL);
    const cl_fixture cl = cl_open();
    launcher launchers[THREADS];
    start_launchers(&cl, launchers);
    const uint64_t switches = GPROF_PROFILING_DEVICE | GPROF_PROFILING_API;
    for (size_t joined = 0; joined < THREADS;) {
        assert_ok(gprof_enable_profiling(switches));
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
        assert_ok(gprof_disable_profiling(switches));
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        joined += pthread_tryjoin_np(launchers[joined].thread, NULL) == 0;
    }
    const records *all = finish_trace();
    cr_assert_gt(count_flagged(all, GPROF_RECORD_KERNEL, stamped()), 0);
    assert_count(end_of(all)->unfinished, 0);
}

typedef struct chain {
    cl_command_queue queue;
    cl_kernel kernel;
    atomic_int calls;
} chain;

static void CL_CALLBACK launch_from_callback(cl_event event, cl_int status, void *context)
{
    chain *next = context;
    CL_OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    launch_after(next->queue, next->kernel, NULL, NULL);
    next->calls++;
}

static void CL_CALLBACK launch_from_build(cl_program program, void *context)
{
    chain *next = context;
    (void)program;
    launch_after(next->queue, next->kernel, NULL, NULL);
    next->calls++;
}

Test(commands, callbacks_that_call_opencl_are_recorded)
{
    skip_without(OWN_THREADS CALLS_IN_CALLBACKS);
    start_gprof(TIMES | GPROF_PROFILING_API, NULL);
    const cl_fixture cl = cl_open();
    chain next = {.queue = cl_new_queue(&cl, 0), .kernel = cl_stock_kernel(&cl, "empty")};
    cl_event gate = new_user_event(&cl);
    cl_event event;
    launch_after(cl.queue, next.kernel, gate, &event);
    CL_OK(clSetEventCallback(event, CL_COMPLETE, launch_from_callback, &next));
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
    CL_OK(clSetEventCallback(event, CL_COMPLETE, launch_from_callback, &next));
    const char *source = "kernel void k(void) {}";
    CL_OK(clBuildProgram(clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL), 0, NULL,
                         NULL, launch_from_build, &next));
    assert_soon(next.calls == 3);
    CL_OK(clFinish(next.queue));
    const records *all = finish_trace();
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, stamped()), 4);
    assert_count(count_records(all, GPROF_RECORD_API, "clEnqueueNDRangeKernel"), 4);
}
