#include "sinks/timeline/place.h"

#include "core/base/text.h"
#include "reader/fields.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static gprof_place place_of_command(const gprof_record *record)
{
    /* Barriers and command buffers span other work, and would push it into further lanes. */
    const gprof_group_sort sort = !(record->flags & GPROF_FLAG_TIMED)    ? GPROF_GROUP_UNTIMED
                                  : record->kind == GPROF_RECORD_COMMAND ? GPROF_GROUP_COMMANDS
                                                                         : GPROF_GROUP_QUEUE;
    return (gprof_place){sort, record->command.queue, 0};
}

static gprof_place place_of_counter(const gprof_record *record)
{
    const char *category = or_empty(record->counter.category);
    const uint64_t seed = gprof_hash(category, strlen(category), 0);
    return (gprof_place){GPROF_GROUP_COUNTER, gprof_hash(record->name, strlen(record->name), seed),
                         record->counter.value};
}

gprof_place gprof_place_of(const gprof_record *record)
{
    const gprof_record_memory *memory = &record->memory;
    switch ((gprof_record_kind)record->kind) {
    case GPROF_RECORD_SWITCH:
    case GPROF_RECORD_NOTE:
    case GPROF_RECORD_LOSS:
    case GPROF_RECORD_FAULT:
    case GPROF_RECORD_OVERFLOW:
    case GPROF_RECORD_DUMP:
        return (gprof_place){.sort = GPROF_GROUP_NOTES};
    case GPROF_RECORD_END:
        return (gprof_place){.sort = gprof_trace_lacks_records(&record->end) ? GPROF_GROUP_NOTES
                                                                             : GPROF_GROUP_NONE};
    case GPROF_RECORD_STEP:
        return (gprof_place){.sort = GPROF_GROUP_STEPS};
    case GPROF_RECORD_SPAN:
        return (gprof_place){.sort = GPROF_GROUP_SPANS};
    case GPROF_RECORD_RANGE:
        /* One that was suspended overlaps its thread's other ranges, as a span does. */
        return record->range.suspended_ns != 0 ? (gprof_place){.sort = GPROF_GROUP_SPANS}
                                               : (gprof_place){GPROF_GROUP_THREAD, record->tid, 0};
    case GPROF_RECORD_THREAD:
    case GPROF_RECORD_MARK:
        return (gprof_place){GPROF_GROUP_THREAD, record->tid, 0};
    case GPROF_RECORD_API:
        return (gprof_place){GPROF_GROUP_CALLS, record->tid, 0};
    case GPROF_RECORD_STALL:
        return (gprof_place){GPROF_GROUP_STALLS, record->tid, 0};
    case GPROF_RECORD_KERNEL:
    case GPROF_RECORD_COPY:
    case GPROF_RECORD_COMMAND:
        return place_of_command(record);
    case GPROF_RECORD_ALLOC:
    case GPROF_RECORD_FREE:
        return (gprof_place){GPROF_GROUP_IN_USE, memory->pool_id, (int64_t)memory->live_bytes};
    case GPROF_RECORD_RESERVE:
    case GPROF_RECORD_RELEASE:
        return (gprof_place){GPROF_GROUP_RESERVED, memory->pool_id, (int64_t)memory->live_bytes};
    case GPROF_RECORD_COUNTER:
        return place_of_counter(record);
    case GPROF_RECORD_PROCESS:
    case GPROF_RECORD_DEVICE:
    case GPROF_RECORD_LEAK:
    case GPROF_RECORD_OBJECT:
    case GPROF_RECORD_CHECK:
        break;
    }
    return (gprof_place){.sort = GPROF_GROUP_NONE};
}

/* Adds a user's text, if there is any, cut short enough that the words round it fit. */
static void append(char *name, const char *before, const char *text, const char *after)
{
    const size_t used = strlen(name);
    if (text && *text) {
        snprintf(name + used, GPROF_TRACK_NAME_BYTES - used, "%s%.*s%s", before,
                 (int)gprof_text_length(text, GPROF_TRACK_NAME_BYTES / 3), text, after);
    }
}

static const struct {
    const char *words; /* before the id */
    const char *suffix;
    uint8_t section;
    uint8_t part;
} groups[] = {
    [GPROF_GROUP_NOTES] = {"Notes", NULL, 0, 0},
    [GPROF_GROUP_STEPS] = {"Steps", NULL, 0, 1},
    [GPROF_GROUP_SPANS] = {"Spans", NULL, 0, 2},
    [GPROF_GROUP_THREAD] = {"Thread", "", 1, 0},
    [GPROF_GROUP_CALLS] = {"Driver calls of thread", "", 1, 1},
    [GPROF_GROUP_STALLS] = {"Stalls of thread", "", 1, 2},
    [GPROF_GROUP_QUEUE] = {"Queue", "", 2, 0},
    [GPROF_GROUP_COMMANDS] = {"Queue", " (other commands)", 2, 1},
    [GPROF_GROUP_UNTIMED] = {"Queue", " (untimed)", 2, 2},
    [GPROF_GROUP_IN_USE] = {"Memory in use, pool", "", 3, 0},
    [GPROF_GROUP_RESERVED] = {"Memory reserved, pool", "", 3, 1},
    [GPROF_GROUP_COUNTER] = {"", NULL, 3, 2},
};

void gprof_place_name(char name[GPROF_TRACK_NAME_BYTES], gprof_place place,
                      const gprof_record *record)
{
    if (place.sort == GPROF_GROUP_IN_USE && place.id == 0) {
        gprof_text_copy(name, GPROF_TRACK_NAME_BYTES, "Memory from drivers");
        return;
    }
    if (groups[place.sort].suffix) {
        snprintf(name, GPROF_TRACK_NAME_BYTES, "%s %" PRIu64 "%s", groups[place.sort].words,
                 place.id, groups[place.sort].suffix);
    } else {
        gprof_text_copy(name, GPROF_TRACK_NAME_BYTES, groups[place.sort].words);
    }
    if (place.sort == GPROF_GROUP_COUNTER) {
        append(name, "", record->counter.category, ": ");
        append(name, "", record->name, "");
        append(name, " (", record->counter.unit, ")");
    } else if (gprof_place_has_values(place)) {
        append(name, " (", record->memory.pool, ")");
    } else if (place.sort >= GPROF_GROUP_QUEUE) {
        append(name, " on ", record->command.device_name, "");
    }
}

int64_t gprof_place_order(gprof_place place)
{
    /* Only an id's low 20 bits are used. Larger ids may be listed out of order, but keep their own
     * tracks. */
    const uint64_t id = (place.sort == GPROF_GROUP_COUNTER ? UINT64_MAX : place.id) & 0xfffff;
    const uint64_t order =
        ((uint64_t)groups[place.sort].section << 20 | id) << 2 | groups[place.sort].part;
    return (int64_t)(order << GPROF_LANE_ORDER_BITS);
}

void gprof_process_name(char name[GPROF_TRACK_NAME_BYTES], const gprof_record *process)
{
    size_t used = 0;
    if (process->process.rank >= 0) {
        used = (size_t)snprintf(name, GPROF_TRACK_NAME_BYTES, "rank %" PRId64 ": ",
                                process->process.rank);
    }
    gprof_text_copy(name + used, GPROF_TRACK_NAME_BYTES - used, process->name);
}
