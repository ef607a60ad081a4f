/* What the report doubts of a device's clock, and of its own limits. */
#include "model.h"

static const cJSON *doubt_of(const cJSON *report, const char *code)
{
    return item_of(report, "quality.doubts", "code", code);
}

static const cJSON *report_with_loose_times(int loose, int all)
{
    begin_report();
    for (int i = 0; i < all; i++) {
        launch_as((gprof_record){.name = "kernel",
                                 .command.clock_error_ns = i < loose ? 40 * MS : 5 * US},
                  MS);
    }
    emit((gprof_record){.kind = GPROF_RECORD_END,
                        .end = {.complete = 1, .closed = 1, .clock_error_ns = 40 * MS}});
    return end_report();
}

Test(limits, a_few_loose_times_cast_no_doubt_on_the_clock)
{
    const cJSON *report = report_with_loose_times(3, 100);
    cr_assert_null(doubt_of(report, "clock_error"));
    assert_count(number_at(report, "quality.typical_clock_error_ns"), 5 * US);
    assert_count(number_at(report, "quality.clock_error_ns"), 40 * MS);
}

Test(limits, mostly_loose_times_do)
{
    assert_contains(
        json_at(doubt_of(report_with_loose_times(60, 100), "clock_error"), "message")->valuestring,
        "40");
}

static const cJSON *report_with(gprof_record_kind kind, int count)
{
    begin_report();
    for (int i = 0; i < count; i++) {
        emit((gprof_record){.kind = kind, .name = text_of("name %d", i)});
    }
    return end_report();
}

Test(limits, faults_that_are_not_listed_are_counted)
{
    cr_assert_null(doubt_of(report_with(GPROF_RECORD_FAULT, 100), "unlisted"));
    assert_contains(
        json_at(doubt_of(report_with(GPROF_RECORD_FAULT, 130), "unlisted"), "message")->valuestring,
        "30 more");
}

Test(limits, any_table_that_fills_is_a_doubt)
{
    cr_assert_not_null(doubt_of(report_with(GPROF_RECORD_COUNTER, 2000), "table_full"));
    cr_assert_null(doubt_of(report_with(GPROF_RECORD_COUNTER, 1000), "table_full"));
}
