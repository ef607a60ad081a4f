/* What gprofctl shows of the whole command lines that release 0.1.0 stored in its traces. */
#ifndef GPROF_CLI_OLD_ARGUMENTS_H
#define GPROF_CLI_OLD_ARGUMENTS_H

/* From here on, such a trace names only its program. Its arguments were joined by spaces, perhaps
 * on another machine, so options and files can no longer be told from the words of a value. */
void gprof_hide_old_arguments(void);

/* For the one output that gives a stored trace back whole: it says on stderr what that includes. */
void gprof_show_old_arguments(void);

#endif
