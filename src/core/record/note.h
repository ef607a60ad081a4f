/* Notes: how a trace says what it lacks. */
#ifndef GPROF_CORE_RECORD_NOTE_H
#define GPROF_CORE_RECORD_NOTE_H

#include "core/base/common.h"

/* Both add a note to this session's traces, open or yet to be, and log it. An equal note is kept
 * once, so keep counts and addresses out of the text. `code` is a fixed snake_case word; the text
 * says what happened and what to do. They format and may take the registry's lock.
 *
 * A gap is missing or doubtful data: the trace no longer counts as complete. */
void gprof_note_gap(const char *code, const char *format, ...) GPROF_PRINTF(2, 3);
void gprof_note_info(const char *code, const char *format, ...) GPROF_PRINTF(2, 3);

/* A session lasts from start-up, or a fork, to shutdown. */
uint32_t gprof_session(void);
void gprof_begin_session(void);
bool gprof_session_has_gap(void);

#endif
