/* Kernels by identity, and the slowest launches. */
#include "analysis/parts/paths.h"
#include "core/base/text.h"
#include "core/record/wire.h"

#include <inttypes.h>
#include <stdlib.h>

#define KERNEL_LIMIT 16384
#define SLOWEST_LIMIT 10
#define GPU_LIMIT 64

typedef struct kernel {
    gprof_work work;
    gprof_histogram durations[GPROF_PERIODS];
    const gprof_path *path; /* the innermost that holds all its launches */
    const gprof_op *op;
    uint64_t op_lead;         /* the op is found by majority vote */
    gprof_launch_shape shape; /* of its slowest launch */
    uint64_t shape_ns;
    uint64_t wave_size; /* of that launch's device, if a GPU */
    uint64_t compute_units;
    uint64_t small_grid_ns;
    uint64_t odd_group_ns;
} kernel;

typedef struct launch {
    uint64_t ns;
    uint64_t start_ns;
    uint64_t step;
    uint64_t queue;
    int64_t rank;
    const gprof_work *kernel;
    const char *name;
    const gprof_op *op;
    const gprof_path *path;
} launch;

typedef struct kernels {
    gprof_table kernels;
    gprof_top slowest;
    struct {
        uint64_t wave_size; /* 0 for a device that is no GPU */
        uint64_t compute_units;
    } gpus[GPU_LIMIT];
    /* Pairs for which the kernel's `path` is known to hold the path. */
    struct {
        const gprof_path *path;
        const kernel *row;
    } placed[4096];
} kernels;

static uint64_t product(const uint64_t *sizes, uint64_t dimensions)
{
    uint64_t result = 1;
    for (size_t i = 0; i < GPROF_MIN(dimensions, 3); i++) {
        result *= sizes[i];
    }
    return result;
}

static void take_shape(const kernels *self, kernel *row, const gprof_item *item)
{
    const gprof_record_command *command = &item->record->command;
    const uint64_t wave = command->device < GPU_LIMIT ? self->gpus[command->device].wave_size : 0;
    const uint64_t units = wave ? self->gpus[command->device].compute_units : 0;
    if (item->ns >= row->shape_ns) {
        row->shape = command->shape;
        row->shape_ns = item->ns;
        row->wave_size = wave;
        row->compute_units = units;
    }
    if (wave) {
        const uint64_t items = product(command->shape.global, command->shape.dimensions);
        const uint64_t group = product(command->shape.local, command->shape.dimensions);
        if (items < units * wave) {
            row->small_grid_ns += item->weighted_ns;
        } else if (group % wave) {
            const double lanes = (double)(group - group % wave + wave);
            row->odd_group_ns +=
                (uint64_t)((double)item->weighted_ns * (1 - (double)group / lanes));
        }
    }
}

/* A step gets what its own launches took, or are estimated to have. Weights would give one that
 * was timed whole the time of all those that it stands for. */
static void add_to_step(gprof_analysis *analysis, kernel *row, const gprof_item *item)
{
    const gprof_record *record = item->record;
    const uint64_t ns = gprof_tally_estimate(&row->work.commands, record);
    gprof_step *step = item->step;
    step->sums.kernel_ns += ns;
    step->sums.device_ns[record->phase < GPROF_PHASE_COUNT ? record->phase : 0] += ns;
    step->sums.sampled_out += (record->flags & GPROF_FLAG_SAMPLED_OUT) != 0;
    if (step->serial) {
        gprof_series *series = &row->work.device_series;
        const uint64_t sum_ns = gprof_series_add(series, &analysis->octaves, step->serial, ns);
        gprof_step_lead(step->kernels, (gprof_leader){row->work.name, series, sum_ns});
    }
}

static void take_timed(kernels *self, gprof_analysis *analysis, kernel *row, const gprof_item *item)
{
    const gprof_record *record = item->record;
    gprof_histogram_add(&row->durations[item->is_steady], &analysis->octaves, item->ns,
                        GPROF_MAX(record->command.weight, 1));
    launch *slow = gprof_top_offer(&self->slowest, item->ns);
    if (slow) {
        *slow = (launch){
            .ns = item->ns,
            .start_ns = gprof_aligned(analysis, record->start_ns),
            .step = record->step,
            .queue = record->command.queue,
            .rank = analysis->source.rank,
            .name = gprof_keep(analysis, record->name),
            .op = item->op,
            .kernel = &row->work,
            .path = item->path,
        };
    }
}

static void take_kernel(void *state, gprof_analysis *analysis, gprof_item *item)
{
    kernels *self = state;
    const gprof_record *record = item->record;
    const uint64_t id = record->command.kernel_id;
    const uint64_t by_name = id ? 0 : gprof_hash(record->name, strlen(record->name), 0);
    kernel *row = gprof_table_by_key(&self->kernels, id, by_name, 0);
    if (!row->work.name) {
        const char *shared = row->work.row.name;
        row->work.name = shared ? shared : gprof_keep(analysis, record->name);
    }
    const gprof_path *path = item->path;
    const __auto_type placed = &self->placed[(path ? path->id : 0) % GPROF_COUNT(self->placed)];
    if (placed->row != row || placed->path != path) {
        row->path = row->work.commands.count ? gprof_path_common(row->path, path) : path;
        placed->row = row;
        placed->path = path;
    }
    item->kernel = item->work = &row->work;
    item->first_launch = row->work.commands.count == 0;
    gprof_vote_for(&row->op, &row->op_lead, item->op, 1);

    item->step->sums.launches++;
    gprof_work_add(&row->work, record, item->is_steady);
    if (record->flags & (GPROF_FLAG_TIMED | GPROF_FLAG_SAMPLED_OUT)) {
        add_to_step(analysis, row, item);
    }
    if (record->flags & GPROF_FLAG_TIMED) {
        take_timed(self, analysis, row, item);
    }
    if (record->command.shape.dimensions) {
        take_shape(self, row, item);
    }
}

static void take_device(void *state, gprof_analysis *analysis, gprof_item *item)
{
    (void)analysis;
    kernels *self = state;
    const gprof_record_device *device = &item->record->device;
    /* No GPU of today runs fewer lanes in step than 8, and most run a multiple of 32. */
    enum {
        USUAL_WAVE = 32
    };
    if (device->id < GPU_LIMIT && device->type && strcmp(device->type, "gpu") == 0) {
        self->gpus[device->id].wave_size = device->wave_size ? device->wave_size : USUAL_WAVE;
        self->gpus[device->id].compute_units = device->compute_units;
    }
}

static void begin(void *state, gprof_analysis *analysis)
{
    kernels *self = state;
    self->kernels = GPROF_TABLE(kernel, KERNEL_LIMIT);
    self->slowest = (gprof_top){.item_size = sizeof(launch), .limit = SLOWEST_LIMIT};
    gprof_listen(analysis, self, GPROF_KIND(KERNEL), take_kernel);
    gprof_listen(analysis, self, GPROF_KIND(DEVICE), take_device);
}

static void merge_kernel(kernels *self, gprof_analysis *analysis, kernel *later)
{
    const uint64_t *key = later->work.row.key;
    kernel *row = gprof_table_merge_by_key(&self->kernels, &later->work.row, key[0], key[1], 0);
    if (!row->work.name) {
        const char *shared = row->work.row.name;
        row->work.name = shared ? shared : gprof_keep(analysis, later->work.name);
    }
    const gprof_path *path = gprof_path_in_total(later->path);
    row->path = row->work.commands.count ? gprof_path_common(row->path, path) : path;
    gprof_work_merge(&row->work, &analysis->octaves, &later->work);
    row->work.device_series.is_unknown |= row->work.row.name && !later->work.row.name;
    for (size_t period = 0; period < GPROF_PERIODS; period++) {
        gprof_histogram_merge(&row->durations[period], &analysis->octaves,
                              &later->durations[period]);
    }
    gprof_vote_for(&row->op, &row->op_lead, gprof_op_in_total(later->op), later->op_lead);
    if (later->shape.dimensions && later->shape_ns >= row->shape_ns) {
        row->shape = later->shape;
        row->shape_ns = later->shape_ns;
        row->wave_size = later->wave_size;
        row->compute_units = later->compute_units;
    }
    row->small_grid_ns += later->small_grid_ns;
    row->odd_group_ns += later->odd_group_ns;
}

static void merge(void *state, gprof_analysis *analysis, void *later_state, gprof_analysis *from)
{
    (void)from;
    kernels *self = state;
    kernels *later = later_state;
    GPROF_TABLE_EACH (kernel, row, &later->kernels) {
        merge_kernel(self, analysis, row);
    }
    const launch *offered = gprof_top_finish(&later->slowest);
    for (size_t i = 0; i < later->slowest.count; i++) {
        launch *slow = gprof_top_offer(&self->slowest, offered[i].ns);
        if (slow) {
            *slow = offered[i];
            slow->kernel = gprof_work_in_total(slow->kernel);
            slow->name = gprof_keep(analysis, slow->name);
            slow->op = gprof_op_in_total(slow->op);
            slow->path = gprof_path_in_total(slow->path);
        }
    }
}

static void write_shape(const kernel *row, cJSON *object)
{
    const gprof_launch_shape *shape = &row->shape;
    if (shape->dimensions == 0) {
        gprof_json_add_text(object, "shape", NULL);
        return;
    }
    cJSON *out = gprof_json_add_object(object, "shape");
    cJSON *global = gprof_json_add_list(out, "global");
    cJSON *local = gprof_json_add_list(out, "local");
    for (size_t i = 0; i < GPROF_MIN(shape->dimensions, 3); i++) {
        gprof_json_add_count(global, NULL, shape->global[i]);
        gprof_json_add_count(local, NULL, shape->local[i]);
    }
    gprof_json_add_count(out, "items", product(shape->global, shape->dimensions));
    gprof_json_add_count(out, "group_size", product(shape->local, shape->dimensions));
    gprof_json_add_count(out, "local_bytes", shape->local_bytes);
    gprof_json_add_count(out, "private_bytes", shape->private_bytes);
    if (gprof_shape_has_registers(shape)) {
        gprof_json_add_count(out, "vector_registers", shape->vector_registers);
        gprof_json_add_count(out, "scalar_registers", shape->scalar_registers);
        gprof_json_add_count(out, "vector_spills", shape->vector_spills);
        gprof_json_add_count(out, "scalar_spills", shape->scalar_spills);
    }
    if (row->wave_size) {
        gprof_json_add_count(out, "wave_size", row->wave_size);
        gprof_json_add_count(out, "compute_units", row->compute_units);
        gprof_json_add_count(out, "small_grid_ns", row->small_grid_ns);
        gprof_json_add_count(out, "unused_lanes_ns", row->odd_group_ns);
    }
}

static void write_kernels(kernels *self, gprof_analysis *analysis)
{
    const gprof_work_totals all =
        gprof_work_write_totals(&self->kernels, analysis->document, "launches", "kernel_ns");
    gprof_work_label(&self->kernels);
    cJSON *list = gprof_json_add_list(analysis->document, "kernels");
    GPROF_TABLE_EACH (kernel, row, &self->kernels) {
        const gprof_histogram durations = gprof_histogram_merged(
            &row->durations[false], &row->durations[true], &analysis->octaves);
        cJSON *out = gprof_json_add_object(list, NULL);
        gprof_json_add_text(out, "name", row->work.name);
        gprof_json_add_text(out, "label", row->work.label);
        gprof_json_add_textf(out, "kernel_id", "%016" PRIx64, row->work.row.key[0]);
        gprof_json_add_text(out, "op", gprof_op_name(row->op));
        gprof_json_add_path(out, "path", row->path);
        gprof_tally_write(&row->work.commands, (double)all.ns, out);
        gprof_histogram_write(&durations, out);
        gprof_work_write_rates(&row->work, true, out);
        gprof_series_write(&row->work.device_series, &analysis->octaves, out, "per_step");
        write_shape(row, out);

        cJSON *steady = gprof_json_add_object(out, "steady");
        gprof_tally_write(&row->work.steady_commands, (double)all.steady_ns, steady);
        gprof_histogram_write(&row->durations[true], steady);
        gprof_work_write_rates(&row->work, false, steady);
    }
    gprof_json_sort(list, "count", SIZE_MAX);
    gprof_json_sort(list, "total_ns", SIZE_MAX);
}

static void finish(void *state, gprof_analysis *analysis)
{
    kernels *self = state;
    write_kernels(self, analysis);
    if (self->kernels.other) {
        gprof_doubt(analysis, "too_many_kernels",
                    "kernels after the first %d are summed as (other)", KERNEL_LIMIT);
    }

    cJSON *list = gprof_json_add_list(analysis->document, "slowest");
    launch *slowest = gprof_top_finish(&self->slowest);
    for (size_t i = 0; i < self->slowest.count; i++) {
        cJSON *out = gprof_json_add_object(list, NULL);
        gprof_json_add_text(out, "name", slowest[i].name);
        gprof_json_add_text(out, "label", slowest[i].kernel->label);
        gprof_json_add_count(out, "duration_ns", slowest[i].ns);
        gprof_json_add_count(out, "start_ns", slowest[i].start_ns);
        gprof_json_add_text(out, "op", gprof_op_name(slowest[i].op));
        gprof_json_add_path(out, "path", slowest[i].path);
        gprof_json_add_step(out, "step", slowest[i].step);
        gprof_json_add_count(out, "queue", slowest[i].queue);
        gprof_json_add_whole(out, "rank", (double)slowest[i].rank);
    }
}

static void clear(void *state)
{
    kernels *self = state;
    GPROF_TABLE_EACH (kernel, row, &self->kernels) {
        free((char *)row->work.label);
    }
    gprof_table_clear(&self->kernels);
    free(self->slowest.items);
}

const gprof_part gprof_kernels_part = {
    .size = sizeof(kernels),
    .begin = begin,
    .merge = merge,
    .finish = finish,
    .clear = clear,
};
