/* cuda_plain [hang|fork|late|idle]: a program that knows nothing of gprof. It prints its result. */
#include "cuda/fixture/gpu.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void work_at_exit(void)
{
    gpu_add(gpu.stream, 1);
    printf("%d at exit\n", gpu_sum());
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "idle") == 0) {
        gpu_load();
        printf("CUPTI is %sloaded\n", gpu_has_loaded_cupti() ? "" : "not ");
        return 0;
    }
    gpu_open();
    if (strcmp(mode, "late") == 0) {
        atexit(work_at_exit);
    }
    for (int i = 1; i <= 10; i++) {
        gpu_add(gpu.stream, i);
    }
    CU(cuStreamBeginCapture_v2, gpu.stream, 0);
    gpu_add(gpu.stream, 100);
    gpu_add(gpu.stream, 200);
    handle graph = gpu_end_capture();
    for (int i = 0; i < 5; i++) {
        CU(cuGraphLaunch, graph, gpu.stream);
    }
    if (strcmp(mode, "fork") == 0) {
        if (fork() == 0) {
            exit(0);
        }
        wait(NULL);
    }
    printf("%d\n", gpu_sum());
    if (strcmp(mode, "hang") == 0) {
        gpu_close_gate(gpu.stream);
        gpu_launch(gpu.spin, gpu.stream, 1, 0);
        raise(SIGKILL);
    }
    return 0;
}
