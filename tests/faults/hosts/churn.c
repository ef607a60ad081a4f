/* Threads record and launch, while others flip switches, change the config, add and remove sinks,
 * and shut gprof down and start it again. Under a sanitizer, that is the test; without one, the
 * launches' results and the sinks' records must still be right. */
#include <ftw.h>
#include <gprof/gprof.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef WITH_OPENCL
#include "opencl/fixture.h"
#endif

enum {
    LIVES = 40,
    ITEMS = 16
};

static _Atomic bool is_over;
static _Atomic uint64_t ranges_seen;
static _Atomic uint64_t mistakes;
static char config[256];

static void check_records(const gprof_record *const *records, size_t count, void *user)
{
    (void)user;
    for (size_t i = 0; i < count; i++) {
        const gprof_record *record = records[i];
        if (record->kind == GPROF_RECORD_RANGE) {
            ranges_seen++;
            mistakes += strcmp(record->name, "outer") != 0 && strcmp(record->name, "inner") != 0;
        }
        mistakes += record->end_ns < record->start_ns;
    }
}

static void *annotate(void *unused)
{
    (void)unused;
    gprof_counter *counter = NULL;
    gprof_counter_register(
        &(gprof_counter_info){sizeof(gprof_counter_info), .category = "test", .name = "steps"},
        &counter);
    const gprof_pool pool = gprof_pool_create("pool");
    for (uint64_t step = 0; !is_over; step++) {
        gprof_step_begin(step);
        GPROF_SCOPE("outer");
        const gprof_span span = gprof_span_begin("span");
        gprof_pool_alloc(pool, &pool, 0, 64, "tensor");
        gprof_range_end(gprof_range_begin("inner"));
        gprof_pool_free(pool, &pool, 0);
        gprof_counter_add(counter, 1);
        gprof_span_end(span);
        gprof_step_end();
        usleep(step % 64 == 0 ? 200 : 0);
    }
    return NULL;
}

static void *flip(void *unused)
{
    (void)unused;
    for (unsigned seed = 1; !is_over; usleep(500)) {
        gprof_enable_profiling((uint64_t)rand_r(&seed) & GPROF_PROFILING_ALL);
        gprof_enable_dump((uint64_t)rand_r(&seed) &
                          (GPROF_DUMP_LITE_EXCEPTION | GPROF_DUMP_OVERFLOW));
        gprof_configure_json(seed % 2 ? "{\"overhead_percent\": 1}" : "{\"overhead_percent\": 0}");
        usleep(500);
        gprof_disable_profiling((uint64_t)rand_r(&seed) & GPROF_PROFILING_ALL);
        gprof_disable_dump((uint64_t)rand_r(&seed) & GPROF_DUMP_ALL);
    }
    return NULL;
}

static void *change_sinks(void *unused)
{
    (void)unused;
    while (!is_over) {
        uint64_t id = 0;
        if (gprof_add_sink(&(gprof_sink){sizeof(gprof_sink), .write = check_records}, &id) ==
            GPROF_OK) {
            usleep(3000);
            gprof_flush();
            gprof_remove_sink(id);
        }
    }
    return NULL;
}

#ifdef WITH_OPENCL
static cl_fixture shared;

static void *launch(void *add)
{
    cl_fixture cl = shared;
    cl.queue = cl_new_queue(&cl, 0);
    const float amount = 1;
    while (!is_over) {
        float values[ITEMS] = {0};
        cl_mem buffer = cl_new_buffer(&cl, sizeof values, values);
        CL_SET(add, 0, buffer);
        CL_SET(add, 1, amount);
        for (int i = 0; i < 20; i++) {
            cl_launch(&cl, add, ITEMS);
        }
        CL_OK(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL,
                                  NULL));
        CL_OK(clReleaseMemObject(buffer));
        mistakes += values[ITEMS - 1] != 20;
    }
    CL_OK(clReleaseKernel(add));
    CL_OK(clReleaseCommandQueue(cl.queue));
    return NULL;
}
#endif

static int check_trace(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)place;
    gprof_trace *trace = NULL;
    const gprof_sink sink = {.size = sizeof sink, .write = check_records};
    if (type == FTW_F) {
        mistakes += gprof_trace_open(path, &trace) != GPROF_OK ||
                    gprof_trace_replay(trace, &sink) != GPROF_OK;
        gprof_trace_close(trace);
    }
    return remove(path);
}

static void start_thread(pthread_t *threads, size_t *count, void *(*run)(void *), void *context)
{
    if (pthread_create(&threads[(*count)++], NULL, run, context) != 0) {
        abort();
    }
}

/* Another thread may have started gprof without an init, which only a further shutdown undoes. */
static void end_life(void)
{
    gprof_shutdown();
    gprof_shutdown();
}

int main(void)
{
    /* Any thread may be the one that starts gprof again, so the settings go in the environment. */
    char folder[] = "/tmp/gprof-churn-XXXXXX";
    if (!mkdtemp(folder)) {
        return 1;
    }
    snprintf(config, sizeof config,
             "{\"output\": \"%s/t.gprof\", \"recording\": {\"buffer_kib\": 512}}", folder);
    setenv("GPROF_CONFIG_JSON", config, 1);
    gprof_init(NULL);

    pthread_t threads[8];
    size_t count = 0;
#ifdef WITH_OPENCL
    /* Built here, since the compiler's own locks are out of a sanitizer's sight. */
    shared = cl_open();
    cl_kernel kernels[] = {cl_stock_kernel(&shared, "add"), cl_stock_kernel(&shared, "add")};
    start_thread(threads, &count, launch, kernels[0]);
    start_thread(threads, &count, launch, kernels[1]);
#endif
    start_thread(threads, &count, annotate, NULL);
    start_thread(threads, &count, annotate, NULL);
    start_thread(threads, &count, flip, NULL);
    start_thread(threads, &count, change_sinks, NULL);
    for (int life = 0; life < LIVES || ranges_seen == 0; life++) {
        usleep(60000);
        end_life();
        gprof_init(NULL);
    }
    is_over = true;
    while (count > 0) {
        pthread_join(threads[--count], NULL);
    }
    end_life();
    mistakes += nftw(folder, check_trace, 4, FTW_DEPTH | FTW_PHYS) != 0;
    printf("%lu ranges seen, %lu mistakes\n", (unsigned long)ranges_seen, (unsigned long)mistakes);
    return mistakes != 0;
}
