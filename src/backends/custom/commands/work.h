/* A declared device's work, from its submission to its end. */
#ifndef GPROF_CUSTOM_COMMANDS_WORK_H
#define GPROF_CUSTOM_COMMANDS_WORK_H

#include "core/base/common.h"

/* Call it before the first device exists. Further calls do nothing. */
void gprof_custom_work_setup(void);

/* Says whether work is now recorded, so that a late report can tell whether it was when issued. */
void gprof_custom_work_set_recording(bool is_recording);

#endif
