/* Somebody truncates, replaces or freezes gprof's files while the host records. */
#include "storage.h"

#include <errno.h>
#include <fcntl.h>

CORE_SUITE(truncation);

Test(truncation, an_emptied_trace_has_every_later_record_and_its_names)
{
    run_for(0, STORAGE "open t.gprof ranges 700 flush shell ': > t.gprof' ranges 9000");
    const records *all = read_trace("t.gprof");
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 9000);
    assert_count(end_of(all)->gaps, 1);
    find_record(all, GPROF_RECORD_NOTE, "truncated", 0);
    cr_assert(end_of(all)->closed);
}

Test(truncation, they_survive_a_kill_too)
{
    run_for(KILLED, STORAGE "open t.gprof ranges 700 flush shell ': > t.gprof' ranges 5 flush "
                            "ranges 20 die");
    assert_count(work_in("t.gprof"), 25);
}

Test(truncation, a_file_that_was_overwritten_is_left_and_a_sibling_goes_on)
{
    run_for(0, STORAGE "open t.gprof ranges 700 flush shell 'echo mine > t.gprof' ranges 30");
    cr_assert_str_eq(read_file("t.gprof", NULL), "mine\n");
    run_for(0, "mv t-*.gprof sibling.gprof");
    assert_count(work_in("sibling.gprof"), 30);
}

Test(truncation, files_that_took_our_names_are_not_removed)
{
    run_for(0, STORAGE "open t.gprof shell 'for f in t.gprof t.gprof.rings; do echo mine > new; "
                       "mv -f new $f; done'");
    cr_assert_str_eq(run("cat t.gprof t.gprof.rings").out, "mine\nmine\n");
}

static void need_leases(void)
{
    write_file("probe", "");
    const int fd = open("probe", O_RDWR | O_CLOEXEC);
    const bool has_leases = fcntl(fd, F_SETLEASE, F_WRLCK) == 0;
    close(fd);
    unlink("probe");
    if (!has_leases) {
        cr_skip_test("this file system has no leases");
    }
}

Test(truncation, truncating_the_rings_costs_neither_the_host_nor_a_record)
{
    need_leases();
    run_for(KILLED,
            STORAGE "open t.gprof config '{\"recording\": {\"flush_ms\": 3600000}}' "
                    "names 9000 ranges 50 shell '"
                    "chmod u+w *.rings; cp *.rings copy; chmod u+w *.rings; : > t.gprof.rings' "
                    "ranges 25 die");
    const records *all = read_trace("t.gprof");
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 75);
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), 9075);
    assert_count(end_of(all)->gaps, 1);
}

Test(truncation, the_rings_are_guarded_from_their_first_moment)
{
    need_leases();
    start_with(GPROF_PROFILING_HOST, NULL);
    cr_assert_eq(open(TRACE ".rings", O_RDONLY | O_NONBLOCK | O_CLOEXEC), -1);
    cr_assert_eq(errno, EWOULDBLOCK);
}

/* The drain has gone to sleep once it waits for a signal. Without /proc's word on that, it has had
 * the time to. */
Test(truncation, nor_does_it_while_the_switches_are_off)
{
    need_leases();
    run_for(KILLED,
            STORAGE "open t.gprof ranges 50 off '"
                    "for i in $(seq 40); do grep -q sigtimedwait /proc/$PPID/task/*/wchan "
                    "&& break; sleep 0.05; done; "
                    "chmod u+w *.rings; timeout 30 sh -c \": > t.gprof.rings\" || touch late' "
                    "ranges 25 die");
    assert_count(work_in("t.gprof"), 75);
    assert_count(count_files("late"), 0);
}

static _Atomic bool stop;
static _Atomic uint64_t made;

static void *record_until_stopped(void *unused)
{
    for (; !stop; usleep(200)) {
        make_ranges(100);
        made += 100;
    }
    return unused;
}

Test(truncation, threads_that_record_while_the_rings_move_lose_nothing)
{
    need_leases();
    start_with(GPROF_PROFILING_HOST, "{\"recording\": {\"flush_ms\": 2, \"wait_ms\": 60000}}");
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++) {
        pthread_create(&threads[i], NULL, record_until_stopped, NULL);
    }
    run_for(0, "for i in $(seq 20); do chmod u+w " TRACE ".rings; : > " TRACE ".rings; done");
    stop = true;
    for (size_t i = 0; i < 3; i++) {
        pthread_join(threads[i], NULL);
    }
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), made);
    cr_assert(end_of(all)->complete);
    assert_count(count_files("*"), 1);
}

Test(truncation, a_live_trace_reads_whole_and_says_that_it_is_live)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    for (size_t i = 1; i <= 2; i++) {
        make_ranges(40);
        const records *all = read_trace(TRACE);
        assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 40 * i);
        assert_contains(find_record(all, GPROF_RECORD_NOTE, "not_closed", 0)->detail, "still");
    }
}

Test(truncation, rings_in_another_folder_are_found_after_a_kill_and_folded)
{
    const char *host = STORAGE "config '{\"recording\": {\"rings_directory\": \"away\"}}' "
                               "open t.gprof ranges 40 die";
    run_for(KILLED, "%s", host);
    assert_count(count_files("away/t.gprof.rings"), 1);
    run_for(0, "mkdir moved && mv t.gprof moved/u.gprof");
    assert_count(work_in("moved/u.gprof"), 40);

    run_for(KILLED, RUN "-o t.gprof %s", host);
    assert_count(count_files("away/*") + count_files("*.rings"), 1);
    assert_count(work_in("t.gprof"), 40);
}

static void need_disk_in_a_file(void)
{
    if (run("mkdir disk && truncate -s 16M image && mkfs.ext4 -q image && "
            "unshare -m mount -o loop image disk")
            .status != 0) {
        cr_skip_test("this machine allows no file system in a file");
    }
}

Test(truncation, a_trace_whose_rings_were_frozen_doubts_its_times)
{
    need_disk_in_a_file();
    write_file("script", "mount -o loop image disk || exit\n" STORAGE
                         "open disk/t.gprof ranges 1 shell 'fsfreeze -f disk; "
                         "(sleep 2.5; fsfreeze -u disk) &' ranges 1\n"
                         "cp disk/t.gprof .\n");
    run_for(0, "unshare -m sh script");
    assert_count(work_in("t.gprof"), 2);
    const gprof_record *note =
        find_record(read_trace("t.gprof"), GPROF_RECORD_NOTE, "disk_stalled", 0);
    cr_assert(note->flags & GPROF_FLAG_GAP);
}

/* The host thaws the disk itself, so it would never end if a range waited for it. */
Test(truncation, with_the_rings_elsewhere_no_range_waits_for_a_frozen_disk)
{
    need_disk_in_a_file();
    write_file("script",
               "mount -o loop image disk || exit\n"
               "(sleep 60 && touch waited && fsfreeze -u disk) > /dev/null 2>&1 &\n" STORAGE
               "config '{\"recording\": {\"rings_directory\": \"away\"}}' open disk/t.gprof "
               "ranges 1 flush shell 'fsfreeze -f disk' names 9000 ranges 50000 "
               "shell 'fsfreeze -u disk'\n"
               "kill $! $(cat /proc/$!/task/*/children); cp disk/t.gprof .\n");
    run_for(0, "unshare -m sh script");
    assert_count(count_files("waited"), 0);
    assert_count(work_in("t.gprof"), 50001);
}
