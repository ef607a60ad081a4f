#include "reader/fields.h"

#include "core/base/names.h"
#include "core/record/wire.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct gprof_fields {
    const gprof_field *of_kind[GPROF_RECORD_KIND_COUNT + 1][GPROF_FIELDS_MAX + 1];
    int64_t rank;
    char brief[72]; /* holds three numbers */
    char *text;     /* for longer values */
    size_t capacity;
};

static gprof_frame_describer frame_describer;

static const gprof_field_value none = {.type = GPROF_VALUE_NONE};

static gprof_field_value as_unsigned(uint64_t number)
{
    return (gprof_field_value){.type = GPROF_VALUE_UNSIGNED, .number = number};
}

static gprof_field_value as_bool(bool truth)
{
    return (gprof_field_value){.type = GPROF_VALUE_BOOL, .number = truth};
}

static gprof_field_value as_text(const char *text)
{
    return text ? (gprof_field_value){.type = GPROF_VALUE_TEXT, .text = text} : none;
}

static gprof_field_value as_choice(const char *const *names, size_t count, uint64_t index)
{
    return as_text(index < count ? names[index] : NULL);
}

static const void *member(const gprof_field *field, const gprof_record *record)
{
    return (const char *)record + field->offset;
}

static uint64_t number_at(const gprof_field *field, const gprof_record *record)
{
    const void *at = member(field, record);
    return field->size == sizeof(uint32_t) ? *(const uint32_t *)at : *(const uint64_t *)at;
}

#define READER(name)                                                                       \
    static gprof_field_value read_##name(gprof_fields *fields __attribute__((unused)),     \
                                         const gprof_field *field __attribute__((unused)), \
                                         const gprof_record *record __attribute__((unused)))

READER(number)
{
    return as_unsigned(number_at(field, record));
}

READER(nonzero)
{
    return number_at(field, record) != 0 ? as_unsigned(number_at(field, record)) : none;
}

READER(signed)
{
    return (gprof_field_value){.type = GPROF_VALUE_SIGNED, .number = number_at(field, record)};
}

READER(step)
{
    return number_at(field, record) != GPROF_NO_STEP ? as_unsigned(number_at(field, record)) : none;
}

READER(bool)
{
    return as_bool(number_at(field, record) != 0);
}

READER(flag)
{
    return as_bool((record->flags & field->flag) != 0);
}

READER(text)
{
    return as_text(*(const char *const *)member(field, record));
}

READER(address)
{
    snprintf(fields->brief, sizeof fields->brief, "0x%" PRIx64, number_at(field, record));
    return as_text(fields->brief);
}

/* As text, since many JSON readers keep only 53 bits of a number. */
READER(hash)
{
    snprintf(fields->brief, sizeof fields->brief, "%016" PRIx64, number_at(field, record));
    return as_text(fields->brief);
}

READER(kind)
{
    return as_text(gprof_record_kind_name(record->kind));
}

READER(phase)
{
    return as_text(gprof_phase_name(record->phase));
}

READER(rank)
{
    return fields->rank >= 0 ? as_unsigned((uint64_t)fields->rank) : none;
}

READER(duration)
{
    return as_unsigned(record->end_ns - GPROF_MIN(record->start_ns, record->end_ns));
}

/* An untimed command has no duration, which is not the same as one of 0. */
READER(device_time)
{
    return record->flags & GPROF_FLAG_TIMED ? read_duration(fields, field, record) : none;
}

READER(stamp)
{
    return record->flags & GPROF_FLAG_TIMED ? read_nonzero(fields, field, record) : none;
}

READER(failure)
{
    return record->flags & GPROF_FLAG_FAILED ? read_signed(fields, field, record) : none;
}

READER(direction)
{
    static const char *const names[] = {
        [GPROF_DIRECTION_TO_DEVICE] = "to_device",
        [GPROF_DIRECTION_TO_HOST] = "to_host",
        [GPROF_DIRECTION_ON_DEVICE] = "on_device",
        [GPROF_DIRECTION_ON_HOST] = "on_host",
    };
    return as_choice(names, GPROF_COUNT(names), record->command.direction);
}

READER(cause)
{
    static const char *const names[] = {
        [GPROF_STALL_WAIT] = "wait",
        [GPROF_STALL_TRANSFER] = "transfer",
        [GPROF_STALL_BUILD] = "build",
        [GPROF_STALL_ALLOCATION] = "allocation",
    };
    return as_choice(names, GPROF_COUNT(names), record->stall.cause);
}

READER(verdict)
{
    return as_choice(gprof_verdict_names, GPROF_VERDICT_COUNT, record->dump.verdict);
}

READER(traits)
{
    static const struct {
        uint32_t bit;
        char name[sizeof "deprecated"];
    } traits[] = {
        {GPROF_CALL_ENQUEUES, "enqueues"},   {GPROF_CALL_WAITS, "waits"},
        {GPROF_CALL_POLLS, "polls"},         {GPROF_CALL_BUILDS, "builds"},
        {GPROF_CALL_ALLOCATES, "allocates"}, {GPROF_CALL_DEPRECATED, "deprecated"},
    };
    _Static_assert(GPROF_COUNT(traits) * sizeof traits->name < sizeof fields->brief, "all fit");
    char *at = fields->brief;
    for (size_t i = 0; i < GPROF_COUNT(traits); i++) {
        if (number_at(field, record) & traits[i].bit) {
            at = stpcpy(stpcpy(at, "|"), traits[i].name);
        }
    }
    return at > fields->brief ? as_text(fields->brief + 1) : none;
}

READER(resource)
{
    return record->command.shape.dimensions != 0 ? read_number(fields, field, record) : none;
}

READER(registers)
{
    return gprof_shape_has_registers(&record->command.shape) ? read_number(fields, field, record)
                                                             : none;
}

READER(sizes)
{
    const uint64_t *sizes = member(field, record);
    const uint64_t dimensions = GPROF_MIN(record->command.shape.dimensions, 3);
    if (dimensions == 0 || (sizes[0] | sizes[1] | sizes[2]) == 0) {
        return none;
    }
    char *at = fields->brief;
    for (uint64_t i = 0; i < dimensions; i++) {
        at += snprintf(at, sizeof ",18446744073709551615", "%c%" PRIu64, i ? ',' : '[', sizes[i]);
    }
    memcpy(at, "]", sizeof "]");
    return (gprof_field_value){.type = GPROF_VALUE_JSON, .text = fields->brief};
}

static gprof_field_value format_call(gprof_fields *fields, const gprof_record *record, int part,
                                     gprof_call_style style)
{
    const size_t length = gprof_call_format(record, part, style, fields->text, fields->capacity);
    if (length == 0) {
        return none;
    }
    if (length >= fields->capacity) {
        char *larger = realloc(fields->text, 2 * length);
        if (!larger) {
            return none;
        }
        fields->text = larger;
        fields->capacity = 2 * length;
        gprof_call_format(record, part, style, fields->text, fields->capacity);
    }
    return (gprof_field_value){.type =
                                   style == GPROF_CALL_JSON ? GPROF_VALUE_JSON : GPROF_VALUE_TEXT,
                               .text = fields->text};
}

READER(call_json)
{
    return format_call(fields, record, field->part, GPROF_CALL_JSON);
}

READER(call_text)
{
    return format_call(fields, record, field->part, GPROF_CALL_TEXT);
}

READER(stack)
{
    const size_t depth = record->stack != 0 ? gprof_stack_depth(record) : 0;
    char *text = NULL;
    size_t length = 0;
    FILE *file = depth > 0 ? open_memstream(&text, &length) : NULL;
    if (!file) {
        return none;
    }
    gprof_json_writer out;
    gprof_json_begin_file(&out, GPROF_JSON_COMPACT, file);
    gprof_json_open(&out, NULL, '[');
    gprof_stack_frame frame = {.size = sizeof frame};
    for (size_t i = 0; i < depth && gprof_stack_at(record, i, &frame) == GPROF_OK; i++) {
        gprof_json_open(&out, NULL, '{');
        gprof_json_put_text(&out, "module", frame.module);
        gprof_json_put_hex(&out, "offset", frame.offset);
        gprof_json_put_text(&out, "build_id", frame.build_id);
        if (frame_describer) {
            frame_describer(&out, &frame);
        }
        gprof_json_close(&out, '}');
    }
    gprof_json_close(&out, ']');
    gprof_json_flush(&out);
    const bool is_whole = !ferror(file);
    fclose(file);
    free(fields->text);
    fields->text = text;
    fields->capacity = text ? length : 0;
    return is_whole && text ? (gprof_field_value){.type = GPROF_VALUE_JSON, .text = text} : none;
}

#define K GPROF_KIND_BIT
#define RANGES (K(STEP) | K(RANGE) | K(SPAN))
#define COMMANDS (K(KERNEL) | K(COPY) | K(COMMAND))
#define TENSORS (K(ALLOC) | K(FREE) | K(LEAK))
#define MEMORY (TENSORS | K(RESERVE) | K(RELEASE))
#define VERDICTS (K(OVERFLOW) | K(CHECK))
#define DUMPS (VERDICTS | K(DUMP))
#define DRIVER (K(API) | COMMANDS | K(STALL) | K(FAULT))
#define WORK (RANGES | DRIVER | MEMORY | DUMPS | K(MARK) | K(OBJECT))
#define DETAILED                                                                                 \
    (RANGES | DUMPS | K(NOTE) | K(LOSS) | K(MARK) | K(API) | K(OBJECT) | K(COUNTER) | K(FAULT) | \
     K(STALL))

#define AT(where) \
    .offset = offsetof(gprof_record, where), .size = sizeof(((gprof_record *)0)->where)
#define FIELD(title, set, reader, ...)                                      \
    {                                                                       \
        .name = (title), .kinds = (set), .read = read_##reader, __VA_ARGS__ \
    }
#define HEADING(title, set, reader, ...) FIELD(title, set, reader, .in_heading = true, __VA_ARGS__)
#define FLAG(title, set, bit) FIELD(title, set, flag, .flag = GPROF_FLAG_##bit, .sparse = true)

static const gprof_field table[] = {
    HEADING("kind", GPROF_EVERY_KIND, kind, AT(kind)),
    HEADING("name", GPROF_EVERY_KIND, text, AT(name)),
    HEADING("start_ns", GPROF_EVERY_KIND, number, AT(start_ns)),
    HEADING("end_ns", GPROF_EVERY_KIND, number, AT(end_ns)),
    HEADING("duration_ns", RANGES | K(API) | K(STALL), duration, AT(end_ns)),
    HEADING("duration_ns", COMMANDS, device_time, AT(end_ns)),
    HEADING("rank", GPROF_EVERY_KIND, rank, .in_path = true),
    HEADING("pid", GPROF_EVERY_KIND, number, AT(pid)),
    HEADING("tid", GPROF_EVERY_KIND & ~(K(PROCESS) | K(END)), nonzero, AT(tid)),
    FIELD("step", WORK | K(COUNTER), step, AT(step)),
    FIELD("phase", WORK, phase, AT(phase)),
    FIELD("op", WORK & ~K(STEP), text, AT(op)),
    FIELD("detail", DETAILED, text, AT(detail)),
    FIELD("backend", DRIVER | MEMORY | K(DEVICE) | K(OBJECT), text, AT(backend)),
    FIELD("correlation", DRIVER | DUMPS, nonzero, AT(correlation)),
    FIELD("bytes", MEMORY | K(COPY), number, AT(bytes)),
    FIELD("bytes", K(RANGE) | K(KERNEL) | K(COMMAND) | K(DUMP), nonzero, AT(bytes)),
    FIELD("count", K(LOSS) | K(API) | VERDICTS, number, AT(count)),

    FIELD("host", K(PROCESS), text, AT(process.host)),
    FIELD("version", K(PROCESS), text, AT(process.version)),
    FIELD("wall_offset_ns", K(PROCESS), signed, AT(process.wall_offset_ns)),

    FIELD("complete", K(END), bool, AT(end.complete)),
    FIELD("closed", K(END), bool, AT(end.closed)),
    FIELD("lost", K(END), number, AT(end.lost)),
    FIELD("lost_endings", K(END), number, AT(end.lost_endings)),
    FIELD("in_flight", K(END), number, AT(end.unfinished)),
    FIELD("gaps", K(END), number, AT(end.gaps)),
    FIELD("clock_error_ns", K(END), number, AT(end.clock_error_ns)),

    FIELD("profiling", K(SWITCH), number, AT(switches.profiling)),
    FIELD("dump", K(SWITCH), number, AT(switches.dump)),

    FIELD("id", RANGES, nonzero, AT(range.id)),
    FIELD("parent", K(RANGE), nonzero, AT(range.parent)),
    FIELD("origin", K(RANGE), nonzero, AT(range.origin)),
    FIELD("depth", K(RANGE), number, AT(range.depth)),
    FIELD("flops", K(RANGE), nonzero, AT(range.flops)),
    FIELD("gap_ns", K(STEP), number, AT(range.gap_ns)),
    FIELD("suspended_ns", K(RANGE) | K(STEP), nonzero, AT(range.suspended_ns)),
    FIELD("end_tid", K(SPAN), nonzero, AT(range.end_tid)),

    FIELD("args", K(API), call_json, .part = GPROF_CALL_ARGUMENTS),
    FIELD("result", K(API), call_text, .part = GPROF_CALL_RESULT),
    FIELD("returned", K(API), call_text, .part = GPROF_CALL_RETURNED),
    FIELD("status", K(API), signed, AT(call.status)),
    FIELD("traits", K(API), traits, AT(call.traits)),
    FIELD("objects", K(API), call_json, .part = GPROF_CALL_OBJECTS),
    FIELD("cpu", K(API), call_json, .part = GPROF_CALL_CPU),

    FIELD("timed", COMMANDS, flag, .flag = GPROF_FLAG_TIMED),
    FIELD("weight", COMMANDS, number, AT(command.weight)),
    FIELD("kernel_id", K(KERNEL), hash, AT(command.kernel_id)),
    FIELD("enqueue_ns", COMMANDS, number, AT(command.enqueue_ns)),
    FIELD("queued_ns", COMMANDS, stamp, AT(command.queued_ns)),
    FIELD("submitted_ns", COMMANDS, stamp, AT(command.submitted_ns)),
    FIELD("queue", COMMANDS, nonzero, AT(command.queue)),
    FIELD("context", COMMANDS, nonzero, AT(command.context)),
    FIELD("device", COMMANDS, nonzero, AT(command.device)),
    FIELD("device_name", COMMANDS, text, AT(command.device_name)),
    FIELD("range", COMMANDS, nonzero, AT(command.range)),
    FIELD("parent", COMMANDS, nonzero, AT(command.parent)),
    FIELD("status", COMMANDS, failure, AT(command.status)),
    FIELD("host_cost_ns", COMMANDS, nonzero, AT(command.host_cost_ns)),
    FIELD("device_cost_ns", COMMANDS, nonzero, AT(command.device_cost_ns)),
    FIELD("command_type", COMMANDS, nonzero, AT(command.type)),
    FIELD("direction", K(COPY) | K(COMMAND), direction, AT(command.direction)),
    FIELD("global_size", K(KERNEL), sizes, AT(command.shape.global)),
    FIELD("local_size", K(KERNEL), sizes, AT(command.shape.local)),
    FIELD("global_offset", K(KERNEL), sizes, AT(command.shape.offset)),
    FIELD("local_bytes", K(KERNEL), resource, AT(command.shape.local_bytes)),
    FIELD("private_bytes", K(KERNEL), resource, AT(command.shape.private_bytes)),
    FIELD("vector_registers", K(KERNEL), registers, AT(command.shape.vector_registers)),
    FIELD("scalar_registers", K(KERNEL), registers, AT(command.shape.scalar_registers)),
    FIELD("vector_spills", K(KERNEL), registers, AT(command.shape.vector_spills)),
    FIELD("scalar_spills", K(KERNEL), registers, AT(command.shape.scalar_spills)),

    FIELD("cause", K(STALL), cause, AT(stall.cause)),
    FIELD("queue", K(STALL), nonzero, AT(stall.queue)),
    FIELD("own_ns", K(STALL), nonzero, AT(stall.own_ns)),
    FIELD("status", K(STALL), failure, AT(stall.status)),

    FIELD("id", K(DEVICE), number, AT(device.id)),
    FIELD("type", K(DEVICE), text, AT(device.type)),
    FIELD("vendor", K(DEVICE), text, AT(device.vendor)),
    FIELD("platform", K(DEVICE), text, AT(device.platform)),
    FIELD("version", K(DEVICE), text, AT(device.version)),
    FIELD("driver", K(DEVICE), text, AT(device.driver)),
    FIELD("compute_units", K(DEVICE), number, AT(device.compute_units)),
    FIELD("clock_mhz", K(DEVICE), number, AT(device.clock_mhz)),
    FIELD("memory_bytes", K(DEVICE), number, AT(device.memory_bytes)),
    FIELD("local_bytes", K(DEVICE), number, AT(device.local_bytes)),
    FIELD("max_group_size", K(DEVICE), number, AT(device.max_group_size)),
    FIELD("wave_size", K(DEVICE), nonzero, AT(device.wave_size)),
    FIELD("unified_memory", K(DEVICE), bool, AT(device.unified_memory)),
    FIELD("graph", K(DEVICE), text, AT(device.graph)),

    FIELD("id", MEMORY, nonzero, AT(memory.id)),
    FIELD("address", MEMORY, address, AT(memory.address)),
    FIELD("offset", TENSORS, nonzero, AT(memory.offset)),
    FIELD("live_bytes", MEMORY & ~K(LEAK), number, AT(memory.live_bytes)),
    FIELD("pool", MEMORY, text, AT(memory.pool)),
    FIELD("pool_id", MEMORY, nonzero, AT(memory.pool_id)),
    FIELD("alloc_op", K(FREE) | K(LEAK), text, AT(memory.alloc_op)),
    FIELD("alloc_step", K(FREE) | K(LEAK), step, AT(memory.alloc_step)),
    FIELD("context", TENSORS, nonzero, AT(memory.context)),
    FIELD("device", TENSORS, nonzero, AT(memory.device)),
    FIELD("device_name", TENSORS, text, AT(memory.device_name)),

    FIELD("id", K(OBJECT), number, AT(object.id)),
    FIELD("handle", K(OBJECT), address, AT(object.handle)),
    FIELD("parent", K(OBJECT), nonzero, AT(object.parent)),
    FIELD("device", K(OBJECT), nonzero, AT(object.device)),
    FIELD("device_name", K(OBJECT), text, AT(object.device_name)),

    FIELD("value", K(COUNTER), signed, AT(counter.value)),
    FIELD("category", K(COUNTER), text, AT(counter.category)),
    FIELD("unit", K(COUNTER), text, AT(counter.unit)),

    FIELD("status", K(FAULT), signed, AT(fault.status)),
    FIELD("address", K(FAULT), address, AT(fault.address)),
    FIELD("queue", K(FAULT), nonzero, AT(fault.queue)),

    FIELD("index", K(OVERFLOW), number, AT(dump.index)),
    FIELD("path", K(OVERFLOW) | K(DUMP), text, AT(dump.path)),
    FIELD("verdict", VERDICTS, verdict, AT(dump.verdict)),
    FIELD("chain", VERDICTS, nonzero, AT(dump.chain)),
    FIELD("ranges", VERDICTS, text, AT(dump.ranges)),
    FIELD("evidence", VERDICTS, text, AT(dump.evidence)),
    FIELD("unchecked", VERDICTS, text, AT(dump.unchecked)),

    FIELD("stack", K(API) | K(ALLOC) | K(RESERVE) | K(LEAK) | K(OBJECT), stack, AT(stack)),

    FLAG("cut", RANGES | K(OBJECT), CUT),
    FLAG("unfinished", RANGES | COMMANDS | K(API) | K(STALL), UNFINISHED),
    FLAG("failed", COMMANDS | K(API) | K(STALL), FAILED),
    FLAG("false_stamps", COMMANDS, FALSE_STAMPS),
    FLAG("blocking", COMMANDS, BLOCKING),
    FLAG("out_of_order", COMMANDS, OUT_OF_ORDER),
    FLAG("sampled_out", COMMANDS, SAMPLED_OUT),
    FLAG("may_not_move", K(COPY), MAY_NOT_MOVE),
    FLAG("replayed", COMMANDS, REPLAYED),
    FLAG("unmatched", K(FREE) | K(RELEASE), UNMATCHED),
    FLAG("gap", K(NOTE), GAP),
    FLAG("destroyed", K(OBJECT), DESTROYED),
    FLAG("internal", K(OBJECT), INTERNAL),
    FLAG("sets_phase", K(RANGE), SETS_PHASE),
    FLAG("delta", K(COUNTER), DELTA),
    FLAG("host_memory", TENSORS, HOST_MEMORY),
};

gprof_fields *gprof_fields_new(void)
{
    gprof_fields *fields = calloc(1, sizeof *fields);
    if (!fields) {
        return NULL;
    }
    fields->rank = -1;
    for (uint32_t kind = 0; kind < GPROF_RECORD_KIND_COUNT; kind++) {
        size_t count = 0;
        for (size_t i = 0; i < GPROF_COUNT(table) && count < GPROF_FIELDS_MAX; i++) {
            if (gprof_kind_set_has(table[i].kinds, kind)) {
                fields->of_kind[kind][count++] = &table[i];
            }
        }
    }
    return fields;
}

void gprof_fields_free(gprof_fields *fields)
{
    if (fields) {
        free(fields->text);
    }
    free(fields);
}

void gprof_fields_describe_frames(gprof_frame_describer describer)
{
    frame_describer = describer;
}

void gprof_fields_begin_trace(gprof_fields *fields, const gprof_record *process)
{
    fields->rank = process->process.rank;
}

const gprof_field *const *gprof_fields_of(const gprof_fields *fields, uint32_t kind)
{
    return fields->of_kind[GPROF_MIN(kind, (uint32_t)GPROF_RECORD_KIND_COUNT)];
}
