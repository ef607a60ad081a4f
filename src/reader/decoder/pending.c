#include "reader/decoder/pending.h"

/* Looking at so many is quicker than making a map for them. */
#define FEW 16

void *gprof_pending_search(gprof_pending_table *self, uint64_t correlation)
{
    gprof_pending_link *link = self->oldest;
    const size_t outside = self->count - gprof_map_count(&self->map);
    gprof_pending_link *found = NULL;
    for (size_t i = 0; i < outside; i++) {
        link = link->prev;
        found = !found && link->correlation == correlation ? link : found;
    }
    /* If memory runs out, the rest stay outside the map, and are looked at again next time. */
    for (bool adds = outside > FEW; adds && link; link = link->next) {
        adds = link->is_in_map =
            gprof_map_add(&self->map, &link->in_map, &link->correlation, sizeof link->correlation);
    }
    return found ? found : GPROF_MAP_FIND(&self->map, correlation);
}
