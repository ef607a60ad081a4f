/* Draws each record in its place: as a slice, an instant or a value. */
#include "sinks/timeline/timeline.h"

#include "core/base/error.h"
#include "sinks/timeline/arrows.h"
#include "sinks/timeline/tracks.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

typedef struct timeline {
    FILE *out;
    gprof_fields *fields;
    gprof_tracks tracks;
    gprof_arrows arrows;
    uint64_t traces;
    char name[1200];
} timeline;

GPROF_PRINTF(2, 3) static const char *compose(timeline *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->name, sizeof line->name, format, arguments);
    va_end(arguments);
    return line->name;
}

/* Correlations are unique only within a trace. */
static uint64_t arrow_of(const timeline *line, uint64_t correlation)
{
    return correlation ^ (line->traces - 1) << 44;
}

static gprof_slice slice_of(const gprof_record *record)
{
    return (gprof_slice){
        .name = record->name,
        .category = gprof_record_kind_name(record->kind),
        .start_ns = record->start_ns,
        .end_ns = GPROF_MAX(record->start_ns, record->end_ns),
        .record = record,
    };
}

static void draw(timeline *line, const gprof_slice *slice)
{
    line->tracks.format->slice(line->tracks.user, slice, line->fields);
}

static void draw_instant(timeline *line, gprof_place place, gprof_slice slice)
{
    slice.track = gprof_tracks_single(&line->tracks, place, slice.record);
    slice.end_ns = slice.start_ns;
    slice.instant = true;
    draw(line, &slice);
}

static void draw_in_lane(timeline *line, gprof_place place, gprof_slice slice)
{
    slice.track = gprof_tracks_lane(&line->tracks, place, slice.record);
    if (slice.track) {
        draw(line, &slice);
        return;
    }
    slice.name = compose(line, "no free lane for %s (%" PRIu64 " ns)", slice.record->name,
                         slice.end_ns - slice.start_ns);
    slice.category = "note";
    draw_instant(line, (gprof_place){.sort = GPROF_GROUP_NOTES}, slice);
}

/* If the call that enqueued a command was not recorded, its arrow begins at an instant on the
 * thread's track. */
static void draw_enqueue(void *user, uint64_t correlation, uint32_t tid, uint64_t enqueue_ns)
{
    timeline *line = user;
    const gprof_slice slice = {
        .name = "enqueue",
        .category = "enqueue",
        .start_ns = enqueue_ns,
        .arrow_end = GPROF_ARROW_TAIL,
        .arrow = arrow_of(line, correlation),
    };
    draw_instant(line, (gprof_place){.sort = GPROF_GROUP_THREAD, .id = tid}, slice);
}

static const char *note_name(timeline *line, const gprof_record *record)
{
    if (record->kind == GPROF_RECORD_END) {
        return "this trace is incomplete";
    }
    if (record->kind == GPROF_RECORD_SWITCH) {
        return "switches";
    }
    return compose(line, "%s: %s", gprof_record_kind_name(record->kind), record->name);
}

static const char *why_untimed(const gprof_record *record)
{
    if (record->flags & GPROF_FLAG_UNFINISHED) {
        return "in flight";
    }
    return record->flags & GPROF_FLAG_FAILED ? "failed" : "untimed";
}

static void draw_value(timeline *line, gprof_place place, const gprof_record *record)
{
    const gprof_track *track = gprof_tracks_single(&line->tracks, place, record);
    if (track->type == GPROF_TRACK_COUNTER) {
        line->tracks.format->counter(line->tracks.user, track, record->start_ns, place.value);
    }
}

static void draw_on_thread(timeline *line, gprof_place place, gprof_slice slice)
{
    if (slice.record->kind == GPROF_RECORD_THREAD) {
        gprof_tracks_name_thread(&line->tracks, slice.record);
    } else if (slice.record->kind == GPROF_RECORD_MARK) {
        draw_instant(line, place, slice);
    } else {
        slice.track = gprof_tracks_single(&line->tracks, place, slice.record);
        draw(line, &slice);
    }
}

static void draw_record(timeline *line, const gprof_record *record)
{
    const gprof_place place = gprof_place_of(record);
    gprof_slice slice = slice_of(record);
    slice.arrow = arrow_of(line, record->correlation);
    switch (place.sort) {
    case GPROF_GROUP_NONE:
        break;
    case GPROF_GROUP_NOTES:
        slice.name = note_name(line, record);
        draw_instant(line, place, slice);
        break;
    case GPROF_GROUP_STEPS:
        slice.name = compose(line, "step %" PRIu64, record->step);
        draw_in_lane(line, place, slice);
        break;
    case GPROF_GROUP_SPANS:
        draw_in_lane(line, place, slice);
        break;
    case GPROF_GROUP_THREAD:
        draw_on_thread(line, place, slice);
        break;
    case GPROF_GROUP_CALLS:
        if (record->correlation != 0) {
            slice.arrow_end = GPROF_ARROW_TAIL;
            gprof_arrows_add_call(&line->arrows, record);
        }
        draw_in_lane(line, place, slice);
        break;
    case GPROF_GROUP_STALLS:
        slice.name = compose(line, "stall in %s", record->name);
        draw_in_lane(line, place, slice);
        break;
    case GPROF_GROUP_QUEUE:
    case GPROF_GROUP_COMMANDS:
        if (record->correlation != 0 && !(record->flags & GPROF_FLAG_REPLAYED)) {
            slice.arrow_end = GPROF_ARROW_HEAD;
            gprof_arrows_add_command(&line->arrows, record);
        }
        draw_in_lane(line, place, slice);
        break;
    case GPROF_GROUP_UNTIMED:
        slice.name = compose(line, "%s (%s)", record->name, why_untimed(record));
        slice.category = "untimed";
        draw_instant(line, place, slice);
        break;
    case GPROF_GROUP_IN_USE:
    case GPROF_GROUP_RESERVED:
    case GPROF_GROUP_COUNTER:
        draw_value(line, place, record);
        break;
    }
}

static void begin_trace(timeline *line, const gprof_record *process)
{
    gprof_arrows_finish(&line->arrows);
    line->traces++;
    gprof_fields_begin_trace(line->fields, process);
    gprof_tracks_begin_trace(&line->tracks, process);
}

static void write_timeline(const gprof_record *const *records, size_t count, void *user)
{
    timeline *line = user;
    flockfile(line->out);
    for (size_t i = 0; i < count; i++) {
        if (records[i]->kind == GPROF_RECORD_PROCESS) {
            begin_trace(line, records[i]);
        }
        draw_record(line, records[i]);
    }
    funlockfile(line->out);
}

static void flush_timeline(void *user)
{
    const timeline *line = user;
    fflush(line->out);
}

static void close_timeline(void *user)
{
    timeline *line = user;
    flockfile(line->out);
    gprof_arrows_finish(&line->arrows);
    line->tracks.format->close(line->tracks.user);
    funlockfile(line->out);
    fflush(line->out);
    gprof_tracks_free(&line->tracks);
    gprof_fields_free(line->fields);
    free(line);
}

gprof_status gprof_timeline_sink(const gprof_timeline_format *format, void *user, FILE *out,
                                 gprof_sink *sink)
{
    timeline *line = calloc(1, sizeof *line);
    if (!line || !(line->fields = gprof_fields_new())) {
        free(line);
        return gprof_fail(GPROF_ERROR_LIMIT, "no memory for a timeline");
    }
    line->out = out;
    line->tracks = (gprof_tracks){.format = format, .user = user};
    line->arrows = (gprof_arrows){.no_call = draw_enqueue, .user = line};
    *sink = (gprof_sink){.size = sizeof *sink,
                         .write = write_timeline,
                         .flush = flush_timeline,
                         .close = close_timeline,
                         .user = line};
    return GPROF_OK;
}
