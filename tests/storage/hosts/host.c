/* storage_host ACTION [ARGUMENT]...: does the actions in turn, and prints gprof's errors. */
#include <gprof/gprof.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void report(gprof_status status)
{
    if (status < GPROF_OK) {
        printf("%d %s\n", status, gprof_last_error());
        fflush(stdout);
    }
}

static void make_ranges(long count)
{
    for (long i = 0; i < count; i++) {
        GPROF_SCOPE("work");
    }
}

/* Marks that compress badly, or ranges that each add a name to the registry. */
static void make_varied(long count, int as_names)
{
    unsigned seed = 1;
    for (long i = 0; i < count; i++) {
        char text[32];
        snprintf(text, sizeof text, "%x", (unsigned)rand_r(&seed));
        if (as_names) {
            gprof_range_end(gprof_range_begin(text));
        } else {
            gprof_mark("noise", text);
        }
    }
}

static pthread_barrier_t all_have_recorded;

static void *record_and_linger(void *unused)
{
    make_ranges(100);
    pthread_barrier_wait(&all_have_recorded);
    return unused;
}

static void in_threads(long count)
{
    static pthread_t threads[1024];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)256 * 1024);
    pthread_barrier_init(&all_have_recorded, NULL, (unsigned)count);
    for (long i = 0; i < count; i++) {
        pthread_create(&threads[i], &small, record_and_linger, NULL);
    }
    for (long i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
}

static void fork_workers(long count)
{
    for (long i = 0; i < count; i++) {
        const pid_t worker = fork();
        if (worker == 0) {
            make_ranges(1);
            _exit(0);
        }
        waitpid(worker, NULL, 0);
    }
}

static void run_shell(char *command)
{
    pid_t child = 0;
    if (posix_spawnp(&child, "sh", NULL, NULL, (char *[]){"sh", "-c", command, NULL}, environ) ==
        0) {
        waitpid(child, NULL, 0);
    }
}

/* `open -` keeps the default output. */
static void open_trace(const char *path)
{
    report(gprof_init(&(gprof_options){
        .size = sizeof(gprof_options),
        .config_json = "{\"opencl\": {\"attach\": false}, \"recording\": {\"wait_ms\": 60000}}",
        .output = strcmp(path, "-") != 0 ? path : NULL,
        .profiling = GPROF_PROFILING_HOST,
    }));
}

static void act_with(const char *action, char *argument)
{
    const long count = strtol(argument, NULL, 10);
    if (strcmp(action, "open") == 0) {
        open_trace(argument);
    } else if (strcmp(action, "config") == 0) {
        report(gprof_configure_json(argument));
    } else if (strcmp(action, "sink") == 0) {
        report(gprof_add_file_sink(GPROF_FILE_JSONL, argument, NULL));
    } else if (strcmp(action, "ranges") == 0) {
        make_ranges(count);
    } else if (strcmp(action, "noise") == 0 || strcmp(action, "names") == 0) {
        make_varied(count, strcmp(action, "names") == 0);
    } else if (strcmp(action, "threads") == 0) {
        in_threads(count);
    } else if (strcmp(action, "workers") == 0) {
        fork_workers(count);
    } else if (strcmp(action, "off") == 0) {
        report(gprof_disable_profiling(GPROF_PROFILING_ALL));
        run_shell(argument);
        report(gprof_enable_profiling(GPROF_PROFILING_HOST));
    } else if (strcmp(action, "shell") == 0) {
        run_shell(argument);
    } else if (strcmp(action, "cd") != 0 || chdir(argument) != 0) {
        abort();
    }
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "flush") == 0) {
            report(gprof_flush());
        } else if (strcmp(argv[i], "close") == 0) {
            report(gprof_shutdown());
        } else if (strcmp(argv[i], "closefds") == 0) {
            for (int fd = STDERR_FILENO + 1; fd < 1024; fd++) {
                close(fd);
            }
        } else if (strcmp(argv[i], "die") == 0) {
            raise(SIGKILL);
        } else if (strcmp(argv[i], "leave") == 0) {
            _exit(0);
        } else if (strcmp(argv[i], "exec") == 0) {
            argv[i] = argv[0];
            execv(argv[0], argv + i);
        } else if (++i < argc) {
            act_with(argv[i - 1], argv[i]);
        }
    }
    return 0;
}
