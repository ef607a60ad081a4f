#include "cli/hsa/openers.h"

#include "backends/hsa/attach/companion.h"
#include "backends/hsa/attach/device_file.h"
#include "core/base/worker.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

static int notifier = -1;
static int watch = -1;
static pthread_t watcher;
static struct stat device;
static _Atomic gprof_hsa_opener seen;

/* Whether any of the pieces into which `separator` parts one of a process's files has this text. */
static bool has_text(const char *process, const char *name, int separator, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", process, name);
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    char *piece = NULL;
    size_t capacity = 0;
    bool is_found = false;
    while (!is_found && getdelim(&piece, &capacity, separator, file) > 0) {
        is_found = strstr(piece, text) != NULL;
    }
    free(piece);
    fclose(file);
    return is_found;
}

static gprof_hsa_opener judge(const char *process)
{
    if (!gprof_hsa_has_file_open(process, &device)) {
        return GPROF_HSA_OPENER_NONE;
    }
    if (!has_text(process, "maps", '\n', "libhsa-runtime64")) {
        /* The map of a process that has ended meanwhile is empty. */
        return has_text(process, "maps", '\n', "[stack]") ? GPROF_HSA_OPENER_BYPASSES
                                                          : GPROF_HSA_OPENER_UNCLEAR;
    }
    if (!has_text(process, "environ", '\0', GPROF_HSA_COMPANION) ||
        !has_text(process, "environ", '\0', GPROF_HSA_LOAD_LOG "=")) {
        return GPROF_HSA_OPENER_LOST_LIST;
    }
    return has_text(process, "maps", '\n', "librocprofiler-register") &&
                   !has_text(process, "environ", '\0', GPROF_HSA_ALSO_TOOLS "=1")
               ? GPROF_HSA_OPENER_LOST_PERMISSION
               : GPROF_HSA_OPENER_UNCLEAR;
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes as deep as the tree of processes */
static void judge_descendants(const char *process)
{
    char pattern[64];
    glob_t lists = {0};
    snprintf(pattern, sizeof pattern, "%s/task/*/children", process);
    glob(pattern, GLOB_NOSORT, NULL, &lists);
    for (size_t i = 0; i < lists.gl_pathc; i++) {
        FILE *list = fopen(lists.gl_pathv[i], "re");
        char child[32] = "/proc/";
        while (list && fscanf(list, "%16s", child + strlen("/proc/")) == 1) {
            const gprof_hsa_opener opener = judge(child);
            seen = GPROF_MAX(seen, opener);
            judge_descendants(child);
        }
        if (list) {
            fclose(list);
        }
    }
    globfree(&lists);
}

static void *run_watcher(void *context)
{
    (void)context;
    struct inotify_event event;
    while (read(notifier, &event, sizeof event) > 0 && !(event.mask & IN_IGNORED)) {
        seen = GPROF_MAX(seen, GPROF_HSA_OPENER_UNCLEAR);
        judge_descendants("/proc/self");
    }
    return NULL;
}

void gprof_hsa_watch_openers(void)
{
    if (!gprof_hsa_identify_driver(&device)) {
        return;
    }
    notifier = inotify_init1(IN_CLOEXEC);
    watch = inotify_add_watch(notifier, GPROF_HSA_DEVICE_FILE, IN_OPEN);
    if (watch < 0 || !gprof_spawn(&watcher, "gprof-openers", run_watcher, NULL)) {
        watch = -1;
        seen = GPROF_HSA_OPENER_UNCLEAR;
    }
}

/* Removing the watch sends the thread its last event. */
void gprof_hsa_stop_watching_openers(void)
{
    if (watch >= 0) {
        inotify_rm_watch(notifier, watch);
        pthread_join(watcher, NULL);
    }
    if (notifier >= 0) {
        close(notifier);
    }
    notifier = watch = -1;
}

gprof_hsa_opener gprof_hsa_opener_seen(void)
{
    return seen;
}
