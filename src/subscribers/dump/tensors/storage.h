/* The memory that a launch holds. */
#ifndef GPROF_DUMP_STORAGE_H
#define GPROF_DUMP_STORAGE_H

#include "subscribers/dump/format/subject.h"

/* The memory for a launch's copies. One is kept, since fresh pages cost more than the copying. */
typedef struct gprof_block {
    size_t size;
    _Alignas(16) uint8_t bytes[];
} gprof_block;

gprof_block *gprof_block_take(size_t size);

/* Ignores NULL. */
void gprof_launch_free(gprof_launch *launch);

/* Frees the memory that is kept for the next launch's copies. */
void gprof_launches_trim(void);

#endif
