/* The file that a collector reads. Each version is written beside it and renamed over it, so a
 * reader sees all of one or all of the next.
 *
 * A process holds a lock on its file. If the name is another live process's, or names anything that
 * gprof did not write, the file goes beside it, as NAME-2.prom, NAME-3.prom and so on. */
#ifndef GPROF_SUBSCRIBERS_METRICS_TEXTFILE_H
#define GPROF_SUBSCRIBERS_METRICS_TEXTFILE_H

#include "core/base/own_file.h"

#include <stdio.h>

/* Zero it, and set `wanted`. */
typedef struct gprof_textfile {
    char wanted[PATH_MAX];
    gprof_own_file current;
    gprof_own_file next; /* open only during a write */
} gprof_textfile;

/* `fill` writes the text. `stem` is the file's name without its folder and extension. Errors: IO,
 * LIMIT, after which the last version is still whole. */
gprof_status gprof_textfile_replace(gprof_textfile *file,
                                    void (*fill)(FILE *out, const char *stem));

/* Leaves the file in place, for another process to take over. It is safe in a forked child. */
void gprof_textfile_release(gprof_textfile *file);

#endif
