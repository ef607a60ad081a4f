#include "opencl/support.h"

#include <stdatomic.h>

SCRATCH_SUITE(memory);

static cl_mem new_sub_buffer(cl_mem parent, size_t origin, size_t size)
{
    cl_int status;
    cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){origin, size}, &status);
    CL_OK(status);
    return part;
}

static size_t frees_so_far(const records *live)
{
    assert_ok(gprof_flush());
    return count_records(live, GPROF_RECORD_FREE, NULL);
}

Test(memory, buffers_images_and_svm_are_counted_once_each)
{
    skip_without(SVM);
    start_gprof(GPROF_PROFILING_MEMORY | GPROF_PROFILING_HOST, NULL);
    const cl_fixture cl = cl_open();
    const gprof_range range = gprof_range_begin("setup");
    cl_mem buffer = cl_new_buffer(&cl, 4096, NULL);
    cl_mem part = new_sub_buffer(buffer, 1024, 1024);
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    const cl_image_desc over_buffer = {
        .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 16, .buffer = buffer};
    cl_mem view = clCreateImage(cl.context, 0, &format, &over_buffer, NULL, NULL);
    cl_mem image = clCreateImage2D(cl.context, 0, &format, 8, 4, 0, NULL, NULL);
    void *svm = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 2048, 0);
    cl_mem over_svm = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, 2048, svm, NULL);
    cl_mem leaked = clCreateBuffer(cl.context, CL_MEM_ALLOC_HOST_PTR, 100, NULL, NULL);
    cr_assert(view && image && svm && over_svm && leaked);
    cr_assert_null(clCreateBuffer(cl.context, 0, 0, NULL, NULL));
    gprof_range_end(range);
    CL_OK(clReleaseMemObject(part));
    CL_OK(clReleaseMemObject(view));
    CL_OK(clReleaseMemObject(buffer));
    CL_OK(clReleaseMemObject(image));
    CL_OK(clReleaseMemObject(over_svm));
    clSVMFree(cl.context, svm);

    const records *all = finish_trace();
    const char *const names[] = {"buffer", "image", "svm", "buffer"};
    const uint64_t bytes[] = {4096, 512, 2048, 100};
    assert_count(count_records(all, GPROF_RECORD_ALLOC, NULL), 4);
    assert_count(count_records(all, GPROF_RECORD_FREE, NULL), 3);
    for (size_t i = 0; i < 4; i++) {
        const gprof_record *made = find_record(all, GPROF_RECORD_ALLOC, NULL, i);
        cr_assert_str_eq(made->name, names[i]);
        cr_assert_str_eq(made->op, "setup");
        assert_count(made->bytes, bytes[i]);
        assert_count(made->flags, i == 3 ? GPROF_FLAG_HOST_MEMORY : 0);
    }
    assert_count(find_record(all, GPROF_RECORD_ALLOC, NULL, 3)->memory.live_bytes, 6756);
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 1);
    assert_count(find_record(all, GPROF_RECORD_LEAK, NULL, 0)->memory.address, (uintptr_t)leaked);
}

Test(memory, a_free_is_the_last_release_or_that_of_the_last_sub_buffer)
{
    start_gprof(GPROF_PROFILING_MEMORY | TIMES, NULL);
    const records *live = collect(NULL);
    const cl_fixture cl = cl_open();
    cl_mem buffer = cl_new_buffer(&cl, 4096, NULL);
    cl_mem part = new_sub_buffer(buffer, 0, 1024);
    CL_OK(clRetainMemObject(buffer));
    CL_OK(clReleaseMemObject(buffer));
    assert_count(frees_so_far(live), 0);
    CL_OK(clReleaseMemObject(buffer));
    assert_count(frees_so_far(live), 0);
    CL_OK(clReleaseMemObject(part));
    assert_count(frees_so_far(live), 1);
    assert_count(count_records(finish_trace(), GPROF_RECORD_FREE, NULL), 1);
}

static void CL_CALLBACK count_destruction(cl_mem buffer, void *count)
{
    (void)buffer;
    ++*(atomic_int *)count;
}

static void free_behind_a_command(uint64_t switches)
{
    start_gprof(switches, NULL);
    const records *live = collect(NULL);
    const cl_fixture cl = cl_open();
    cl_mem buffer = cl_new_buffer(&cl, 4096, NULL);
    atomic_int destroyed = 0;
    CL_OK(clSetMemObjectDestructorCallback(buffer, count_destruction, &destroyed));
    cl_event gate = new_user_event(&cl);
    CL_OK(clEnqueueFillBuffer(cl.queue, buffer, &(int){0}, 4, 0, 4096, 1, &gate, NULL));
    CL_OK(clReleaseMemObject(buffer));
    assert_count(frees_so_far(live), 0);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
    assert_soon(destroyed == 1 && frees_so_far(live) == 1);
    assert_count(count_records(finish_trace(), GPROF_RECORD_LEAK, NULL), 0);
}

Test(memory, a_buffer_that_a_command_holds_is_freed_when_the_driver_destroys_it)
{
    free_behind_a_command(GPROF_PROFILING_MEMORY);
}

Test(memory, timing_does_not_hold_a_buffer_back)
{
    free_behind_a_command(GPROF_PROFILING_MEMORY | TIMES);
}

Test(memory, a_released_buffer_that_the_driver_holds_at_shutdown_is_no_leak)
{
    start_gprof(GPROF_PROFILING_MEMORY, NULL);
    const cl_fixture cl = cl_open();
    cl_mem buffer = cl_new_buffer(&cl, 4096, NULL);
    cl_event gate = new_user_event(&cl);
    CL_OK(clEnqueueFillBuffer(cl.queue, buffer, &(int){0}, 4, 0, 4096, 1, &gate, NULL));
    CL_OK(clReleaseMemObject(buffer));

    const records *all = finish_trace();
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
    assert_count(count_records(all, GPROF_RECORD_FREE, NULL), 1);
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 0);
}

Test(memory, a_buffer_that_the_driver_destroys_during_exit_is_no_leak)
{
    skip_without(OWN_THREADS);
    const ran host = run("GPROF_OUTPUT=late.gprof " HOST("opencl_late_free"));
    cr_assert_eq(host.status, 0, "status %d: %s", host.status, host.err);
    const records *all = read_trace("late.gprof");
    assert_count(count_records(all, GPROF_RECORD_FREE, NULL), 1);
    assert_count(count_records(all, GPROF_RECORD_LEAK, NULL), 0);
}

Test(memory, attaching_after_the_first_use_marks_memory_partial)
{
    const cl_fixture cl = cl_open();
    cl_mem early = cl_new_buffer(&cl, 64, NULL);
    start_gprof(0, NULL);
    cr_assert_eq(gprof_enable_profiling(GPROF_PROFILING_MEMORY), GPROF_PARTIAL);
    assert_contains(gprof_last_error(), "gprof_init()");
    CL_OK(clReleaseMemObject(cl_new_buffer(&cl, 128, NULL)));
    CL_OK(clReleaseMemObject(early));
    const records *all = finish_trace();
    assert_count(count_records(all, GPROF_RECORD_ALLOC, NULL), 1);
    assert_count(find_record(all, GPROF_RECORD_FREE, NULL, 0)->bytes, 128);
    cr_assert(find_record(all, GPROF_RECORD_NOTE, "memory_partial", 0)->flags & GPROF_FLAG_GAP);
}

Test(memory, ids_are_never_reused_although_handles_are)
{
    start_gprof(GPROF_PROFILING_API, NULL);
    const cl_fixture cl = cl_open();
    for (int i = 0; i < 50; i++) {
        cl_mem buffer = cl_new_buffer(&cl, 64, NULL);
        cl_event event;
        CL_OK(clEnqueueFillBuffer(cl.queue, buffer, &i, 4, 0, 64, 0, NULL, &event));
        CL_OK(clWaitForEvents(1, &event));
        CL_OK(clReleaseEvent(event));
        CL_OK(clReleaseMemObject(buffer));
    }
    cl_close(&cl);
    const records *all = finish_trace();
    const uint64_t context = find_record(all, GPROF_RECORD_OBJECT, "context", 0)->object.id;
    const char *const types[] = {"buffer", "event"};
    for (size_t type = 0; type < 2; type++) {
        assert_count(count_records(all, GPROF_RECORD_OBJECT, types[type]), 100);
        uint64_t previous = context;
        for (size_t i = 0; i < 100; i += 2) {
            const gprof_record *made = find_record(all, GPROF_RECORD_OBJECT, types[type], i);
            const gprof_record *gone = find_record(all, GPROF_RECORD_OBJECT, types[type], i + 1);
            cr_assert_gt(made->object.id, previous);
            assert_count(made->object.parent, context);
            assert_count(gone->object.id, made->object.id);
            assert_count(gone->flags, GPROF_FLAG_DESTROYED);
            previous = made->object.id;
        }
    }
}
