#include "reader/decoder/places.h"

#include <stdlib.h>

bool gprof_places_grow(gprof_places *self)
{
    gprof_places grown = {.bucket_count = GPROF_MAX(2 * self->bucket_count, 1024),
                          .count = self->count};
    if (!(grown.buckets = calloc(grown.bucket_count, sizeof(void *)))) {
        return false;
    }
    for (size_t i = 0; i < self->bucket_count; i++) {
        for (gprof_placed *item; (item = self->buckets[i]);) {
            gprof_placed **bucket = gprof_places_bucket(&grown, item->list, item->place);
            self->buckets[i] = item->in_bucket;
            item->in_bucket = *bucket;
            *bucket = item;
        }
    }
    free(self->buckets);
    *self = grown;
    return true;
}
