/* The lines on steps and start-up, as they are printed. */
#include "analysis/text/text.h"
#include "model.h"

#include <stdio.h>

static const char *printed(cJSON *document)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    gprof_print_report(out, document, &(gprof_text_options){0});
    gprof_print_brief(out, document);
    fclose(out);
    return keep(text);
}

static void fail_a_build(const char *log)
{
    const uint64_t start_ns = now();
    work_on_host(5 * MS);
    emit((gprof_record){.kind = GPROF_RECORD_STALL,
                        .flags = GPROF_FLAG_FAILED,
                        .name = "build",
                        .detail = log,
                        .start_ns = start_ns,
                        .stall = {.cause = GPROF_STALL_BUILD, .status = -11}});
}

Test(start_up, failed_builds_come_with_their_logs_and_equal_ones_once)
{
    begin_report();
    fail_a_build("a.cl:3: no type 'half'\r\n\x1b[31m1 error\n");
    fail_a_build("a.cl:3: no type 'half'\r\n\x1b[31m1 error\n");
    fail_a_build(NULL);
    cJSON *report = end_report();
    assert_count(number_at(report, "start_up.failed_build_count"), 3);
    assert_count(number_at(report, "start_up.builds.total_ns"), 15 * MS);
    const char *text = printed(report);
    assert_contains(text, "2 builds failed with -11 in build:\n    a.cl:3: no type 'half'\n");
    assert_contains(text, "1 build failed with -11 in build, with no log\n");
    cr_assert_null(strchr(text, '\x1b'));
}

Test(start_up, the_headline_is_the_steady_pace_and_start_up_has_lines_of_its_own)
{
    begin_report();
    stall(GPROF_STALL_BUILD, 2000 * MS);
    for (int step = 0; step < 21; step++) {
        launch("model", 4 * MS - ENQUEUE_NS - WAKE_NS);
        wait_for_device();
    }
    const char *text = printed(end_report());
    assert_contains(text, "Steps: 20 steady, 4.00 ms a step, 250 a second;");
    assert_contains(text, "these are inferred");
    assert_contains(text,
                    "Start-up, set apart: 2.00 s, with 1 warm-up step\n  2.00 s in 1 build\n");
    assert_contains(text,
                    "a steady step takes 4.00 ms (steps are inferred), after 2.00 s of start-up");
}
