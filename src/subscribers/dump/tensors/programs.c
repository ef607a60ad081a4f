/* Kernels' programs. `exception` needs one before every launch, and drivers are slow to give them.
 */
#include "subscribers/dump/tensors/launch.h"

#include "core/base/lock.h"
#include "core/base/map.h"

#include <stdlib.h>

#define KEPT_BYTES_MAX (64 * GPROF_MIB)

/* Kept for good, since a launch on any thread may point to it. */
typedef struct kept_program {
    gprof_map_link link;
    uint64_t kernel_id;
    gprof_program program;
} kept_program;

static gprof_map kept;
static size_t kept_bytes;

static const gprof_program *find(uint64_t kernel_id)
{
    const kept_program *found = GPROF_MAP_FIND(&kept, kernel_id);
    return found ? &found->program : NULL;
}

static const gprof_program *keep(uint64_t kernel_id, const gprof_program *program)
{
    const size_t bytes = sizeof(kept_program) + program->binary_size +
                         (program->source ? strlen(program->source) : 0);
    if (kept_bytes + bytes > KEPT_BYTES_MAX || find(kernel_id)) {
        return NULL;
    }
    kept_program *added = malloc(sizeof *added);
    if (!added) {
        return NULL;
    }
    *added = (kept_program){.kernel_id = kernel_id, .program = *program};
    if (!GPROF_MAP_ADD(&kept, added, kernel_id)) {
        free(added);
        return NULL;
    }
    kept_bytes += bytes;
    return &added->program;
}

void gprof_launch_add_program(gprof_launch *launch, const gprof_command_event *command)
{
    if (launch->program || !command->services->program) {
        return;
    }
    const uint64_t kernel_id = launch->subject.kernel_id;
    gprof_lock(GPROF_LOCK_DUMPS);
    launch->program = find(kernel_id);
    gprof_unlock(GPROF_LOCK_DUMPS);

    gprof_program fetched = {0};
    if (launch->program || command->services->program(command, &fetched) != GPROF_OK) {
        return;
    }
    gprof_lock(GPROF_LOCK_DUMPS);
    launch->program = kernel_id ? keep(kernel_id, &fetched) : NULL;
    gprof_unlock(GPROF_LOCK_DUMPS);
    if (!launch->program) {
        launch->own_program = fetched;
        launch->program = &launch->own_program;
    }
}
