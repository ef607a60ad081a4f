/* What a trace, and all that is made of it, shows of the command line. */
#include "secrets/outputs.h"

#include <unistd.h>

#define WHOLE "GPROF_CONFIG_JSON='{\"recording\":{\"arguments\":true}}'"

static void prepare(void)
{
    enter_scratch();
    cr_assert_eq(symlink(HOST("secrets_holder"), "p"), 0);
    output_of("mkdir data && touch train.py 'my config.yaml'");
}

TestSuite(arguments, .init = prepare, .fini = leave_scratch);

static const char *recorded(const char *command)
{
    output_of(text_of("rm -f t.gprof; export GPROF_OUTPUT=$PWD/t.gprof GPROF_PROFILING=host; %s",
                      command));
    return find_record(read_trace("t.gprof"), GPROF_RECORD_PROCESS, NULL, 0)->name;
}

Test(arguments, only_files_and_the_names_of_options_are_recorded)
{
    static const char *const cases[][2] = {
        {"train.py --hf-token=hf_abc --db postgres://me:abc@db/x", "train.py --hf-token=… --db …"},
        {"--config='my config.yaml' --out data /dev/null missing.py",
         "--config=my config.yaml --out data /dev/null …"},
        {"--useGPU --dry-run -v -n 3 -1.5", "--useGPU --dry-run -v -n … …"},
        {"-Dkey=abc -token=abc -Idata x -pabc", "-D… -t… -Idata … -p…"},
        {"KEY=abc YWJjZA== me:abc", "… … …"},
        {"-c 'login(\"abc\") # --abc'", "-c …"},
        {"'--header Bearer abc'", "--header…"},
        {"--pin -abc --pin --Abc_dE --pin --a+bc --pin ---abc", "--pin … --pin … --pin … --pin …"},
        {"--API-KEY -a --password --abc --next", "--API-KEY … --password … --next"},
        {"-v -xp -abc", "-v … …"},
        {"-- --abc -a train.py", "-- … … train.py"},
        {"'' data/abc abc/../data --x=", "… … … --x=…"},
        {"--$(printf %070d 0 | tr 0 a)", "…"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_expect_str_eq(recorded(text_of("./p %s", cases[i][0])), text_of("./p %s", cases[i][1]));
    }
}

Test(arguments, files_are_found_from_where_the_program_began)
{
    cr_assert_str_eq(recorded("MOVE_TO=data ./p train.py"), "./p train.py");
    cr_assert_str_eq(recorded("env PWD=/ ./p train.py"), "./p train.py");
    cr_assert_str_eq(recorded("PATH=$PWD p train.py"), "p train.py");
}

Test(arguments, a_title_is_not_taken_for_the_program)
{
    cr_assert_str_eq(recorded("TITLE='p: abc' ./p --token=abc"), "./p …");
    cr_assert_str_eq(recorded("TITLE='abc /p' ./p --token=abc"), "./p …");
    /* This one ends inside the value, whose tail then looks like an option. */
    cr_assert_str_eq(recorded("TITLE=worker-1 ./p --k=a--abc"), "./p …");
    cr_assert_str_eq(basename(recorded("bash -c 'exec -a abc ./p --token=abc'")), "p …");
}

Test(arguments, a_long_line_is_cut_and_says_so)
{
    cr_assert_str_eq(recorded("./p -c $(printf %020000d 0) --after"), "./p -c … --after");
    cr_assert_str_eq(recorded("./p -c $(printf %0100000d 0) --after"), "./p -c …");
    const char *many = recorded("./p $(yes -- --é=abc --name=abc | head -2000)");
    cr_assert_lt(strlen(many), 8192);
    cr_assert_gt(strlen(many), 8000);
    cr_assert_null(strstr(many, "abc"));
    cr_assert_str_eq(many + strlen(many) - strlen(" …"), " …");

    const char *whole = recorded(WHOLE " ./p $(yes é | head -5000 | tr -d '\\n')");
    cr_assert_str_eq(whole + strlen(whole) - strlen("é …"), "é …");
    cr_assert_str_eq(outputs_with("p éé|=éé"), EVERY_OUTPUT);
}

Test(arguments, no_output_holds_a_value_unless_the_config_asks)
{
    recorded("HF_TOKEN=SECRET ./p --hf-token=SECRET");
    cr_assert_str_eq(outputs_with("SECRET"), "");
    cr_assert_str_eq(outputs_with("hf-token"), EVERY_OUTPUT);
    cr_assert_str_eq(output_of("find t.gprof out/atp out/csv out/html out/tables -perm /077"), "");

    cr_assert_str_eq(recorded(WHOLE " ./p --hf-token=SECRET -pa b"), "./p --hf-token=SECRET -pa b");
    cr_assert_str_eq(outputs_with("SECRET"), EVERY_OUTPUT);
}

Test(arguments, of_an_older_trace_only_jsonl_and_the_reader_give_them)
{
    output_of("cp " GPROF_SOURCE_DIR "/tests/compat/v1/training.gprof t.gprof");
    cr_assert_str_eq(read_trace("t.gprof")->items[0].name, "./train -b --steps 2 --rate 1e30");
    cr_assert_str_eq(outputs_with("rate.1e30"), "jsonl ");
    cr_assert_str_eq(outputs_with("\\./train"), EVERY_OUTPUT);
    assert_contains(run(EXPORT "t.gprof -f jsonl").err, "the whole command line");
}

Test(arguments, the_counter_stream_names_the_program_and_not_its_title)
{
    const char *seen = output_of(
        GPROFCTL " monitor --socket m.sock --exit-after 1 >lines & "
                 "until test -S m.sock; do sleep 0.02; done; "
                 "TITLE='p: SECRET' WAIT_FOR=lines GPROF_PROFILING=counters "
                 "GPROF_CONFIG_JSON='{\"counters\": {\"server\": \"m.sock\"}}' ./p --token=SECRET; "
                 "wait $! && cat lines");
    assert_contains(seen, ":\"p\"");
    cr_assert_null(strstr(seen, "SECRET"), "%s", seen);
}
