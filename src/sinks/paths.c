/* Tells the host where the trace and the file sinks are really written. */
#include "core/base/error.h"
#include "core/record/recorder.h"
#include "sinks/live.h"

#include <gprof/lifecycle.h>
#include <inttypes.h>
#include <string.h>

/* `found` counts only if `status` is GPROF_OK. */
static gprof_status hand_over(gprof_status status, const char *found, char *path, size_t capacity)
{
    if (!path || capacity == 0) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "there is nowhere to put the path");
    }
    path[0] = '\0';
    if (status != GPROF_OK) {
        return status;
    }
    const size_t size = strlen(found) + 1;
    if (size > capacity) {
        return gprof_fail(GPROF_ERROR_LIMIT, "the path needs %zu bytes: %s", size, found);
    }
    memcpy(path, found, size);
    return GPROF_OK;
}

gprof_status gprof_output_path(char *path, size_t capacity)
{
    GPROF_KEEP_ERRNO;
    char found[PATH_MAX];
    gprof_status status = gprof_recorder_path(found);
    if (status == GPROF_OK && found[0] == '\0') {
        status =
            gprof_fail(GPROF_ERROR_STATE,
                       "there is no trace file: nothing has been recorded, or `output` is null");
    }
    return hand_over(status, found, path, capacity);
}

gprof_status gprof_file_sink_path(uint64_t id, char *path, size_t capacity)
{
    GPROF_KEEP_ERRNO;
    char found[PATH_MAX];
    gprof_sinks_path(id, found);
    const gprof_status status =
        found[0] != '\0' ? GPROF_OK
                         : gprof_fail(GPROF_ERROR_ARGUMENT, "there is no file sink %" PRIu64, id);
    return hand_over(status, found, path, capacity);
}
