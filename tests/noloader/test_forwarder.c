/* `run --opencl-library`, on Oclgrind's library and on one whose handles are numbers. */
#include "noloader/expected.h"

#include <stdio.h>
#include <stdlib.h>

SCRATCH_SUITE(forwarder);

#define OCLGRIND_RT "/usr/lib/oclgrind/liboclgrind-rt.so"
#define NUMBERED HOST("numbered/libOpenCL.so")
#define LINKED HOST("noloader_linked")
#define RUN GPROFCTL " run -o t.gprof --opencl-library v/libOpenCL.so "

/* Makes this the libOpenCL.so that programs find. */
static void use_vendor(const char *library)
{
    if (access(library, R_OK) != 0) {
        cr_skip_test("Oclgrind is not installed");
    }
    cr_assert_eq(run("mkdir v && ln -s %s v/libOpenCL.so", library).status, 0);
    setenv("LD_LIBRARY_PATH", text_of("%s/v", (char *)keep(getcwd(NULL, 0))), 1);
    /* The vendors leak, and one test preloads one before the sanitizer's own library. */
    setenv("ASAN_OPTIONS", "detect_leaks=0:verify_asan_link_order=0", 1);
}

static ran run_well(const char *command)
{
    const ran result = run("%s", command);
    cr_assert_eq(result.status, 0, "%s\n%s", command, result.err);
    return result;
}

static const records *expect_work(const char *command)
{
    assert_contains(run_well(command).out, "20\n");
    const records *all = read_trace("t.gprof");
    expect_no_gap(all);
    assert_count(count_records(all, GPROF_RECORD_KERNEL, "raise"), 20);
    assert_count(count_flagged(all, GPROF_RECORD_KERNEL, GPROF_FLAG_TIMED), 20);
    assert_count(count_records(all, GPROF_RECORD_COPY, NULL), 1);
    return all;
}

/* The vendor's calls to its own functions are not the program's. */
static void expect_only_the_programs_calls(void)
{
    const records *all = expect_work(RUN "--profiling all --stacks -- " LINKED);
    assert_count(count_records(all, GPROF_RECORD_API, "clEnqueueNDRangeKernel"), 20);
    assert_count(count_records(all, GPROF_RECORD_API, NULL), 36);
    const cJSON *report = parse_json(run_well(GPROFCTL " report t.gprof --json").out);
    assert_count(json_at(report, "memory.peak_bytes")->valueint, 128);
    assert_count(json_at(report, "memory.leak_count")->valueint, 0);
    assert_count(json_at(report, "memory.object_count")->valueint, 0);
    assert_contains(run_well(GPROFCTL " export t.gprof --format atp").out,
                    "\nclEnqueueNDRangeKernel\tcl_launch\t");
}

Test(forwarder, a_program_linked_to_oclgrind_is_recorded_exactly)
{
    use_vendor(OCLGRIND_RT);
    expect_only_the_programs_calls();
}

Test(forwarder, so_is_one_whose_handles_are_numbers)
{
    use_vendor(NUMBERED);
    expect_only_the_programs_calls();
}

Test(forwarder, a_value_that_equals_a_handle_is_dumped_as_a_value)
{
    use_vendor(NUMBERED);
    run_well(RUN "--dump data --dump-dir d -- " LINKED);
    const cJSON *manifest =
        parse_json(run_well("cat $(find d -name '*.json' | sort | head -1)").out);
    cr_assert_str_eq(json_at(manifest, "arguments.0.kind")->valuestring, "buffer");
    cr_assert_str_eq(json_at(manifest, "arguments.1.kind")->valuestring, "value");
}

static ran run_ctypes(const char *flags, const char *name)
{
    return run_well(text_of(GPROFCTL " run -o t.gprof --opencl-library " OCLGRIND_RT
                                     " %s -- python3 " GPROF_SOURCE_DIR
                                     "/tests/noloader/hosts/opened.py %s",
                            flags, name));
}

Test(forwarder, ctypes_finds_it_under_each_name_and_on_request_by_a_path)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("Python cannot load a sanitized library");
#endif
    use_vendor(OCLGRIND_RT);
    assert_contains(run_ctypes("", OCLGRIND_RT).err, "add --opencl-redirect");
    const char *const names[] = {"libOpenCL.so", "libOpenCL.so.1", "liboclgrind-rt.so", OCLGRIND_RT,
                                 "v/libOpenCL.so"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        run_ctypes(strchr(names[i], '/') ? "--opencl-redirect" : "", names[i]);
        assert_count(count_flagged(read_trace("t.gprof"), GPROF_RECORD_KERNEL, GPROF_FLAG_TIMED),
                     3);
    }
}

static void expect_same_exports(void)
{
    run_well("nm -DP --defined-only v/libOpenCL.so " GPROF_BUILD_DIR
             "/lib/gprof/libgprof_opencl_forwarder.so | grep -o '^cl[A-Za-z0-9]*' >names");
    const char *bare = run_well(LINKED " exports <names").out;
    assert_contains(bare, "clFinish 1 1\n");
    assert_contains(bare, "clCreateCommandBufferKHR 0 0\n");
    cr_assert_str_eq(run_well(RUN "-- " LINKED " exports <names").out, bare);
    cr_assert_eq(count_files("*.gprof"), 0, "gprof starts only with the first call");
}

Test(forwarder, it_exports_what_oclgrind_does)
{
    use_vendor(OCLGRIND_RT);
    expect_same_exports();
}

Test(forwarder, it_exports_a_vendors_own_functions)
{
    use_vendor(NUMBERED);
    expect_same_exports();
    assert_contains(run_well(RUN "-- " LINKED " exports <names").out, "clOwnFunctionTOY 1 1\n");
}

Test(forwarder, symbol_versions_cause_no_warning_and_a_loader_is_counted_once)
{
    const char *const cases[][2] = {
        {"libOpenCL.so.1", HOST("noloader_loader")},
        {HOST("numbered_apart/libOpenCL.so"), HOST("noloader_versioned")}};
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const ran result = run_well(text_of(GPROFCTL " run -q -o t.gprof --opencl-library %s -- %s",
                                            cases[i][0], cases[i][1]));
        cr_assert_str_eq(result.err, "");
        assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_KERNEL, "raise"), 20);
    }
}

Test(forwarder, it_comes_before_a_programs_rpath_and_serves_a_run_inside_a_run)
{
    use_vendor(NUMBERED);
    expect_work(RUN "-- " HOST("noloader_rpath"));
    expect_work(GPROFCTL " run -o outer.gprof --opencl-library libOpenCL.so -- " RUN "-- " LINKED);
}

Test(forwarder, redirecting_reaches_a_program_that_a_script_leads_to_the_vendor)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("a sanitizer's thread-local storage may not fit under an auditor");
#endif
    use_vendor(NUMBERED);
    expect_work(RUN "--opencl-redirect -- env " HOST("noloader_rpath"));
    expect_work(RUN "--opencl-redirect -- env LD_LIBRARY_PATH=v " LINKED);
    expect_work(RUN "--opencl-redirect -- env LD_PRELOAD=" NUMBERED " " LINKED);
    const ran cleared = run_well(RUN "-q --opencl-redirect -- env -u GPROF_OPENCL_VENDOR " LINKED);
    cr_assert_str_eq(cleared.err, "");
}

Test(forwarder, it_serves_a_program_that_embeds_gprof)
{
    use_vendor(NUMBERED);
    run_well("ln -s libOpenCL.so v/libOpenCL.so.1");
    expect_work(RUN "-- " HOST("noloader_embeds"));

    /* Without it, gprof_init() finds a library that is no ICD, and leaves its handles alone. */
    assert_contains(
        run_well("GPROF_PROFILING=device GPROF_OUTPUT=alone.gprof " HOST("noloader_embeds")).out,
        "\n20\n");
    assert_contains(
        find_record(read_trace("alone.gprof"), GPROF_RECORD_NOTE, "not_attached", 0)->detail,
        "--opencl-library");
}

Test(forwarder, threads_that_race_to_the_first_call_are_all_seen)
{
    use_vendor(NUMBERED);
    run_well(RUN "--profiling api -- " LINKED " race");
    assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_API, "clGetPlatformIDs"), 4);
}

Test(forwarder, a_copy_works_alone_and_passes_calls_through_if_gprof_cannot_start)
{
    use_vendor(NUMBERED);
    run_well("mkdir -p moved/bin moved/lib && cp " GPROFCTL " moved/bin && cp -a " GPROF_BUILD_DIR
             "/lib/gprof " GPROF_BUILD_DIR "/lib/libgprof.so* moved/lib");
    cr_assert_str_eq(run_well("find moved -iname 'libOpenCL*'").out, "");
    run_well("moved/bin/gprofctl run -q --opencl-library v/libOpenCL.so -- "
             "sh -c 'cp -a \"${LD_LIBRARY_PATH%%:*}\" forwarder'");
#define ALONE_RUN "LD_LIBRARY_PATH=forwarder GPROF_PROFILING=device GPROF_OUTPUT=t.gprof "
    expect_work(ALONE_RUN LINKED);
    cr_assert_eq(remove("t.gprof"), 0);
    cr_assert_str_eq(run_well(ALONE_RUN "GPROF_CONFIG=missing.json " LINKED).out, "20\n");
    cr_assert_str_eq(run_well("rm moved/lib/libgprof.so* && " ALONE_RUN LINKED).out, "20\n");
    assert_count(count_files("*.gprof"), 0);
}

Test(forwarder, a_wrong_library_is_refused_before_the_program_runs)
{
    write_file("text.so", "no library");
    const char *const cases[][2] = {{"missing.so", "missing.so: cannot open"},
                                    {"text.so", "text.so: file too short"},
                                    {"libm.so.6", "libm.so.6 has no clGetPlatformIDs"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const ran result = run(GPROFCTL " run --opencl-library %s -- echo ran", cases[i][0]);
        cr_assert(result.status == 2 && !*result.out);
        assert_contains(result.err, cases[i][1]);
    }
}

/* Runs the program with the command line that `advice` gives. */
static void follow(const char *advice)
{
    assert_contains(advice, "gprofctl run --opencl-library '");
    const char *option = strstr(advice, "--opencl-library '");
    expect_work(text_of(GPROFCTL " run -o t.gprof %.*s " LINKED,
                        (int)(strstr(option, "PROGRAM") - option), option));
}

Test(forwarder, run_and_doctor_suggest_a_command_that_works)
{
    cr_assert_null(strstr(run(GPROFCTL " run -- true").err, "--opencl-library '"));
    cr_assert_null(strstr(run(GPROFCTL " doctor").out, "--opencl-library '"));
    use_vendor(NUMBERED);
    run_well("mv v \"it's here\"");
    setenv("LD_LIBRARY_PATH", "it's here", 1);
    follow(run_well(GPROFCTL " run -- " LINKED).err);
    follow(run_well(GPROFCTL " run -- sh -c " LINKED).err);
    follow(run(GPROFCTL " doctor").out);
    run_well("ln -s libOpenCL.so \"it's here/libOpenCL.so.1\"");
    follow(run(GPROFCTL " doctor").out);
    unsetenv("LD_LIBRARY_PATH");
    follow(run_well(GPROFCTL " run -- " HOST("noloader_rpath")).err);
}

Test(forwarder, replays_are_listed_however_the_program_finds_the_functions)
{
    use_vendor(NUMBERED);
    const char *const ways[] = {"dlsym", "default", "address", "platform"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        run_well(text_of(RUN "%s --dump lite_exception --dump-dir d -- " LINKED " replay %s",
                         i % 2 ? "--profiling all" : "", ways[i]));
        expect_replays(read_trace("t.gprof"));
        assert_count(count_files("d/*"), 0);
    }
}
