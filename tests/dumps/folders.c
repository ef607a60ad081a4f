/* A dump's folder: its name, its permissions, the budget, and appearing whole or not at all. */
#include "dumps/dumps.h"

#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

SCRATCH_SUITE(folders);

static float values[16384];

static void dump_values(const char *name, uint64_t count)
{
    const gprof_tensor tensor =
        vector_of(name, values, GPROF_DTYPE_FLOAT32, count, GPROF_TENSOR_OUTPUT);
    gprof_host_tensors(name, &tensor, 1);
}

Test(folders, names_stay_text_and_choose_no_path)
{
    start_dumps(GPROF_DUMP_HOST, "");
    const char *const names[] = {
        "../../outside", "/tmp/x", "a\"b\\c\n\x1b[2J</script>", "..", "", text_of("%0900d", 1)};
    for (size_t i = 0; i < 6; i++) {
        GPROF_SCOPE("../op");
        dump_values(names[i], 1);
        assert_text(read_manifest(i), "kernel", names[i]);
    }
    dump_values("\xff\xfe", 1);
    assert_text(read_manifest(6), "kernel", "\xef\xbf\xbd\xef\xbf\xbd");
    assert_count(count_files("d/*/*.npy"), 7);
    cr_assert_str_eq(run("find d | LC_ALL=C grep -v '^[A-Za-z0-9_./-]*$'").out, "");
    cr_assert_str_eq(run("ls | grep -v '^trace.gprof'").out, "d\n");
}

Test(folders, are_for_the_owner_alone)
{
    umask(0);
    start_dumps(GPROF_DUMP_HOST, "'directory': 'd/deep/er'");
    dump_values("op", 1);
    assert_count(count_files("d/deep/er/*/manifest.json"), 1);
    cr_assert_str_eq(run("find d -perm /077").out, "");
}

Test(folders, the_budget_stops_the_folders_with_a_notice)
{
    start_dumps(GPROF_DUMP_HOST, "'max_bytes': 300000");
    for (int i = 0; i < 10; i++) {
        dump_values("big", 16384);
    }
    dump_values("small", 1);
    assert_count(count_dumps(), 3);
    assert_count(count_files("d/.p*"), 0);
    cr_assert_leq(strtol(run("du -sb d").out, NULL, 10), 300000);

    values[5] = __builtin_inff();
    dump_values("overflows", 16384);
    assert_count(count_dumps(), 4);
    cr_assert(cJSON_IsTrue(json_at(read_manifest(3), "files_omitted")));
    assert_number(read_manifest(3), "overflow.first_index", 5);

    const records *all = finish_dumps();
    cr_assert(has_note(all, "dump_budget", "dumps.max_bytes"));
    assert_count(count_records(all, GPROF_RECORD_DUMP, "big"), 3);
}

Test(folders, a_failed_write_leaves_nothing_and_spares_the_host)
{
    start_dumps(GPROF_DUMP_HOST, "");
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){60000, limit.rlim_max});
    dump_values("big", 16384);
    setrlimit(RLIMIT_FSIZE, &limit);
    cr_assert_str_eq(run("ls -A d | grep -v ^.journal-").out, "");
    cr_assert(has_note(finish_dumps(), "dump_failed", "too large"));
}

Test(folders, an_unusable_directory_is_reported_when_a_switch_goes_on)
{
    write_file("d", "a file");
    start_dumps(0, "'directory': 'd/below'");
    cr_assert_eq(gprof_enable_dump(GPROF_DUMP_HOST), GPROF_PARTIAL);
    assert_contains(gprof_last_error(), "dumps.directory");
    dump_values("op", 1);
    assert_ok(gprof_flush());
    cr_assert(has_note(read_trace("trace.gprof"), "dump_failed", "d/below"));
}

Test(folders, replace_nothing_that_has_their_name)
{
    start_dumps(GPROF_DUMP_HOST, "");
    const char *first = text_of("d/000001-host-op-p%d", getpid());
    run("mkdir -p %s && echo mine >%s-1 && ln -s nowhere %s-2", first, first, first);
    dump_values("op", 1);
    assert_count(count_files("d/*/manifest.json"), 1);
    assert_count(count_files(text_of("%s-3/manifest.json", first)), 1);
}

Test(folders, leave_the_disks_reserve_free)
{
    run("mkdir d");
    if (run("unshare -rm mount -t tmpfs none d").status != 0) {
        cr_skip_test("this machine allows no mount namespace");
    }
    const ran host = run("unshare -rm sh -c 'mount -t tmpfs -o size=8m none d && " HOST(
        "dumps_flood") " && ls -A d | wc -l && stat -f -c \"%%a %%S\" d'");
    cr_assert_eq(host.status, 0, "%s", host.err);
    char *rest = host.out;
    cr_assert_geq(strtol(rest, &rest, 10), 2, "%s", host.out);
    const long blocks = strtol(rest, &rest, 10);
    cr_assert_geq(blocks * strtol(rest, NULL, 10), 1 << 20, "%s", host.out);
    cr_assert(has_note(read_trace("trace.gprof"), "dump_failed", "No space left"));
}

Test(folders, a_kill_leaves_only_whole_dumps)
{
    const pid_t child = fork();
    if (child == 0) {
        start_dumps(GPROF_DUMP_HOST, "'max_bytes': 100000000");
        for (int i = 0; i < 1000; i++) {
            dump_values("op", 16384);
        }
        pause();
    }
    while (count_dumps() < 5) {
        usleep(100);
    }
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    const size_t count = count_dumps();
    assert_count(count_files("d/*/manifest.json"), count);
    assert_text(read_manifest(count - 1), "kernel", "op");
    cr_assert_arr_eq(dumped_values(count - 1, "tensors.0.after"), values, sizeof values);
}

static void *dump_many(void *unused)
{
    for (int i = 0; i < 20; i++) {
        dump_values("op", 4);
    }
    return unused;
}

static void dump_in_child(void)
{
    dump_values("child", 4);
}

Test(folders, threads_and_children_keep_apart)
{
    start_dumps(GPROF_DUMP_HOST, "'directory': 'd/%p'");
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        cr_assert_eq(pthread_create(&threads[i], NULL, dump_many, NULL), 0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
    }
    cr_assert_eq(run_forked(dump_in_child), 0);
    assert_count(count_files(text_of("d/%d/*/manifest.json", getpid())), 80);
    assert_count(count_files("d/*"), 2);
    assert_count(count_files("d/*/*-child-*/manifest.json"), 1);
}

Test(folders, a_decimal_comma_changes_nothing)
{
    run("localedef -i de_DE -f ISO-8859-1 ./de_DE");
    setenv("LOCPATH", ".", 1);
    if (!setlocale(LC_NUMERIC, "de_DE")) {
        cr_skip_test("no German locale can be built: the locales package is missing");
    }
    start_dumps(GPROF_DUMP_HOST, "");
    assert_ok(gprof_configure_json("{\"overhead_percent\": 2.5}"));
    values[0] = 1.5f;
    dump_values("op", 1);
    assert_contains(read_file(text_of("%s/manifest.json", dump_path(0)), NULL), "\"mean\": 1.5,");
}
