/* The timeline as Chrome's trace events, one a line. */
#include "sinks/formats.h"

#include "core/base/error.h"
#include "core/base/spell.h"
#include "sinks/timeline/timeline.h"

#include <stdlib.h>
#include <string.h>

static void put_microseconds(gprof_json_writer *out, const char *key, uint64_t ns)
{
    char text[GPROF_NUMBER_BYTES];
    char *end =
        gprof_spell_digits(stpcpy(gprof_spell_unsigned(text, ns / 1000), "."), ns % 1000, 10, 3);
    /* Perfetto multiplies a time by 1000 as a double and truncates, which makes 1.001 us into
     * 1000 ns, and slices that touch into ones that overlap. A further digit, as far below a
     * nanosecond as a double of that size can tell, keeps the product whole. */
    const double read_back = (double)ns / 1000 * 1000;
    if (read_back < (double)ns) {
        stpcpy(end, read_back < 1e9 ? "000001" : read_back < 1e13 ? "01" : "4");
    }
    gprof_json_put_raw(out, key, text);
}

static void begin_event(gprof_json_writer *out, const char *phase, const char *name,
                        const gprof_track *track)
{
    gprof_json_break_line(out);
    gprof_json_open(out, NULL, '{');
    gprof_json_put_text(out, "ph", phase);
    gprof_json_put_text(out, "name", name);
    gprof_json_put_count(out, "pid", track->pid);
    gprof_json_put_count(out, "tid", track->type == GPROF_TRACK_COUNTER ? track->pid : track->tid);
}

/* Nothing stays in the writer between events, so flushing the file is enough to show them all. */
static void end_event(gprof_json_writer *out)
{
    gprof_json_close(out, '}');
    gprof_json_flush(out);
}

static void end_event_with_number(gprof_json_writer *out, const char *key, int64_t value)
{
    gprof_json_open(out, "args", '{');
    gprof_json_put_signed(out, key, value);
    gprof_json_close(out, '}');
    end_event(out);
}

static void write_track(void *out, const gprof_track *track)
{
    if (track->type == GPROF_TRACK_COUNTER) {
        return;
    }
    const bool is_process = track->type == GPROF_TRACK_PROCESS;
    begin_event(out, "M", is_process ? "process_name" : "thread_name", track);
    gprof_json_open(out, "args", '{');
    gprof_json_put_text(out, "name", track->name);
    gprof_json_close(out, '}');
    end_event(out);
    begin_event(out, "M", is_process ? "process_sort_index" : "thread_sort_index", track);
    end_event_with_number(out, "sort_index", track->order);
}

static void write_arrow_end(gprof_json_writer *out, const gprof_slice *slice)
{
    const bool is_tail = slice->arrow_end == GPROF_ARROW_TAIL;
    char id[GPROF_NUMBER_BYTES];
    gprof_spell_unsigned(id, slice->arrow);
    begin_event(out, is_tail ? "s" : "f", "launch", slice->track);
    gprof_json_put_text(out, "cat", "launch");
    put_microseconds(out, "ts", slice->start_ns);
    gprof_json_put_text(out, "id", id);
    if (!is_tail) {
        gprof_json_put_text(out, "bp", "e");
    }
    end_event(out);
}

static void write_slice(void *out, const gprof_slice *slice, gprof_fields *fields)
{
    /* Viewers tie arrows to slices alone, so an instant that has one is a slice of no length. */
    const bool is_instant = slice->instant && slice->arrow_end == GPROF_ARROW_NONE;
    begin_event(out, is_instant ? "i" : "X", slice->name, slice->track);
    gprof_json_put_text(out, "cat", slice->category);
    put_microseconds(out, "ts", slice->start_ns);
    if (is_instant) {
        gprof_json_put_text(out, "s", "t");
    } else {
        put_microseconds(out, "dur", slice->end_ns - slice->start_ns);
    }
    if (slice->record) {
        gprof_record_write(out, "args", fields, slice->record, GPROF_SHOW_ARGUMENTS);
    }
    end_event(out);
    if (slice->arrow_end != GPROF_ARROW_NONE) {
        write_arrow_end(out, slice);
    }
}

static void write_counter(void *out, const gprof_track *track, uint64_t time_ns, int64_t value)
{
    begin_event(out, "C", track->name, track);
    put_microseconds(out, "ts", time_ns);
    end_event_with_number(out, track->in_bytes ? "bytes" : "value", value);
}

static void close_chrome(void *out)
{
    gprof_json_break_line(out);
    gprof_json_close(out, ']');
    gprof_json_close(out, '}');
    gprof_json_end(out);
    free(out);
}

gprof_status gprof_chrome_sink(FILE *out, gprof_sink *sink)
{
    static const gprof_timeline_format format = {write_track, write_slice, write_counter,
                                                 close_chrome};
    gprof_json_writer *json = malloc(sizeof *json);
    if (!json) {
        return gprof_fail(GPROF_ERROR_LIMIT, "no memory for a Chrome sink");
    }
    gprof_json_begin_file(json, GPROF_JSON_COMPACT, out);
    const gprof_status status = gprof_timeline_sink(&format, json, out, sink);
    if (status != GPROF_OK) {
        free(json);
        return status;
    }
    gprof_json_open(json, NULL, '{');
    gprof_json_put_text(json, "displayTimeUnit", "ns");
    gprof_json_open(json, "traceEvents", '[');
    gprof_json_flush(json);
    return GPROF_OK;
}
