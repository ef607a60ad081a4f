/* What the tests of counters, the monitor and the control socket share. They wait for events, never
 * for a length of time, and an alarm ends one that waits in vain. */
#ifndef GPROF_TESTS_LIVE_HELPERS_H
#define GPROF_TESTS_LIVE_HELPERS_H

#include "support/support.h"

#include <gprof/counter.h>
#include <stdio.h>
#include <unistd.h>

void begin_live_test(void);
void end_live_test(void);
#define LIVE_SUITE(name) TestSuite(name, .init = begin_live_test, .fini = end_live_test)

#define WAIT_UNTIL(condition) \
    while (!(condition)) {    \
        usleep(2000);         \
    }

/* A command in the background, with pipes to its stdin and from its stdout. It dies with the test.
 */
typedef struct child {
    pid_t pid;
    FILE *in;
    FILE *out;
} child;

child start(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *next_line(const child *process);

/* The next JSON line of this kind. */
cJSON *next_of_kind(const child *process, const char *kind);

/* Closes the pipes and waits. Returns the status as run() does. */
int finish(const child *process);

/* `gprofctl monitor` on the socket m.sock, once it listens. */
child start_monitor(const char *options);

/* The item with this name among a line's "counters". */
cJSON *counter_in(const cJSON *line, const char *name);

/* What goes before a command to run it as another user, or a skipped test. It leaves a copy of
 * gprofctl in the working folder, since that user may not be able to enter the build's. */
#define OTHER_USER 65534
const char *as_other_user(void);

ran set_self(const char *options);

gprof_counter *new_counter(const char *name, gprof_counter_kind kind);

/* Of a counter's samples in a trace. */
int64_t sum_of(const records *all, const char *name);
int64_t last_of(const records *all, const char *name);

/* Turns `counters` on and off, and gives the level that the closing sample holds. */
int64_t level_now(const records *collected, const char *name);

/* How often our thread of this name has gone to sleep; -1 if there is none. */
long sleeps_of(const char *thread);

#endif
