/* SIGKILL at seeded moments, while two threads record into rings so small that the drain thread is
 * writing and freeing pages all the time. */
#include "../core/core.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

CORE_SUITE(kills);

enum {
    THREADS = 2,
    KILLS = 200
};

/* In memory that the test shares with its victim. */
static struct progress {
    _Atomic uint64_t next_thread;
    _Atomic uint64_t committed[THREADS];
} * progress;

/* Each range carries its thread in `bytes` and its number in `flops`. */
static void *record_forever(void *unused)
{
    (void)unused;
    const uint64_t thread = progress->next_thread++;
    for (uint64_t number = 1;; number++) {
        const gprof_range_attributes attributes = {sizeof attributes, .flops = number,
                                                   .bytes = thread};
        gprof_range_end(gprof_range_begin_with("numbered", &attributes));
        make_ranges(1);
        progress->committed[thread] = number;
    }
    return NULL;
}

static _Noreturn void be_the_victim(void)
{
    alarm(120);
    const gprof_options options = {
        .size = sizeof options,
        .config_json = "{\"opencl\": {\"attach\": false}, "
                       "\"recording\": {\"buffer_kib\": 128, \"flush_ms\": 1, \"wait_ms\": 60000}}",
        .output = TRACE,
        .profiling = GPROF_PROFILING_HOST,
    };
    pthread_t other;
    if (gprof_init(&options) == GPROF_OK &&
        pthread_create(&other, NULL, record_forever, NULL) == 0) {
        record_forever(NULL);
    }
    _exit(1);
}

typedef struct tally {
    uint64_t last[THREADS];
    uint64_t plain;
    uint64_t out_of_turn;
    gprof_record_end end;
} tally;

static void count(const gprof_record *const *batch, size_t size, void *user)
{
    tally *sum = user;
    for (size_t i = 0; i < size; i++) {
        const gprof_record *record = batch[i];
        if (record->kind == GPROF_RECORD_END) {
            sum->end = record->end;
        } else if (record->kind == GPROF_RECORD_RANGE && record->range.flops != 0) {
            sum->out_of_turn += record->range.flops != ++sum->last[record->bytes % THREADS];
        } else {
            sum->plain += record->kind == GPROF_RECORD_RANGE;
        }
    }
}

Test(kills, every_committed_record_is_there_once)
{
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    unsigned seed = 9;
    for (int round = 0; round < KILLS; round++) {
        memset(progress, 0, sizeof *progress);
        const pid_t victim = fork();
        cr_assert_geq(victim, 0);
        if (victim == 0) {
            be_the_victim();
        }
        assert_eventually(progress->committed[0] != 0);
        usleep((unsigned)rand_r(&seed) % 8000);
        cr_assert_eq(kill(victim, SIGKILL), 0);
        cr_assert_eq(waitpid(victim, NULL, 0), victim);

        tally sum = {0};
        gprof_trace *trace = NULL;
        assert_ok(gprof_trace_open(TRACE, &trace));
        assert_ok(
            gprof_trace_replay(trace, &(gprof_sink){sizeof(gprof_sink), count, .user = &sum}));
        gprof_trace_close(trace);
        for (size_t thread = 0; thread < THREADS; thread++) {
            const uint64_t committed = progress->committed[thread];
            cr_assert(sum.last[thread] == committed || sum.last[thread] == committed + 1,
                      "round %d: %lu of %lu", round, sum.last[thread], committed);
        }
        cr_assert_geq(sum.plain, progress->committed[0] + progress->committed[1]);
        assert_count(sum.out_of_turn + sum.end.lost + sum.end.complete, 0);
        cr_assert(unlink(TRACE) == 0 && unlink(TRACE ".rings") == 0);
    }
}
