/* A route is how one backend gets into a program that does not link gprof. Each backend gives
 * `run` and `doctor` one, in src/cli/BACKEND/route.c. */
#ifndef GPROF_CLI_ROUTES_H
#define GPROF_CLI_ROUTES_H

#include "core/base/common.h"

#include <gprof/base.h>
#include <limits.h>
#include <stdio.h>

typedef struct gprof_route {
    const char *name; /* for people: "OpenCL" */

    /* Sets, with setenv(), what the program must inherit. `shims` is the absolute path of the
     * folder of small libraries. `scratch` is an empty, private folder for any files that the route
     * needs; the caller removes it, with its contents, when the program has ended. It starts no
     * driver, and succeeds on a machine that has none. After an error, set with gprof_fail(), `run`
     * warns and goes on without this route. */
    gprof_status (*prepare)(const char *shims, const char *scratch);

    /* Optional. Looks at the program before any `prepare`, while the environment is the user's. */
    void (*inspect)(const char *program);

    /* Optional. Undoes what `prepare` did outside the environment and `scratch`. */
    void (*finish)(void);

    /* Prints, as lines indented by two spaces, the loaders and drivers, the way that gprof would
     * attach and, if there is none, what to do. Returns whether a program could be profiled. It
     * runs in a child process of its own with a time limit, without `prepare`, so it may start
     * drivers and change the environment. The arguments are those of `prepare`. */
    bool (*diagnose)(FILE *out, const char *shims, const char *scratch);

    /* Optional. The command has ended and left no trace: prints what this route knows of the cause,
     * in lines like those of `diagnose`. Returns whether the program is known to have reached it.
     * It runs in a child process of its own with a time limit, after `prepare`. */
    bool (*explain)(FILE *out, char **command);
} gprof_route;

extern const gprof_route gprof_opencl_route;
extern const gprof_route gprof_hsa_route;
extern const gprof_route gprof_cuda_route;
extern const gprof_route gprof_markers_route;

/* The routes of the backends in this build. Ends with NULL. */
extern const gprof_route *const gprof_routes[];

/* Lets each route explain, on stderr, why the command left no trace. True if it reached one. */
bool gprof_routes_explain(char **command);

/* Puts a path first in a variable's list, unless it is there. Errors: LIMIT. */
gprof_status gprof_route_prepend(const char *variable, const char *path);

/* Makes a file in which a small library tells `explain` how it fared, and names it in `variable`.
 * The stream outlives the scratch folder. NULL after an error: IO. */
FILE *gprof_route_open_log(const char *scratch, const char *name, const char *variable);

/* The folders that routes are given. */
typedef struct gprof_route_folders {
    char shims[PATH_MAX];
    char scratch[PATH_MAX];
} gprof_route_folders;

/* Finds the shims, from where this program lies, and makes a scratch folder. Errors: IO. */
gprof_status gprof_route_folders_open(gprof_route_folders *folders);

/* Removes the scratch folder and all in it. */
void gprof_route_folders_close(const gprof_route_folders *folders);

#endif
