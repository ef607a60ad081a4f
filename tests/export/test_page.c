/* The data in the HTML report. tests/interop/page.sh runs the page in a browser. */
#include "export/checks.h"

SCRATCH_SUITE(page);

static cJSON *check_page(const char *mode)
{
    output_of(text_of("GPROF_OUTPUT=t.gprof " ANNOTATED "%s", mode));
    output_of(GPROFCTL " report t.gprof --html page.html && " EXPORT "t.gprof -f jsonl -o a.jsonl");
    return parse_json(output_of(FORMATS "page_timeline a.jsonl page.html"));
}

Test(page, a_short_trace_is_drawn_whole_and_needs_no_other_file)
{
    assert_count(number_at(check_page("steps 10 10"), "drawn"), 120);
    const char *page = read_file("page.html", NULL);
    cr_assert_not(strstr(page, " src=") || strstr(page, "<link") || strstr(page, "://"));
}

Test(page, a_long_trace_is_summarised_truly)
{
    const cJSON *seen = check_page("steps 200 1000");
    assert_count(number_at(seen, "ranges"), 200400);
    cr_assert_gt(number_at(seen, "window_ns"), 0);
    cr_assert_leq(number_at(seen, "drawn"), 60000);
}

Test(page, hostile_names_cannot_end_the_data)
{
    assert_count(number_at(check_page("hostile"), "drawn"), 12);
}
