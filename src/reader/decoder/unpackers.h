/* Threads that read the wire records of whole pages ahead of the decoder, which then has only to
 * join them. A page decodes alone, so they need nothing else, and no answer depends on them. */
#ifndef GPROF_READER_DECODER_UNPACKERS_H
#define GPROF_READER_DECODER_UNPACKERS_H

#include "core/record/wire.h"

typedef struct gprof_unpackers gprof_unpackers;
typedef struct gprof_unpacking gprof_unpacking;

/* NULL if no thread could be had. */
gprof_unpackers *gprof_unpackers_start(size_t threads);

/* Each unpacking must have been released. */
void gprof_unpackers_stop(gprof_unpackers *self);

/* Hands them a page, whose bytes must stay until it is released. NULL if they have too many. They
 * may sleep until they are woken. */
gprof_unpacking *gprof_unpackers_offer(gprof_unpackers *self, const uint8_t *bytes, size_t size);
void gprof_unpackers_wake(gprof_unpackers *self);

/* The page's records, up to `*end`. NULL if the caller is to read the page itself, because it is
 * damaged or no thread has begun on it. A range_enter comes as the range_begin that it stands for.
 */
const gprof_wire_record *gprof_unpackers_claim(gprof_unpackers *self, gprof_unpacking *page,
                                               const gprof_wire_record **end);
void gprof_unpackers_release(gprof_unpackers *self, gprof_unpacking *page);

/* What a range_enter stands for, when its page has been read up to it. */
GPROF_INLINE gprof_wire_range_begin gprof_range_entered(const gprof_wire_range_enter *enter,
                                                        gprof_delta_base *base)
{
    const gprof_wire_range_begin *last =
        (const gprof_wire_range_begin *)gprof_delta_base_slot(base, gprof_kind_range_begin);
    return (gprof_wire_range_begin){
        .name = enter->name, .depth = enter->depth, .step = last->step, .phase = last->phase};
}

#endif
