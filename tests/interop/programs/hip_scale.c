/* hip_scale CODE_OBJECT: a HIP program that knows nothing of gprof. HIP's headers need its
 * compiler, so the few functions are declared here. */
#include <stdio.h>
#include <stdlib.h>

int hipMalloc(void **memory, size_t bytes);
int hipFree(void *memory);
int hipMemcpy(void *to, const void *from, size_t bytes, int direction);
int hipModuleLoad(void **module, const char *path);
int hipModuleGetFunction(void **function, void *module, const char *name);
int hipModuleLaunchKernel(void *function, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                          unsigned group_x, unsigned group_y, unsigned group_z, unsigned shared,
                          void *stream, void **arguments, void **extra);

enum {
    TO_DEVICE = 1,
    TO_HOST = 2,
    GROUP = 64,
    COUNT = 1 << 20
};

#define CHECK(call) check(call, #call)

static void check(int status, const char *call)
{
    if (status != 0) {
        fprintf(stderr, "%s gave %d\n", call, status);
        exit(1);
    }
}

int main(int argc, char **argv)
{
    static float values[COUNT];
    void *module = NULL;
    void *scale = NULL;
    void *memory = NULL;
    float factor = 2;
    values[COUNT - 1] = 3;
    CHECK(hipModuleLoad(&module, argv[argc - 1]));
    CHECK(hipModuleGetFunction(&scale, module, "scale"));
    CHECK(hipMalloc(&memory, sizeof values));
    CHECK(hipMemcpy(memory, values, sizeof values, TO_DEVICE));
    for (int i = 0; i < 5; i++) {
        void *arguments[] = {&memory, &memory, &factor};
        CHECK(hipModuleLaunchKernel(scale, COUNT / GROUP, 1, 1, GROUP, 1, 1, 0, NULL, arguments,
                                    NULL));
    }
    CHECK(hipMemcpy(values, memory, sizeof values, TO_HOST));
    CHECK(hipFree(memory));
    printf("%g\n", values[COUNT - 1]);
    return 0;
}
