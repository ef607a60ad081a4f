/* secrets_kernel values|leftovers: launches a kernel, then dies so that its rings stay behind.
 * With `values` it hands a secret to the driver in every way that takes host memory. With
 * `leftovers` it only leaves one lying on its stack and in freed memory before each call. */
#include "opencl/fixture.h"

#include <gprof/gprof.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define SOURCE                                   \
    "typedef struct { char text[40]; } login;\n" \
    "kernel void use(global char *to, login who, uchar16 key, int rounds) { *to = rounds; }"

static void fill(volatile char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bytes[i] = "SECRET"[i % 6];
    }
}

__attribute__((noinline)) static void litter(void)
{
    char stack[32768];
    fill(stack, sizeof stack);
    void *blocks[256];
    for (size_t i = 0; i < 256; i++) {
        blocks[i] = malloc(16 * i + 16);
        fill(blocks[i], blocks[i] ? 16 * i + 16 : 0);
    }
    for (size_t i = 0; i < 256; i++) {
        free(blocks[i]);
    }
}

#define AFTER_LITTER(call) (litter(), call)

int main(int argc, char **argv)
{
    static char data[256];
    if (argc != 2 || AFTER_LITTER(gprof_init(NULL)) < 0) {
        return 2;
    }
    fill(data, strcmp(argv[1], "values") == 0 ? sizeof data : 0);
    const cl_fixture cl = AFTER_LITTER(cl_open());
    cl_kernel kernel = AFTER_LITTER(cl_build(&cl, SOURCE, NULL, "use"));
    cl_mem buffer = AFTER_LITTER(cl_new_buffer(&cl, sizeof data, data));
    const int rounds = 0x1234567;
    AFTER_LITTER(gprof_mark("built", NULL));
    GPROF_SCOPE("work");
    CL_OK(AFTER_LITTER(
        clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL)));
    CL_OK(AFTER_LITTER(clEnqueueFillBuffer(cl.queue, buffer, data, 32, 0, 64, 0, NULL, NULL)));
    CL_SET(kernel, 0, buffer);
    CL_OK(AFTER_LITTER(clSetKernelArg(kernel, 1, 40, data)));
    CL_OK(AFTER_LITTER(clSetKernelArg(kernel, 2, 16, data)));
    CL_SET(kernel, 3, rounds);
    AFTER_LITTER(cl_launch(&cl, kernel, 1));
    CL_OK(AFTER_LITTER(
        clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL)));
    gprof_flush();
    return raise(SIGKILL);
}
