/* main() ends with pthread_exit(), and other threads go on. The argument names the scene. */
#include <dirent.h>
#include <gprof/gprof.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_t main_thread;
static size_t delivered;

static void say_goodbye(void)
{
    printf("exit handler, %zu\n", delivered);
}

static void count(const gprof_record *const *records, size_t size, void *user)
{
    (void)user;
    for (size_t i = 0; i < size; i++) {
        delivered += records[i]->kind == GPROF_RECORD_RANGE;
    }
}

/* Each thread makes the next and ends, so gprof meets none of them before main() has gone. */
static void *relay(void *legs_left)
{
    usleep(5000);
    pthread_t next;
    if (!legs_left) {
        GPROF_SCOPE("last leg");
    } else if (pthread_create(&next, NULL, relay, (void *)((uintptr_t)legs_left - 1)) == 0) {
        pthread_detach(next);
    }
    return NULL;
}

static long wakes_of_our_threads(void)
{
    long total = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        char line[512];
        snprintf(line, sizeof line, "/proc/self/task/%s/status", task->d_name);
        FILE *status = fopen(line, "re");
        const int is_ours = status && fgets(line, sizeof line, status) && strstr(line, "\tgprof-");
        while (is_ours && fgets(line, sizeof line, status)) {
            total += strstr(line, "ctxt_switches") ? strtol(strchr(line, '\t'), NULL, 10) : 0;
        }
        if (status) {
            fclose(status);
        }
    }
    if (tasks) {
        closedir(tasks);
    }
    return total;
}

static void *await_quiet(void *unused)
{
    pthread_join(main_thread, NULL);
    gprof_disable_profiling(GPROF_PROFILING_ALL);
    for (long before = -1, now = 0; before != (now = wakes_of_our_threads()); before = now) {
        usleep(1200 * 1000);
    }
    puts(wakes_of_our_threads() > 0 ? "quiet" : "no threads");
    return unused;
}

static void terminate(void)
{
    kill(getpid(), SIGTERM);
    pause();
}

int main(int argc, char **argv)
{
    const char *scene = argv[argc - 1];
    main_thread = pthread_self();
    atexit(strcmp(scene, "terminated") == 0 ? terminate : say_goodbye);
    if (gprof_init(NULL) < GPROF_OK) {
        return 1;
    }
    if (strcmp(scene, "sinks") == 0) {
        gprof_add_sink(&(gprof_sink){.size = sizeof(gprof_sink), .write = count}, NULL);
        gprof_add_file_sink(GPROF_FILE_JSONL, "records.jsonl", NULL);
    }
    const pid_t child = strcmp(scene, "forked") == 0 ? fork() : 0;
    if (child != 0) {
        int status = 1;
        waitpid(child, &status, 0);
        return status != 0;
    }
    pthread_t thread;
    if (strcmp(scene, "alone") == 0) {
        GPROF_SCOPE("last leg");
    } else if (pthread_create(&thread, NULL, strcmp(scene, "quiet") == 0 ? await_quiet : relay,
                              (void *)8) == 0) {
        pthread_detach(thread);
    }
    pthread_exit(NULL);
}
