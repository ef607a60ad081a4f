/* The parts of `gprofctl run`. Those that return a status say why through gprof_fail(). */
#ifndef GPROF_CLI_RUN_RUN_H
#define GPROF_CLI_RUN_RUN_H

#include "switch/config/config.h"

#include <stdio.h>
#include <sys/types.h>
#include <utarray.h>

#define GPROF_RUN_DEFAULT_PROFILING \
    (GPROF_PROFILING_ALL & ~(GPROF_PROFILING_API | GPROF_PROFILING_COUNTERS))

/* A config key's value, as it was typed. */
typedef struct gprof_run_setting {
    const char *flag; /* without its dashes, for errors */
    const char *key;
    const char *value;
} gprof_run_setting;

typedef struct gprof_run_options {
    const char *output; /* each NULL unless given */
    const char *config;
    const char *opencl_library;
    const char *switches[GPROF_WORD_COUNT];
    gprof_run_setting *settings;
    size_t setting_count;
    bool opencl_redirect;
    bool quiet;
    bool has_program;
    char **command; /* ends with NULL */
    size_t word_count;
} gprof_run_options;

/* Exits on wrong usage and after help. The caller frees `settings` and `command`. */
void gprof_run_parse(int argc, char **argv, gprof_run_options *options);

/* The config's keys, in their tables' order; NULL past the last. */
const gprof_config_key *gprof_key_at(size_t index);

/* In any letter case; NULL if there is none. */
const gprof_config_key *gprof_key_find(const char *name);

void gprof_print_keys(FILE *out);
void gprof_print_switches(FILE *out);

/* What the program's gprof will make of its environment. */
typedef struct gprof_run_plan {
    char output[PATH_MAX]; /* an absolute pattern; "" for no trace */
    int64_t rank;          /* the config's, or -1 */
    bool any_switch;
} gprof_run_plan;

/* Puts the options into this process's environment, and checks them as the library will. */
gprof_status gprof_run_export(const gprof_run_options *options, gprof_run_plan *plan);

/* Whether a trace could be made at this pattern. */
gprof_status gprof_run_check_output(const char *pattern);

/* The traces that this run's processes have listed. */
typedef struct gprof_traces {
    FILE *list;
    UT_array paths; /* of texts; both are filled by gprof_traces_gather() */
    UT_array aside; /* where earlier traces were moved to */
} gprof_traces;

/* Asks the processes started from now on to list their traces in a file in `scratch`. Until
 * gprof_traces_close(), which is due even after an error, no other run replaces them. */
gprof_status gprof_traces_watch(const char *scratch, gprof_traces *traces);
void gprof_traces_close(gprof_traces *traces);

/* Reads the list, and folds the rings of the processes that have ended into their traces. */
void gprof_traces_gather(gprof_traces *traces);

/* Keeps other runs off the traces once the list is gone, for as long as this process lives. */
void gprof_traces_hold(const gprof_traces *traces);

/* Summarises the traces on stderr, or says why there may be none. */
void gprof_traces_summarise(const gprof_traces *traces, const gprof_run_plan *plan, char **command);

/* The traces that an earlier run left under the name given with `-o`. */
typedef struct gprof_earlier {
    char name[PATH_MAX];
    UT_array traces;
} gprof_earlier;

/* Finds them and changes nothing. Fails if the name is taken by a file that is not gprof's to
 * replace. `pattern` may be "". Call it after gprof_traces_watch(), and free `traces` in any case.
 */
gprof_status gprof_earlier_find(const char *pattern, gprof_earlier *earlier);

/* Removes them if this run has recorded something in their place. */
void gprof_earlier_settle(const gprof_earlier *earlier, gprof_traces *traces);

/* A shell adds the number of the signal that ended a program to this. */
#define GPROF_STATUS_SIGNALLED 128

typedef struct gprof_run_ending {
    int status;        /* as a shell gives it */
    int signal;        /* the one that ended it, or 0 */
    bool started;      /* false if it could not be executed, which has been reported */
    bool left_running; /* processes that it started live on */
} gprof_run_ending;

/* Runs the command to its end, and passes signals on to it. They stay blocked afterwards, so that
 * the caller can clean up, until gprof_run_allow_signals(). */
gprof_run_ending gprof_run_program(char **command);
void gprof_run_allow_signals(void);

/* The wait status of the program, or of an orphan of it. False for any other process. */
bool gprof_run_status_of(pid_t pid, int *status);

#endif
