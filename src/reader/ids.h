/* Small numbers that the decoder gives to what a record names, so that an analysis can index an
 * array where it would otherwise hash a text. They are no part of the public record, and lie in the
 * last word of its union, which no kind uses.
 *
 * Each sort counts from 1 in each trace. Equal ids stand for equal things, but one thing may have
 * several ids. Any id may be 0, which says nothing: the record's own members must then be read. */
#ifndef GPROF_READER_IDS_H
#define GPROF_READER_IDS_H

#include "core/base/common.h"

#include <gprof/record.h>

/* An array of this length has a place for every id. */
#define GPROF_ID_LIMIT 65536

typedef struct __attribute__((may_alias)) gprof_ids {
    /* Of a range, call, stall, allocation or command. A command's id also stands for its kind,
     * `kernel_id`, `type` and backend, and is no text's id. */
    uint16_t name;
    uint16_t op;     /* counted together with the names: a range's `name` is the `op` of its work */
    uint16_t queue;  /* of a command; it also stands for the command's device and context */
    uint16_t thread; /* stands for `tid` */
} gprof_ids;

#define GPROF_IDS_WORD 31

_Static_assert(sizeof(gprof_record_command) <= GPROF_IDS_WORD * sizeof(uint64_t),
               "the largest member of a record's union has grown into its ids");

GPROF_INLINE const gprof_ids *gprof_ids_of(const gprof_record *record)
{
    return (const gprof_ids *)&record->room[GPROF_IDS_WORD];
}

#endif
