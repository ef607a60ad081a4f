/* opencl_abilities WORD...: tries the first driver, without gprof, for what a test needs of it. If
 * it lacks something, this prints why and exits with 77. The word `library` prints its path. */
#include "opencl/fixture.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static cl_event enqueue_write(const cl_fixture *cl, cl_event gate)
{
    static const int source = 1;
    cl_event event;
    CL_OK(clEnqueueWriteBuffer(cl_new_queue(cl, CL_QUEUE_PROFILING_ENABLE),
                               cl_new_buffer(cl, sizeof source, NULL), CL_FALSE, 0, sizeof source,
                               &source, gate ? 1 : 0, gate ? &gate : NULL, &event));
    return event;
}

static bool has_real_stamps(const cl_fixture *cl)
{
    cl_event event = enqueue_write(cl, NULL);
    cl_ulong queued = 0;
    CL_OK(clWaitForEvents(1, &event));
    CL_OK(
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED, sizeof queued, &queued, NULL));
    return queued != 0;
}

static bool has_no_early_stamps(const cl_fixture *cl)
{
    cl_event event = enqueue_write(cl, clCreateUserEvent(cl->context, NULL));
    cl_ulong end;
    return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) ==
           CL_PROFILING_INFO_NOT_AVAILABLE;
}

static const struct {
    const char *word;
    bool (*has)(const cl_fixture *cl);
    const char *lack;
} abilities[] = {
    {"stamps", has_real_stamps, "the driver's time stamps are constants"},
    {"no_early_stamps", has_no_early_stamps, "the driver stamps commands that have not run"},
};

static int print_library(void)
{
    cl_platform_id platform;
    Dl_info found;
    CL_OK(clGetPlatformIDs(1, &platform, NULL));
    const cl_icd_dispatch *table = *(const cl_icd_dispatch *const *)platform;
    return !dladdr((const void *)table->clGetPlatformInfo, &found) ||
           fputs(found.dli_fname, stdout) < 0;
}

static int try_abilities(char **words)
{
    const cl_fixture cl = cl_open();
    for (; *words; words++) {
        size_t i = 0;
        while (strcmp(abilities[i].word, *words) != 0) {
            if (++i == sizeof abilities / sizeof *abilities) {
                fprintf(stderr, "no such ability: %s\n", *words);
                return 2;
            }
        }
        if (!abilities[i].has(&cl)) {
            fputs(abilities[i].lack, stdout);
            return 77;
        }
    }
    return 0;
}

int main(int argc, char **argv)
{
    const int status =
        argc == 2 && strcmp(argv[1], "library") == 0 ? print_library() : try_abilities(argv + 1);
    fflush(stdout);
    _exit(status); /* some drivers wait at exit for the work that was left gated */
}
