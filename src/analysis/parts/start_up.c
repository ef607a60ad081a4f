#include "analysis/parts/start_up.h"

#include <math.h>

#define FAILURE_LIMIT 20

static void add(gprof_start_up_item *item, uint64_t ns, uint64_t bytes)
{
    item->count++;
    item->ns += ns;
    item->bytes += bytes;
}

/* Builds that failed with one log are one row, whenever they came. This takes the row over. */
static void list_failure(gprof_start_up_account *self, cJSON *row)
{
    const cJSON *same = gprof_json_find(self->failed, "log", gprof_json_text(row, "log"));
    if (!same && cJSON_GetArraySize(self->failed) < FAILURE_LIMIT) {
        gprof_json_add(self->failed, NULL, row);
        return;
    }
    if (same) {
        cJSON *count = gprof_json_at(same, "count");
        cJSON_SetNumberHelper(count, count->valuedouble + gprof_json_number(row, "count"));
    }
    cJSON_Delete(row);
}

static void take_failure(gprof_start_up_account *self, gprof_analysis *analysis,
                         const gprof_record *record)
{
    cJSON *row = cJSON_CreateObject();
    gprof_json_add_text(row, "name", record->name);
    gprof_json_add_whole(row, "status", (double)record->stall.status);
    gprof_json_add_text(row, "log", record->detail ? record->detail : "");
    gprof_json_add_count(row, "count", 1);
    gprof_write_place(analysis, record, row);
    self->failures++;
    list_failure(self, row);
}

void gprof_start_up_take_stall(gprof_start_up_account *self, gprof_analysis *analysis,
                               const gprof_item *item)
{
    const gprof_record *record = item->record;
    const bool counts = gprof_start_up_covers(analysis, item);
    if (record->stall.cause == GPROF_STALL_BUILD && counts) {
        /* Threads may build side by side, and that time passes only once. */
        const size_t slot = self->trace.builds.count % GPROF_BUILD_MEMORY;
        const uint64_t last_ns = self->builds[(slot - 1) % GPROF_BUILD_MEMORY].end_ns;
        self->builds[slot].start_ns = GPROF_MAX(record->start_ns, last_ns);
        self->builds[slot].end_ns = GPROF_MAX(record->end_ns, self->builds[slot].start_ns);
        add(&self->trace.builds, self->builds[slot].end_ns - self->builds[slot].start_ns, 0);
    } else if (counts) {
        add(&self->trace.allocations, item->ns, 0);
    }
    if (record->stall.cause == GPROF_STALL_BUILD && record->flags & GPROF_FLAG_FAILED) {
        take_failure(self, analysis, record);
    }
}

static uint64_t outside_builds(const gprof_start_up_account *self, uint64_t from_ns, uint64_t to_ns)
{
    uint64_t ns = to_ns - GPROF_MIN(from_ns, to_ns);
    for (size_t i = 0; i < GPROF_MIN(self->trace.builds.count, GPROF_BUILD_MEMORY); i++) {
        const uint64_t start_ns = GPROF_MAX(self->builds[i].start_ns, from_ns);
        const uint64_t end_ns = GPROF_MIN(self->builds[i].end_ns, to_ns);
        ns -= start_ns < end_ns ? end_ns - start_ns : 0;
    }
    return ns;
}

/* A driver may load or compile a kernel after its first launch is submitted. That shows as a device
 * which had the launch, and did nothing. */
void gprof_start_up_take_command(gprof_start_up_account *self, const gprof_analysis *analysis,
                                 const gprof_item *item)
{
    const gprof_record *record = item->record;
    uint64_t *busy_until_ns =
        &self->busy_until_ns[record->command.device % GPROF_COUNT(self->busy_until_ns)];
    if (item->first_launch && record->flags & GPROF_FLAG_TIMED) {
        const uint64_t from_ns = GPROF_MAX(record->command.enqueue_ns, *busy_until_ns);
        add(&self->trace.first_launches, outside_builds(self, from_ns, record->start_ns), 0);
    }
    if (record->command.direction == GPROF_DIRECTION_TO_DEVICE &&
        !(item->is_steady && self->has_launched)) {
        add(&self->trace.loading, item->weighted_ns, record->bytes);
    }
    self->has_launched |= record->kind == GPROF_RECORD_KERNEL;
    *busy_until_ns = GPROF_MAX(*busy_until_ns, record->end_ns);
    if (!gprof_step_is_late_warm_up(&analysis->steps, item->step)) {
        self->done_ns = GPROF_MAX(self->done_ns, record->end_ns);
    }
}

void gprof_start_up_take_step(gprof_start_up_account *self, const gprof_analysis *analysis,
                              const gprof_step *step)
{
    self->steps_done_ns = GPROF_MAX(self->steps_done_ns, step->done_ns);
    if (gprof_step_is_late_warm_up(&analysis->steps, step)) {
        add(&self->trace.late_steps,
            step->sums.period_ns - step->rest_ns + gprof_step_compile_before_ns(step), 0);
    }
}

static uint64_t length_of(const gprof_start_up_sums *sums)
{
    return sums->is_known ? sums->total_ns
                          : sums->builds.ns + sums->first_launches.ns + sums->loading.ns;
}

void gprof_start_up_end_trace(gprof_start_up_account *self, const gprof_analysis *analysis)
{
    const uint64_t end_ns = GPROF_MAX(analysis->steps.steady_from_ns, self->done_ns);
    self->trace.is_known = analysis->steps.steady_from_ns != 0;
    self->trace.total_ns =
        end_ns - GPROF_MIN(analysis->start_ns, end_ns) + self->trace.late_steps.ns;
    self->trace.after_ns = self->steps_done_ns
                               ? analysis->end_ns - GPROF_MIN(self->steps_done_ns, analysis->end_ns)
                               : 0;
    /* Uploads that no kernel follows are the program's work, and load nothing. */
    if (!self->trace.is_known && !self->has_launched) {
        self->trace.loading = (gprof_start_up_item){0};
    }
}

void gprof_start_up_merge(gprof_start_up_account *self, const gprof_start_up_account *later)
{
    const bool is_longest = later->trace.is_known != self->trace.is_known
                                ? later->trace.is_known
                                : length_of(&later->trace) >= length_of(&self->trace);
    self->trace = is_longest ? later->trace : self->trace;
    self->failures += later->failures;
    GPROF_JSON_EACH (row, later->failed) {
        list_failure(self, cJSON_Duplicate(row, true));
    }
}

static cJSON *write_item(const gprof_start_up_item *item, cJSON *parent, const char *key)
{
    cJSON *out = gprof_json_add_object(parent, key);
    gprof_json_add_count(out, "count", item->count);
    gprof_json_add_count(out, "total_ns", item->ns);
    return out;
}

void gprof_start_up_finish(const gprof_start_up_account *self, cJSON *document)
{
    const gprof_start_up_sums *sums = &self->trace;
    cJSON *out = gprof_json_add_object(document, "start_up");
    gprof_json_add_whole(out, "total_ns", sums->is_known ? (double)sums->total_ns : NAN);
    gprof_json_add_whole(out, "steps", gprof_json_number(document, "step_summary.warm_up.count"));
    write_item(&sums->late_steps, out, "late_steps");
    gprof_json_add_whole(out, "after_ns", sums->is_known ? (double)sums->after_ns : NAN);
    write_item(&sums->builds, out, "builds");
    write_item(&sums->first_launches, out, "first_launches");
    gprof_json_add_count(write_item(&sums->loading, out, "loading"), "bytes", sums->loading.bytes);
    write_item(&sums->allocations, out, "allocations");
    gprof_json_add_count(out, "failed_build_count", self->failures);
    gprof_json_add(out, "failed_builds", cJSON_Duplicate(self->failed, true));
}
