/* gprofctl doctor: says whether programs can be profiled on this machine, and how. */
#include "cli/routes.h"
#include "cli/run/run.h"
#include "cli/verbs.h"
#include "core/base/clock.h"
#include "core/base/escape.h"
#include "modules.h"

#include <argp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DRIVER_SECONDS = 60
};

static void print_fact(const char *label, const char *text)
{
    printf("  %s: ", label);
    gprof_put_terminal(stdout, text);
    putchar('\n');
}

/* Checks what this environment would tell gprof. */
static bool diagnose_settings(void)
{
    size_t count = 0;
    const gprof_config_section *const *sections = gprof_config_sections(&count);
    gprof_draft *draft = gprof_draft_new(sections, count);
    const bool valid = draft && gprof_draft_add_environment(draft) == GPROF_OK &&
                       gprof_draft_check(draft) == GPROF_OK;
    if (valid) {
        const char *file = getenv("GPROF_CONFIG");
        const char *output = gprof_draft_value(draft, "output");
        const bool writable = *output == '\0' || gprof_run_check_output(output) == GPROF_OK;
        print_fact("config", file && *file ? file : "no file (GPROF_CONFIG is not set)");
        print_fact("trace", !writable ? gprof_last_error() : *output ? output : "none");
    } else {
        print_fact("bad config", gprof_last_error());
    }
    gprof_draft_free(draft);
    return valid;
}

/* In a process of its own, since a broken driver may crash or hang. */
static bool diagnose_route(const gprof_route *route, const gprof_route_folders *folders)
{
    printf("\n%s\n", route->name);
    const pid_t child = fork();
    if (child == 0) {
        alarm(DRIVER_SECONDS);
        _exit(route->diagnose(stdout, folders->shims, folders->scratch) ? EXIT_SUCCESS
                                                                        : EXIT_FAILURE);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        print_fact("cannot test it", strerror(errno));
        return false;
    }
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
        printf("  A driver gave no answer in %d seconds. Repair or remove it.\n", DRIVER_SECONDS);
    } else if (WIFSIGNALED(status)) {
        printf("  The test crashed (%s). Check that the drivers work without gprof.\n",
               strsignal(WTERMSIG(status)));
    }
    return status == 0;
}

int gprof_verb_doctor(int argc, char **argv)
{
    const struct argp parser = {
        .doc = "Shows the loaders and drivers on this machine, and how gprof would attach.\v"
               "The status is 0 if at least one backend works and the config is valid, else 1."};
    argp_parse(&parser, argc, argv, 0, NULL, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0); /* what a child prints must outlive its crash */
    signal(SIGCHLD, SIG_DFL);

    gprof_route_folders folders = {0};
    if (gprof_route_folders_open(&folders) != GPROF_OK) {
        return gprof_cli_fail(GPROF_EXIT_FINDING, "%s", gprof_last_error());
    }
    gprof_clock_setup();
    printf("gprof %s\n", gprof_version());
    print_fact("small libraries", folders.shims);
    print_fact("clock", gprof_clock_uses_counter
                            ? "the cycle counter"
                            : "clock_gettime, since the kernel does not use the cycle counter");
    if (gprof_routes[0] == &gprof_markers_route) {
        print_fact("devices", "none: no backend was built");
    }
    const bool valid = diagnose_settings();

    char working[64] = "";
    for (const gprof_route *const *route = gprof_routes; *route; route++) {
        if (diagnose_route(*route, &folders)) {
            const size_t used = strlen(working);
            snprintf(working + used, sizeof working - used, "%s%s", used ? " and " : "",
                     (*route)->name);
        }
    }
    gprof_route_folders_close(&folders);

    if (!valid) {
        printf("\nMend the config first: gprof does not start with it.\n");
    } else if (*working) {
        printf("\n'gprofctl run' can profile %s programs here.\n", working);
    } else {
        printf("\nNo device can be profiled here. A host's own steps and ranges still can.\n");
    }
    return valid && *working ? GPROF_EXIT_OK : GPROF_EXIT_FINDING;
}
