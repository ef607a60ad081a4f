#include "subscribers/dump/tensors/storage.h"

#include "subscribers/dump/tensors/running.h"

#include <stdlib.h>

static gprof_block *_Atomic spare_block;

gprof_block *gprof_block_take(size_t size)
{
    gprof_block *block = atomic_exchange(&spare_block, NULL);
    if (!block || block->size < size) {
        free(block);
        if ((block = malloc(sizeof *block + size))) {
            block->size = size;
        }
    }
    return block;
}

void gprof_launches_trim(void)
{
    free(atomic_exchange(&spare_block, NULL));
}

void gprof_launch_free(gprof_launch *launch)
{
    if (!launch) {
        return;
    }
    gprof_running_remove(launch);
    if (launch->block) {
        free(atomic_exchange(&spare_block, launch->block));
    }
    free(launch->own_program.source);
    free(launch->own_program.options);
    free(launch->own_program.binary);
    free(launch->values);
    free(launch->operands);
    free(launch->infos);
    free(launch->arguments);
    free(launch);
}
