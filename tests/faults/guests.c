/* Life inside other people's processes: plugins, crowds of threads, secrets and privileges. */
#include "../core/core.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

CORE_SUITE(guests);

#define PLUGINS(linkage)   \
    HOST("faults_plugins") \
    " " HOST("libfaults_" linkage "_a.so") " " HOST("libfaults_" linkage "_b.so")

Test(guests, plugins_that_share_the_library_share_one_trace_and_can_be_unloaded)
{
    const ran host = run(PLUGINS("shared"));
    cr_assert_eq(host.status, 0, "%s", host.err);
    cr_assert_str_eq(host.out, "0 0 0\n");
    const records *all = read_trace("t.gprof");
    assert_count(count_records(all, GPROF_RECORD_RANGE, "a literal of the plugin's"), 3);
    cr_assert(end_of(all)->complete);
}

Test(guests, a_second_static_copy_is_refused_and_the_first_outlives_its_plugin)
{
    const ran host = run(PLUGINS("static"));
    cr_assert_eq(host.status, 0, "%s", host.err);
    cr_assert_str_eq(host.out, text_of("0 %d %d\n", GPROF_ERROR_CONFLICT, GPROF_ERROR_CONFLICT));
    assert_count(count_files("*"), 1);
    const records *all = read_trace("t.gprof");
    assert_count(count_records(all, GPROF_RECORD_RANGE, "first"), 1);
    cr_assert(end_of(all)->closed);
}

static void *record_a_little(void *unused)
{
    (void)unused;
    make_ranges(3);
    return NULL;
}

Test(guests, thousands_of_threads_come_and_go_in_a_few_pages)
{
    start_with(GPROF_PROFILING_HOST, "{\"recording\": {\"buffer_kib\": 1024, \"wait_ms\": 60000}}");
    for (int wave = 0; wave < 100; wave++) {
        in_threads(40, record_a_little, NULL);
    }
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 3 * 4000);
    cr_assert(end_of(all)->complete);
}

Test(guests, the_environment_is_in_neither_trace_nor_rings_and_both_are_private)
{
    const ran host = run("umask 0; API_TOKEN=hunter2 " HOST(
        "faults_fill") " t.gprof "
                       "'stat -c %%a t.gprof*; grep -c $API_TOKEN t.gprof.rings'");
    assert_contains(host.out, "600\n400\n0\n");
    cr_assert_null(strstr(run(GPROFCTL " export t.gprof -f jsonl").out, "hunter2"));
}

Test(guests, a_link_planted_at_the_rings_name_is_not_followed)
{
    write_file("precious", "kept");
    cr_assert_eq(symlink("precious", TRACE ".rings"), 0);
    start_with(GPROF_PROFILING_HOST, NULL);
    make_ranges(1);
    assert_ok(gprof_shutdown());
    cr_assert_str_eq(read_file("precious", NULL), "kept");
    assert_count(count_files("*.gprof"), 1);
}

Test(guests, a_setuid_host_ignores_our_variables)
{
    struct statvfs disk;
    if (geteuid() != 0 || statvfs(".", &disk) != 0 || disk.f_flag & ST_NOSUID) {
        cr_skip_test("it takes root, and a disk that allows setuid, to make such a program");
    }
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("the leak checker cannot run in a setuid program");
#endif
    const char *command = "GPROF_OUTPUT=chosen.gprof ./host own.gprof";
    assert_count(run("cp " HOST("faults_static") " host && chmod 777 . && %s", command).status, 0);
    assert_count(count_files("chosen.gprof"), 1);
    assert_count(run("rm *.gprof; chown 65534 host && chmod u+s host && %s", command).status, 0);
    assert_count(count_files("chosen.gprof"), 0);
    assert_count(count_files("own.gprof"), 1);
}
