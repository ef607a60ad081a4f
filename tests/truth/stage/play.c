/* Runs a script in a child, which writes the truth into memory that it shares with the test. */
#include "truth/stage/inside.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Only the pages that are written take memory. */
typedef struct shared {
    truth played;
    truth_step steps[STAGE_CAPACITY];
    truth_range ranges[STAGE_CAPACITY];
    truth_command commands[STAGE_CAPACITY];
    truth_stall stalls[STAGE_CAPACITY];
    truth_interval holes[STAGE_CAPACITY];
    size_t text_size;
    char texts[64 * STAGE_CAPACITY];
} shared;

truth *stage_truth;
truth_setting stage_setting;

static void (*script_played)(const void *argument);
static const void *script_argument;

void stage_fail(const char *condition)
{
    fprintf(stderr, "the stage needs %s (%s)\n", condition, gprof_last_error());
    _exit(1);
}

const char *stage_keep(const char *text)
{
    shared *all = (shared *)stage_truth;
    if (!text) {
        return NULL;
    }
    const size_t size = strlen(text) + 1;
    STAGE_NEEDS(size <= sizeof all->texts - all->text_size);
    all->text_size += size;
    return memcpy(all->texts + all->text_size - size, text, size);
}

void truth_die(void)
{
    stage_truth->run.end_ns = truth_now();
    raise(SIGKILL);
}

static void play(void)
{
    stage_clock_set(stage_setting.start_ns);
    stage_threads_begin();
    const gprof_options options = {
        .size = sizeof options,
        .config_json = stage_setting.config,
        .output = stage_truth->path,
        .profiling = stage_setting.profiling,
    };
    STAGE_NEEDS(gprof_init(&options) == GPROF_OK);
    stage_truth->run.start_ns = truth_now();
    script_played(script_argument);
    stage_harvest();
    stage_truth->run.end_ns = truth_now();
    STAGE_NEEDS(gprof_shutdown() == GPROF_OK);
    _exit(0);
}

static void default_to(uint64_t *value, uint64_t usual)
{
    *value = *value ? *value : usual;
}

const truth *truth_play(const char *path, const truth_setting *setting,
                        void (*script)(const void *argument), const void *argument)
{
    shared *all = mmap(NULL, sizeof *all, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    cr_assert_neq(all, MAP_FAILED);
    all->played = (truth){.steps = all->steps,
                          .ranges = all->ranges,
                          .commands = all->commands,
                          .stalls = all->stalls,
                          .holes = all->holes};
    stage_truth = &all->played;
    stage_truth->path = stage_keep(path);
    stage_setting = setting ? *setting : (truth_setting){0};
    default_to(&stage_setting.profiling, GPROF_PROFILING_TRAINING_TRACE | GPROF_PROFILING_HOST |
                                             GPROF_PROFILING_TASK_TIME | GPROF_PROFILING_MEMORY);
    default_to(&stage_setting.start_ns, 1000 * SECOND);
    default_to(&stage_setting.enqueue_ns, 2 * US);
    default_to(&stage_setting.wake_ns, 10 * US);
    script_played = script;
    script_argument = argument;
    remove(path);
    const int status = run_forked(play);
    cr_assert(status == 0 || (status == 128 + SIGKILL && stage_truth->run.end_ns != 0),
              "the script of %s ended with status %d", path, status);
    return stage_truth;
}

void truth_forget(const truth *played)
{
    munmap((void *)played, sizeof(shared));
}
