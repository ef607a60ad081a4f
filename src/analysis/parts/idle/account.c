#include "analysis/parts/idle/account.h"

#include "analysis/parts/devices.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>

#define DEVICE_LIMIT 4096
#define PLACE_LIMIT 131072
#define LISTED_PLACES 200

/* A row of a list of places. */
typedef struct listed_place {
    gprof_row row;
    gprof_idle_cause cause;
    const gprof_op *op;
    const gprof_path *path;
    double count;
    double ns;
    double late_ns; /* of that, the host's own long work */
} listed_place;

typedef struct timeline {
    double busy_ns;
    double unknown_ns;
    double causes_ns[GPROF_IDLE_COUNT];
} timeline;

void gprof_idle_account_begin(gprof_idle_account *account)
{
    account->devices = GPROF_TABLE(gprof_device_account, DEVICE_LIMIT);
    account->places = GPROF_TABLE(gprof_idle_place, PLACE_LIMIT);
    account->unplaced = GPROF_TABLE(gprof_idle_place, SIZE_MAX);
    account->op_places = GPROF_TABLE(listed_place, PLACE_LIMIT);
    account->losses = cJSON_CreateArray();
}

gprof_idle_place *gprof_idle_place_search(gprof_idle_account *account, gprof_device_account *device,
                                          gprof_idle_cause cause, gprof_habit_kind habit,
                                          const gprof_path *path)
{
    const uint64_t sort = (uint64_t)habit << 8 | cause;
    gprof_idle_place *place =
        gprof_table_by_key(&account->places, (uintptr_t)device, sort, (uintptr_t)path);
    if (place->row.name) {
        place = gprof_table_by_key(&account->unplaced, (uintptr_t)device, sort, 0);
    }
    place->device = device;
    place->cause = cause;
    place->habit = habit;
    place->path = path;
    return place;
}

static void add_figure(gprof_figure *sum, const gprof_figure *figure)
{
    sum->apart += figure->apart;
    sum->steady += figure->steady;
    sum->weighted += figure->weighted;
}

static void sum_places(const gprof_table *places)
{
    GPROF_TABLE_EACH (gprof_idle_place, place, places) {
        if (place->device && place->cause < GPROF_IDLE_COUNT) {
            add_figure(&place->device->causes_ns[place->cause], &place->ns);
            if (place->habit != GPROF_NO_HABIT) {
                add_figure(&place->device->habits[place->habit].idle_ns, &place->ns);
            }
        }
    }
}

void gprof_idle_account_sum(gprof_idle_account *account)
{
    sum_places(&account->places);
    sum_places(&account->unplaced);
}

double gprof_steady_span_ns(const gprof_device_account *device)
{
    uint64_t ns = device->busy_ns.steady + device->unknown_ns.steady;
    for (gprof_idle_cause cause = 0; cause < GPROF_IDLE_COUNT; cause++) {
        ns += device->causes_ns[cause].steady;
    }
    return (double)ns;
}

/* The program's own time in the steps that were timed whole, with their weights. */
static double sample_ns(const gprof_device_account *device)
{
    uint64_t ns = device->busy_ns.weighted;
    for (gprof_idle_cause cause = 0; cause < GPROF_IDLE_COUNT; cause++) {
        ns += cause == GPROF_IDLE_PROFILING ? 0 : device->causes_ns[cause].weighted;
    }
    return (double)ns;
}

bool gprof_is_estimated(const gprof_device_account *device)
{
    return device && device->is_sampled && sample_ns(device) > 0;
}

/* The span is known exactly, so each figure gets the share of it that it has in the sample. gprof's
 * own cost is left out of both, since the untimed steps did not pay it. */
double gprof_steady_figure(const gprof_device_account *device, const gprof_figure *figure)
{
    if (!gprof_is_estimated(device)) {
        return (double)figure->steady;
    }
    const double own_ns = (double)device->causes_ns[GPROF_IDLE_PROFILING].steady;
    return (double)figure->weighted * (gprof_steady_span_ns(device) - own_ns) / sample_ns(device);
}

static double figure_of(const gprof_device_account *device, gprof_idle_cause cause,
                        const gprof_figure *figure, bool is_steady)
{
    return !is_steady                      ? (double)figure->apart
           : cause == GPROF_IDLE_PROFILING ? (double)figure->steady
                                           : gprof_steady_figure(device, figure);
}

static timeline timeline_of(const gprof_device_account *device, bool is_steady)
{
    timeline made = {
        .busy_ns = figure_of(device, GPROF_IDLE_COUNT, &device->busy_ns, is_steady),
        .unknown_ns = (double)(is_steady ? device->unknown_ns.steady : device->unknown_ns.apart),
    };
    made.unknown_ns = is_steady && gprof_is_estimated(device) ? 0 : made.unknown_ns;
    for (gprof_idle_cause cause = 0; cause < GPROF_IDLE_COUNT; cause++) {
        made.causes_ns[cause] = figure_of(device, cause, &device->causes_ns[cause], is_steady);
    }
    return made;
}

static double idle_of(const timeline *time)
{
    double ns = 0;
    for (gprof_idle_cause cause = 0; cause < GPROF_IDLE_COUNT; cause++) {
        ns += time->causes_ns[cause];
    }
    return ns;
}

static double span_of(const timeline *time)
{
    return time->busy_ns + time->unknown_ns + idle_of(time);
}

static cJSON *write_cause(cJSON *list, gprof_idle_cause cause, double ns, double span_ns)
{
#define CAUSE_ROW(constant, name, words) {name, words},
    static const char *const names[][2] = {GPROF_IDLE_CAUSES(CAUSE_ROW)};
#undef CAUSE_ROW
    cJSON *out = gprof_json_add_object(list, NULL);
    gprof_json_add_text(out, "cause", names[cause][0]);
    gprof_json_add_text(out, "label", names[cause][1]);
    gprof_json_add_whole(out, "total_ns", ns);
    gprof_json_add_real(out, "share", ns / span_ns);
    return out;
}

static cJSON *write_timeline(const timeline *time, bool is_known, cJSON *out)
{
    const double idle_ns = is_known ? idle_of(time) : 0;
    const double span_ns = span_of(time);
    gprof_json_add_whole(out, "span_ns", span_ns);
    gprof_json_add_whole(out, "busy_ns", time->busy_ns);
    gprof_json_add_whole(out, "idle_ns", idle_ns);
    gprof_json_add_whole(out, "unknown_ns", time->unknown_ns + (idle_of(time) - idle_ns));
    gprof_json_add_real(out, "share", is_known ? idle_ns / span_ns : NAN);
    cJSON *causes = gprof_json_add_list(out, "causes");
    for (gprof_idle_cause cause = 0; is_known && cause < GPROF_IDLE_COUNT; cause++) {
        if (time->causes_ns[cause] > 0) {
            write_cause(causes, cause, time->causes_ns[cause], span_ns);
        }
    }
    gprof_json_sort(causes, "total_ns", SIZE_MAX);
    return out;
}

static bool is_idle_place(const gprof_idle_place *place)
{
    return !place->row.name && place->cause < GPROF_IDLE_COUNT;
}

static void add_listed(listed_place *row, const listed_place *more)
{
    row->path = row->ns > 0 ? gprof_path_common(row->path, more->path) : more->path;
    row->cause = more->cause;
    row->op = more->op;
    row->count += more->count;
    row->ns += more->ns;
    row->late_ns += more->late_ns;
}

static void list_place(gprof_table *list, const void *key, const gprof_idle_place *place,
                       bool is_steady)
{
    const double ns = figure_of(place->device, place->cause, &place->ns, is_steady);
    const bool is_late =
        place->habit == gprof_habit_late_host || place->habit == gprof_habit_between_steps;
    if (ns > 0) {
        add_listed(gprof_table_by_key(list, place->cause, (uintptr_t)key, 0),
                   &(listed_place){
                       .cause = place->cause,
                       .op = gprof_op_at(place->path),
                       .path = place->path,
                       .count = figure_of(place->device, place->cause, &place->count, is_steady),
                       .ns = ns,
                       .late_ns = is_late ? ns : 0,
                   });
    }
}

static void write_place(const listed_place *place, double span_ns, cJSON *list)
{
    cJSON *out = write_cause(list, place->cause, place->ns, span_ns);
    /* Such a place is where the host worked, which may hold no wait at all. */
    if (place->cause != GPROF_IDLE_LATE_HOST && place->late_ns > place->ns / 2) {
        cJSON *label = cJSON_DetachItemFromObject(out, "label");
        gprof_json_add_textf(out, "label", "late after %s", label->valuestring);
        cJSON_Delete(label);
    }
    gprof_json_add_text(out, "op", gprof_op_name(place->op));
    gprof_json_add_path(out, "path", place->path);
    gprof_json_add_whole(out, "count", place->count);
}

typedef struct ranked_place {
    double ns;
    size_t arrival;
    const listed_place *place;
} ranked_place;

static int longest_first(const void *left, const void *right)
{
    const ranked_place *a = left;
    const ranked_place *b = right;
    return a->ns != b->ns ? (a->ns < b->ns) - (a->ns > b->ns)
                          : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

/* Empties the table. */
static void write_places(gprof_table *places, double span_ns, cJSON *parent)
{
    ranked_place *ranked = XNEWVEC(ranked_place, gprof_table_count(places));
    size_t count = 0;
    GPROF_TABLE_EACH (listed_place, place, places) {
        if (!place->row.name) {
            ranked[count] = (ranked_place){round(place->ns), count, place};
            count++;
        }
    }
    qsort(ranked, count, sizeof *ranked, longest_first);
    cJSON *list = gprof_json_add_list(parent, "places");
    for (size_t i = 0; i < GPROF_MIN(count, LISTED_PLACES); i++) {
        write_place(ranked[i].place, span_ns, list);
    }
    free(ranked);
    gprof_table_clear(places);
}

static cJSON *describe(gprof_idle_account *account, const gprof_analysis *analysis,
                       const gprof_device_account *device, bool is_steady, bool is_known)
{
    const timeline time = timeline_of(device, is_steady);
    cJSON *out = write_timeline(&time, is_known, cJSON_CreateObject());
    gprof_json_add_bool(out, "estimated", is_steady && gprof_is_estimated(device));
    gprof_json_add_count(out, "device", device->row.key[0]);
    gprof_json_add_whole(out, "rank", (double)analysis->source.rank);
    gprof_table places = GPROF_TABLE(listed_place, PLACE_LIMIT);
    GPROF_TABLE_EACH (gprof_idle_place, place, &account->places) {
        if (is_known && place->device == device && is_idle_place(place)) {
            list_place(&places, place->path, place, is_steady);
        }
    }
    write_places(&places, span_of(&time), out);
    return out;
}

static void write_device(gprof_idle_account *account, const gprof_analysis *analysis,
                         const gprof_device_account *device, bool is_known)
{
    const timeline steady = timeline_of(device, true);
    const timeline apart = timeline_of(device, false);
    account->busy_ns += steady.busy_ns + apart.busy_ns;
    account->unknown_ns += steady.unknown_ns + apart.unknown_ns;
    account->is_estimated |= gprof_is_estimated(device);
    for (gprof_idle_cause cause = 0; cause < GPROF_IDLE_COUNT; cause++) {
        account->causes_ns[cause] += steady.causes_ns[cause] + apart.causes_ns[cause];
    }
    cJSON *row = gprof_device_row(analysis, device->row.key[0]);
    const double span_ns = span_of(&steady) + span_of(&apart);
    if (row && span_ns > 0) {
        gprof_device_set(row, "span_ns", span_ns);
        gprof_device_set(row, "busy_ns", steady.busy_ns + apart.busy_ns);
        gprof_device_set(row, "idle_ns", is_known ? idle_of(&steady) + idle_of(&apart) : NAN);
        write_timeline(&steady, is_known, gprof_json_add_object(row, "steady"));
    }
}

static bool is_busier(const gprof_device_account *device, const gprof_device_account *other)
{
    const double ns = gprof_steady_figure(device, &device->busy_ns);
    const double other_ns = other ? gprof_steady_figure(other, &other->busy_ns) : -1;
    return !other || ns > other_ns ||
           (ns == other_ns && device->busy_ns.apart > other->busy_ns.apart);
}

const gprof_device_account *gprof_busiest_device(gprof_idle_account *account)
{
    const gprof_device_account *busiest = NULL;
    GPROF_TABLE_EACH (gprof_device_account, device, &account->devices) {
        busiest = is_busier(device, busiest) ? device : busiest;
    }
    return busiest;
}

void gprof_idle_account_end_trace(gprof_idle_account *account, gprof_analysis *analysis,
                                  const char *why_unknown)
{
    account->why_unknown = why_unknown;
    account->most_devices = gprof_table_count(&account->devices);
    const gprof_device_account *busiest = gprof_busiest_device(account);
    GPROF_TABLE_EACH (gprof_device_account, device, &account->devices) {
        write_device(account, analysis, device, !why_unknown);
    }
    /* Devices' times do not add up. The busiest one sets the pace, so it makes the headline. */
    if (busiest) {
        account->headline_busy_ns = gprof_steady_figure(busiest, &busiest->busy_ns);
        account->steady = describe(account, analysis, busiest, true, !why_unknown);
        account->start_up = describe(account, analysis, busiest, false, !why_unknown);
    }
    GPROF_TABLE_EACH (gprof_idle_place, place, &account->places) {
        if (is_idle_place(place)) {
            list_place(&account->op_places, gprof_op_at(place->path), place, true);
            list_place(&account->op_places, gprof_op_at(place->path), place, false);
        }
    }
    if (account->places.other) {
        gprof_doubt(analysis, "too_many_places",
                    "time was lost in more places than the report keeps apart: the causes' totals "
                    "are whole, but the later places are not listed");
    }
    gprof_table_clear(&account->places);
    gprof_table_clear(&account->unplaced);
    gprof_table_clear(&account->devices);
}

static void swap(cJSON **a, cJSON **b)
{
    cJSON *kept = *a;
    *a = *b;
    *b = kept;
}

void gprof_idle_account_merge(gprof_idle_account *account, gprof_idle_account *later)
{
    account->why_unknown = later->why_unknown ? later->why_unknown : account->why_unknown;
    account->most_devices = GPROF_MAX(account->most_devices, later->most_devices);
    account->busy_ns += later->busy_ns;
    account->unknown_ns += later->unknown_ns;
    account->is_estimated |= later->is_estimated;
    for (gprof_idle_cause cause = 0; cause < GPROF_IDLE_COUNT; cause++) {
        account->causes_ns[cause] += later->causes_ns[cause];
    }
    if (later->steady &&
        (!account->steady || later->headline_busy_ns > account->headline_busy_ns)) {
        account->headline_busy_ns = later->headline_busy_ns;
        swap(&account->steady, &later->steady);
        swap(&account->start_up, &later->start_up);
    }
    GPROF_TABLE_EACH (listed_place, more, &later->op_places) {
        more->op = gprof_op_in_total(more->op);
        more->path = gprof_path_in_total(more->path);
        add_listed(gprof_table_merge_by_key(&account->op_places, &more->row, more->cause,
                                            (uintptr_t)more->op, 0),
                   more);
    }
    gprof_json_move(account->losses, later->losses, SIZE_MAX);
}

void gprof_idle_account_finish(gprof_idle_account *account, gprof_analysis *analysis)
{
    const bool is_known = !account->why_unknown;
    timeline whole = {.busy_ns = account->busy_ns, .unknown_ns = account->unknown_ns};
    memcpy(whole.causes_ns, account->causes_ns, sizeof whole.causes_ns);
    if (!is_known && idle_of(&whole) > 0) {
        gprof_doubt(analysis, "idle_unknown", "idle time is not given, since %s",
                    account->why_unknown);
    }
    if (!is_known) {
        gprof_table_clear(&account->op_places);
    }
    cJSON *out = gprof_json_add_object(analysis->document, "idle");
    gprof_json_add_bool(out, "known", is_known);
    gprof_json_add_bool(out, "estimated", account->is_estimated);
    gprof_json_add_count(out, "devices", account->most_devices);
    write_timeline(&whole, is_known, out);
    write_places(&account->op_places, span_of(&whole), out);

    const gprof_device_account none = {0};
    gprof_json_add(out, "steady",
                   account->steady ? account->steady
                                   : describe(account, analysis, &none, true, true));
    gprof_json_add(out, "start_up",
                   account->start_up ? account->start_up
                                     : describe(account, analysis, &none, false, true));
    gprof_json_add(analysis->document, "losses", account->losses);
    account->steady = account->start_up = account->losses = NULL;
}

void gprof_idle_account_clear(gprof_idle_account *account)
{
    gprof_table_clear(&account->devices);
    gprof_table_clear(&account->places);
    gprof_table_clear(&account->unplaced);
    gprof_table_clear(&account->op_places);
    cJSON_Delete(account->steady);
    cJSON_Delete(account->start_up);
    cJSON_Delete(account->losses);
}
