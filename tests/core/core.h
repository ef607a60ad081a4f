/* What the core's tests share. */
#ifndef GPROF_TESTS_CORE_H
#define GPROF_TESTS_CORE_H

#include "support/support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TRACE "trace.gprof"

/* These tests need no driver, and loading one would only slow them. */
static inline void enter_core_test(void)
{
    enter_scratch();
    setenv("OCL_ICD_VENDORS", "/nonexistent/", 1);
}

#define CORE_SUITE(name) TestSuite(name, .init = enter_core_test, .fini = leave_scratch)

static inline void start_with(uint64_t profiling, const char *config)
{
    const gprof_options options = {
        .size = sizeof options, .config_json = config, .output = TRACE, .profiling = profiling};
    assert_ok(gprof_init(&options));
}

static inline records *finish(void)
{
    assert_ok(gprof_shutdown());
    return read_trace(TRACE);
}

static inline void make_ranges(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        GPROF_SCOPE("work");
    }
}

static inline void in_threads(size_t count, void *(*function)(void *), void *context)
{
    pthread_t *threads = keep(calloc(count, sizeof *threads));
    for (size_t i = 0; i < count; i++) {
        cr_assert_eq(pthread_create(&threads[i], NULL, function, context), 0);
    }
    for (size_t i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
}

/* Waits, for up to a minute, for what another thread is sure to bring about. */
#define assert_eventually(condition)                         \
    for (int tries = 0; !(condition); tries++) {             \
        cr_assert_lt(tries, 60000, "never: %s", #condition); \
        usleep(1000);                                        \
    }

#endif
