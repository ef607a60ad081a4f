#include "core/base/last_thread.h"

#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/lock.h"
#include "core/base/roster.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SHORT_NAP GPROF_MS
#define LONG_NAP (100 * GPROF_MS)

/* In /proc's stat files, counted from the state. */
#define THREAD_COUNT_FIELD 17

static pthread_key_t key;
static _Atomic bool has_key;

static _Thread_local enum {
    UNKNOWN,
    REPORTING, /* it will tell us when it ends */
    ENDING
} this_thread;

/* Under the workers' lock. */
static unsigned reporting_threads;
static bool has_watcher;
static sigset_t host_signal_mask;

typedef struct task {
    long id;
    bool is_dead;    /* the main thread stays listed after it has ended */
    bool is_kernels; /* io_uring's helpers, which the C library does not count */
    long thread_count;
} task;

static bool read_task(const char *path, task *found)
{
    char text[1024] = "";
    const int fd = gprof_fd_keep(open(path, O_RDONLY | O_CLOEXEC));
    if (fd < 0) {
        return false;
    }
    const bool has_text = read(fd, text, sizeof text - 1) > 0;
    close(fd);
    const char *name_end = has_text ? strrchr(text, ')') : NULL;
    const char *field = name_end;
    for (int i = 0; field && i <= THREAD_COUNT_FIELD; i++) {
        field = strchr(field + 1, ' ');
    }
    if (field) {
        *found = (task){.id = strtol(text, NULL, 10),
                        .is_dead = name_end[2] == 'Z',
                        .is_kernels = strstr(text, " (iou-") != NULL,
                        .thread_count = strtol(field, NULL, 10)};
    }
    return field != NULL;
}

typedef struct census {
    bool is_known; /* /proc could be read */
    bool host_has_ended;
    pid_t oldest; /* of the host's threads; 0 if none can be named */
} census;

/* Under the workers' lock, so that our own threads neither come nor go. A listing can miss a thread
 * while others end, so the verdict rests on the kernel's count. */
static census take_census(void)
{
    census result = {0};
    task process;
    DIR *tasks = read_task("/proc/self/stat", &process) ? opendir("/proc/self/task") : NULL;
    if (!tasks) {
        return result;
    }
    long not_hosts = (long)gprof_roster_count() + 1 + process.is_dead;
    for (const struct dirent *entry; (entry = readdir(tasks));) {
        char path[sizeof "/proc/self/task//stat" + sizeof entry->d_name];
        snprintf(path, sizeof path, "/proc/self/task/%s/stat", entry->d_name);
        task thread;
        if (entry->d_name[0] == '.' || !read_task(path, &thread) || thread.is_dead) {
            continue;
        }
        const pid_t id = (pid_t)thread.id;
        not_hosts += thread.is_kernels;
        /* If /proc belongs to another pid namespace, its numbers are of no use here. */
        if (!result.oldest && !thread.is_kernels && process.id == getpid() && id != gettid() &&
            !gprof_roster_includes(id)) {
            result.oldest = id;
        }
    }
    closedir(tasks);
    result.is_known = true;
    result.host_has_ended = process.is_dead && process.thread_count <= not_hosts;
    return result;
}

/* The kernel hands a priority-inheritance futex on when its owner ends, and takes the word's
 * content for who that is. So this sleeps until any thread has ended, without that thread's help.
 */
static void await_end_of(pid_t thread)
{
    uint32_t word = (uint32_t)thread;
    const bool has_ended =
        syscall(SYS_futex, &word, FUTEX_LOCK_PI_PRIVATE, 0, NULL, NULL, 0) == 0 || errno == ESRCH;
    gprof_nap(has_ended ? SHORT_NAP : LONG_NAP);
}

static void *watch(void *context)
{
    for (;;) {
        gprof_lock(GPROF_LOCK_WORKERS);
        const sigset_t mask = host_signal_mask;
        const bool is_settled = gprof_roster_is_settled();
        const census now = is_settled && reporting_threads == 0 ? take_census() : (census){0};
        const bool is_needed = reporting_threads == 0 && (!is_settled || gprof_roster_count() > 0);
        has_watcher = is_needed;
        gprof_unlock(GPROF_LOCK_WORKERS);

        /* Signals must be able to end the exit handlers, or a process that we cannot see into. */
        if (!is_needed || now.host_has_ended || (is_settled && !now.is_known)) {
            pthread_sigmask(SIG_SETMASK, &mask, NULL);
        }
        if (now.host_has_ended) {
            exit(0);
        }
        if (!is_needed) {
            return context;
        }
        if (now.oldest) {
            await_end_of(now.oldest);
        } else {
            gprof_nap(is_settled ? LONG_NAP / 4 : SHORT_NAP);
        }
    }
}

static void start_watcher_if_needed(void)
{
    pthread_t watcher;
    if (reporting_threads == 0 && !has_watcher &&
        (gprof_roster_count() > 0 || !gprof_roster_is_settled()) &&
        gprof_spawn(&watcher, "gprof-last", watch, NULL)) {
        pthread_detach(watcher);
        has_watcher = true;
    }
}

static void thread_ended(void *value)
{
    (void)value;
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    gprof_lock(GPROF_LOCK_WORKERS);
    host_signal_mask = mask;
    reporting_threads -= this_thread == REPORTING;
    this_thread = ENDING;
    start_watcher_if_needed();
    gprof_unlock(GPROF_LOCK_WORKERS);
}

static void report_this_thread(void)
{
    if (this_thread == UNKNOWN && has_key && pthread_setspecific(key, &key) == 0) {
        this_thread = REPORTING;
        reporting_threads++;
    }
}

void gprof_last_thread_guard(bool by_host)
{
    if (by_host) {
        report_this_thread();
    }
    start_watcher_if_needed();
}

/* The thread that forked is the child's main thread. */
static void forked(void)
{
    has_watcher = false;
    reporting_threads = this_thread == REPORTING;
    report_this_thread();
}

__attribute__((constructor(101))) static void set_up(void)
{
    has_key = pthread_key_create(&key, thread_ended) == 0;
    pthread_atfork(NULL, NULL, forked);
    if (gettid() == getpid()) {
        report_this_thread();
    }
}

/* A plugin that holds a static copy, and has never used it, can still be unloaded. */
__attribute__((destructor(101))) static void tear_down(void)
{
    if (atomic_exchange(&has_key, false)) {
        pthread_key_delete(key);
    }
}
