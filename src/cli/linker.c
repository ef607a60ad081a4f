#include "cli/linker.h"

#include "cli/routes.h"
#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

bool gprof_linker_find(const char *program, bool (*is_wanted)(const char *path),
                       char path[PATH_MAX])
{
    /* The name goes through the environment, so that the shell never parses it. */
    setenv("GPROF_PROGRAM", program, 1);
    /* ldd is a bash script, which would first run the file that BASH_ENV names. */
    static const char command[] =
        "BASH_ENV= ldd \"$(command -v -- \"$GPROF_PROGRAM\")\" </dev/null 2>/dev/null";
    /* NOLINTNEXTLINE(cert-env33-c): the command is fixed */
    FILE *listing = popen(command, "re");
    unsetenv("GPROF_PROGRAM");
    bool found = false;
    char line[2 * PATH_MAX];
    while (listing && fgets(line, sizeof line, listing)) {
        /* A line is "NAME => PATH (ADDRESS)" or "PATH (ADDRESS)". */
        const char *arrow = strstr(line, " => ");
        const char *start = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");
        const char *end = strrchr(start, '(');
        if (!found && end && end > start) {
            snprintf(path, PATH_MAX, "%.*s", (int)(end - start - 1), start);
            found = is_wanted(path);
        }
    }
    if (listing) {
        pclose(listing);
    }
    return found;
}

gprof_status gprof_linker_list(const char *variable, const char *path, const char *separators)
{
    return strpbrk(path, separators)
               ? gprof_fail(GPROF_ERROR_IO, "%s cannot hold the path %s, which has one of \"%s\"",
                            variable, path, separators)
               : gprof_route_prepend(variable, path);
}
