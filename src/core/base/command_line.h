/* The process's command line as a trace records it. Traces and what is made of them get shared, and
 * arguments hold tokens and passwords, so by default their values are left out. */
#ifndef GPROF_CORE_BASE_COMMAND_LINE_H
#define GPROF_CORE_BASE_COMMAND_LINE_H

#include "core/base/common.h"

/* What stands for anything that was left out. */
#define GPROF_LEFT_OUT "…"

#define GPROF_COMMAND_LINE_BYTES (8 * GPROF_KIB)

/* The program's name without its folder. Unlike argv[0], it is never a title that the process gave
 * itself, which may quote its arguments. */
const char *gprof_program_name(void);

/* The caller serialises calls of the two below, which allocate nothing. */

/* Keeps the working folder of the first call, so that a later chdir() does not change which
 * arguments name a file. */
void gprof_command_line_note_folder(void);

/* The arguments, parted by spaces. Unless `whole`, they are only the program, the names of options,
 * and the values that name an existing file. The text lasts until the next call. */
const char *gprof_command_line(bool whole);

#endif
