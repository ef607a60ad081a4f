/* A program that is linked to a vendor's libOpenCL.so. Its argument names a scene. With
 * EMBEDS_GPROF, it also starts gprof itself. */
#include "noloader/replays.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#ifdef EMBEDS_GPROF
#include <gprof/gprof.h>
#endif

int clOwnFunctionTOY(void) __attribute__((weak));

/* Its 64-bit amount equals the handle of the first buffer, where handles are numbers. */
static void work(const cl_fixture *cl)
{
    cl_long values[16] = {0};
    const cl_long amount = 1;
    cl_mem buffer = cl_new_buffer(cl, sizeof values, values);
    cl_kernel kernel = cl_build(
        cl, "kernel void raise(global long *x, long amount) { x[get_global_id(0)] += amount; }",
        NULL, "raise");
    CL_SET(kernel, 0, buffer);
    CL_SET(kernel, 1, amount);
    for (int i = 0; i < 20; i++) {
        cl_launch(cl, kernel, 16);
    }
    CL_OK(clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    printf("%ld\n", (long)values[15]);
    CL_OK(clReleaseKernel(kernel));
    CL_OK(clReleaseMemObject(buffer));
}

static void *find(const char *way, cl_platform_id platform, const char *name)
{
    return strcmp(way, "dlsym") == 0     ? dlsym(dlopen("libOpenCL.so", RTLD_LAZY), name)
           : strcmp(way, "default") == 0 ? dlsym(RTLD_DEFAULT, name)
           : strcmp(way, "address") == 0 ? clGetExtensionFunctionAddress(name)
                                         : clGetExtensionFunctionAddressForPlatform(platform, name);
}

static void replay(const cl_fixture *cl, const char *way)
{
    const qcom_functions qcom = {
        find(way, cl->platform, "clNewRecordingQCOM"),
        find(way, cl->platform, "clEndRecordingQCOM"),
        find(way, cl->platform, "clReleaseRecordingQCOM"),
        find(way, cl->platform, "clEnqueueRecordingQCOM"),
        find(way, cl->platform, "clEnqueueRecordingSVMQCOM"),
    };
    record_and_replay(cl, &qcom, NULL);
}

/* Says for each name on stdin whether dlsym() finds it. */
static void list_exports(void)
{
    void *library = dlopen("libOpenCL.so", RTLD_NOW);
    for (char name[256]; scanf("%255s", name) == 1;) {
        printf("%s %d %d\n", name, dlsym(library, name) != NULL, dlsym(RTLD_DEFAULT, name) != NULL);
    }
    printf("own %d\n", clOwnFunctionTOY ? clOwnFunctionTOY() : 0);
}

static void *first_call(void *barrier)
{
    pthread_barrier_wait(barrier);
    cl_uint count = 0;
    CL_OK(clGetPlatformIDs(0, NULL, &count));
    return NULL;
}

static void race_to_the_first_call(void)
{
    pthread_t threads[4];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 4; i++) {
        pthread_create(&threads[i], NULL, first_call, &barrier);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
    }
}

int main(int argc, char **argv)
{
#ifdef EMBEDS_GPROF
    printf("init %d\n", gprof_init(NULL));
#endif
    const char *scene = argc > 1 ? argv[1] : "";
    if (strcmp(scene, "exports") == 0) {
        list_exports();
    } else if (strcmp(scene, "race") == 0) {
        race_to_the_first_call();
    } else {
        const cl_fixture cl = cl_open();
        if (strcmp(scene, "replay") == 0) {
            replay(&cl, argv[2]);
        } else {
            work(&cl);
        }
        cl_close(&cl);
    }
    return 0;
}
