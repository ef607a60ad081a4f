/* Transfers by sort. */
#include "analysis/parts.h"

#include <math.h>

#define TRANSFER_LIMIT 256

typedef struct moved {
    gprof_histogram durations;
    uint64_t bytes;
    uint64_t blocking;
    double timed_bytes; /* weighted, as is the time */
    double timed_ns;
} moved;

typedef struct transfer {
    gprof_work work;
    uint32_t direction;
    moved periods[GPROF_PERIODS];
} transfer;

static void begin(void *state, gprof_analysis *analysis)
{
    (void)analysis;
    *(gprof_table *)state = GPROF_TABLE(transfer, TRANSFER_LIMIT);
}

static void name_row(transfer *row, const char *name)
{
    row->work.name = row->work.row.name ? row->work.row.name : name;
    row->work.label = row->work.name;
    row->direction = (uint32_t)row->work.row.key[1];
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    const gprof_record *record = item->record;
    const char *name = gprof_keep(analysis, record->name);
    transfer *row = gprof_table_by_key(state, (uintptr_t)name, record->command.direction, 0);
    if (GPROF_UNLIKELY(!row->work.name)) {
        name_row(row, name);
    }
    item->work = &row->work;
    gprof_work_add(&row->work, record, item->is_steady);

    moved *sums = &row->periods[item->is_steady];
    sums->bytes += record->bytes;
    sums->blocking += (record->flags & GPROF_FLAG_BLOCKING) != 0;
    if (record->flags & GPROF_FLAG_TIMED) {
        const uint64_t weight = GPROF_MAX(record->command.weight, 1);
        gprof_histogram_add(&sums->durations, &analysis->octaves, item->ns, weight);
        if (!(record->flags & GPROF_FLAG_MAY_NOT_MOVE)) {
            sums->timed_bytes += (double)record->bytes * (double)weight;
            sums->timed_ns += (double)item->weighted_ns;
        }
    }
    item->step->sums.copies++;
    item->step->sums.copy_ns += gprof_tally_estimate(&row->work.commands, record);
    item->step->sums.sampled_out += (record->flags & GPROF_FLAG_SAMPLED_OUT) != 0;
    item->step->sums.copied_bytes += record->bytes;
}

static void merge(void *state, gprof_analysis *analysis, void *later_state, gprof_analysis *from)
{
    (void)from;
    GPROF_TABLE_EACH (transfer, more, (gprof_table *)later_state) {
        const char *name = gprof_keep(analysis, more->work.name);
        transfer *row =
            gprof_table_merge_by_key(state, &more->work.row, (uintptr_t)name, more->direction, 0);
        name_row(row, name);
        gprof_work_merge(&row->work, &analysis->octaves, &more->work);
        for (size_t period = 0; period < GPROF_PERIODS; period++) {
            moved *sums = &row->periods[period];
            const moved *later = &more->periods[period];
            gprof_histogram_merge(&sums->durations, &analysis->octaves, &later->durations);
            sums->bytes += later->bytes;
            sums->blocking += later->blocking;
            sums->timed_bytes += later->timed_bytes;
            sums->timed_ns += later->timed_ns;
        }
    }
}

static void write_figures(const gprof_tally *tally, const moved *sums, uint64_t all_ns, cJSON *out)
{
    gprof_tally_write(tally, (double)all_ns, out);
    gprof_histogram_write(&sums->durations, out);
    gprof_json_add_count(out, "blocking", sums->blocking);
    gprof_json_add_count(out, "bytes", sums->bytes);
    gprof_json_add_whole(out, "bytes_per_s",
                         sums->timed_bytes > 0 ? 1e9 * sums->timed_bytes / sums->timed_ns : NAN);
    gprof_json_add_bool(out, "rates_estimated", tally->sampled_out > 0);
}

static moved whole_of(const transfer *row, gprof_octaves *octaves)
{
    const moved *first = &row->periods[false];
    const moved *steady = &row->periods[true];
    return (moved){
        .durations = gprof_histogram_merged(&first->durations, &steady->durations, octaves),
        .bytes = first->bytes + steady->bytes,
        .blocking = first->blocking + steady->blocking,
        .timed_bytes = first->timed_bytes + steady->timed_bytes,
        .timed_ns = first->timed_ns + steady->timed_ns,
    };
}

static void finish(void *state, gprof_analysis *analysis)
{
    static const char *const directions[] = {
        [GPROF_DIRECTION_TO_DEVICE] = "to_device",
        [GPROF_DIRECTION_TO_HOST] = "to_host",
        [GPROF_DIRECTION_ON_DEVICE] = "on_device",
        [GPROF_DIRECTION_ON_HOST] = "on_host",
    };
    gprof_table *transfers = state;
    const gprof_work_totals all =
        gprof_work_write_totals(transfers, analysis->document, "copies", "copy_ns");
    cJSON *list = gprof_json_add_list(analysis->document, "transfers");
    GPROF_TABLE_EACH (transfer, row, transfers) {
        cJSON *out = gprof_json_add_object(list, NULL);
        const bool is_known = row->direction < GPROF_COUNT(directions);
        const moved whole = whole_of(row, &analysis->octaves);
        gprof_json_add_text(out, "name", row->work.name);
        gprof_json_add_text(out, "direction", is_known ? directions[row->direction] : NULL);
        write_figures(&row->work.commands, &whole, all.ns, out);
        write_figures(&row->work.steady_commands, &row->periods[true], all.steady_ns,
                      gprof_json_add_object(out, "steady"));
    }
    gprof_json_sort(list, "total_ns", SIZE_MAX);
}

static void clear(void *state)
{
    gprof_table_clear(state);
}

const gprof_part gprof_transfers_part = {
    .size = sizeof(gprof_table),
    .kinds = GPROF_KIND(COPY),
    .begin = begin,
    .take = take,
    .merge = merge,
    .finish = finish,
    .clear = clear,
};
