/* Any bytes as a trace, through the reader into the report and every export. The blocks' checksums
 * are mended first, or no change would get past them. */
#include "analysis/html/html.h"
#include "analysis/report.h"
#include "analysis/text/text.h"
#include "cli/feed.h"
#include "core/record/trace_file.h"
#include "export/atp.h"
#include "export/perfetto.h"
#include "export/tables.h"
#include "sinks/formats.h"

#include <gprof/trace.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void mend_checksums(uint8_t *bytes, size_t size)
{
    gprof_frame_header header;
    for (size_t at = sizeof(gprof_trace_header); at + sizeof header <= size;
         at += sizeof header + header.stored_size) {
        memcpy(&header, bytes + at, sizeof header);
        if (header.stored_size > size - at - sizeof header) {
            return;
        }
        header.checksum = gprof_frame_checksum(&header, bytes + at + sizeof header);
        memcpy(bytes + at, &header, sizeof header);
    }
}

static void replay(const char *path, gprof_sink sink)
{
    gprof_trace *trace = NULL;
    if (gprof_trace_open(path, &trace) == GPROF_OK) {
        gprof_trace_replay(trace, &sink);
    }
    gprof_trace_close(trace);
    if (sink.close) {
        sink.close(sink.user);
    }
}

static void replay_with_steps(const char *path, gprof_sink sink)
{
    gprof_feed *feed = gprof_feed_start(&path, 1, true, 0, GPROF_MIB);
    for (gprof_portion portion; gprof_feed_take(feed, &portion);) {
        sink.write(portion.records, portion.count, sink.user);
    }
    free(gprof_feed_finish(feed));
}

static void report_on(const char *path, FILE *out)
{
    const gprof_source source = {.path = path};
    gprof_report *report = gprof_report_create(&source);
    gprof_overview *html = gprof_overview_create(&source);
    replay_with_steps(path, gprof_report_sink(report));
    replay(path, gprof_overview_sink(html));
    cJSON *document = gprof_report_finish(report);
    if (gprof_json_at(document, "traces")->child) {
        gprof_html_write(html, out, document);
        gprof_print_report(out, document, &(gprof_text_options){.sections = UINT32_MAX});
    }
    cJSON_Delete(document);
    gprof_overview_free(html);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static gprof_status (*const formats[])(FILE *, gprof_sink *) = {
        gprof_jsonl_sink, gprof_chrome_sink, gprof_perfetto_sink, gprof_atp_sink};
    uint8_t *copy = memcpy(malloc(size + 1), bytes, size);
    mend_checksums(copy, size);
    const int fd = memfd_create("trace", MFD_CLOEXEC);
    FILE *out = fopen("/dev/null", "we");
    if (!out || write(fd, copy, size) != (ssize_t)size) {
        abort();
    }
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);

    /* The header's spare word chooses the output, since all of them at once would be slow. */
    const size_t choice = size > 12 ? bytes[12] % (GPROF_COUNT(formats) + 2) : 0;
    gprof_sink sink = {0};
    if (choice == 0) {
        report_on(path, out);
    } else if (choice == 1) {
        replay(path, gprof_csv_sink(out, UINT32_MAX));
    } else if (formats[choice - 2](out, &sink) == GPROF_OK) {
        replay(path, sink);
    }
    fclose(out);
    close(fd);
    free(copy);
    return 0;
}
