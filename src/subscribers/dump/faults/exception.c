/* `exception`: each launch is waited for, so that a fault has one suspect, whose tensors and
 * program are at hand. `lite_exception`'s listener, which it also turns on, hears of the fault. */
#include "core/base/error.h"
#include "core/record/note.h"
#include "subscribers/dump/tensors/launch.h"
#include "subscribers/dump/tensors/running.h"
#include "switch/module.h"

static void on_submit(gprof_thread *thread, gprof_command_event *command)
{
    GPROF_KEEP_ERRNO;
    gprof_launch *launch = gprof_launch_join(thread, command, GPROF_FILTER_CHECK, NULL);
    if (!launch) {
        return;
    }
    gprof_launch_add_program(launch, command);
    if (!gprof_running_add(launch)) {
        gprof_note_gap("dump_threads",
                       "over %d threads launched at once, so a fault's dump may lack its buffers",
                       GPROF_RUNNING_LIMIT);
    }
}

static const gprof_listener listener = {
    .dump = GPROF_DUMP_EXCEPTION,
    .needs = GPROF_READING_NEEDS,
    .on_submit = on_submit,
};

const gprof_module gprof_exception_module = {.name = "exception", .listener = &listener};
