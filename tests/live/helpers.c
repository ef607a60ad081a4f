#include "live/helpers.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

void begin_live_test(void)
{
    enter_scratch();
    alarm(90);
}

void end_live_test(void)
{
    gprof_shutdown();
    leave_scratch();
}

child start(const char *format, ...)
{
    char command[4096] = "exec ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command + strlen(command), sizeof command - strlen(command), format, arguments);
    va_end(arguments);

    int in[2] = {-1, -1};
    int out[2] = {-1, -1};
    cr_assert(pipe2(in, O_CLOEXEC) == 0 && pipe2(out, O_CLOEXEC) == 0);
    const pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(in[0], STDIN_FILENO);
        dup2(out[1], STDOUT_FILENO);
        execlp("sh", "sh", "-c", command, NULL);
        _exit(127);
    }
    close(in[0]);
    close(out[1]);
    return (child){pid, fdopen(in[1], "w"), fdopen(out[0], "r")};
}

char *next_line(const child *process)
{
    char *line = NULL;
    size_t capacity = 0;
    cr_assert_gt(getline(&line, &capacity, process->out), 0, "process %d ended", process->pid);
    return keep(line);
}

cJSON *next_of_kind(const child *process, const char *kind)
{
    const char *start_of_line = text_of("{\"kind\":\"%s\"", kind);
    for (;;) {
        const char *line = next_line(process);
        if (strncmp(line, start_of_line, strlen(start_of_line)) == 0) {
            return parse_json(line);
        }
    }
}

int finish(const child *process)
{
    fclose(process->in);
    while (fgetc(process->out) != EOF) {
    }
    fclose(process->out);
    int status = 0;
    cr_assert_eq(waitpid(process->pid, &status, 0), process->pid);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

child start_monitor(const char *options)
{
    const child monitor = start(GPROFCTL " monitor --socket m.sock %s", options);
    next_of_kind(&monitor, "listening");
    return monitor;
}

cJSON *counter_in(const cJSON *line, const char *name)
{
    for (cJSON *item = json_at(line, "counters")->child; item; item = item->next) {
        if (strcmp(json_at(item, "name")->valuestring, name) == 0) {
            return item;
        }
    }
    cr_assert_fail("no counter %s in %s", name, (char *)keep(cJSON_Print(line)));
    abort();
}

const char *as_other_user(void)
{
    const char *prefix =
        text_of("setpriv --reuid %d --regid %d --clear-groups", OTHER_USER, OTHER_USER);
    if (geteuid() != 0 || run("%s true", prefix).status != 0) {
        cr_skip_test("only root can run a process as another user");
    }
    cr_assert_eq(chmod(".", 0777), 0);
    cr_assert_eq(run("install -m 755 " GPROFCTL " .").status, 0);
    return prefix;
}

ran set_self(const char *options)
{
    return run(GPROFCTL " set %d %s", getpid(), options);
}

gprof_counter *new_counter(const char *name, gprof_counter_kind kind)
{
    const gprof_counter_info info = {
        .size = sizeof info, .category = "test", .name = name, .unit = "things", .kind = kind};
    gprof_counter *counter = NULL;
    assert_ok(gprof_counter_register(&info, &counter));
    return counter;
}

int64_t sum_of(const records *all, const char *name)
{
    int64_t sum = 0;
    for (size_t i = 0; i < all->count; i++) {
        const gprof_record *record = &all->items[i];
        if (record->kind == GPROF_RECORD_COUNTER && strcmp(record->name, name) == 0) {
            sum += record->counter.value;
        }
    }
    return sum;
}

int64_t last_of(const records *all, const char *name)
{
    const size_t count = count_records(all, GPROF_RECORD_COUNTER, name);
    return find_record(all, GPROF_RECORD_COUNTER, name, count - 1)->counter.value;
}

int64_t level_now(const records *collected, const char *name)
{
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_COUNTERS));
    assert_ok(gprof_disable_profiling(GPROF_PROFILING_COUNTERS));
    assert_ok(gprof_flush());
    return last_of(collected, name);
}

long sleeps_of(const char *thread)
{
    glob_t tasks;
    long sleeps = -1;
    cr_assert_eq(glob("/proc/self/task/*/status", 0, NULL, &tasks), 0);
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        const char *status = read_file(tasks.gl_pathv[i], NULL);
        if (strstr(status, text_of("Name:\t%s\n", thread))) {
            const char *key = "\nvoluntary_ctxt_switches:";
            sleeps = strtol(strstr(status, key) + strlen(key), NULL, 10);
        }
    }
    globfree(&tasks);
    return sleeps;
}
