/* Records that begin something. Making room for a record can take milliseconds, as when a forked
 * child opens its trace, and that time is not the host's. So these read the clock afterwards. */
#ifndef GPROF_CORE_RECORD_BEGINNING_H
#define GPROF_CORE_RECORD_BEGINNING_H

#include "core/record/stream.h"

/* As GPROF_WRITE_DATA, but `ticks` is evaluated only once there is room, and not at all without. */
#define GPROF_WRITE_BEGINNING(thread, kind, ticks, data, data_size, ...)               \
    ((GPROF_LIKELY(gprof_stream_has_room(&(thread)->stream, data_size)) ||             \
      gprof_stream_make_room(&(thread)->stream, gprof_kind_##kind, data_size)) &&      \
     (gprof_stream_put(&(thread)->stream, gprof_kind_##kind, ticks,                    \
                       (const uint64_t *)&(const gprof_wire_##kind){__VA_ARGS__},      \
                       sizeof(gprof_wire_##kind) / sizeof(uint64_t), data, data_size), \
      true))

#endif
