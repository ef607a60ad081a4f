#include "subscribers/dump/tensors/taint.h"

#include "core/base/lock.h"

/* A NaN soon reaches every tensor of a model. Past this many, the oldest make way. */
#define TAINT_LIMIT 4096

static struct {
    gprof_extent extent;
    gprof_taint taint;
} taints[TAINT_LIMIT];
static _Atomic size_t count;

void gprof_taint_remove(const gprof_extent *extent)
{
    if (count == 0) {
        return;
    }
    gprof_lock(GPROF_LOCK_DUMPS);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const gprof_extent *old = &taints[i].extent;
        if (old->allocation != extent->allocation || old->begin < extent->begin ||
            old->end > extent->end) {
            taints[kept++] = taints[i];
        }
    }
    count = kept;
    gprof_unlock(GPROF_LOCK_DUMPS);
}

void gprof_taint_add(const gprof_extent *extent, const gprof_taint *taint)
{
    gprof_taint_remove(extent);
    gprof_lock(GPROF_LOCK_DUMPS);
    if (count == TAINT_LIMIT) {
        memmove(taints, taints + 1, --count * sizeof *taints);
    }
    taints[count].extent = *extent;
    taints[count++].taint = *taint;
    gprof_unlock(GPROF_LOCK_DUMPS);
}

gprof_taint gprof_taint_find(const gprof_extent *extent)
{
    gprof_taint found = {0};
    if (count == 0) {
        return found;
    }
    gprof_lock(GPROF_LOCK_DUMPS);
    for (size_t i = count; i-- > 0;) {
        const gprof_extent *old = &taints[i].extent;
        if (old->allocation == extent->allocation && old->begin < extent->end &&
            extent->begin < old->end && taints[i].taint.grade > found.grade) {
            found = taints[i].taint;
        }
    }
    gprof_unlock(GPROF_LOCK_DUMPS);
    return found;
}

void gprof_taint_clear(void)
{
    gprof_lock(GPROF_LOCK_DUMPS);
    count = 0;
    gprof_unlock(GPROF_LOCK_DUMPS);
}
