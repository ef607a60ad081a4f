#include "analysis/html/overview.h"

#include "analysis/html/buckets.h"
#include "analysis/html/sample.h"
#include "core/base/map.h"
#include "core/base/text.h"
#include "offline/outfile.h"
#include "sinks/timeline/place.h"

#include <string.h>

#define DETAILED_TRACES 8 /* of later ones, it keeps the buckets of steps and queues */
#define DETAILED_TRACKS 128
#define TRACKS_MAX 1024
#define FINE_BUCKETS 4096
#define COARSE_BUCKETS 256
#define NAMES_MAX 32768
#define NAME_BYTES 200
#define TIME_MAX (INT64_C(1) << 60)

typedef struct name {
    gprof_map_link link;
    uint32_t index;
    char text[];
} name;

typedef struct track_key {
    uint64_t trace;
    uint64_t sort; /* a gprof_group_sort */
    uint64_t id;
} track_key;

typedef struct track {
    gprof_map_link link;
    track_key key;
    uint32_t index;
    uint32_t process; /* a name */
    char title[GPROF_TRACK_NAME_BYTES];
    bool is_detailed;
    int64_t zero; /* of its buckets */
    gprof_buckets buckets;
} track;

struct gprof_overview {
    const gprof_source *source;
    uint64_t origin_ns;
    int64_t first;
    int64_t last;
    uint64_t drawable;
    uint64_t untimed;
    uint64_t trackless;
    gprof_map names;
    gprof_map tracks;
    track *latest;
    uint32_t process;
    int64_t process_start;
    gprof_sample sample;
};

/* 0 stands for no text, and 1 for one that there was no room for. */
static uint32_t name_index(gprof_overview *self, const char *text)
{
    if (!text) {
        return 0;
    }
    const size_t length = gprof_text_length(text, NAME_BYTES);
    name *found = gprof_map_find(&self->names, text, length);
    if (!found && gprof_map_count(&self->names) < NAMES_MAX) {
        found = gprof_outfile_need(calloc(1, sizeof *found + length + 1));
        found->index = (uint32_t)gprof_map_count(&self->names);
        memcpy(found->text, text, length);
        gprof_outfile_need(gprof_map_add(&self->names, &found->link, found->text, length) ? found
                                                                                          : NULL);
    }
    return found ? found->index : 1;
}

gprof_overview *gprof_overview_create(const gprof_source *source)
{
    gprof_overview *self = gprof_outfile_need(calloc(1, sizeof *self));
    self->source = source;
    self->first = TIME_MAX;
    self->last = -TIME_MAX;
    name_index(self, "");
    name_index(self, "(one of too many names)");
    return self;
}

static int64_t page_time(const gprof_overview *self, uint64_t ns)
{
    const int64_t time = (int64_t)(ns + (uint64_t)self->source->offset_ns - self->origin_ns);
    return GPROF_MIN(GPROF_MAX(time, -TIME_MAX), TIME_MAX);
}

static track *find_track(gprof_overview *self, gprof_place place, const gprof_record *record)
{
    const track_key key = {self->source->index, place.sort, place.id};
    if (self->latest && memcmp(&self->latest->key, &key, sizeof key) == 0) {
        return self->latest;
    }
    track *found = GPROF_MAP_FIND(&self->tracks, key);
    const uint32_t count = (uint32_t)gprof_map_count(&self->tracks);
    const bool is_detailed = key.trace < DETAILED_TRACES && count < DETAILED_TRACKS;
    const bool is_vital = place.sort == GPROF_GROUP_STEPS || place.sort == GPROF_GROUP_QUEUE;
    if (!found && (is_detailed || (is_vital && count < TRACKS_MAX))) {
        const uint32_t capacity = is_detailed ? FINE_BUCKETS : COARSE_BUCKETS;
        found = gprof_outfile_need(malloc(sizeof *found));
        *found = (track){
            .key = key,
            .index = count,
            .process = self->process,
            .is_detailed = is_detailed,
            .zero = self->process_start,
            .buckets = {gprof_outfile_need(calloc(capacity, sizeof(gprof_time_bucket))), capacity,
                        .holds_samples = gprof_place_has_values(place)},
        };
        gprof_place_name(found->title, place, record);
        gprof_outfile_need(GPROF_MAP_ADD(&self->tracks, found, key) ? found : NULL);
    }
    self->latest = found;
    return found;
}

static int64_t amount_of(gprof_place place, const gprof_record *record)
{
    if (record->kind == GPROF_RECORD_RANGE) {
        return record->range.depth;
    }
    return record->kind == GPROF_RECORD_COPY ? (int64_t)record->bytes : place.value;
}

static void draw(gprof_overview *self, track *on, gprof_place place, const gprof_record *record)
{
    const int64_t start = page_time(self, record->start_ns);
    const int64_t end = GPROF_MAX(start, page_time(self, record->end_ns));
    self->first = GPROF_MIN(self->first, start);
    self->last = GPROF_MAX(self->last, end);
    self->drawable++;

    const int64_t from = GPROF_MAX(start - on->zero, 0);
    if (on->buckets.holds_samples) {
        gprof_buckets_add_sample(&on->buckets, from, place.value);
    } else if (record->kind != GPROF_RECORD_RANGE || record->range.parent == 0) {
        gprof_time_bucket *led =
            gprof_buckets_add_slice(&on->buckets, from, GPROF_MAX(end - on->zero, 0));
        if (led) {
            led->name = name_index(self, record->name);
        }
    }
    if (on->is_detailed && gprof_sample_wants(&self->sample, start, end - start)) {
        const gprof_drawn slice = {
            .start = start,
            .duration = end - start,
            .step = (int64_t)record->step,
            .amount = amount_of(place, record),
            .track = on->index,
            .name = name_index(self, record->name),
            .op = name_index(self, record->op),
        };
        gprof_sample_add(&self->sample, &slice, self->last - self->first);
    }
}

static void add_record(gprof_overview *self, const gprof_record *record)
{
    if (record->kind == GPROF_RECORD_PROCESS) {
        char label[GPROF_TRACK_NAME_BYTES];
        gprof_process_name(label, record);
        self->origin_ns = self->source->index == 0 ? record->start_ns : self->origin_ns;
        self->process = name_index(self, label);
        self->process_start = page_time(self, record->start_ns);
        return;
    }
    const gprof_place place = gprof_place_of(record);
    self->untimed += place.sort == GPROF_GROUP_UNTIMED;
    if (place.sort == GPROF_GROUP_NONE || place.sort == GPROF_GROUP_NOTES ||
        place.sort == GPROF_GROUP_UNTIMED || record->kind == GPROF_RECORD_MARK) {
        return;
    }
    track *on = find_track(self, place, record);
    if (record->kind != GPROF_RECORD_THREAD) {
        self->trackless += !on;
        if (on) {
            draw(self, on, place, record);
        }
    } else if (on && *record->name) {
        gprof_text_copy(on->title, sizeof on->title, record->name);
    }
}

static void add_records(const gprof_record *const *records, size_t count, void *self)
{
    for (size_t i = 0; i < count; i++) {
        add_record(self, records[i]);
    }
}

gprof_sink gprof_overview_sink(gprof_overview *self)
{
    return (gprof_sink){.size = sizeof(gprof_sink), .write = add_records, .user = self};
}

static void write_row(const int64_t *numbers, size_t count, gprof_json_writer *out)
{
    gprof_json_open(out, NULL, '[');
    for (size_t i = 0; i < count; i++) {
        gprof_json_put_signed(out, NULL, numbers[i]);
    }
    gprof_json_close(out, ']');
}

static void write_track(const track *each, bool with_buckets, gprof_json_writer *out)
{
    static const char *const sorts[] = {
        [GPROF_GROUP_STEPS] = "steps",     [GPROF_GROUP_SPANS] = "spans",
        [GPROF_GROUP_THREAD] = "thread",   [GPROF_GROUP_CALLS] = "calls",
        [GPROF_GROUP_STALLS] = "stalls",   [GPROF_GROUP_COMMANDS] = "commands",
        [GPROF_GROUP_QUEUE] = "queue",     [GPROF_GROUP_IN_USE] = "memory",
        [GPROF_GROUP_RESERVED] = "memory", [GPROF_GROUP_COUNTER] = "counter",
    };
    const gprof_place place = {.sort = (gprof_group_sort)each->key.sort, .id = each->key.id};
    gprof_json_break_line(out);
    gprof_json_open(out, NULL, '{');
    gprof_json_put_text(out, "title", each->title);
    gprof_json_put_text(out, "sort", sorts[place.sort]);
    gprof_json_put_signed(out, "order", gprof_place_order(place));
    gprof_json_put_count(out, "trace", each->key.trace);
    gprof_json_put_count(out, "process", each->process);
    gprof_json_put_bool(out, "detailed", each->is_detailed);
    gprof_json_put_signed(out, "zero", each->zero);
    gprof_json_put_signed(out, "width", INT64_C(1) << each->buckets.shift);
    gprof_json_open(out, "buckets", '[');
    for (uint32_t i = 0; with_buckets && i < each->buckets.used; i++) {
        const gprof_time_bucket *bucket = &each->buckets.items[i];
        if (bucket->count != 0 || bucket->amount != 0) {
            const int64_t row[] = {i, (int64_t)bucket->count, bucket->amount, bucket->largest,
                                   bucket->name};
            write_row(row, GPROF_COUNT(row), out);
        }
    }
    gprof_json_close(out, ']');
    gprof_json_close(out, '}');
}

void gprof_overview_write(const gprof_overview *self, gprof_json_writer *out)
{
    const gprof_sample *sample = &self->sample;
    gprof_json_put_count(out, "origin_ns", self->origin_ns);
    gprof_json_put_signed(out, "first", self->drawable ? self->first : 0);
    gprof_json_put_signed(out, "last", self->drawable ? self->last : 0);
    gprof_json_put_count(out, "drawable", self->drawable);
    gprof_json_put_count(out, "untimed", self->untimed);
    gprof_json_put_count(out, "trackless", self->trackless);
    gprof_json_put_signed(out, "long_ns", sample->long_ns);
    gprof_json_put_signed(out, "period_ns", sample->period_ns);
    gprof_json_put_signed(out, "window_ns", sample->window_ns);
    gprof_json_open(out, "names", '[');
    GPROF_MAP_EACH (const name, each, &self->names) {
        gprof_json_put_text(out, NULL, each->text);
    }
    gprof_json_close(out, ']');
    gprof_json_open(out, "tracks", '[');
    GPROF_MAP_EACH (const track, each, &self->tracks) {
        write_track(each, sample->long_ns > 0 || !each->is_detailed, out);
    }
    gprof_json_close(out, ']');
    gprof_json_break_line(out);
    gprof_json_open(out, "slices", '[');
    for (size_t i = 0; i < sample->count; i++) {
        const gprof_drawn *slice = &sample->slices[i];
        const int64_t row[] = {slice->track, slice->start, slice->duration, slice->name,
                               slice->op,    slice->step,  slice->amount};
        write_row(row, GPROF_COUNT(row), out);
    }
    gprof_json_close(out, ']');
}

static void free_track(void *old)
{
    free(((track *)old)->buckets.items);
    free(old);
}

void gprof_overview_free(gprof_overview *self)
{
    gprof_map_clear(&self->names, free);
    gprof_map_clear(&self->tracks, free_track);
    free(self);
}
