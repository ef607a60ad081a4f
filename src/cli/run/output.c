/* Checks the trace's path before the program starts. */
#include "cli/run/run.h"

#include "cli/verbs.h"
#include "core/base/error.h"
#include "core/base/file.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

gprof_status gprof_run_check_output(const char *pattern)
{
    char path[PATH_MAX];
    const gprof_status status = gprof_path_expand(pattern, path);
    if (status != GPROF_OK) {
        return status;
    }
    struct stat file;
    if (path[strlen(path) - 1] == '/' || (stat(path, &file) == 0 && !S_ISREG(file.st_mode))) {
        return gprof_fail(GPROF_ERROR_IO,
                          "the trace cannot be '%s', which is not a regular file; for no trace, "
                          "use --set output=null",
                          path);
    }

    /* The library makes missing folders, so try the nearest that exists. */
    char above[PATH_MAX];
    const char *folder = dirname(memcpy(above, path, sizeof above));
    while (stat(folder, &file) != 0 && errno == ENOENT) {
        folder = dirname(above);
    }
    char probe[PATH_MAX + 32];
    snprintf(probe, sizeof probe, "%s/.gprofctl-XXXXXX", folder);
    const int fd = mkstemp(probe);
    if (fd < 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot write the trace '%s': %m; choose another with -o",
                          path);
    }
    const bool has_room = gprof_disk_has_room(fd, 0);
    close(fd);
    unlink(probe);
    if (!has_room) {
        gprof_cli_fail(0, "warning: the trace '%s' may not be written: %s", path,
                       gprof_write_error(ENOSPC));
    }
    return GPROF_OK;
}
