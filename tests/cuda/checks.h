/* What the tests of the CUDA backend share. */
#ifndef GPROF_TESTS_CUDA_CHECKS_H
#define GPROF_TESTS_CUDA_CHECKS_H

#include "cuda/fixture/gpu.h"
#include "support/support.h"

#include <time.h>

#define TIMING (GPROF_PROFILING_TASK_TIME | GPROF_PROFILING_HOST | GPROF_PROFILING_TRAINING_TRACE)

#define NEED_STANDIN()                                            \
    if (gpu_is_real()) {                                          \
        cr_skip_test("the real CUPTI cannot be made to do this"); \
    }

#define EACH_RECORD(record, all)                                                            \
    for (const gprof_record *record = (all)->items; (record) < (all)->items + (all)->count; \
         (record)++)

/* `more` is NULL, or further members of the config. */
static inline void start_recording(uint64_t switches, const char *more)
{
    assert_ok(
        gprof_init(&(gprof_options){.size = sizeof(gprof_options),
                                    .profiling = switches,
                                    .config_json = text_of("{\"output\": \"t.gprof\"%s%s}",
                                                           more ? ", " : "", more ? more : "")}));
}

static inline records *finish_recording(void)
{
    assert_ok(gprof_shutdown());
    return read_trace("t.gprof");
}

static inline void assert_complete(const records *all)
{
    EACH_RECORD (record, all) {
        cr_assert(!(record->flags & GPROF_FLAG_GAP), "%s: %s", record->name, record->detail);
    }
    assert_count(end_of(all)->unfinished, 0);
    assert_count(end_of(all)->lost_endings, 0);
    cr_assert(end_of(all)->complete);
}

/* How many records of this kind and name have all of these flags. */
static inline size_t count_flagged(const records *all, gprof_record_kind kind, const char *name,
                                   uint32_t flags)
{
    size_t count = 0;
    EACH_RECORD (record, all) {
        count += record->kind == kind && (!name || strcmp(record->name, name) == 0) &&
                 (record->flags & flags) == flags;
    }
    return count;
}

static inline size_t count_timed(const records *all, const char *kernel)
{
    return count_flagged(all, GPROF_RECORD_KERNEL, kernel, GPROF_FLAG_TIMED);
}

static inline void nap_ms(long ms)
{
    nanosleep(&(struct timespec){.tv_sec = ms / 1000, .tv_nsec = ms % 1000 * 1000000}, NULL);
}

static inline void ignore(void *user, uint32_t domain, uint32_t id, const void *data)
{
    (void)user;
    (void)domain;
    (void)id;
    (void)data;
}

static inline bool cupti_comes_free(void)
{
    int (*subscribe)(void **, gprof_cupti_callback, void *) = gpu_cupti("cuptiSubscribe");
    for (int tries = 0; tries < 3000; tries++) {
        if (subscribe(&(void *){NULL}, ignore, NULL) == 0) {
            return true;
        }
        nap_ms(10);
    }
    return false;
}

#endif
