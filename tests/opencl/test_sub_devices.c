/* The parts of a partitioned device. */
#include "opencl/support.h"

SCRATCH_SUITE(sub_devices);

static void work_on(cl_device_id device, size_t bytes)
{
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CL_OK(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    CL_OK(status);
    cl_mem buffer = clCreateBuffer(context, 0, bytes, NULL, &status);
    CL_OK(status);
    CL_OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof bytes, &bytes, ALONE));
    CL_OK(clFinish(queue)); /* on Intel's CPU runtime the write may go on, and hold its buffer */
    CL_OK(clReleaseMemObject(buffer));
    CL_OK(clReleaseCommandQueue(queue));
    CL_OK(clReleaseContext(context));
}

Test(sub_devices, of_one_size_are_apart_and_stay_the_same_when_made_again)
{
    start_gprof(TIMES | GPROF_PROFILING_MEMORY, NULL);
    const cl_fixture cl = cl_open();
    const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1,
                                                   CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    for (int round = 0; round < 3; round++) {
        cl_device_id parts[2];
        if (clCreateSubDevices(cl.device, halves, 2, parts, NULL) != CL_SUCCESS) {
            cr_skip_test("the device cannot be partitioned");
        }
        work_on(parts[0], 8192);
        work_on(parts[1], 4096);
        CL_OK(clReleaseDevice(parts[0]));
        CL_OK(clReleaseDevice(parts[1]));
    }
    assert_ok(gprof_shutdown());

    const cJSON *devices =
        json_at(parse_json(run(GPROFCTL " report --json trace.gprof").out), "devices");
    assert_count(cJSON_GetArraySize(devices), 2);
    assert_count(json_at(devices, "0.copies")->valueint, 3);
    assert_count(json_at(devices, "0.peak_bytes")->valueint, 8192);
    assert_count(json_at(devices, "1.copies")->valueint, 3);
    assert_count(json_at(devices, "1.peak_bytes")->valueint, 4096);
}
