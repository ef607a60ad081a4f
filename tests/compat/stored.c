/* What each release stored must open, whole, for good. Never change the files in these folders:
 * store.sh adds one for a new release, named vFORMAT-RELEASE. NAME.jsonl.gz is that release's own
 * export. */
#include "support/support.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

SCRATCH_SUITE(stored);

#define STORED GPROF_SOURCE_DIR "/tests/compat/v*/"

static void for_each(const char *pattern, size_t least, void (*check)(const char *path))
{
    glob_t found;
    cr_assert_eq(glob(pattern, 0, NULL, &found), 0);
    cr_assert_geq(found.gl_pathc, least);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        check(found.gl_pathv[i]);
    }
    globfree(&found);
}

/* A later release may add fields, and may reword what the reader itself has to say. */
static void assert_still_holds(const char *then, const char *now)
{
    const cJSON *record = parse_json(now);
    const bool is_note = strstr(then, "\"kind\":\"note\"") != NULL;
    for (const cJSON *field = parse_json(then)->child; field; field = field->next) {
        cr_assert(cJSON_Compare(field, cJSON_GetObjectItem(record, field->string), true) ||
                      (is_note && strcmp(field->string, "detail") == 0),
                  "%s changed:\n%s\n%s", field->string, then, now);
    }
}

static void check_trace(const char *path)
{
    run("rm -f t.*; cp '%s' t.gprof; zcat '%s.rings.gz' >rings && mv rings t.gprof.rings", path,
        path);
    const int stem = (int)(strlen(path) - strlen(".gprof"));
    char *then = run("zcat '%.*s.jsonl.gz'", stem, path).out;
    char *now = run(GPROFCTL " export t.gprof --format jsonl").out;
    cr_assert_neq(*then, '\0');
    while (*then && *now) {
        assert_still_holds(strsep(&then, "\n"), strsep(&now, "\n"));
    }
    cr_assert(*then == *now, "%s has other records than it had", path);
    assert_count(run(GPROFCTL " report --all t.gprof").status, 0);
}

Test(stored, traces_give_the_records_that_they_gave)
{
    for_each(STORED "*.gprof", 15, check_trace);
}

static void check_dump(const char *path)
{
    const ran compared = run(GPROFCTL " diff '%s' '%s' --json", path, path);
    cr_assert_eq(compared.status, 0, "%s", compared.err);
    assert_count(json_at(parse_json(compared.out), "agreeing")->valueint, 1);
    if (count_files(HOST("opencl_work")) != 0) {
        const ran replayed = run(GPROFCTL " replay '%s'", path);
        cr_assert_eq(replayed.status, 0, "%s%s", replayed.out, replayed.err);
    }
}

Test(stored, dumps_compare_and_replay)
{
    for_each(STORED "dumps/*", 2, check_dump);
}

/* Without its journal, a folder's dumps would not be known to be all that there were. */
static void check_folder(const char *path)
{
    const ran compared = run(GPROFCTL " diff '%s' '%s'", path, path);
    cr_assert_eq(compared.status, 0, "%s%s", compared.out, compared.err);
    cr_assert_null(strstr(compared.out, "journal"), "%s", compared.out);
}

Test(stored, a_runs_dumps_compare_with_their_journal)
{
    for_each(STORED "data", 1, check_folder);
}

/* Readers differ in which of two members with one name they take. */
/* NOLINTNEXTLINE(misc-no-recursion): a report is a few levels deep */
static void assert_names_are_unique(const cJSON *parent)
{
    for (const cJSON *item = parent->child; item; item = item->next) {
        cr_assert(!item->string || cJSON_GetObjectItemCaseSensitive(parent, item->string) == item,
                  "two members are named %s", item->string);
        assert_names_are_unique(item);
    }
}

Test(stored, a_faults_path_is_its_dump)
{
    const cJSON *report = parse_json(
        run(GPROFCTL " report --json " GPROF_SOURCE_DIR "/tests/compat/v1/training.gprof").out);
    assert_names_are_unique(report);
    assert_contains(json_at(report, "faults.0.path")->valuestring, "/example/dumps/");
    cr_assert_str_eq(json_at(report, "faults.0.op_path.0")->valuestring, "linear");
}
