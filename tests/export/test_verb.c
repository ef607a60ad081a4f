/* gprofctl export: cutting, and wrong usage. */
#include "export/checks.h"

#include <inttypes.h>
#include <sys/resource.h>

static void record(void)
{
    enter_scratch();
    output_of("GPROF_OUTPUT=t.gprof " ANNOTATED "steps 10 4");
}

TestSuite(verb, .init = record, .fini = leave_scratch);

Test(verb, cuts_to_steps)
{
    const cJSON *seen = check_timelines("t.gprof --steps 2-3,8");
    assert_count(number_at(seen, "slices.forward"), 3);
    assert_count(number_at(seen, "slices.note: export_cut"), 1);
    const cJSON *steps = lines_of(read_file("a.jsonl", NULL), "step");
    assert_count(cJSON_GetArraySize(steps), 3);
    assert_count(number_at(steps, "0.step"), 2);
    assert_count(number_at(steps, "2.step"), 8);
    assert_contains(run(EXPORT "t.gprof -f csv --steps 50").err, "none of the");
}

Test(verb, cuts_to_times_and_keeps_whole_what_overlaps_them)
{
    const records *all = read_trace("t.gprof");
    const uint64_t origin = all->items[0].start_ns;
    const uint64_t from = find_record(all, GPROF_RECORD_STEP, NULL, 4)->end_ns - 1;
    const uint64_t to = find_record(all, GPROF_RECORD_STEP, NULL, 6)->start_ns + 1;
    const char *text =
        output_of(text_of(EXPORT "t.gprof -f jsonl --from @%" PRIu64 " --to @%" PRIu64, from, to));
    const cJSON *steps = lines_of(text, "step");
    assert_count(cJSON_GetArraySize(steps), 3);
    assert_count(number_at(steps, "0.start_ns"),
                 find_record(all, GPROF_RECORD_STEP, NULL, 4)->start_ns);
    const char *relative = text_of(EXPORT "t.gprof -f jsonl --from '%.6f MS' --to %.3fus",
                                   (double)(from - origin) / 1e6, (double)(to - origin) / 1e3);
    cr_assert_str_eq(output_of(relative), text);
}

Test(verb, keeps_the_chosen_kinds)
{
    const char *kinds =
        output_of(EXPORT "t.gprof -f JSONL --kinds 'Mark, step' | cut -d'\"' -f4 | sort -u");
    cr_assert_str_eq(kinds, "end\nmark\nprocess\nstep\n");
}

Test(verb, refuses_wrong_usage_in_one_line)
{
    static const char *const cases[][2] = {
        {"t.gprof", "choose a --format"},
        {"-f csv", "name a trace"},
        {"t.gprof -f perfeto", "did you mean 'perfetto'"},
        {"t.gprof -f csv --kinds kernels", "did you mean 'kernel'"},
        {"t.gprof -f csv --steps 5-x", "--steps: "},
        {"t.gprof -f csv --from 5", "a number and a unit"},
        {"t.gprof -f csv --from 1,5s", "as in 1.5s"},
        {"t.gprof -f csv --to nans", "is no time"},
        {"t.gprof -f csv --from 2s --to 1s", "must come before --to"},
        {"t.gprof -f tables", "name it with -o"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const ran result = run(EXPORT "%s", cases[i][0]);
        cr_assert_eq(result.status, 2, "%s gave %d", cases[i][0], result.status);
        assert_contains(result.err, cases[i][1]);
        cr_assert_str_eq(strchr(result.err, '\n'), "\n");
        cr_assert_str_eq(result.out, "");
    }
}

Test(verb, a_bad_trace_leaves_the_output_and_the_other_traces)
{
    write_file("notes.txt",
               "this is no trace, though it is long enough to hold the header of one\n");
    output_of(EXPORT "t.gprof -f jsonl -o old.jsonl");
    const char *kept = read_file("old.jsonl", NULL);
    const ran alone = run(EXPORT "notes.txt -f jsonl -o old.jsonl");
    assert_count(alone.status, 1);
    assert_contains(alone.err, "notes.txt");
    cr_assert_str_eq(read_file("old.jsonl", NULL), kept);

    const ran mixed = run(EXPORT "missing.gprof t.gprof -f jsonl");
    assert_count(mixed.status, 1);
    assert_count(cJSON_GetArraySize(lines_of(mixed.out, "step")), 10);
}

Test(verb, never_writes_over_a_trace)
{
    const ran result = run(EXPORT "t.gprof -f jsonl -o ./t.gprof");
    assert_count(result.status, 1);
    assert_contains(result.err, "would be lost");
    assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_STEP, NULL), 10);
}

Test(verb, a_failed_write_is_an_error)
{
    static const char *const cases[] = {"jsonl -o /dev/full",    "chrome >/dev/full",
                                        "perfetto -o /dev/full", "csv -o /dev/full",
                                        "csv -o t.gprof/csv",    "tables -o t.gprof/fleet"};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const ran result = run(EXPORT "t.gprof -f %s", cases[i]);
        cr_assert_eq(result.status, 1, "%s gave %d", cases[i], result.status);
        assert_contains(result.err, "cannot write");
    }
}

static long peak_kib_after(const char *trace)
{
    static const char *const formats[] = {"jsonl", "chrome", "perfetto", "csv"};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        output_of(text_of("ASAN_OPTIONS=quarantine_size_mb=0 " EXPORT "%s -f %s >/dev/null", trace,
                          formats[i]));
    }
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_maxrss;
}

Test(verb, memory_does_not_grow_with_the_trace)
{
    output_of("GPROF_OUTPUT=short.gprof " ANNOTATED "steps 100 1000");
    output_of("GPROF_OUTPUT=long.gprof " ANNOTATED "steps 600 1000");
    const long short_kib = peak_kib_after("short.gprof");
    cr_assert_lt(peak_kib_after("long.gprof"), short_kib + 8192);
}
