/* A cut trace reports as the same selection of the whole one does. */
#include "reader/fields.h"
#include "reader/stored.h"
#include "truth/stage/program.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

SCRATCH_SUITE(cut);

static void export_cut(const char *selection)
{
    remove("cut.gprof");
    const ran result = run(GPROFCTL " export a.gprof --format gprof -o cut.gprof %s", selection);
    cr_assert_eq(result.status, 0, "%s", result.err);
}

static void assert_same_report(const char *selection, uint64_t seed)
{
    export_cut(selection);
    cJSON *whole = (cJSON *)truth_report(text_of("a.gprof %s", selection));
    cJSON *cut = (cJSON *)truth_report("cut.gprof");
    cJSON_DeleteItemFromObject(json_at(whole, "traces.0"), "path");
    cJSON_DeleteItemFromObject(json_at(cut, "traces.0"), "path");
    for (const cJSON *member = whole->child; member; member = member->next) {
        const char *expected = keep(cJSON_PrintUnformatted(member));
        const char *found = keep(cJSON_PrintUnformatted(json_at(cut, member->string)));
        cr_assert(strcmp(expected, found) == 0, "seed %d, %s, %s:\n%.900s\n%.900s", (int)seed,
                  selection, member->string, expected, found);
    }
}

static off_t size_of(const char *path)
{
    struct stat file;
    cr_assert_eq(stat(path, &file), 0);
    return file.st_size;
}

Test(cut, it_reports_as_the_selection_does)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        const truth_shape shape = truth_draw(seed);
        const truth *played = truth_run(&shape, "a.gprof");
        assert_same_report("", seed);
        assert_same_report("--steps 0-2,7-12", seed);
        assert_same_report(text_of("--from @%llu --to @%llu",
                                   (unsigned long long)played->steps[5].host.start_ns + 1,
                                   (unsigned long long)played->steps[15].done_ns),
                           seed);
    }
}

Test(cut, it_holds_only_what_was_chosen_and_replaces_no_file)
{
    truth_shape shape = truth_plain();
    shape.steps = 400;
    shape.jitter = 0.1;
    truth_run(&shape, "a.gprof");
    export_cut("--steps 100-109");
    cr_assert_lt(size_of("cut.gprof"), size_of("a.gprof") / 4);
    const records *all = read_trace("cut.gprof");
    assert_count(count_records(all, GPROF_RECORD_STEP, NULL), 10);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), UINT64_C(30) * shape.layers);
    cr_assert(end_of(all)->complete);

    const ran again = run(GPROFCTL " export cut.gprof -f gprof -o a.gprof");
    cr_assert_eq(again.status, 1);
    assert_contains(again.err, "it is a trace");
    const ran two = run(GPROFCTL " export a.gprof cut.gprof -f gprof -o both.gprof");
    cr_assert_eq(two.status, 2);
    assert_count(count_files("both.gprof*"), 0);
}

/* The stored traces hold what the stage makes none of, such as driver calls and dumps. */
Test(cut, every_field_of_every_record_comes_back)
{
    truth_shape shape = truth_plain();
    shape.leak = (truth_periodic){.every = 8, .amount = 4096};
    shape.setting.config = "{\"api\": {\"stacks\": true}}";
    truth_run(&shape, "a.gprof");
    static const char *const traces = GPROF_SOURCE_DIR "/tests/compat/v1/*.gprof a.gprof";
    const ran result = run("ctl=" GPROFCTL "; for whole in %s; do rm -f cut.gprof; "
                           "$ctl export $whole -f gprof -o cut.gprof && "
                           "$ctl export $whole -f jsonl | tail -n +2 >whole && "
                           "$ctl export cut.gprof -f jsonl | grep -v start_up | tail -n +2 | "
                           "diff whole - || exit 1; cat whole >>all; done",
                           traces);
    cr_assert_eq(result.status, 0, "%.2000s", result.out);
    const char *all = read_file("all", NULL);
    cr_assert(strstr(all, "\"args\":") && strstr(all, "\"stack\":"));
}

Test(cut, one_that_lacks_its_end_says_so)
{
    truth_shape shape = truth_plain();
    shape.steps = 1000;
    shape.jitter = 0.1;
    truth_run(&shape, "a.gprof");
    export_cut("");
    cr_assert_eq(truncate("cut.gprof", size_of("cut.gprof") - 10), 0);
    const cJSON *report = truth_report("cut.gprof");
    cr_assert(cJSON_IsFalse(json_at(report, "quality.complete")));
    cr_assert_gt(truth_number(report, "totals.launches"), 0);
}

/* A text that a later record gains would otherwise be stored as an address. */
Test(cut, every_text_of_a_record_is_known_to_be_one)
{
    static const char *const probe = "probe";
    gprof_fields *fields = gprof_fields_new();
    for (uint32_t kind = 0; kind < GPROF_RECORD_KIND_COUNT; kind++) {
        for (const gprof_field *const *at = gprof_fields_of(fields, kind); *at; at++) {
            const gprof_field *field = *at;
            if (field->size != sizeof probe || strcmp(field->name, "stack") == 0) {
                continue;
            }
            gprof_record record = {.kind = kind};
            memcpy((char *)&record + field->offset, &probe, sizeof probe);
            const bool is_text = gprof_field_read(fields, field, &record).text == probe;
            cr_assert_eq(gprof_stored_texts(kind) >> field->offset / sizeof probe & 1, is_text,
                         "%s of a %s", field->name, gprof_record_kind_name(kind));
        }
    }
    gprof_fields_free(fields);
}
