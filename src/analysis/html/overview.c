#include "analysis/html/overview.h"

#include "analysis/html/buckets.h"
#include "analysis/html/sample.h"
#include "core/base/escape.h"
#include "core/base/hash.h"
#include "core/base/text.h"
#include "offline/outfile.h"
#include "sinks/timeline/place.h"

#include <inttypes.h>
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
    uint32_t index;
    UT_hash_handle hh;
    char text[];
} name;

typedef struct track_key {
    uint64_t trace;
    uint64_t sort; /* a gprof_group_sort */
    uint64_t id;
} track_key;

typedef struct track {
    track_key key;
    uint32_t index;
    uint32_t process; /* a name */
    char title[GPROF_TRACK_NAME_BYTES];
    bool is_detailed;
    int64_t zero; /* of its buckets */
    gprof_buckets buckets;
    UT_hash_handle hh;
} track;

struct gprof_overview {
    const gprof_source *source;
    uint64_t origin_ns;
    int64_t first;
    int64_t last;
    uint64_t drawable;
    uint64_t untimed;
    uint64_t trackless;
    name *names;
    track *tracks;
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
    name *found = NULL;
    HASH_FIND(hh, self->names, text, length, found);
    if (!found && HASH_COUNT(self->names) < NAMES_MAX) {
        found = gprof_outfile_need(calloc(1, sizeof *found + length + 1));
        found->index = HASH_COUNT(self->names);
        memcpy(found->text, text, length);
        HASH_ADD(hh, self->names, text, length, found);
        gprof_outfile_need(found->hh.tbl);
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
    track *found = NULL;
    HASH_FIND(hh, self->tracks, &key, sizeof key, found);
    const uint32_t count = HASH_COUNT(self->tracks);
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
            .buckets = {gprof_outfile_need(calloc(capacity, sizeof(gprof_bucket))), capacity,
                        .holds_samples = gprof_place_has_values(place)},
        };
        gprof_place_name(found->title, place, record);
        HASH_ADD(hh, self->tracks, key, sizeof key, found);
        gprof_outfile_need(found->hh.tbl);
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
        gprof_bucket *led =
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

void gprof_overview_add(gprof_overview *self, const gprof_record *record)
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

static void write_track(const track *each, bool with_buckets, FILE *out)
{
    static const char *const sorts[] = {
        [GPROF_GROUP_STEPS] = "steps",     [GPROF_GROUP_SPANS] = "spans",
        [GPROF_GROUP_THREAD] = "thread",   [GPROF_GROUP_CALLS] = "calls",
        [GPROF_GROUP_STALLS] = "stalls",   [GPROF_GROUP_COMMANDS] = "commands",
        [GPROF_GROUP_QUEUE] = "queue",     [GPROF_GROUP_IN_USE] = "memory",
        [GPROF_GROUP_RESERVED] = "memory", [GPROF_GROUP_COUNTER] = "counter",
    };
    fputs("{\"title\":", out);
    gprof_put_json(out, each->title);
    fprintf(out,
            ",\"sort\":\"%s\",\"order\":%" PRId64 ",\"trace\":%" PRIu64 ",\"process\":%" PRIu32
            ",\"detailed\":%s,\"zero\":%" PRId64 ",\"width\":%" PRId64 ",\"buckets\":[",
            sorts[each->key.sort],
            gprof_place_order(
                (gprof_place){.sort = (gprof_group_sort)each->key.sort, .id = each->key.id}),
            each->key.trace, each->process, each->is_detailed ? "true" : "false", each->zero,
            INT64_C(1) << each->buckets.shift);
    const char *comma = "";
    for (uint32_t i = 0; with_buckets && i < each->buckets.used; i++) {
        const gprof_bucket *bucket = &each->buckets.items[i];
        if (bucket->count != 0 || bucket->amount != 0) {
            fprintf(out, "%s[%" PRIu32 ",%" PRIu64 ",%" PRId64 ",%" PRId64 ",%" PRIu32 "]", comma,
                    i, bucket->count, bucket->amount, bucket->largest, bucket->name);
            comma = ",";
        }
    }
    fputs("]}", out);
}

void gprof_overview_write(const gprof_overview *self, FILE *out)
{
    const gprof_sample *sample = &self->sample;
    fprintf(out,
            "{\"origin_ns\":%" PRIu64 ",\"first\":%" PRId64 ",\"last\":%" PRId64
            ",\"drawable\":%" PRIu64 ",\"untimed\":%" PRIu64 ",\"trackless\":%" PRIu64
            ",\"long_ns\":%" PRId64 ",\"period_ns\":%" PRId64 ",\"window_ns\":%" PRId64
            ",\"names\":[",
            self->origin_ns, self->drawable ? self->first : 0, self->drawable ? self->last : 0,
            self->drawable, self->untimed, self->trackless, sample->long_ns, sample->period_ns,
            sample->window_ns);
    for (const name *each = self->names; each; each = each->hh.next) {
        fputs(each->index > 0 ? "," : "", out);
        gprof_put_json(out, each->text);
    }
    fputs("],\"tracks\":[", out);
    for (const track *each = self->tracks; each; each = each->hh.next) {
        fputs(each->index > 0 ? ",\n" : "\n", out);
        write_track(each, sample->long_ns > 0 || !each->is_detailed, out);
    }
    fputs("],\n\"slices\":[", out);
    for (size_t i = 0; i < sample->count; i++) {
        const gprof_drawn *slice = &sample->slices[i];
        fprintf(out,
                "%s[%" PRIu32 ",%" PRId64 ",%" PRId64 ",%" PRIu32 ",%" PRIu32 ",%" PRId64
                ",%" PRId64 "]",
                i > 0 ? "," : "", slice->track, slice->start, slice->duration, slice->name,
                slice->op, slice->step, slice->amount);
    }
    fputs("]}", out);
}

static void free_track(track *old)
{
    free(old->buckets.items);
    free(old);
}

void gprof_overview_free(gprof_overview *self)
{
    GPROF_HASH_RELEASE(self->names, free);
    GPROF_HASH_RELEASE(self->tracks, free_track);
    free(self);
}
