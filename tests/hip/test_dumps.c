/* The dumps, where HIP keeps arguments on the device or a kernel waits for the host. */
#include "checks.h"

#include <glob.h>

SCRATCH_SUITE(dumps);

static const cJSON *only_manifest(void)
{
    glob_t found;
    cr_assert_eq(glob("gprof-dumps/*/manifest.json", 0, NULL, &found), 0);
    assert_count(found.gl_pathc, 1);
    const cJSON *manifest = parse_json(read_file(found.gl_pathv[0], NULL));
    globfree(&found);
    return manifest;
}

Test(dumps, of_a_fault_have_arguments_from_device_memory)
{
    NEED_HIP(5)
    const ran result =
        run_profiled("HIP_FORCE_DEV_KERNARG=1", "--dump lite_exception", "hip_scenes fault");
    cr_assert_neq(result.status, 0);
    const char *text = keep(cJSON_PrintUnformatted(only_manifest()));
    assert_contains(text, "\"0x12345000\"");
    assert_contains(text, "00002040"); /* the bytes of 2.5f */
}

static void assert_only_the_last_launch_was_dumped(const records *all, const char *cause)
{
    assert_count(count_records(all, GPROF_RECORD_DUMP, NULL), 1);
    assert_count(find_record(all, GPROF_RECORD_DUMP, "scale", 0)->correlation,
                 find_record(all, GPROF_RECORD_KERNEL, "scale", 1)->correlation);
    assert_contains(find_record(all, GPROF_RECORD_NOTE, "dump_unchecked", 0)->detail, cause);
}

Test(dumps, do_not_wait_behind_a_stream_that_waits_for_a_value)
{
    NEED_HIP(5)
    const records *all = profile("", "--dump data,overflow,exception", "hip_scenes wait_value");
    assert_count(count_records(all, GPROF_RECORD_KERNEL, NULL), 2);
    assert_only_the_last_launch_was_dumped(all, "yet to release");
}

Test(dumps, give_up_on_a_kernel_that_waits_for_the_host)
{
    NEED_HIP(5)
    const records *all = profile("", "--dump data --set dumps.wait_ms=1500", "hip_scenes poll");
    assert_only_the_last_launch_was_dumped(all, "dumps.wait_ms");
}

Test(dumps, check_each_kernel_of_a_graph)
{
    NEED_HIP(6)
    const records *all = profile("", "--dump data,overflow", "hip_scenes graph_overflow");
    assert_count(count_files("gprof-dumps/*-data-scale-*"), 6);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "dump_unchecked"), 0);
    assert_count(find_record(all, GPROF_RECORD_OVERFLOW, "scale", 0)->correlation,
                 find_record(all, GPROF_RECORD_KERNEL, "scale", 1)->correlation);
    assert_contains(run(GPROFCTL " diff gprof-dumps gprof-dumps").out, "6 launches agree");
}
