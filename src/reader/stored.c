#include "reader/stored.h"

#define TEXT(member) (UINT64_C(1) << GPROF_STORED_WORD(member))

static uint64_t texts_in_union(uint32_t kind)
{
    switch (kind) {
    case GPROF_RECORD_PROCESS:
        return TEXT(process.host) | TEXT(process.version);
    case GPROF_RECORD_KERNEL:
    case GPROF_RECORD_COPY:
    case GPROF_RECORD_COMMAND:
        return TEXT(command.device_name);
    case GPROF_RECORD_DEVICE:
        return TEXT(device.type) | TEXT(device.vendor) | TEXT(device.platform) |
               TEXT(device.version) | TEXT(device.driver) | TEXT(device.graph);
    case GPROF_RECORD_ALLOC:
    case GPROF_RECORD_FREE:
    case GPROF_RECORD_RESERVE:
    case GPROF_RECORD_RELEASE:
    case GPROF_RECORD_LEAK:
        return TEXT(memory.pool) | TEXT(memory.alloc_op) | TEXT(memory.device_name);
    case GPROF_RECORD_OBJECT:
        return TEXT(object.device_name);
    case GPROF_RECORD_COUNTER:
        return TEXT(counter.category) | TEXT(counter.unit);
    case GPROF_RECORD_OVERFLOW:
    case GPROF_RECORD_DUMP:
    case GPROF_RECORD_CHECK:
        return TEXT(dump.path) | TEXT(dump.ranges) | TEXT(dump.evidence) | TEXT(dump.unchecked);
    default:
        return 0;
    }
}

uint64_t gprof_stored_texts(uint32_t kind)
{
    return TEXT(name) | TEXT(op) | TEXT(detail) | TEXT(backend) | texts_in_union(kind);
}
