/* Holds any number of byte strings in bounded memory, and writes them last first. Failures are as
 * in offline/failure.h. */
#ifndef GPROF_EXPORT_BACKLOG_H
#define GPROF_EXPORT_BACKLOG_H

#include "offline/outfile.h"

#define GPROF_BACKLOG_BLOCK (512 * GPROF_KIB)

/* Zero it. The block fills from its end, and a full one goes to a temporary file. */
typedef struct gprof_backlog {
    FILE *spool;
    size_t spooled;
    struct {
        size_t used;
        uint8_t bytes[GPROF_BACKLOG_BLOCK];
    } block;
} gprof_backlog;

/* Room for a string of at most GPROF_BACKLOG_BLOCK bytes, to be filled before the next call. */
uint8_t *gprof_backlog_add(gprof_backlog *backlog, size_t size);

/* Writes the strings, and removes the temporary file. */
void gprof_backlog_finish(gprof_backlog *backlog, FILE *out);

#endif
