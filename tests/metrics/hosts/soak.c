/* For each number on stdin it launches that many kernels, on threads that come and go, and then
 * prints how many it has launched in all. gprof's settings come from the environment. */
#include "soak.h"

#include <gprof/gprof.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define THREADS 3
#define STEPS_OF_A_THREAD 64
#define STEPS_OF_A_KERNEL 2

static _Atomic int64_t steps_left;
static _Atomic uint64_t steps_begun;

static void *serve(void *context)
{
    soak_worker *worker = soak_hire();
    for (int i = 0; i < STEPS_OF_A_THREAD && steps_left-- > 0; i++) {
        if (i % STEPS_OF_A_KERNEL == 0) {
            soak_compile(worker);
        }
        const uint64_t step = steps_begun++;
        char name[32];
        snprintf(name, sizeof name, "request %" PRIu64, step);
        const gprof_span request = gprof_span_begin(name);
        gprof_step_begin(step);
        const gprof_range range = gprof_range_begin(step % 2 ? "attention" : "mlp");
        soak_step(worker);
        gprof_range_end(range);
        gprof_step_end();
        gprof_span_end(request);
    }
    soak_dismiss(worker);
    return context;
}

int main(void)
{
    if (gprof_init(NULL) < GPROF_OK) {
        fprintf(stderr, "%s\n", gprof_last_error());
        return 1;
    }
    soak_open();
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        for (steps_left = strtoll(line, NULL, 10) / SOAK_STEP; steps_left > 0;) {
            pthread_t threads[THREADS];
            for (int i = 0; i < THREADS; i++) {
                if (pthread_create(&threads[i], NULL, serve, NULL) != 0) {
                    abort();
                }
            }
            for (int i = 0; i < THREADS; i++) {
                pthread_join(threads[i], NULL);
            }
        }
        printf("%" PRIu64 "\n", steps_begun * SOAK_STEP);
        fflush(stdout);
    }
    soak_close();
    return gprof_shutdown() != GPROF_OK;
}
