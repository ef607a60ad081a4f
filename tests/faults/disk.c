/* A disk that is full, and a folder that goes away. */
#include "support/support.h"

#include <string.h>

SCRATCH_SUITE(disk);

#define FILL HOST("faults_fill")

enum {
    RANGES = 100000
};

/* The disk is a tmpfs in a mount namespace of the test's own. Its traces are copied out. */
static ran on_a_disk_of(const char *size, const char *command)
{
    run("mkdir disk");
    if (run("unshare -rm mount -t tmpfs none disk").status != 0) {
        cr_skip_test("this machine allows no mount namespace");
    }
    write_file("script", text_of("mount -t tmpfs -o size=%s none disk && %s && "
                                 "find disk -name '*.gprof*' -exec cp {} . ';'",
                                 size, command));
    const ran host = run("unshare -rm sh script");
    cr_assert_eq(host.status, 0, "%s", host.err);
    return host;
}

Test(disk, full_at_the_start_is_an_error_that_leaves_nothing)
{
    const ran host = on_a_disk_of("64k", FILL " disk/t.gprof");
    assert_contains(host.out, text_of("%d 0 ", GPROF_ERROR_IO));
    assert_contains(host.out, "No space left");
    assert_count(count_files("t.gprof*"), 0);
}

Test(disk, full_mid_run_loses_records_and_counts_them)
{
    const ran host = on_a_disk_of("8m", FILL " disk/t.gprof 'cat /dev/zero >disk/ballast'");
    assert_contains(host.out, text_of("0 %d ", GPROF_ERROR_IO));
    const records *all = read_trace("t.gprof");
    cr_assert_not(end_of(all)->complete);
    cr_assert_geq(count_records(all, GPROF_RECORD_RANGE, NULL), RANGES / 2);
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL) + end_of(all)->lost, RANGES);
}

Test(disk, a_removed_folder_is_told_to_the_host)
{
    const ran host = run(FILL " out/t.gprof 'rm -r out'");
    assert_count(host.status, 0);
    assert_contains(host.out, text_of("0 %d ", GPROF_ERROR_IO));
    assert_contains(host.out, "out/t.gprof");
}

/* What is free after `command`, in KiB. */
static long free_after(const char *size, const char *command)
{
    on_a_disk_of(size, text_of("%s > said && df -k --output=avail disk | tail -1 > free", command));
    return strtol(read_file("free", NULL), NULL, 10);
}

Test(disk, a_trace_stops_at_the_reserve_and_says_so)
{
    const long left = free_after("8m", "head -c 6800K /dev/zero > disk/other && " HOST(
                                           "storage_host") " open disk/t.gprof noise 200000 close");
    cr_assert_geq(left, 1024 - 4);
    assert_contains(read_file("said", NULL), "reserve");
    const records *all = read_trace("t.gprof");
    find_record(all, GPROF_RECORD_NOTE, "disk_full", 0);
    cr_assert_gt(count_records(all, GPROF_RECORD_MARK, NULL), 0);
    assert_count(count_records(all, GPROF_RECORD_MARK, NULL) + end_of(all)->lost, 200000);
}

Test(disk, a_file_sink_stops_there_too)
{
    cr_assert_geq(free_after("2m", HOST("storage_host") " open t.gprof sink disk/t.jsonl "
                                                        "noise 50000 flush"),
                  256);
    assert_contains(read_file("said", NULL), "disk/t.jsonl: No space left");
}

Test(disk, rings_that_cannot_grow_on_a_full_disk_do_the_host_no_harm)
{
    on_a_disk_of("4m",
                 HOST("storage_host") " open disk/t.gprof ranges 1 flush shell "
                                      "'cat /dev/zero > disk/ballast' names 20000 threads 8 close");
    const records *all = read_trace("t.gprof");
    cr_assert_gt(end_of(all)->lost, 0);
}
