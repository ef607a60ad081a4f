/* A launch with copies of its tensors from before and after. `data`, `overflow` and `exception`
 * share one, so that together they wait and read no more than each does alone. */
#ifndef GPROF_DUMP_LAUNCH_H
#define GPROF_DUMP_LAUNCH_H

#include "core/device/event.h"
#include "subscribers/dump/format/settings.h"
#include "subscribers/dump/tensors/local.h"

#define GPROF_READING_NEEDS (GPROF_NEED_COMMANDS | GPROF_NEED_ARGUMENTS | GPROF_NEED_BUFFERS)

/* In `submit`: the launch, with its tensors as they are before it. NULL unless it is a kernel that
 * the filter selects and that may be waited for. `on_end`, if given, runs once the kernel has ended
 * well, with the tensors as they are then. */
gprof_launch *gprof_launch_join(gprof_thread *thread, const gprof_command_event *command,
                                gprof_dump_filter filter, gprof_launch_handler on_end);

/* In `submit`. A program is fetched once, and kept while there is room. */
void gprof_launch_add_program(gprof_launch *launch, const gprof_command_event *command);

/* In `submitted`: waits, reads, runs the handlers and frees the launch, if there is one. */
void gprof_launch_end(gprof_thread *thread, const gprof_command_event *command);

/* Lists a launch's operands, from the thread's views and else from what the kernel declares. */
bool gprof_launch_list_operands(gprof_launch *launch, const gprof_dump_local *local);

/* Notes how many launches were left unchecked since the last call. */
void gprof_launches_note_unchecked(void);
void gprof_launches_forked(void);

#endif
