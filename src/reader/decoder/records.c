/* Decodes the kinds of wire record that stand alone. */
#include "reader/decoder/state.h"

#include <stdlib.h>

typedef struct texts {
    const uint8_t *at;
    const uint8_t *end;
} texts;

static texts texts_of(const gprof_wire_record *record)
{
    return (texts){record->data, record->data + record->data_size};
}

static const char *next_text(gprof_decoder *decoder, texts *from, const char *otherwise)
{
    const char *text = gprof_batch_unpack(decoder, &from->at, from->end);
    return text ? text : otherwise;
}

GPROF_DECODE(thread)
{
    if (!source->announced) {
        source->announced = true;
        texts data = texts_of(record);
        gprof_emit(decoder, source, GPROF_RECORD_THREAD)->name = next_text(decoder, &data, "");
    }
}

GPROF_DECODE(thread_end)
{
    /* There is nothing to emit. merge.c frees the thread's state when it meets this record. */
}

GPROF_DECODE(switches)
{
    decoder->switch_count++;
    gprof_emit(decoder, source, GPROF_RECORD_SWITCH)->switches =
        (gprof_record_switches){.profiling = wire->profiling, .dump = wire->dump};
}

GPROF_DECODE(local_name)
{
    if (wire->depth < GPROF_RANGE_DEPTH) {
        /* The range with this name is about to begin. Any range that is still open at the same
         * depth has therefore lost its end. */
        gprof_ranges_abandon_from(decoder, source, (uint32_t)wire->depth);
        free(source->local_names[wire->depth]);
        source->local_names[wire->depth] = gprof_decoder_data_text(decoder, record);
    }
}

GPROF_DECODE(mark)
{
    texts data = texts_of(record);
    gprof_record *out = gprof_emit(decoder, source, GPROF_RECORD_MARK);
    out->name = next_text(decoder, &data, "");
    out->detail = next_text(decoder, &data, NULL);
    gprof_decoder_place(decoder, source, wire->op, out);
    out->step = wire->step - 1;
}

GPROF_DECODE(stall)
{
    gprof_record *out = gprof_emit(decoder, source, GPROF_RECORD_STALL);
    out->start_ns = gprof_decoder_start_ns(decoder, record, wire->ticks);
    out->name = gprof_decoder_name(decoder, wire->name);
    out->backend = gprof_decoder_optional(decoder, wire->backend);
    gprof_decoder_place(decoder, source, wire->op, out);
    out->step = wire->step - 1;
    out->phase = (uint32_t)wire->phase;
    out->correlation = wire->correlation;
    out->stall = (gprof_record_stall){
        .queue = wire->queue,
        .cause = (uint32_t)wire->cause,
        .own_ns = GPROF_MIN(wire->own_ns, out->end_ns - out->start_ns),
        .status = (int64_t)wire->status,
    };
    if (GPROF_UNLIKELY(wire->status != 0)) {
        texts data = texts_of(record);
        out->flags |= GPROF_FLAG_FAILED;
        out->detail = next_text(decoder, &data, NULL);
    }
}

const gprof_device_entry *gprof_decoder_find_device(gprof_decoder *decoder, gprof_entry entry)
{
    const gprof_device_entry *device = gprof_tables_find(
        &decoder->tables, entry, GPROF_ENTRY_DEVICE, offsetof(gprof_device_entry, graph), NULL);
    if (device) {
        decoder->last_device = entry;
        decoder->last_device_entry = device;
    }
    return device;
}

void gprof_announce_device(gprof_decoder *decoder, uint64_t entry)
{
    const gprof_device_entry *device = gprof_decoder_device(decoder, entry);
    if (gprof_is_announced(decoder, device)) {
        return;
    }
    decoder->commands.announced[device->id] = true;
    gprof_record *out = gprof_emit(decoder, NULL, GPROF_RECORD_DEVICE);
    out->name = gprof_decoder_name(decoder, device->name);
    out->backend = gprof_decoder_optional(decoder, device->backend);
    out->device = (gprof_record_device){
        .id = device->id,
        .type = gprof_decoder_optional(decoder, device->type),
        .vendor = gprof_decoder_optional(decoder, device->vendor),
        .platform = gprof_decoder_optional(decoder, device->platform),
        .version = gprof_decoder_optional(decoder, device->version),
        .driver = gprof_decoder_optional(decoder, device->driver),
        .compute_units = device->compute_units,
        .clock_mhz = device->clock_mhz,
        .memory_bytes = device->memory_bytes,
        .local_bytes = device->local_bytes,
        .max_group_size = device->max_group_size,
        .wave_size = device->wave_size,
        .unified_memory = device->unified_memory,
    };
    if (gprof_tables_find(&decoder->tables, (gprof_entry)entry, GPROF_ENTRY_DEVICE, sizeof *device,
                          NULL)) {
        out->device.graph = gprof_decoder_optional(decoder, device->graph);
    }
}

GPROF_DECODE(device)
{
    gprof_announce_device(decoder, wire->device);
}

GPROF_DECODE(object)
{
    gprof_record *out = gprof_emit(decoder, source, GPROF_RECORD_OBJECT);
    out->flags =
        (uint32_t)wire->flags & (GPROF_FLAG_DESTROYED | GPROF_FLAG_CUT | GPROF_FLAG_INTERNAL);
    out->name = gprof_decoder_name(decoder, wire->type);
    out->detail = gprof_decoder_optional(decoder, wire->name);
    out->backend = gprof_decoder_optional(decoder, wire->backend);
    gprof_decoder_place(decoder, source, wire->op, out);
    out->step = wire->step - 1;
    out->stack = wire->stack;
    const gprof_device_entry *device = gprof_decoder_device(decoder, wire->device);
    out->object = (gprof_record_object){
        .id = wire->id,
        .handle = wire->handle,
        .parent = wire->parent,
        .device = device ? device->id : 0,
        .device_name = device ? gprof_decoder_name(decoder, device->name) : NULL,
    };
}

GPROF_DECODE(counter)
{
    static const gprof_counter_entry unknown = {0};
    const gprof_counter_entry *counter = gprof_tables_find(
        &decoder->tables, (gprof_entry)wire->counter, GPROF_ENTRY_COUNTER, sizeof *counter, NULL);
    counter = counter ? counter : &unknown;
    gprof_record *out = gprof_emit(decoder, source, GPROF_RECORD_COUNTER);
    out->flags = counter->flags & GPROF_FLAG_DELTA;
    out->name = gprof_decoder_name(decoder, counter->name);
    out->detail = gprof_decoder_optional(decoder, counter->description);
    out->step = wire->step - 1;
    out->counter = (gprof_record_counter){
        .value = (int64_t)wire->value,
        .category = gprof_decoder_optional(decoder, counter->category),
        .unit = gprof_decoder_optional(decoder, counter->unit),
    };
}

GPROF_DECODE(fault)
{
    texts data = texts_of(record);
    gprof_record *out = gprof_emit(decoder, source, GPROF_RECORD_FAULT);
    out->name = gprof_decoder_name(decoder, wire->name);
    out->detail = next_text(decoder, &data, NULL);
    out->backend = gprof_decoder_optional(decoder, wire->backend);
    out->correlation = wire->correlation;
    out->fault = (gprof_record_fault){
        .status = (int64_t)wire->status, .address = wire->address, .queue = wire->queue};
}

static gprof_record *emit_dump(gprof_decoder *decoder, const gprof_producer *source,
                               gprof_record_kind kind, texts *data)
{
    gprof_record *out = gprof_emit(decoder, source, kind);
    out->op = next_text(decoder, data, NULL);
    out->detail = next_text(decoder, data, NULL);
    out->dump.path = next_text(decoder, data, NULL);
    return out;
}

static void emit_verdict(gprof_decoder *decoder, const gprof_producer *source,
                         gprof_record_kind kind, const gprof_wire_check *wire,
                         const gprof_wire_record *record)
{
    texts data = texts_of(record);
    gprof_record *out = emit_dump(decoder, source, kind, &data);
    out->name = gprof_kernel_name(decoder, gprof_decoder_name(decoder, wire->name));
    out->correlation = wire->correlation;
    out->step = wire->step - 1;
    out->count = wire->count;
    out->dump.index = wire->index;
    out->dump.verdict = (uint32_t)wire->verdict;
    out->dump.values = (uint32_t)wire->values;
    out->dump.chain = wire->chain;
    out->dump.ranges = next_text(decoder, &data, NULL);
    out->dump.evidence = next_text(decoder, &data, NULL);
    out->dump.unchecked = gprof_decoder_optional(decoder, wire->unchecked);
}

GPROF_DECODE(overflow)
{
    const gprof_wire_check same = {.correlation = wire->correlation,
                                   .name = wire->name,
                                   .verdict = wire->verdict,
                                   .unchecked = wire->unchecked,
                                   .step = wire->step,
                                   .count = wire->count,
                                   .index = wire->index,
                                   .values = wire->values,
                                   .chain = wire->chain};
    emit_verdict(decoder, source, GPROF_RECORD_OVERFLOW, &same, record);
}

GPROF_DECODE(check)
{
    emit_verdict(decoder, source, GPROF_RECORD_CHECK, wire, record);
}

GPROF_DECODE(dump)
{
    texts data = texts_of(record);
    gprof_record *out = emit_dump(decoder, source, GPROF_RECORD_DUMP, &data);
    out->name = gprof_kernel_name(decoder, gprof_decoder_name(decoder, wire->name));
    out->correlation = wire->correlation;
    out->step = wire->step - 1;
    out->bytes = wire->bytes;
}
