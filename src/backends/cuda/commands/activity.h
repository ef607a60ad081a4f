/* CUPTI's records of work that has run: turning them on and off, and the buffers that they come in.
 *
 * CUPTI returns a buffer when it is full or flushed, but never while any command in it has yet to
 * end, unless it is forced to. So records come late, and buffers come in any order. */
#ifndef GPROF_CUDA_COMMANDS_ACTIVITY_H
#define GPROF_CUDA_COMMANDS_ACTIVITY_H

#include "backends/cuda/door.h"
#include "backends/cuda/driver.h"

/* Call it once subscribed. `full` is called, on any thread, when many buffers wait to be read.
 * Returns CUPTI's result. */
int gprof_cu_activity_open(void (*full)(void));

/* Turns the records off, unless another thread stays in a call that is behind the door. */
bool gprof_cu_activity_rest(void);

/* Turns them off until the next opening, after waiting a second at most for such calls. The
 * callbacks must still be open, or new calls would pass the door unseen. */
void gprof_cu_activity_close(void);

/* The next three are for a call that is behind the door.
 *
 * Goes before a command that is to have records, and says whether it will. */
bool gprof_cu_activity_begin(gprof_cu_entrant who);

/* Goes before so many commands that need no records. */
void gprof_cu_activity_pass(gprof_cu_entrant who, uint32_t count);

/* Follows each replay, timed or not. */
void gprof_cu_activity_has_replayed(void);

/* If a graph is replayed with the records on and then with them off, cuptiFinalize() of CUPTI 13
 * leaves it broken: its next replay fails, and costs the host its context. So the second of these
 * refuses once the first has said that the host goes on with the records off. */
void gprof_cu_activity_leave_graphs(void);
bool gprof_cu_activity_finalize(void);

/* Whether some command may have records that nobody waits for. */
bool gprof_cu_activity_has_passed(void);

/* The rest is for one thread at a time.
 *
 * Asks for the buffers, and returns a horizon. Once that has passed, every record has been read of
 * the commands that had ended before this call. A forced flush loses the times of all others. */
uint64_t gprof_cu_activity_flush(bool is_forced);

/* Reads the buffers that have come back, and returns the latest horizon that has passed. */
uint64_t gprof_cu_activity_read(void (*take)(const gprof_cupti_record *record, void *context),
                                void *context);

/* How many records CUPTI has dropped since the last call. */
uint64_t gprof_cu_activity_dropped(void);

/* Frees the buffers that are not in use. */
void gprof_cu_activity_trim(void);

#endif
