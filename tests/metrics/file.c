/* Whose the metrics file is, and when it is written. */
#include "helpers.h"

#include <sys/stat.h>

CORE_SUITE(file);

#define NEVER 3600000

static unsigned mode_of(const char *path)
{
    struct stat found;
    cr_assert_eq(stat(path, &found), 0, "there is no %s", path);
    return found.st_mode & 0777;
}

Test(file, it_is_whole_whenever_it_is_read_and_needs_no_trace)
{
    start_metrics(1, "");
    for (int round = 1; round <= 20; round++) {
        launch("k", US);
        assert_eventually(launches_in(METRICS) == round);
    }
    assert_count(sum_of(read_file(METRICS, NULL), "running", ""), 1);
    assert_count(sum_of(last_metrics(), "running", ""), 0);
    assert_count(count_files("*"), 1);
}

Test(file, another_user_can_read_it_whatever_the_umask)
{
    umask(077);
    cr_assert_eq(mkdir("old", 0711), 0);
    start_with(0, "{\"metrics\": {\"file\": \"old/new/newer/m.prom\"}}");
    assert_ok(gprof_shutdown());
    assert_count(mode_of("old"), 0700);
    assert_count(mode_of("old/new"), 0755);
    assert_count(mode_of("old/new/newer"), 0755);
    assert_count(mode_of("old/new/newer/m.prom"), 0644);
}

Test(file, files_that_are_not_gprofs_stay_as_they_are)
{
    write_file(METRICS, "mine 1\n");
    write_file("target", "");
    write_file("m-3.prom.tmp", "mine too");
    cr_assert_eq(symlink("target", "m-2.prom"), 0);
    start_metrics(1, "");
    launch("k", US);
    assert_eventually(launches_in("m-3.prom") == 1);
    cr_assert_str_eq(last_metrics(), "mine 1\n");
    cr_assert_str_eq(read_file("m-2.prom", NULL), "");
    cr_assert_str_eq(read_file("m-3.prom.tmp", NULL), "mine too");
}

Test(file, one_that_is_removed_comes_back_and_one_that_is_overwritten_is_left)
{
    start_metrics(NEVER, "");
    assert_eventually(launches_in(METRICS) == 0);
    cr_assert_eq(unlink(METRICS), 0);
    assert_ok(gprof_flush());
    assert_eventually(launches_in(METRICS) == 0);
    write_file(METRICS, "mine 1\n");
    cr_assert_str_eq(last_metrics(), "mine 1\n");
    assert_count(launches_in("m-2.prom"), 0);
}

static void launch_three(void)
{
    for (int i = 0; i < 3; i++) {
        launch("child", US);
    }
}

static void do_nothing(void)
{
}

static void run_a_program(void)
{
    start_metrics(NEVER, "");
    launch_three();
}

Test(file, exit_writes_it_and_the_next_run_takes_it_over)
{
    assert_count(run_forked(run_a_program), 0);
    assert_count(launches_in(METRICS), 3);
    start_metrics(NEVER, "");
    launch("k", US);
    assert_count(sum_of(last_metrics(), "launches_total", ""), 1);
    assert_count(count_files("*"), 1);
}

Test(file, each_child_that_works_counts_its_own_work_in_a_file_of_its_own)
{
    start_metrics(NEVER, "");
    assert_eventually(launches_in(METRICS) == 0);
    launch("parent", US);
    assert_count(run_forked(do_nothing), 0);
    assert_count(run_forked(launch_three), 0);
    assert_count(run_forked(launch_three), 0);
    assert_count(sum_of(last_metrics(), "launches_total", "process=\"m\""), 1);
    assert_count(count_files("*"), 3);
    for (int number = 2; number <= 3; number++) {
        const char *text = read_file(text_of("m-%d.prom", number), NULL);
        assert_count(sum_of(text, "launches_total", text_of("process=\"m-%d\"", number)), 3);
        assert_count(sum_of(text, "kernel_launches_total", ""), 3);
    }
}

Test(file, it_can_be_moved_and_turned_off_while_the_program_runs)
{
    start_metrics(1, "");
    launch("k", US);
    assert_eventually(launches_in(METRICS) == 1);
    assert_ok(gprof_configure_json("{\"metrics\": {\"file\": \"other.prom\"}}"));
    assert_eventually(launches_in("other.prom") == 1);
    assert_count(sum_of(read_file(METRICS, NULL), "running", ""), 0);
    assert_ok(gprof_configure_json("{\"metrics\": {\"file\": null}}"));
    cr_assert_not(launch("k", US));
    assert_ok(gprof_shutdown());
    assert_count(launches_in("other.prom"), 1);
}

Test(file, a_folder_is_refused)
{
    cr_assert_eq(gprof_configure_json("{\"metrics\": {\"file\": \".\"}}"), GPROF_ERROR_CONFIG);
    assert_contains(gprof_last_error(), "is a folder");
}
