#include "analysis/work.h"

#include "analysis/format.h"
#include "analysis/names.h"

#include <inttypes.h>
#include <libiberty/libiberty.h>
#include <math.h>

/* A name no longer than the first is its own label. */
#define PLAIN_LABEL 40
#define LONGEST_LABEL 80

double gprof_spent_ns(const gprof_spent *spent, const gprof_tally *wider)
{
    if (spent->sampled_out == 0) {
        return (double)spent->measured_ns;
    }
    const double mean = spent->stood_for > 0 ? spent->stood_ns / spent->stood_for
                        : wider              ? (double)gprof_tally_left_out_ns(wider)
                                             : (double)spent->measured_ns / (double)spent->timed;
    return (double)spent->measured_ns + mean * (double)spent->sampled_out;
}

static double per_second(const gprof_rate *a, const gprof_rate *b)
{
    gprof_spent time = a->time;
    gprof_spent_add(&time, &b->time);
    return 1e9 * (a->amount + b->amount) / gprof_spent_ns(&time, NULL);
}

static bool is_estimated(const gprof_rates *rates)
{
    return rates->flops.time.sampled_out || rates->bytes.time.sampled_out;
}

void gprof_rates_write(const gprof_rates *first, const gprof_rates *second, cJSON *object)
{
    static const gprof_rates none;
    first = first ? first : &none;
    second = second ? second : &none;
    gprof_json_add_whole(object, "flops_per_s", per_second(&first->flops, &second->flops));
    gprof_json_add_whole(object, "bytes_per_s", per_second(&first->bytes, &second->bytes));
    gprof_json_add_bool(object, "rates_estimated", is_estimated(first) || is_estimated(second));
}

void gprof_work_write_rates(const gprof_work *work, bool with_start_up, cJSON *object)
{
    const bool is_sound = !work->has_doubtful_rates;
    gprof_rates_write(is_sound && with_start_up ? &work->rates[false] : NULL,
                      is_sound ? &work->rates[true] : NULL, object);
}

void gprof_rates_merge(gprof_rates *rates, const gprof_rates *more)
{
    rates->flops.amount += more->flops.amount;
    rates->bytes.amount += more->bytes.amount;
    gprof_spent_add(&rates->flops.time, &more->flops.time);
    gprof_spent_add(&rates->bytes.time, &more->bytes.time);
}

void gprof_work_merge(gprof_work *work, gprof_octaves *octaves, gprof_work *later)
{
    gprof_tally_merge(&work->commands, &later->commands);
    gprof_tally_merge(&work->steady_commands, &later->steady_commands);
    gprof_series_merge(&work->device_series, octaves, &later->device_series);
    for (size_t period = 0; period < GPROF_PERIODS; period++) {
        gprof_rates_merge(&work->rates[period], &later->rates[period]);
    }
    work->has_doubtful_rates |= later->has_doubtful_rates;
}

gprof_work_totals gprof_work_write_totals(const gprof_table *works, cJSON *document,
                                          const char *count_key, const char *time_key)
{
    gprof_work_totals all = {0};
    GPROF_TABLE_EACH (gprof_work, work, works) {
        all.count += work->commands.count;
        all.ns += gprof_tally_total(&work->commands);
        all.steady_count += work->steady_commands.count;
        all.steady_ns += gprof_tally_total(&work->steady_commands);
    }
    cJSON *totals = gprof_json_at(document, "totals");
    gprof_json_add_count(totals, count_key, all.count);
    gprof_json_add_count(totals, time_key, all.ns);
    cJSON *steady = gprof_json_at(totals, "steady");
    steady = steady ? steady : gprof_json_add_object(totals, "steady");
    gprof_json_add_count(steady, count_key, all.steady_count);
    gprof_json_add_count(steady, time_key, all.steady_ns);
    return all;
}

/* Counts the works that have each text. */
typedef struct namesakes {
    gprof_row row;
    size_t count;
    const char *name; /* of the first */
    bool are_alike;   /* they have different names */
} namesakes;

static namesakes *add_namesake(gprof_table *table, const char *text, const char *name)
{
    namesakes *found = gprof_table_by_name(table, text);
    found->name = found->count++ ? found->name : name;
    found->are_alike |= strcmp(found->name, name) != 0;
    return found;
}

void gprof_work_label(const gprof_table *kernels)
{
    char **labels = xcalloc(gprof_table_count(kernels), sizeof *labels);
    gprof_table briefs = GPROF_TABLE(namesakes, SIZE_MAX);
    gprof_table names = GPROF_TABLE(namesakes, SIZE_MAX);
    gprof_table short_ids = GPROF_TABLE(namesakes, SIZE_MAX);
    size_t count = 0;
    GPROF_TABLE_EACH (gprof_work, work, kernels) {
        const bool is_long = strlen(work->name) > PLAIN_LABEL;
        labels[count] = is_long ? gprof_name_brief(work->name) : xstrdup(work->name);
        add_namesake(&briefs, labels[count++], work->name);
        const namesakes *same = add_namesake(&names, work->name, work->name);
        ((namesakes *)gprof_table_by_key(&short_ids, (uintptr_t)same, work->row.key[0] >> 48, 0))
            ->count++;
    }
    count = 0;
    GPROF_TABLE_EACH (gprof_work, work, kernels) {
        if (((namesakes *)gprof_table_by_name(&briefs, labels[count]))->are_alike) {
            free(labels[count]);
            labels[count] = xstrdup(work->name);
        }
        count++;
    }
    gprof_names_shorten(labels, count, LONGEST_LABEL, strlen);
    count = 0;
    GPROF_TABLE_EACH (gprof_work, work, kernels) {
        const uint64_t id = work->row.key[0];
        const namesakes *same = gprof_table_by_name(&names, work->name);
        const namesakes *close = gprof_table_by_key(&short_ids, (uintptr_t)same, id >> 48, 0);
        char *label = labels[count++];
        if (same->count > 1) {
            gprof_append(&label, " #%0*" PRIx64, close->count > 1 ? 16 : 4,
                         close->count > 1 ? id : id >> 48);
        }
        work->label = label;
    }
    gprof_table_clear(&briefs);
    gprof_table_clear(&names);
    gprof_table_clear(&short_ids);
    free(labels);
}
