/* The table of routes, and the folders that they work with. */
#include "cli/routes.h"

#include "core/base/error.h"

#include <ftw.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXPLAIN_SECONDS = 10
};

const gprof_route *const gprof_routes[] = {
#ifdef GPROF_WITH_OPENCL
    &gprof_opencl_route,
#endif
#ifdef GPROF_WITH_HSA
    &gprof_hsa_route,
#endif
#ifdef GPROF_WITH_CUDA
    &gprof_cuda_route,
#endif
    &gprof_markers_route, NULL};

bool gprof_routes_explain(char **command)
{
    bool was_reached = false;
    signal(SIGCHLD, SIG_DFL);
    for (const gprof_route *const *route = gprof_routes; *route; route++) {
        const pid_t child = (*route)->explain ? fork() : -1;
        if (child == 0) {
            signal(SIGALRM, SIG_DFL);
            alarm(EXPLAIN_SECONDS);
            _exit((*route)->explain(stderr, command) ? EXIT_SUCCESS : EXIT_FAILURE);
        }
        int status = 0;
        was_reached |= child > 0 && waitpid(child, &status, 0) == child && status == 0;
    }
    return was_reached;
}

gprof_status gprof_route_prepend(const char *variable, const char *path)
{
    const char *old = getenv(variable);
    if (old && strstr(old, path)) {
        return GPROF_OK;
    }
    char *list = NULL;
    const bool has_old = old && *old;
    if (asprintf(&list, "%s%s%s", path, has_old ? ":" : "", has_old ? old : "") < 0) {
        return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
    }
    const int failed = setenv(variable, list, 1);
    free(list);
    return failed ? gprof_fail(GPROF_ERROR_LIMIT, "cannot set %s: %m", variable) : GPROF_OK;
}

FILE *gprof_route_open_log(const char *scratch, const char *name, const char *variable)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", scratch, name);
    FILE *log = setenv(variable, path, 1) == 0 ? fopen(path, "w+e") : NULL;
    if (!log) {
        gprof_fail(GPROF_ERROR_IO, "cannot write in %s: %m", scratch);
    }
    return log;
}

static gprof_status find_shims(char shims[PATH_MAX])
{
    /* An installation's library folder may be lib64 or lib/TRIPLET; the build tree's is lib. */
    static const char *const places[] = {GPROF_SHIMS_FROM_BIN, "../lib/gprof"};
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program)) {
        return gprof_fail(GPROF_ERROR_IO, "cannot read /proc/self/exe: %m");
    }
    const char *folder = dirname(program);
    for (size_t i = 0; i < GPROF_COUNT(places); i++) {
        char place[2 * PATH_MAX];
        snprintf(place, sizeof place, "%s/%s", folder, places[i]);
        if (realpath(place, shims)) {
            return GPROF_OK;
        }
    }
    return gprof_fail(GPROF_ERROR_IO,
                      "gprof's small libraries are not in %s/%s; move or copy the whole "
                      "installation, not gprofctl alone",
                      folder, places[0]);
}

gprof_status gprof_route_folders_open(gprof_route_folders *folders)
{
    if (find_shims(folders->shims) != GPROF_OK) {
        return GPROF_ERROR_IO;
    }
    const char *temporary = getenv("TMPDIR");
    if (!temporary || !*temporary) {
        temporary = P_tmpdir;
    }
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/gprofctl-XXXXXX", temporary);
    if (!mkdtemp(name) || !realpath(name, folders->scratch)) {
        return gprof_fail(GPROF_ERROR_IO, "cannot make a folder in %s: %m; set TMPDIR", temporary);
    }
    return GPROF_OK;
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file;
    (void)type;
    (void)place;
    return remove(path);
}

void gprof_route_folders_close(const gprof_route_folders *folders)
{
    nftw(folders->scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
