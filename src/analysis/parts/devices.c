/* Totals for each queue, context and device. Ids belong to one trace, and so does each row. */
#include "analysis/parts.h"

#define QUEUE_LIMIT 1024
#define LISTED_LIMIT 4096

typedef struct load {
    gprof_row row;
    const char *device_name;
    gprof_tally kernels;
    gprof_tally copies;
    uint64_t copied_bytes;
    uint64_t others;
    uint64_t queues;
    uint64_t allocations;
    uint64_t allocated_bytes;
    bool out_of_order;
    cJSON *properties;
} load;

typedef struct devices {
    gprof_table queues; /* by id, context and device */
    gprof_table contexts;
    gprof_table devices;
    size_t listed;
} devices;

static void begin(void *state, gprof_analysis *analysis)
{
    devices *self = state;
    self->queues = GPROF_TABLE(load, QUEUE_LIMIT);
    self->contexts = GPROF_TABLE(load, QUEUE_LIMIT);
    self->devices = GPROF_TABLE(load, QUEUE_LIMIT);
    gprof_json_add_list(analysis->document, "devices");
    gprof_json_add_list(analysis->document, "contexts");
    gprof_json_add_list(analysis->document, "queues");
}

static void take_command(devices *self, gprof_analysis *analysis, const gprof_record *record)
{
    const gprof_record_command *command = &record->command;
    load *queue =
        gprof_table_by_key(&self->queues, command->queue, command->context, command->device);
    if (!queue->device_name) {
        queue->device_name = gprof_keep(analysis, command->device_name);
    }
    queue->out_of_order |= (record->flags & GPROF_FLAG_OUT_OF_ORDER) != 0;
    if (record->kind == GPROF_RECORD_KERNEL) {
        gprof_tally_add(&queue->kernels, record);
    } else if (record->kind == GPROF_RECORD_COPY) {
        gprof_tally_add(&queue->copies, record);
        queue->copied_bytes += record->bytes;
    } else {
        queue->others++;
    }
}

static void take_device(devices *self, gprof_analysis *analysis, const gprof_record *record)
{
    const gprof_record_device *device = &record->device;
    load *row = gprof_table_by_key(&self->devices, device->id, 0, 0);
    row->device_name = gprof_keep(analysis, record->name);
    cJSON_Delete(row->properties);
    cJSON *out = row->properties = cJSON_CreateObject();
    gprof_json_add_text(out, "backend", record->backend);
    gprof_json_add_text(out, "type", device->type);
    gprof_json_add_text(out, "vendor", device->vendor);
    gprof_json_add_text(out, "platform", device->platform);
    gprof_json_add_text(out, "version", device->version);
    gprof_json_add_text(out, "driver", device->driver);
    gprof_json_add_count(out, "compute_units", device->compute_units);
    gprof_json_add_count(out, "clock_mhz", device->clock_mhz);
    gprof_json_add_count(out, "memory_bytes", device->memory_bytes);
    gprof_json_add_bool(out, "unified_memory", device->unified_memory);
}

static void add_queue(load *sum, const load *queue)
{
    sum->device_name = sum->device_name ? sum->device_name : queue->device_name;
    gprof_tally_merge(&sum->kernels, &queue->kernels);
    gprof_tally_merge(&sum->copies, &queue->copies);
    sum->copied_bytes += queue->copied_bytes;
    sum->others += queue->others;
    sum->queues++;
}

static cJSON *write_load(gprof_analysis *analysis, const char *list, const load *row)
{
    cJSON *out = gprof_json_add_object(gprof_json_at(analysis->document, list), NULL);
    gprof_json_add_whole(out, "rank", (double)analysis->source.rank);
    gprof_json_add_count(out, "id", row->row.key[0]);
    gprof_json_add_text(out, "device", row->row.name ? row->row.name : row->device_name);
    gprof_json_add_count(out, "launches", row->kernels.count);
    gprof_json_add_count(out, "kernel_ns", gprof_tally_total(&row->kernels));
    gprof_json_add_count(out, "copies", row->copies.count);
    gprof_json_add_count(out, "copy_ns", gprof_tally_total(&row->copies));
    gprof_json_add_count(out, "copied_bytes", row->copied_bytes);
    gprof_json_add_count(out, "other_commands", row->others);
    gprof_json_add_bool(out, "estimated", row->kernels.sampled_out || row->copies.sampled_out);
    return out;
}

static bool has_room(devices *self, gprof_analysis *analysis)
{
    if (self->listed++ == LISTED_LIMIT) {
        gprof_doubt(analysis, "too_many_queues", "only the first %d queues and contexts are listed",
                    LISTED_LIMIT);
    }
    return self->listed <= LISTED_LIMIT;
}

static void end_trace(devices *self, gprof_analysis *analysis)
{
    GPROF_TABLE_EACH (load, queue, &self->queues) {
        add_queue(gprof_table_by_key(&self->contexts, queue->row.key[1], 0, 0), queue);
        add_queue(gprof_table_by_key(&self->devices, queue->row.key[2], 0, 0), queue);
        if (has_room(self, analysis)) {
            cJSON *out = write_load(analysis, "queues", queue);
            gprof_json_add_count(out, "context", queue->row.key[1]);
            gprof_json_add_bool(out, "out_of_order", queue->out_of_order);
        }
    }
    GPROF_TABLE_EACH (load, context, &self->contexts) {
        if (context->row.key[0] && has_room(self, analysis)) {
            cJSON *out = write_load(analysis, "contexts", context);
            gprof_json_add_count(out, "queues", context->queues);
            gprof_json_add_count(out, "allocations", context->allocations);
            gprof_json_add_count(out, "allocated_bytes", context->allocated_bytes);
        }
    }
    GPROF_TABLE_EACH (load, device, &self->devices) {
        cJSON *out = write_load(analysis, "devices", device);
        gprof_json_add_text(out, "name", device->device_name);
        gprof_json_add_count(out, "queues", device->queues);
        gprof_json_add(out, "properties",
                       device->properties ? device->properties : cJSON_CreateNull());
    }
    gprof_table_clear(&self->queues);
    gprof_table_clear(&self->contexts);
    gprof_table_clear(&self->devices);
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    devices *self = state;
    const gprof_record *record = item->record;
    if (record->kind == GPROF_RECORD_DEVICE) {
        take_device(self, analysis, record);
    } else if (record->kind == GPROF_RECORD_END) {
        end_trace(self, analysis);
    } else if (record->kind != GPROF_RECORD_ALLOC) {
        take_command(self, analysis, record);
    } else if (record->memory.pool_id == 0) {
        load *context = gprof_table_by_key(&self->contexts, record->memory.context, 0, 0);
        context->allocations++;
        context->allocated_bytes += record->bytes;
    }
}

const gprof_part gprof_devices_part = {
    .size = sizeof(devices),
    .kinds = GPROF_COMMAND_KINDS | GPROF_KIND(DEVICE) | GPROF_KIND(ALLOC) | GPROF_KIND(END),
    .begin = begin,
    .take = take,
};
