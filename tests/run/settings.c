/* How the options of `run` reach the program. */
#include "run.h"

SCRATCH_SUITE(settings);

static const char *switches_with(const char *options)
{
    return run_for(0, RUN "%s -- " ANNOTATED, options).out;
}

static cJSON *config_with(const char *options)
{
    return parse_json(run_for(0, RUN "%s printenv GPROF_CONFIG_JSON", options).out);
}

static const char *json_text(const cJSON *root, const char *path)
{
    return keep(cJSON_PrintUnformatted(json_at(root, path)));
}

Test(settings, with_no_flags_all_is_recorded_but_api_and_counters)
{
    cr_assert_str_eq(switches_with(""), "0x3b 0\n");
    assert_count(count_files("gprof-[0-9]*.gprof"), 1);
}

Test(settings, a_list_of_switches_is_the_whole_set)
{
    write_file("c.json", "{\"profiling\": {\"memory\": true}, \"dump\": {\"overflow\": true}}");
    cr_assert_str_eq(switches_with("--config c.json"), "0x20 0x2\n");
    cr_assert_str_eq(switches_with("--config c.json --profiling Host,API"), "0x6 0x2\n");
    cr_assert_str_eq(switches_with("--config c.json --dump none --profiling none"), "0 0\n");
    cr_assert_str_eq(switches_with("--dump lite_exception"), "0x3b 0x8\n");
}

Test(settings, a_config_that_turns_nothing_on_starts_from_the_default_switches)
{
    write_file("window.json", "{\"window\": {\"duration_ms\": 0}}");
    write_file("less.json", "{\"profiling\": {\"memory\": false, \"task_time\": false}}");
    cr_assert_str_eq(switches_with("--config window.json"), "0x3b 0\n");
    cr_assert_str_eq(switches_with("--config less.json"), "0x3 0\n");
}

Test(settings, an_api_flag_turns_api_on_unless_the_switches_were_named)
{
    cr_assert_str_eq(switches_with("--exclude 'clGet*'"), "0x3f 0\n");
    const ran named = run_for(0, RUN "--profiling host --stacks " ANNOTATED);
    cr_assert_str_eq(named.out, "0x2 0\n");
    assert_contains(named.err, "do nothing until the api switch is on");
}

Test(settings, every_flag_sets_its_key)
{
    write_file("filter.txt", "clFinish\n");
    const cJSON *config = config_with(
        "--paused --delay-ms 5 --duration-ms 6 --steps 1-2,9 --overhead-percent 2.5 --flush-ms 70 "
        "--dump-dir /d --include 'a*, b' --include c --exclude d --filter-file filter.txt "
        "--max-calls 8 --no-collapse-polls --stacks --cpu-counters");
    const char *const expected[][2] = {
        {"window.paused", "true"},
        {"window.delay_ms", "5"},
        {"window.duration_ms", "6"},
        {"window.steps", "\"1-2,9\""},
        {"overhead_percent", "2.5"},
        {"recording.flush_ms", "70"},
        {"dumps.directory", "\"/d\""},
        {"api.include", "[\"a*\",\"b\",\"c\"]"},
        {"api.exclude", "[\"d\"]"},
        {"api.filter_file", text_of("\"%s/filter.txt\"", (char *)keep(getcwd(NULL, 0)))},
        {"api.max_calls", "8"},
        {"api.collapse_polls", "false"},
        {"api.stacks", "true"},
        {"api.cpu_counters", "true"},
        {"control", "true"},
    };
    for (size_t i = 0; i < sizeof expected / sizeof expected[0]; i++) {
        cr_expect_str_eq(json_text(config, expected[i][0]), expected[i][1]);
    }
}

Test(settings, flags_win_over_the_config_file)
{
    write_file("c.json", "{\"output\": \"file.gprof\", \"window\": {\"steps\": \"0-3\"}}");
    run_for(0, RUN "--config c.json " ANNOTATED);
    assert_count(ranges_in("file.gprof"), 4);
    run_for(0, RUN "--set Window.Steps=2 -o flag.gprof --config c.json " ANNOTATED);
    assert_count(ranges_in("flag.gprof"), 1);
}

Test(settings, inherited_settings_are_kept_beneath_the_flags)
{
    run_for(0, "GPROF_OUTPUT=t.gprof GPROF_CONFIG_JSON='{\"window\": {\"steps\": \"1-2\"}}' " RUN
               "--flush-ms 50 " ANNOTATED);
    assert_count(ranges_in("t.gprof"), 2);
    run_for(0, "GPROF_OUTPUT=no.gprof " RUN "--set output=yes.gprof " ANNOTATED);
    assert_count(ranges_in("yes.gprof"), 5);
}

Test(settings, the_control_socket_can_be_refused)
{
    write_file("c.json", "{\"control\": false}");
    cr_assert_str_eq(json_text(config_with("--config c.json"), "control"), "false");
    cr_assert_str_eq(json_text(config_with("--set control=False"), "control"), "false");
}

Test(settings, paths_hold_for_a_process_that_starts_in_another_folder)
{
    run_for(0, "mkdir -p '100%% odd/below'");
    write_file("100% odd/c.json", "{\"output\": \"t.gprof\", \"window\": {\"steps\": 1}}");
    run_for(0, "cd '100%% odd' && " RUN "--config c.json sh -c 'cd below && " ANNOTATED "'");
    assert_count(ranges_in("100% odd/t.gprof"), 1);
    assert_count(count_files("*/below/*"), 0);
}

Test(settings, a_mistake_starts_nothing_clears_nothing_and_names_its_cause)
{
    write_file("broken.json", "{\n\"window\": {\"steps\": }\n}");
    write_file("misspelt.json", "{\"profiling\": {\"memroy\": true}}");
    write_file("t.gprof", "earlier");
    const char *const mistakes[][3] = {
        {"--profiling memroy", "--profiling", "memory"},
        {"--dump overflwo", "--dump", "overflow"},
        {"--set window.stesp=1", "--set", "steps"},
        {"--set window.steps", "KEY=VALUE", "window.steps"},
        {"--steps 9-3", "--steps", "window.steps"},
        {"--delay-ms soon", "--delay-ms", "window.delay_ms"},
        {"--max-calls -1", "--max-calls", "api.max_calls"},
        {"--overhead-percent 1,5", "--overhead-percent", "overhead_percent"},
        {"--filter-file absent.txt", "absent.txt", "No such file"},
        {"--config absent.json", "absent.json", "No such file"},
        {"--config broken.json", "broken.json", "2"},
        {"--config misspelt.json", "misspelt.json", "memory"},
        {"--bogus", "--bogus", "--help"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof mistakes[0]; i++) {
        const ran result = run_for(2, RUN "-o t.gprof %s -- echo started", mistakes[i][0]);
        cr_assert_str_empty(result.out);
        assert_contains(result.err, mistakes[i][1]);
        assert_contains(result.err, mistakes[i][2]);
    }
    cr_assert_str_eq(read_file("t.gprof", NULL), "earlier");
    assert_contains(run_for(2, RUN).err, "name the program");
}

Test(settings, help_comes_from_the_tables)
{
    const char *help = run_for(0, RUN "--help").out;
    assert_contains(help, " *training_trace ");
    assert_contains(help, "  lite_exception ");
    const char *keys = run_for(0, RUN "--help-keys").out;
    assert_contains(keys, "  window.steps=10-20,50");
    assert_contains(keys, "  output=PATH  (default \"gprof-%p.gprof\")");
    cr_assert_null(strstr(keys, "(null)"));
}
