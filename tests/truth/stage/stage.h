/* A stage for programs whose truth is known. They use gprof's public API and write a real trace,
 * but their time is virtual, so every figure is exact to the nanosecond on any machine.
 *
 * A script runs in a process of its own. Time passes only in the calls below. A script may also
 * call gprof itself, which takes no time and is not written into the truth. */
#ifndef GPROF_TESTS_TRUTH_STAGE_H
#define GPROF_TESTS_TRUTH_STAGE_H

#include "support/support.h"

#include <string.h>

#define US UINT64_C(1000)
#define MS (1000 * US)
#define SECOND (1000 * MS)

#define TRUTH_DEVICES 4
#define TRUTH_QUEUES 4 /* of each device */
#define TRUTH_NONE (-1)

/* What happened. A `step` or `range` member is an index into that list, or TRUTH_NONE. */

typedef struct truth_interval {
    uint64_t start_ns;
    uint64_t end_ns;
} truth_interval;

typedef struct truth_step {
    truth_interval host;
    const char *kind;
    uint64_t done_ns; /* when the host and all of the step's commands had ended */
} truth_step;

typedef struct truth_range {
    truth_interval host;
    const char *name;
    const char *path; /* the names from the outermost on its thread, with "/" between them */
    int parent;
    int step;
    gprof_phase phase;
    bool recorded; /* it began outside any hole */
} truth_range;

typedef struct truth_command {
    truth_interval device_time;
    uint64_t enqueue_ns;
    const char *name;
    gprof_record_kind kind;
    uint64_t bytes;
    unsigned device;
    unsigned queue;
    int range;
    int step;
    gprof_phase phase; /* its thread's, else the main thread's */
    bool recorded;
} truth_command;

typedef struct truth_stall {
    truth_interval host;
    gprof_stall_cause cause;
    int step;
} truth_stall;

typedef struct truth {
    const char *path; /* of the trace */
    truth_interval run;
    truth_step *steps;
    truth_range *ranges;
    truth_command *commands; /* in the order of their submission */
    truth_stall *stalls;
    truth_interval *holes;
    int step_count, range_count, command_count, stall_count, hole_count;
    uint64_t peak_bytes[TRUTH_DEVICES];
} truth;

/* The machine and the driver. A member that is 0 has the default that its comment gives. */
typedef struct truth_setting {
    const char *config;         /* JSON for gprof_init(), such as {"rank": 2} */
    uint64_t profiling;         /* training_trace, host, task_time and memory */
    uint64_t start_ns;          /* 1000 s */
    uint64_t booted_earlier_ns; /* its wall clock is that much behind at any one time: 0 */
    uint64_t enqueue_ns;  /* the host's time in a submission, after which it may start: 2 us */
    uint64_t wake_ns;     /* from the end of the work to the return of a wait: 10 us */
    unsigned queue_depth; /* a submission blocks while so many are in flight: no limit */
} truth_setting;

/* Runs the script, and leaves its trace at `path`. `setting` may be NULL. */
const truth *truth_play(const char *path, const truth_setting *setting,
                        void (*script)(const void *argument), const void *argument);

/* Frees a truth early, for a test that makes hundreds. */
void truth_forget(const truth *played);

/* For scripts: the host. */

uint64_t truth_now(void);
void truth_host(uint64_t ns); /* this thread works or sleeps, while the others go on */
void truth_stalled(gprof_stall_cause cause, uint64_t ns); /* in a build or an allocation */
void truth_pause(void);                                   /* begins a hole */
void truth_resume(void);
void truth_die(void); /* by SIGKILL */

/* Steps are numbered from 0. Only a `marked` one is told to gprof, and its kind only if `named`. */
void truth_step_begin(const char *kind, bool marked, bool named);
void truth_step_end(void);

void truth_range_begin(const char *name, const gprof_range_attributes *attributes); /* or NULL */
void truth_phase_begin(gprof_phase phase);
void truth_range_end(void); /* this thread's innermost range or phase */

/* Real threads, of which one runs at a time. Join each before the script ends. */
typedef struct truth_thread truth_thread;
truth_thread *truth_spawn(void (*script)(const void *argument), const void *argument);
void truth_join(truth_thread *thread);

/* For scripts: the devices, "npu0" and so on, whose queues are in order and overlap each other. */

/* Chooses the queue of this thread's later calls. A thread begins with the first of each. */
void truth_use(unsigned device, unsigned queue);

void truth_launch(const char *name, uint64_t ns);
void truth_launch_variant(const char *name, uint64_t variant, uint64_t ns);
void truth_launch_sized(const char *name, uint64_t items, uint64_t ns);
void truth_transfer(gprof_direction direction, uint64_t bytes, uint64_t ns, bool blocking);
void truth_wait(void);                /* for this thread's queue */
void truth_wait_all(void);            /* for each queue that has work in flight */
uint64_t truth_alloc(uint64_t bytes); /* gives the address */
void truth_free(uint64_t address, uint64_t bytes);

/* For tests: what follows from a truth, and what gprof makes of the trace. */

/* The time within `span` in which the device ran at least one command. */
uint64_t truth_busy_ns(const truth *played, unsigned device, truth_interval span);

/* The mean time from one step's being done to the next's, over the steps from `first` >= 1 on. */
double truth_pace_ns(const truth *played, int first);

/* The document of `gprofctl report --json ARGUMENTS`. */
const cJSON *truth_report(const char *arguments);

double truth_number(const cJSON *root, const char *path); /* fails the test if it is none */

/* The item of the list at `path` whose `key` has this text, or NULL. */
const cJSON *truth_item(const cJSON *root, const char *path, const char *key, const char *text);

#endif
