/* gprofctl monitor: the server of Arm's protocol, the programs that it serves, and its displays. */
#ifndef GPROF_CLI_MONITOR_MONITOR_H
#define GPROF_CLI_MONITOR_MONITOR_H

#include "core/base/clock.h"
#include "subscribers/counters/arm/protocol.h"

#include <poll.h>

#define MONITOR_PROGRAM_LIMIT 256
#define MONITOR_HISTORY 256
#define MONITOR_PERIOD_MAX (3600 * GPROF_SECOND)

/* Texts here are a peer's own bytes, cut to fit: a display escapes them. */
typedef struct monitor_counter {
    uint16_t uid;
    bool absolute;
    bool selected;
    double multiplier;
    char category[64];
    char name[128];
    char unit[64];
    char description[256];

    /* In the peer's units and on its clock. */
    uint64_t samples;
    uint64_t value;
    uint64_t total;
    uint64_t time_ns;
    uint64_t interval_ns; /* 0 for the first sample, which covers an unknown time */
    bool in_capture;

    /* Rates or levels, a stretch of time each, in a ring. */
    uint64_t stretch_ns;
    uint64_t stretch_total;
    size_t history_count;
    double history[MONITOR_HISTORY];
} monitor_counter;

typedef struct monitor_program {
    pid_t pid; /* by the kernel's word */
    char name[64];
    char software[64];
    bool introduced;
    bool has_selected;
    bool left;
    uint32_t period_us; /* as its last response says */
    size_t active;
    size_t counter_count;
    monitor_counter *counters; /* in the order of their uids */

    int fd;
    int keeper;
    bool is_gprof;
    uint64_t arrived_ns;
    gprof_arm_dialect dialect;
    gprof_arm_buffer in;
    struct monitor_program *prev;
    struct monitor_program *next;
} monitor_program;

typedef struct monitor monitor;

/* The functions for events are optional. */
typedef struct monitor_display {
    bool (*open)(const monitor *server);
    void (*arrived)(const monitor_program *program);
    void (*listed)(const monitor_program *program);
    void (*selected)(const monitor_program *program);
    void (*sampled)(const monitor_program *program, const monitor_counter *counter);
    void (*timeline)(const monitor_program *program, const gprof_arm_message *message);
    void (*left)(const monitor_program *program);
    void (*notice)(pid_t pid, const char *text);
    /* Runs before each wait. It says what else to wait for, and returns when to run next at the
     * latest. `wait->revents` is the last wait's result. */
    uint64_t (*update)(monitor *server, struct pollfd *wait);
    bool (*close)(const monitor *server); /* false if the output could not be written */
} monitor_display;

extern const monitor_display monitor_json_display;
extern const monitor_display monitor_list_display;
extern const monitor_display monitor_live_display;

struct monitor {
    const char *socket_name;
    gprof_users users;
    const char *globs[256];
    size_t glob_count; /* with none, every counter is selected */
    uint32_t period_us;
    uint64_t end_ns;
    uint64_t exit_after; /* programs have left; 0 for never */
    bool lists_only;
    bool quiet;
    bool timeline;
    const monitor_display *display;

    monitor_program *programs; /* with the last few that have left */
    uint64_t departures;
    bool done;
};

/* Serves until it is done or a signal comes. Returns the exit status. */
int monitor_serve(monitor *server);

void monitor_notice(const monitor *server, pid_t pid, const char *format, ...) GPROF_PRINTF(3, 4);

/* Reads and acts. False once the program has gone or must be dropped. */
bool monitor_read(const monitor *server, monitor_program *program);

/* Asks for the wanted counters at the period. False if the program takes no more commands. */
bool monitor_select(const monitor *server, monitor_program *program);

/* Replaces the program's counters, and keeps the values of those that stay. Errors: FORMAT, LIMIT.
 */
gprof_status monitor_take_directory(monitor_program *program, const gprof_arm_directory *directory);
void monitor_take_capture(const monitor *server, monitor_program *program,
                          const gprof_arm_capture *capture);
monitor_counter *monitor_find_counter(const monitor_program *program, uint16_t uid);

/* libarmnn 20.08 aborts its process when the server closes. So a small process of its own holds
 * each such connection too. Once the returned descriptor is closed, even by our death, that process
 * sends `farewell`, which may be NULL, and discards what comes until the program leaves. -1 on
 * failure. */
int monitor_keep(int connection, const gprof_arm_buffer *farewell, pid_t *keeper);

#endif
