/* The kernels of a command buffer or a recording. They cannot be stopped between, so their memory
 * is copied before the replay. Afterwards each is shown to the dumps as an ordinary launch, through
 * a stand-in command that reads from the replay's two ends. */
#ifndef GPROF_DUMP_REPLAYS_H
#define GPROF_DUMP_REPLAYS_H

#include "subscribers/dump/format/settings.h"
#include "subscribers/dump/format/subject.h"

/* Why an input is unread. */
#define GPROF_OVERWRITTEN_IN_REPLAY \
    "its replay may have written it both before and after this kernel"

/* For every command, in `submit` and in `submitted`. They return a replayed kernel's stand-in, and
 * any other command as it is. So too a replayed kernel whose arguments are not known. */
const gprof_command_event *gprof_replay_enter(gprof_thread *thread,
                                              const gprof_command_event *command,
                                              gprof_dump_filter filter);
const gprof_command_event *gprof_replay_leave(gprof_thread *thread,
                                              const gprof_command_event *command);

/* Once a launch's operands are listed: if it is a stand-in's, says what the two ends cannot show.
 */
void gprof_replay_mark(gprof_launch *launch);

#endif
