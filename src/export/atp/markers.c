/* Steps, ranges, spans and marks, as nested pairs of markers. */
#include "export/atp/state.h"

#include <inttypes.h>

#define NESTING_LIMIT 256

enum {
    START,
    END
};

typedef struct open_marker {
    uint64_t place;
    uint64_t start_ns;
    uint64_t end_ns;
} open_marker;

void gprof_atp_take_marker(gprof_atp *atp, gprof_atp_thread *thread, const gprof_record *record)
{
    char text[GPROF_ITEM_TEXT_MAX];
    gprof_printer line = GPROF_ATP_PRINTER(text);
    gprof_print(&line, "clBeginPerfMarker ");
    gprof_atp_field(&line, record->name, "&nbsp;");
    if (record->kind == GPROF_RECORD_STEP) {
        gprof_atp_printf(&line, "&nbsp;%" PRIu64, record->step);
    }
    gprof_atp_printf(&line, " %" PRIu64 " %s", record->start_ns,
                     gprof_record_kind_name(record->kind));
    const gprof_atp_item item = {.numbers = {[START] = record->start_ns, [END] = record->end_ns},
                                 .texts = {gprof_atp_text(&line)}};
    gprof_atp_append(atp, &thread->markers, item);
    atp->has_markers = true;
}

static void add_beginning(gprof_atp *atp, const open_marker *marker)
{
    gprof_atp_add_line(atp, gprof_spool_read(&atp->calls, marker->place).texts[0]);
}

/* Records come as they end, so going backwards meets each before those inside it. An end belongs to
 * the last open beginning, so two that overlap without nesting are written one after the other. */
static void write_thread(gprof_atp *atp, const gprof_atp_thread *thread)
{
    open_marker open[NESTING_LIMIT];
    size_t depth = 0;
    fprintf(atp->out, "%" PRIu32 "\n%" PRIu64 "\n", thread->tid, 2 * thread->markers.count);
    for (uint64_t place = thread->markers.last; place != 0;) {
        const gprof_atp_item item = gprof_spool_read(&atp->calls, place);
        const open_marker marker = {place, item.numbers[START], item.numbers[END]};
        while (depth > 0 && (depth == NESTING_LIMIT || marker.start_ns < open[depth - 1].start_ns ||
                             marker.end_ns > open[depth - 1].end_ns)) {
            add_beginning(atp, &open[--depth]);
        }
        char line[64];
        snprintf(line, sizeof line, "clEndPerfMarker %" PRIu64, marker.end_ns);
        gprof_atp_add_line(atp, line);
        open[depth++] = marker;
        place = item.previous;
    }
    while (depth > 0) {
        add_beginning(atp, &open[--depth]);
    }
    gprof_atp_end_block(atp);
}

void gprof_atp_write_markers(gprof_atp *atp)
{
    fputs(atp->has_markers ? "=====Perfmarker Output=====\n" : "", atp->out);
    GPROF_MAP_EACH (const gprof_atp_thread, thread, &atp->threads) {
        if (thread->markers.count != 0) {
            write_thread(atp, thread);
        }
    }
}
