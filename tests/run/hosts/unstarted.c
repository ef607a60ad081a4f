/* Links gprof and never starts it. Its argument names the only sort of call that it makes. */
#include <gprof/gprof.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

#define THREADS 4

static pthread_barrier_t all_ready;

static void *work(void *unused)
{
    pthread_barrier_wait(&all_ready);
    for (int i = 0; i < 100; i++) {
        GPROF_SCOPE("first");
    }
    return unused;
}

static void work_in_a_team(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&all_ready, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, work, NULL);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
}

/* As small as a fiber's, with the thread's own data inside it. */
static void work_on_a_small_stack(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN + 8192);
    pthread_t thread;
    pthread_barrier_init(&all_ready, NULL, 1);
    pthread_create(&thread, &attributes, work, NULL);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    const char *sort = argc > 1 ? argv[1] : "";
    if (strcmp(sort, "team") == 0) {
        work_in_a_team();
    } else if (strcmp(sort, "small") == 0) {
        work_on_a_small_stack();
    } else if (strcmp(sort, "range") == 0) {
        gprof_range_end(gprof_range_begin("first"));
    } else if (strcmp(sort, "named") == 0) {
        const gprof_name name = gprof_name_register("first");
        GPROF_SCOPE_NAMED(name);
    } else if (strcmp(sort, "step") == 0) {
        gprof_step_begin(0);
        gprof_step_end();
    } else if (strcmp(sort, "span") == 0) {
        gprof_span_end(gprof_span_begin("first"));
    } else if (strcmp(sort, "mark") == 0) {
        gprof_mark("first", NULL);
    } else if (strcmp(sort, "pool") == 0) {
        gprof_pool_alloc(gprof_pool_create("arena"), &all_ready, 0, 8, "first");
    } else if (strcmp(sort, "device") == 0) {
        gprof_device device = 0;
        gprof_device_declare(&(gprof_device_info){.size = sizeof(gprof_device_info), .name = "npu"},
                             &device);
        gprof_device_alloc(device, 4096, 8, 0);
    } else if (strcmp(sort, "tensor") == 0) {
        const float value = 1;
        const gprof_tensor tensor = {.size = sizeof tensor,
                                     .handle = &value,
                                     .bytes = sizeof value,
                                     .dtype = GPROF_DTYPE_FLOAT32};
        gprof_host_tensors("first", &tensor, 1);
    }
    return 0;
}
