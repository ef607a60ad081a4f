/* `export --format atp` of OpenCL traces. */
#include "calls/atp_parser.h"
#include "calls/decoded.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

SCRATCH_SUITE(atp);

#define ALL "--profiling api,device,host,training_trace"

static ran record(const char *flags, const char *program)
{
    const ran host = run(GPROFCTL " run -o t.gprof %s -- %s", flags, program);
    cr_assert_eq(host.status, 0, "%s", host.err);
    return host;
}

static atp_file export(const char *traces)
{
    const ran result =
        run(GPROFCTL " export %s --format atp -o t.atp && iconv -f UTF-8 -t UTF-8 t.atp", traces);
    cr_assert_eq(result.status, 0, "%s", result.err);
    return parse_atp(result.out);
}

Test(atp, every_function_parses_with_all_its_arguments)
{
    record(ALL " --stacks", HOST("calls_every_function"));
    const atp_file file = export("t.gprof");
    const call_list *calls = read_calls("t.gprof");
    assert_count(file.call_count, calls->count);
    size_t timed = 0;
    for (size_t i = 0; i < calls->count; i++) {
        const cJSON *arguments = calls->items[i].json;
        cr_assert_str_eq(file.calls[i].name, calls->items[i].name);
        assert_count(file.calls[i].arguments.count,
                     cJSON_GetArraySize(arguments) - cJSON_HasObjectItem(arguments, "build_log"));
        assert_count(atp_number(file.calls[i].times.items[2]), calls->items[i].record.start_ns);
        timed += file.calls[i].times.count > 4;
    }
    cr_assert_geq(timed, 25);
}

Test(atp, an_enqueue_carries_its_command)
{
    record(ALL, HOST("calls_scenes") " train");
    const atp_file file = export("t.gprof");
    const gprof_record *kernel = find_record(read_trace("t.gprof"), GPROF_RECORD_KERNEL, "add", 0);
    const atp_call *launch = find_atp_call(&file, "clEnqueueNDRangeKernel", 0);
    const char *const *field = launch->times.items;
    assert_count(launch->times.count, 19);
    cr_assert_str_eq(launch->returned, "CL_SUCCESS");
    cr_assert_str_eq(launch->arguments.items[4], "[1024]");
    cr_assert_str_eq(field[0], "66");
    cr_assert_str_eq(field[5], "CL_COMMAND_NDRANGE_KERNEL");
    assert_count(atp_number(field[8]), kernel->start_ns);
    assert_count(atp_number(field[9]), kernel->end_ns);
    cr_assert_str_eq(field[11], launch->arguments.items[0]);
    cr_assert_str_eq(field[13], find_atp_call(&file, "clCreateContext", 0)->returned);
    cr_assert_str_eq(field[14], "CPU_Device");
    cr_assert_str_eq(field[15], launch->arguments.items[1]);
    cr_assert_str_eq(text_of("%s %s %s", field[16], field[17], field[18]), "add {1024} {64}");
    cr_assert_str_eq(find_atp_call(&file, "clEnqueueNDRangeKernel", 1)->times.items[18], "{NULL}");
    cr_assert_str_eq(find_atp_call(&file, "clEnqueueWriteBuffer", 1)->times.items[15], "4096");

    const atp_call *refused = find_atp_call(&file, "clEnqueueReadBuffer", 0);
    cr_assert_str_eq(refused->returned, "CL_INVALID_VALUE");
    assert_count(refused->times.count, 4);
    cr_assert_str_eq(find_atp_call(&file, "clSVMFree", 0)->returned, "");
    cr_assert_str_eq(find_atp_call(&file, "clCreateUserEvent", 0)->arguments.items[1],
                     "[CL_SUCCESS]");
    assert_count(find_atp_call(&file, "clGetEventInfo", 0)->repeats, 40);
    cr_assert_neq(find_atp_call(&file, "clFlush", 2)->tid, launch->tid);
    assert_contains(find_atp_call(&file, "clCreateProgramWithSource", 0)->arguments.items[2],
                    "[\"\\x2f\\x2a \\x28a\\x3bb\\x29 \\\"\\\\\\\" ");
    assert_contains(file.header, "\nApplicationArgs=…\n");
    assert_contains(file.header, " Platform Name = Portable Computing Language\n");
    assert_contains(file.header, "\nTraceComplete=True\n");
}

Test(atp, markers_nest_and_stacks_name_the_call_site)
{
    const ran host = record(ALL " --stacks", HOST("calls_scenes") " train");
    const atp_file file = export("t.gprof");
    const char *const names[] = {"step&nbsp;1", "layer&nbsp;one\\u000a=====x=====", "(unnamed)"};
    assert_count(file.marker_count, 6);
    for (size_t depth = 0; depth < 3; depth++) {
        cr_assert_str_eq(file.markers[3 + depth].name, names[depth]);
        assert_count(file.markers[3 + depth].depth, depth);
    }
    const gprof_record *step = find_record(read_trace("t.gprof"), GPROF_RECORD_STEP, NULL, 1);
    assert_count(file.markers[3].start_ns, step->start_ns);
    assert_count(file.markers[3].end_ns, step->end_ns);

    const atp_fields *site = &find_atp_call(&file, "clEnqueueNDRangeKernel", 0)->stack;
    assert_count(site->count, 4);
    cr_assert_str_eq(site->items[1], "train");
    assert_count(atp_number(site->items[2]), strtol(host.out, NULL, 10));
}

Test(atp, the_header_says_what_is_missing)
{
    record("--profiling api --exclude 'clF*sh' --max-calls 12", HOST("calls_scenes") " train");
    const atp_file file = export("t.gprof");
    assert_count(file.call_count, 12);
    assert_contains(file.header, "\nCLExcludedAPIs=clFlush,clFinish\n");
    assert_contains(file.header, "\nTraceGap=The cap of 12 calls");
    assert_contains(file.header, "\nTraceComplete=False\n");
}

Test(atp, two_traces_keep_their_own_commands)
{
    record(ALL, HOST("calls_scenes") " train");
    cr_assert_eq(rename("t.gprof", "first.gprof"), 0);
    record(ALL, HOST("calls_scenes") " train");
    const atp_file file = export("first.gprof t.gprof");
    for (size_t i = 0; i < 4; i++) {
        const atp_fields *times = &find_atp_call(&file, "clEnqueueNDRangeKernel", i)->times;
        assert_count(times->count, 19);
        cr_assert(atp_number(times->items[2]) <= atp_number(times->items[6]) + 1000000 &&
                  atp_number(times->items[6]) <= atp_number(times->items[3]) + 1000000);
    }
}

Test(atp, a_large_file_is_written_in_little_memory)
{
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("a sanitizer's own memory would be measured");
#endif
    record("--profiling api", HOST("calls_scenes") " storm 400000");
    char *arguments[] = {"gprofctl", "export", "t.gprof", "--format=atp", "-o", "t.atp", NULL};
    pid_t child = 0;
    int status = 0;
    struct rusage usage;
    struct stat file;
    cr_assert_eq(posix_spawn(&child, GPROFCTL, NULL, NULL, arguments, environ), 0);
    cr_assert(wait4(child, &status, 0, &usage) == child && status == 0);
    cr_assert_eq(stat("t.atp", &file), 0);
    cr_assert_lt(usage.ru_maxrss * 1024, file.st_size / 2);
    cr_assert_str_eq(run("grep -c ' clSetKernelArg ' t.atp").out, "800000\n");
    assert_contains(run("grep '= clSetKernelArg' t.atp | sed -n 300001p").out, ";1;4;[0x493e0] )");
}
