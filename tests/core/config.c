#include "core.h"

#include <sys/stat.h>

CORE_SUITE(config);

Test(config, a_bad_config_names_its_cause_and_changes_nothing)
{
    static const struct {
        const char *text;
        const char *message;
    } cases[] = {
        {"{\"profiling\": {\"memory\": true, \"tasktime\": true}}", "did you mean \"task_time\""},
        {"{\"profiling\": {\"overflow\": true}}", "is a dump switch"},
        {"{\"profiling\": {\"memory\": \"true\"}}",
         "\"profiling.memory\": it must be true or false"},
        {"{\"profiling\": \"memory\", \"ouput\": \"x\"}", "did you mean \"output\""},
        {"{\"profiling\": \"memory\", \"windows\": {}}", "did you mean \"window\""},
        {"{\"window\": {\"delay\": 1}}", "did you mean \"window.delay_ms\""},
        {"{\"duration_ms\": 1}", "did you mean \"window.duration_ms\""},
        {"{\"window\": {\"delay_ms\": -1}}", "\"window.delay_ms\": it must be a whole number"},
        {"{\"window\": {\"delay_ms\": 1.5}}", "whole number"},
        {"{\"window\": {\"delay_ms\": \"5\"}}", "without quotes"},
        {"{\"window\": {\"steps\": \"20-10\"}}", "no list of steps"},
        {"{\"window\": 5}", "must be an object"},
        {"{\"output\": \"a\", \"Output\": \"b\"}", "given twice"},
        {"{\"output\": \"a\\u0000b\"}", "may not hold \\u0000"},
        {"{\"output\": \"%z\"}", "% must begin"},
        {"{\n\"profiling\": \"memory\",\n}", "line 3 is not valid JSON: JSON allows no comma"},
        {"{\r\n// why\r\n}", "line 2 is not valid JSON: JSON has no comments"},
        {"{'output': 'x'}", "double quotes"},
        {"{\xe2\x80\x9coutput\xe2\x80\x9d: 1}", "straight quotes"},
        {"{\"profiling\": {\"host\": True}}", "lower case"},
        {"[]", "must be a JSON object"},
        {" \n", "it is empty"},
    };
    start_with(GPROF_PROFILING_HOST, NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_file("bad.json", cases[i].text);
        cr_assert_eq(gprof_configure_file("bad.json"), GPROF_ERROR_CONFIG, "%s", cases[i].text);
        assert_contains(gprof_last_error(), "bad.json: ");
        assert_contains(gprof_last_error(), cases[i].message);
        assert_count(gprof_profiling_flags(), GPROF_PROFILING_HOST);
    }
}

Test(config, a_bom_crlf_and_letter_case_give_the_clean_result)
{
    write_file("saved.json", "\xef\xbb\xbf{\r\n \"Profiling\": {\"HOST\": true},\r\n"
                             " \"OUTPUT\": \"" TRACE "\"\r\n}\r\n");
    assert_ok(gprof_configure_file("saved.json"));
    make_ranges(3);
    assert_count(count_records(finish(), GPROF_RECORD_RANGE, NULL), 3);
}

Test(config, unreadable_files_and_input_past_the_limits_are_refused)
{
    cr_assert_eq(gprof_configure_file("absent.json"), GPROF_ERROR_IO);
    assert_contains(gprof_last_error(), "absent.json: No such file");
    cr_assert_eq(gprof_configure_file("."), GPROF_ERROR_IO);
    cr_assert_eq(gprof_configure_file("/dev/zero"), GPROF_ERROR_LIMIT);
    cr_assert_eq(gprof_configure_json(NULL), GPROF_ERROR_ARGUMENT);

    assert_count(run("printf '{}' | iconv -t UTF-16 > wide.json").status, 0);
    cr_assert_eq(gprof_configure_file("wide.json"), GPROF_ERROR_CONFIG);
    assert_contains(gprof_last_error(), "UTF-16");

    char *deep = keep(calloc(1, 500001));
    cr_assert_eq(gprof_configure_json(memset(deep, '[', 500000)), GPROF_ERROR_CONFIG);
}

Test(config, keys_that_are_left_out_keep_their_values)
{
    start_with(GPROF_PROFILING_HOST | GPROF_PROFILING_MEMORY, NULL);
    assert_ok(
        gprof_configure_json("{\"profiling\": {\"memory\": false, \"training_trace\": true}}"));
    assert_count(gprof_profiling_flags(), GPROF_PROFILING_HOST | GPROF_PROFILING_TRAINING_TRACE);
    make_ranges(1);
    assert_count(count_records(finish(), GPROF_RECORD_RANGE, NULL), 1);
}

Test(config, the_operator_beats_the_options_and_later_calls_beat_both)
{
    write_file("operator.json", "{\"profiling\": {\"host\": false, \"memory\": true}}");
    setenv("GPROF_CONFIG", "operator.json", 1);
    setenv("GPROF_OUTPUT", "operator.gprof", 1);
    start_with(GPROF_PROFILING_HOST, NULL);
    assert_count(gprof_profiling_flags(), GPROF_PROFILING_MEMORY);
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_HOST));
    make_ranges(1);
    assert_ok(gprof_shutdown());
    assert_count(count_records(read_trace("operator.gprof"), GPROF_RECORD_RANGE, NULL), 1);
    assert_count(count_files("*.gprof*"), 1);
}

Test(config, paths_expand_and_files_are_the_owners_alone)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    setenv("SLURM_PROCID", "7", 1);
    assert_ok(
        gprof_configure_json("{\"output\": \"runs/%h-%p-%r%%.gprof\", \"profiling\": \"host\"}"));
    make_ranges(1);
    const char *path = text_of("runs/%s-%d-7%%.gprof", host, getpid());
    struct stat about;
    cr_assert_eq(stat(text_of("%s.rings", path), &about), 0);
    assert_count(about.st_mode & 0777, 0400);
    assert_ok(gprof_shutdown());
    cr_assert_eq(stat(path, &about), 0);
    assert_count(about.st_mode & 0777, 0600);
    assert_count(find_record(read_trace(path), GPROF_RECORD_PROCESS, NULL, 0)->process.rank, 7);
    assert_count(count_files("runs/*"), 1);
}

Test(config, a_new_output_ends_one_trace_and_begins_another)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    make_ranges(2);
    cr_assert_eq(gprof_configure_json("{\"output\": \"" TRACE "/x\", \"profiling\": \"none\"}"),
                 GPROF_ERROR_IO);
    make_ranges(1);
    assert_ok(gprof_configure_json("{\"output\": \"second.gprof\", \"rank\": 3}"));
    make_ranges(5);
    const records *first = finish();
    const records *second = read_trace("second.gprof");
    assert_count(count_records(first, GPROF_RECORD_RANGE, "work"), 3);
    assert_count(count_records(second, GPROF_RECORD_RANGE, "work"), 5);
    assert_count(find_record(second, GPROF_RECORD_PROCESS, NULL, 0)->process.rank, 3);
    cr_assert(end_of(first)->complete && end_of(second)->complete);
}

Test(config, an_existing_file_or_link_is_never_overwritten)
{
    write_file("precious", "keep");
    cr_assert_eq(symlink("precious", TRACE), 0);
    start_with(GPROF_PROFILING_HOST, NULL);
    make_ranges(1);
    assert_ok(gprof_shutdown());
    cr_assert_str_eq(read_file("precious", NULL), "keep");
    const records *all = read_trace(text_of("trace-%d-1.gprof", getpid()));
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 1);
}
