/* What an output may replace, and what a failed one leaves. */
#include "export/checks.h"

#include <signal.h>
#include <stdlib.h>

/* Each of these is followed by the output's path. */
static const char *const writers[] = {
    EXPORT "t.gprof -f jsonl -o", EXPORT "t.gprof -f chrome -o", EXPORT "t.gprof -f perfetto -o",
    EXPORT "t.gprof -f csv -o",   EXPORT "t.gprof -f atp -o",    GPROFCTL " report t.gprof --html"};
#define WRITERS (sizeof writers / sizeof *writers)

static void record(void)
{
    enter_scratch();
    output_of("GPROF_OUTPUT=t.gprof " ANNOTATED "steps 10 40");
}

TestSuite(targets, .init = record, .fini = leave_scratch);

static const char *snapshot(void)
{
    return output_of("find . ! -type d -printf '%p %y %i %s %T@\\n' | sort");
}

static void assert_fails_and_changes_nothing(const char *command, const char *cause)
{
    const char *before = snapshot();
    const ran result = run("%s", command);
    cr_assert_eq(result.status, 1, "%s gave %d: %s", command, result.status, result.err);
    assert_contains(result.err, cause);
    cr_assert_str_eq(snapshot(), before, "%s changed files", command);
}

Test(targets, other_files_are_refused)
{
    write_file("train.py", "print('precious')\n");
    write_file("moved", "GPROFRNG, and then the last records");
    output_of("ln -s train.py link && ln -s nowhere dangling && ln t.gprof alias && ln -s . here");
    static const char *const cases[][2] = {
        {"train.py", "would be lost"}, {"here/train.py", "would be lost"}, {"link", "it is a link"},
        {"alias", "it is a trace"},    {"moved", "a trace's rings"},
    };
    for (size_t i = 0; i < WRITERS; i++) {
        for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
            assert_fails_and_changes_nothing(text_of("%s %s", writers[i], cases[k][0]),
                                             cases[k][1]);
        }
    }
    assert_fails_and_changes_nothing(EXPORT "t.gprof -f jsonl -o dangling", "it is a link");
    assert_fails_and_changes_nothing(EXPORT "t.gprof -f jsonl -o t.gprof.rings", "a trace's rings");
    assert_fails_and_changes_nothing(EXPORT "t.gprof -f jsonl -o new/", "names a folder");
}

Test(targets, an_output_replaces_only_one_of_its_own_format)
{
    for (size_t i = 0; i < WRITERS; i++) {
        /* The name is one that csv takes for a file's. */
        output_of(text_of("rm -f out.csv; touch out.csv; %s out.csv", writers[i]));
        const char *first = snapshot();
        output_of(text_of("%s out.csv", writers[i]));
        cr_assert_str_neq(snapshot(), first);
        for (size_t k = 0; k < WRITERS; k++) {
            if (k != i) {
                assert_fails_and_changes_nothing(text_of("%s out.csv", writers[k]), "no earlier");
            }
        }
    }
}

Test(targets, the_same_format_from_another_tool_is_refused)
{
    static const char *const files[WRITERS] = {
        "{\"kind\":\"process\",\"name\":\"mine\"}\n",
        "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n]}\n",
        "\n\x04\x50\x01\x68\x01",
        "kind,name\ncat,Tom\n",
        "TraceFileVersion=3.2\nProfilerVersion=5.6\nWorkingDirectory=/home\n",
        "<!DOCTYPE html>\n<title>My report</title>\n"};
    for (size_t i = 0; i < WRITERS; i++) {
        write_file("theirs", files[i]);
        assert_fails_and_changes_nothing(text_of("%s theirs", writers[i]), "no earlier");
    }
}

Test(targets, a_file_that_a_host_is_writing_is_refused)
{
    assert_ok(gprof_init(NULL));
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_HOST));
    assert_ok(gprof_add_file_sink(GPROF_FILE_JSONL, "live.jsonl", NULL));
    assert_ok(gprof_add_file_sink(GPROF_FILE_CHROME, "live.json", NULL));
    gprof_mark("here", NULL);
    assert_ok(gprof_flush());
    assert_contains(run(EXPORT "t.gprof -f jsonl -o live.jsonl").err, "still be writing");
    assert_contains(run(EXPORT "t.gprof -f chrome -o live.json").err, "still be writing");
    gprof_shutdown();
    assert_count(cJSON_GetArraySize(lines_of(read_file("live.jsonl", NULL), "mark")), 1);
}

Test(targets, a_folder_changes_as_a_whole_or_not_at_all)
{
    output_of(EXPORT "t.gprof -f csv -o csv && touch csv/mine && " EXPORT "t.gprof -f csv -o csv");
    assert_count(count_files("csv/mine"), 1);
    write_file("csv/kernel.csv", "my,own\n");
    assert_fails_and_changes_nothing(EXPORT "t.gprof -f csv -o csv", "csv/kernel.csv");

    output_of("RANK=1 GPROF_OUTPUT=1.gprof " ANNOTATED "steps 2 2 && " EXPORT
              "1.gprof -f tables -o fleet");
    assert_fails_and_changes_nothing(EXPORT "t.gprof 1.gprof -f tables -o fleet", "this rank");
}

Test(targets, a_failed_output_leaves_the_earlier_one)
{
    for (size_t i = 0; i < WRITERS; i++) {
        output_of(text_of("rm -f out.csv; %s out.csv", writers[i]));
        assert_fails_and_changes_nothing(text_of("ulimit -f 2; %s out.csv", writers[i]),
                                         "too large");
        assert_fails_and_changes_nothing(text_of("%s out.csv gone.gprof", writers[i]), "is kept");
    }
    assert_fails_and_changes_nothing("ulimit -f 1; " EXPORT "t.gprof -f tables -o fleet",
                                     "too large");
}

Test(targets, an_interrupted_export_leaves_the_earlier_one)
{
    output_of(EXPORT "t.gprof -f jsonl -o out && mkfifo slow");
    const char *before = snapshot();
    /* Opening the pipe returns once the export has written the first trace and wants the second. */
    const ran result =
        run(EXPORT "t.gprof slow -f jsonl -o out & exec 3>slow; ls -A; kill $!; wait $!");
    assert_count(result.status, 128 + SIGTERM);
    assert_contains(result.out, ".gprofctl-");
    cr_assert_str_eq(snapshot(), before);
}

Test(targets, a_file_that_appears_meanwhile_is_kept)
{
    const ran result = run("mkfifo slow; " EXPORT "t.gprof slow -f jsonl -o out & exec 3>slow; "
                           "echo mine >out; cat t.gprof >&3; exec 3>&-; wait $!");
    assert_count(result.status, 1);
    assert_contains(result.err, "no earlier");
    cr_assert_str_eq(read_file("out", NULL), "mine\n");
}

Test(targets, descriptors_and_pipes_are_written_to)
{
    for (size_t i = 0; i < WRITERS; i++) {
        const char *write = writers[i];
        output_of(text_of("rm -f out.csv; %s out.csv && %s /dev/null", write, write));
        output_of(text_of("%s /dev/stdout | cmp - out.csv", write));
        output_of(text_of("%s /dev/stdout >copy && cmp copy out.csv", write));
        output_of(text_of("%s /dev/fd/5 5>>copy && cat out.csv out.csv | cmp - copy", write));
        output_of(text_of("rm -f pipe; mkfifo pipe; %s pipe & cmp pipe out.csv && wait $!", write));
    }
}

Test(targets, no_output_fills_a_disk)
{
    output_of("GPROF_OUTPUT=t2.gprof " ANNOTATED
              "steps 100 600 && mv t2.gprof t.gprof && mkdir disk");
    const char *mount = "unshare -rm sh -c 'mount -t tmpfs -o size=1m none disk";
    if (run("%s'", mount).status != 0) {
        cr_skip_test("a small disk needs a mount namespace, which is not allowed here");
    }
    static const char *const cases[] = {"jsonl -o disk/out", "csv -o disk/out", "jsonl >disk/out",
                                        "perfetto -o /dev/null", "atp -o /dev/null"};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const ran result =
            run("%s; TMPDIR=disk " EXPORT "t.gprof -f %s; df -k --output=avail disk | tail -1'",
                mount, cases[i]);
        assert_contains(result.err, "the reserve");
        cr_assert_geq(strtol(result.out, NULL, 10), 128, "%s left %s KiB", cases[i], result.out);
    }
}

Test(targets, the_monitor_removes_no_file_but_its_own_socket)
{
    write_file("taken", "mine\n");
    assert_fails_and_changes_nothing(GPROFCTL " monitor --socket taken", "is taken");
    output_of(GPROFCTL " monitor --socket m.sock & until test -S m.sock; do sleep 0.02; done; "
                       "mv taken m.sock; kill $!; wait $!");
    cr_assert_str_eq(read_file("m.sock", NULL), "mine\n");
}
