/* The timeline as Chrome's trace events, one a line. */
#include "sinks/formats.h"

#include "core/base/error.h"
#include "core/base/escape.h"
#include "sinks/timeline/timeline.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct chrome {
    FILE *out;
    bool has_events;
} chrome;

static void put_microseconds(FILE *out, const char *key, uint64_t ns)
{
    fputs_unlocked(key, out);
    gprof_put_unsigned(out, ns / 1000);
    putc_unlocked('.', out);
    for (uint64_t unit = 100; unit > 0; unit /= 10) {
        putc_unlocked((int)('0' + ns / unit % 10), out);
    }
    /* Perfetto multiplies a time by 1000 as a double and truncates, which makes 1.001 us into
     * 1000 ns, and slices that touch into ones that overlap. A further digit, as far below a
     * nanosecond as a double of that size can tell, keeps the product whole. */
    const double read_back = (double)ns / 1000 * 1000;
    if (read_back < (double)ns) {
        fputs_unlocked(read_back < 1e9 ? "000001" : read_back < 1e13 ? "01" : "4", out);
    }
}

static FILE *begin_event(chrome *file, char phase, const char *name, const gprof_track *track)
{
    FILE *out = file->out;
    fputs_unlocked(file->has_events ? ",\n{\"ph\":\"" : "\n{\"ph\":\"", out);
    file->has_events = true;
    putc_unlocked(phase, out);
    fputs_unlocked("\",\"name\":", out);
    gprof_put_json(out, name);
    fputs_unlocked(",\"pid\":", out);
    gprof_put_unsigned(out, track->pid);
    fputs_unlocked(",\"tid\":", out);
    gprof_put_unsigned(out, track->type == GPROF_TRACK_COUNTER ? track->pid : track->tid);
    return out;
}

static void write_track(void *user, const gprof_track *track)
{
    if (track->type == GPROF_TRACK_COUNTER) {
        return;
    }
    const bool is_process = track->type == GPROF_TRACK_PROCESS;
    FILE *out = begin_event(user, 'M', is_process ? "process_name" : "thread_name", track);
    fputs_unlocked(",\"args\":{\"name\":", out);
    gprof_put_json(out, track->name);
    fputs_unlocked("}}", out);
    begin_event(user, 'M', is_process ? "process_sort_index" : "thread_sort_index", track);
    fprintf(out, ",\"args\":{\"sort_index\":%" PRId64 "}}", track->order);
}

static void write_arrow_end(chrome *file, const gprof_slice *slice)
{
    const bool is_tail = slice->arrow_end == GPROF_ARROW_TAIL;
    FILE *out = begin_event(file, is_tail ? 's' : 'f', "launch", slice->track);
    put_microseconds(out, ",\"cat\":\"launch\",\"ts\":", slice->start_ns);
    fputs_unlocked(",\"id\":\"", out);
    gprof_put_unsigned(out, slice->arrow);
    fputs_unlocked(is_tail ? "\"}" : "\",\"bp\":\"e\"}", out);
}

static void write_slice(void *user, const gprof_slice *slice, gprof_fields *fields)
{
    /* Viewers tie arrows to slices alone, so an instant that has one is a slice of no length. */
    const bool is_instant = slice->instant && slice->arrow_end == GPROF_ARROW_NONE;
    FILE *out = begin_event(user, is_instant ? 'i' : 'X', slice->name, slice->track);
    fputs_unlocked(",\"cat\":\"", out);
    fputs_unlocked(slice->category, out);
    put_microseconds(out, "\",\"ts\":", slice->start_ns);
    if (is_instant) {
        fputs_unlocked(",\"s\":\"t\"", out);
    } else {
        put_microseconds(out, ",\"dur\":", slice->end_ns - slice->start_ns);
    }
    if (slice->record) {
        fputs_unlocked(",\"args\":", out);
        gprof_put_record(out, fields, slice->record, GPROF_JSON_ARGUMENTS);
    }
    putc_unlocked('}', out);
    if (slice->arrow_end != GPROF_ARROW_NONE) {
        write_arrow_end(user, slice);
    }
}

static void write_counter(void *user, const gprof_track *track, uint64_t time_ns, int64_t value)
{
    FILE *out = begin_event(user, 'C', track->name, track);
    put_microseconds(out, ",\"ts\":", time_ns);
    fputs_unlocked(track->in_bytes ? ",\"args\":{\"bytes\":" : ",\"args\":{\"value\":", out);
    gprof_put_signed(out, value);
    fputs_unlocked("}}", out);
}

static void close_chrome(void *user)
{
    chrome *file = user;
    fputs_unlocked("\n]}\n", file->out);
    free(file);
}

gprof_status gprof_chrome_sink(FILE *out, gprof_sink *sink)
{
    static const gprof_timeline_format format = {write_track, write_slice, write_counter,
                                                 close_chrome};
    chrome *file = calloc(1, sizeof *file);
    if (!file) {
        return gprof_fail(GPROF_ERROR_LIMIT, "no memory for a Chrome sink");
    }
    file->out = out;
    const gprof_status status = gprof_timeline_sink(&format, file, out, sink);
    if (status != GPROF_OK) {
        free(file);
        return status;
    }
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
    return GPROF_OK;
}
