/* Totals for each queue, context and device. Ids belong to one trace, and so does each row. */
#include "analysis/parts/devices.h"

#include <math.h>

#define ROW_LIMIT 4096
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
    uint64_t used;  /* of a queue or context: the number of sweeps by then, plus one */
    uint32_t flags; /* of all of a queue's commands */
    cJSON *properties;
} load;

typedef struct devices {
    gprof_table queues; /* by id, context and device */
    gprof_table contexts;
    gprof_table devices;
    load *last_queue; /* of the last command, or NULL */
    size_t listed;
    uint64_t arrivals; /* of queues and contexts, since the last sweep */
    uint64_t sweeps;
    uint64_t later_traces;
} devices;

static load *use(devices *self, load *row)
{
    self->arrivals += row->used == 0;
    row->used = self->sweeps + 1;
    return row;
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
    gprof_json_add_text(out, "graph", device->graph);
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

/* Lists the queues and contexts that have not been used since so many sweeps, and forgets them.
 * Their devices keep their sums. */
static void sweep(devices *self, gprof_analysis *analysis, uint64_t since)
{
    GPROF_TABLE_EACH (load, queue, &self->queues) {
        load *context = gprof_table_by_key(&self->contexts, queue->row.key[1], 0, 0);
        context->used = GPROF_MAX(context->used, queue->used);
        if (queue->used > since) {
            continue;
        }
        add_queue(context, queue);
        add_queue(gprof_table_by_key(&self->devices, queue->row.key[2], 0, 0), queue);
        if (has_room(self, analysis)) {
            cJSON *out = write_load(analysis, "queues", queue);
            gprof_json_add_count(out, "context", queue->row.key[1]);
            gprof_json_add_bool(out, "out_of_order", queue->flags & GPROF_FLAG_OUT_OF_ORDER);
        }
        gprof_table_remove(&self->queues, queue);
    }
    GPROF_TABLE_EACH (load, context, &self->contexts) {
        if (context->used > since) {
            continue;
        }
        if (context->row.key[0] && has_room(self, analysis)) {
            cJSON *out = write_load(analysis, "contexts", context);
            gprof_json_add_count(out, "queues", context->queues);
            gprof_json_add_count(out, "allocations", context->allocations);
            gprof_json_add_count(out, "allocated_bytes", context->allocated_bytes);
        }
        gprof_table_remove(&self->contexts, context);
    }
}

/* A trace does not say when a queue ends, so those that have long been silent make room. If too
 * many stay in use, all do. */
static void make_room(devices *self, gprof_analysis *analysis)
{
    const size_t rows = gprof_table_count(&self->queues) + gprof_table_count(&self->contexts);
    sweep(self, analysis, rows > 4 * (size_t)ROW_LIMIT ? UINT64_MAX : self->sweeps);
    self->last_queue = NULL;
    self->sweeps++;
    self->arrivals = 0;
}

static void end_trace(devices *self, gprof_analysis *analysis)
{
    sweep(self, analysis, UINT64_MAX);
    GPROF_TABLE_EACH (load, device, &self->devices) {
        cJSON *out = write_load(analysis, "devices", device);
        gprof_json_add_text(out, "name", device->device_name);
        gprof_json_add_count(out, "trace", 0);
        gprof_json_add_count(out, "queues", device->queues);
        gprof_json_add(out, "properties",
                       device->properties ? device->properties : cJSON_CreateNull());
        device->properties = NULL;
        static const char *const later[] = {"span_ns", "busy_ns", "idle_ns", "peak_bytes"};
        for (size_t i = 0; i < GPROF_COUNT(later); i++) {
            gprof_json_add_whole(out, later[i], NAN);
        }
    }
}

GPROF_INLINE void add_command(load *queue, const gprof_record *record)
{
    queue->flags |= record->flags;
    if (record->kind == GPROF_RECORD_KERNEL) {
        gprof_tally_add(&queue->kernels, record);
    } else if (record->kind == GPROF_RECORD_COPY) {
        gprof_tally_add(&queue->copies, record);
        queue->copied_bytes += record->bytes;
    } else {
        queue->others++;
    }
}

static __attribute__((noinline)) void change_queue(devices *self, gprof_analysis *analysis,
                                                   const gprof_record *record)
{
    const gprof_record_command *command = &record->command;
    load *queue = use(
        self, gprof_table_by_key(&self->queues, command->queue, command->context, command->device));
    if (!queue->device_name) {
        queue->device_name = gprof_keep(analysis, command->device_name);
    }
    add_command(queue, record);
    self->last_queue = queue->device_name ? queue : NULL;
    if (GPROF_UNLIKELY(self->arrivals == ROW_LIMIT)) {
        make_room(self, analysis);
    }
}

static void take_command(void *state, gprof_analysis *analysis, gprof_item *item)
{
    devices *self = state;
    const gprof_record_command *command = &item->record->command;
    load *queue = self->last_queue;
    if (GPROF_LIKELY(queue && queue->row.key[0] == command->queue &&
                     queue->row.key[1] == command->context &&
                     queue->row.key[2] == command->device)) {
        add_command(queue, item->record);
    } else {
        change_queue(self, analysis, item->record);
    }
}

static void take_allocation(void *state, gprof_analysis *analysis, gprof_item *item)
{
    devices *self = state;
    const gprof_record *record = item->record;
    if (record->memory.pool_id != 0) {
        return;
    }
    load *context = use(self, gprof_table_by_key(&self->contexts, record->memory.context, 0, 0));
    context->allocations++;
    context->allocated_bytes += record->bytes;
    if (record->memory.device && !(record->flags & GPROF_FLAG_HOST_MEMORY)) {
        load *device = gprof_table_by_key(&self->devices, record->memory.device, 0, 0);
        if (!device->device_name) {
            device->device_name = gprof_keep(analysis, record->memory.device_name);
        }
    }
    if (GPROF_UNLIKELY(self->arrivals == ROW_LIMIT)) {
        make_room(self, analysis);
    }
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    if (item->record->kind == GPROF_RECORD_DEVICE) {
        take_device(state, analysis, item->record);
    } else {
        end_trace(state, analysis);
    }
}

static void begin(void *state, gprof_analysis *analysis)
{
    devices *self = state;
    /* Sweeps bound the first two. */
    self->queues = GPROF_TABLE(load, SIZE_MAX);
    self->contexts = GPROF_TABLE(load, SIZE_MAX);
    self->devices = GPROF_TABLE(load, ROW_LIMIT);
    gprof_json_add_list(analysis->document, "devices");
    gprof_json_add_list(analysis->document, "contexts");
    gprof_json_add_list(analysis->document, "queues");
    gprof_listen(analysis, self, GPROF_COMMAND_KINDS, take_command);
    gprof_listen(analysis, self, GPROF_KIND(ALLOC), take_allocation);
}

static void merge_list(devices *self, gprof_analysis *analysis, const gprof_analysis *from,
                       const char *key)
{
    cJSON *list = gprof_json_at(analysis->document, key);
    cJSON *more = gprof_json_at(from->document, key);
    while (more->child && has_room(self, analysis)) {
        gprof_json_add(list, NULL, cJSON_DetachItemViaPointer(more, more->child));
    }
}

static void merge(void *state, gprof_analysis *analysis, void *later_state, gprof_analysis *from)
{
    (void)later_state;
    devices *self = state;
    merge_list(self, analysis, from, "queues");
    merge_list(self, analysis, from, "contexts");
    self->later_traces++;
    cJSON *rows = gprof_json_at(from->document, "devices");
    GPROF_JSON_EACH (row, rows) {
        cJSON_SetNumberHelper(gprof_json_at(row, "trace"), (double)self->later_traces);
    }
    gprof_json_move(gprof_json_at(analysis->document, "devices"), rows, SIZE_MAX);
}

static void clear(void *state)
{
    devices *self = state;
    GPROF_TABLE_EACH (load, device, &self->devices) {
        cJSON_Delete(device->properties);
    }
    gprof_table_clear(&self->queues);
    gprof_table_clear(&self->contexts);
    gprof_table_clear(&self->devices);
}

cJSON *gprof_device_rows(const gprof_analysis *analysis)
{
    return gprof_json_at(analysis->document, "devices")->child;
}

cJSON *gprof_device_row(const gprof_analysis *analysis, uint64_t id)
{
    cJSON *row = gprof_device_rows(analysis);
    while (row && gprof_json_number(row, "id") != (double)id) {
        row = row->next;
    }
    return row;
}

void gprof_device_set(cJSON *row, const char *key, double value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(row, key);
    gprof_json_add_whole(row, key, value);
}

const gprof_part gprof_devices_part = {
    .size = sizeof(devices),
    .kinds = GPROF_KIND(DEVICE) | GPROF_KIND(END),
    .begin = begin,
    .take = take,
    .merge = merge,
    .clear = clear,
};
