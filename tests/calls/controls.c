/* The keys under "api", on PoCL. */
#include "calls/decoded.h"
#include "opencl/fixture.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

SCRATCH_SUITE(controls);

static cl_fixture cl;

static gprof_status configure(const char *api)
{
    return gprof_configure_json(text_of("{\"output\": \"t.gprof\", \"api\": {%s}}", api));
}

static void start(const char *api)
{
    assert_ok(configure(api));
    cl = cl_open();
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_API));
}

static call_list *finish(void)
{
    assert_ok(gprof_shutdown());
    return read_calls("t.gprof");
}

static const gprof_record *note(const char *code, size_t index)
{
    return find_record(read_trace("t.gprof"), GPROF_RECORD_NOTE, code, index);
}

static void make_four_calls(void)
{
    cl_uint count = 0;
    CL_OK(clFlush(cl.queue));
    CL_OK(clFinish(cl.queue));
    CL_OK(clGetContextInfo(cl.context, CL_CONTEXT_NUM_DEVICES, sizeof count, &count, NULL));
    CL_OK(clGetDeviceInfo(cl.device, CL_DEVICE_VENDOR_ID, sizeof count, &count, NULL));
}

static const char *names_of(const call_list *calls)
{
    const char *names = "";
    for (size_t i = 0; i < calls->count; i++) {
        names = text_of("%s%s%s", names, i > 0 ? " " : "", calls->items[i].name);
    }
    return names;
}

static void poll_event(cl_event event, int times)
{
    for (int i = 0; i < times; i++) {
        cl_int state = 0;
        CL_OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    }
}

Test(controls, exclude_beats_include)
{
    start("\"include\": [\"clGet*\", \"CLFINISH\"], \"exclude\": \"clGetDevice*\"");
    make_four_calls();
    cr_assert_str_eq(names_of(finish()), "clFinish clGetContextInfo");
    assert_contains(note("api_exclude", 0)->detail, "clGetDevice*");
    cr_assert(end_of(read_trace("t.gprof"))->complete);
}

Test(controls, a_filter_changes_while_running)
{
    start("\"exclude\": \"clGet*\"");
    make_four_calls();
    assert_ok(configure("\"exclude\": \"clF*\""));
    make_four_calls();
    cr_assert_str_eq(names_of(finish()), "clFlush clFinish clGetContextInfo clGetDeviceInfo");
}

static char warning[512];

static void keep_warning(gprof_log_level level, const char *message, void *user)
{
    (void)user;
    if (level == GPROF_LOG_WARNING) {
        snprintf(warning, sizeof warning, "%s", message);
    }
}

Test(controls, a_name_that_matches_nothing_gets_a_warning)
{
    gprof_set_log_callback(keep_warning, NULL);
    start("\"exclude\": [\"clFinnish\", \"clFlush\"]");
    assert_contains(warning, "\"clFinnish\" matches no function. The nearest name is clFinish.");
    make_four_calls();
    assert_count(finish()->count, 3);
    assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_NOTE, "api_filter_unmatched"),
                 1);
}

Test(controls, a_filter_file_as_people_save_it)
{
    static const char *const files[] = {
        "clFlush\nclGet*\n",
        "\357\273\277clFlush\r\nclGet*",
        "clFlush\rclGet*\r",
        "# not clFinish\n\n  clFlush \t\nclGet*\xc2\xa0 // nor clFinish\n",
        "\"clFlush\",,\n\"clGet*\";\nclFlush()\n",
    };
    start("");
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        write_file(text_of("%zu.txt", i), files[i]);
        assert_ok(configure(text_of("\"filter_file\": \"%zu.txt\"", i)));
        make_four_calls();
    }
    cr_assert_str_eq(names_of(finish()), "clFinish clFinish clFinish clFinish clFinish");
    assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_NOTE, "api_filter_unmatched"),
                 0);
}

Test(controls, a_bad_filter_file_is_refused_with_its_cause)
{
    cr_assert_eq(configure("\"filter_file\": \"absent.txt\""), GPROF_ERROR_IO);
    assert_contains(gprof_last_error(), "absent.txt");
    cr_assert_eq(
        run("printf '\\377\\376c\\0l\\0' > wide.txt; seq -f 'clName%%g' 9999 > many.txt").status,
        0);
    cr_assert_eq(configure("\"filter_file\": \"wide.txt\""), GPROF_ERROR_CONFIG);
    assert_contains(gprof_last_error(), "UTF-16");
    cr_assert_eq(configure("\"filter_file\": \"many.txt\""), GPROF_ERROR_LIMIT);
    assert_contains(gprof_last_error(), "16 KiB");
}

static void *flush_often(void *unused)
{
    for (int i = 0; i < 500; i++) {
        CL_OK(clFlush(cl.queue));
    }
    return unused;
}

Test(controls, the_cap_is_exact_over_all_threads_and_leaves_a_gap)
{
    start("\"max_calls\": 700");
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) {
        cr_assert_eq(pthread_create(&threads[i], NULL, flush_often, NULL), 0);
    }
    for (size_t i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_count(finish()->count, 700);
    cr_assert(note("api_max_calls", 0)->flags & GPROF_FLAG_GAP);
    cr_assert_not(end_of(read_trace("t.gprof"))->complete);
}

Test(controls, filtered_paused_and_collapsed_calls_do_not_count_towards_the_cap)
{
    start("\"max_calls\": 3, \"exclude\": \"clFlush\"");
    flush_often(NULL);
    poll_event(clCreateUserEvent(cl.context, NULL), 100);
    gprof_pause();
    make_four_calls();
    gprof_resume();
    CL_OK(clFinish(cl.queue));
    cr_assert_str_eq(names_of(finish()), "clCreateUserEvent clGetEventInfo clFinish");
    cr_assert(end_of(read_trace("t.gprof"))->complete);
}

Test(controls, identical_polls_collapse_until_anything_differs)
{
    start("");
    cl_event event = clCreateUserEvent(cl.context, NULL);
    cl_event other = clCreateUserEvent(cl.context, NULL);
    poll_event(event, 1);
    usleep(20000);
    poll_event(event, 99);
    poll_event(other, 2);
    CL_OK(clFlush(cl.queue));
    poll_event(other, 3);
    gprof_pause();
    CL_OK(clSetUserEventStatus(event, CL_COMPLETE));
    poll_event(other, 1000);
    gprof_resume();
    poll_event(other, 4);
    assert_ok(configure("\"exclude\": \"clSetUserEventStatus\""));
    poll_event(other, 5);
    CL_OK(clSetUserEventStatus(other, CL_COMPLETE));
    poll_event(other, 6);

    const call_list *calls = finish();
    const uint64_t counts[] = {100, 2, 3, 4, 5, 6};
    assert_count(count_calls(calls, "clGetEventInfo"), 6);
    for (size_t i = 0; i < 6; i++) {
        assert_count(find_call(calls, "clGetEventInfo", i)->record.count, counts[i]);
    }
    const gprof_record *first = &find_call(calls, "clGetEventInfo", 0)->record;
    cr_assert_geq(first->end_ns - first->start_ns, 19000000);
    assert_contains(find_call(calls, "clGetEventInfo", 5)->arguments, "param_value=CL_COMPLETE");
}

Test(controls, collapsing_can_be_turned_off)
{
    start("\"collapse_polls\": false");
    poll_event(clCreateUserEvent(cl.context, NULL), 50);
    assert_count(count_calls(finish(), "clGetEventInfo"), 50);
}

static uint64_t count_polls(const call_list *calls)
{
    uint64_t count = 0;
    for (size_t i = 0; i < calls->count; i++) {
        count +=
            strcmp(calls->items[i].name, "clGetEventInfo") == 0 ? calls->items[i].record.count : 0;
    }
    return count;
}

Test(controls, a_flush_delivers_a_pending_run)
{
    static call_list live;
    start("");
    const gprof_sink sink = {.size = sizeof sink, .write = decode_calls, .user = &live};
    assert_ok(gprof_add_sink(&sink, NULL));
    cl_event event = clCreateUserEvent(cl.context, NULL);
    poll_event(event, 300);
    assert_ok(gprof_flush());
    assert_count(count_polls(&live), 300);
    poll_event(event, 200);
    assert_count(count_polls(finish()), 500);
    assert_count(count_polls(&live), 500);
}

Test(controls, a_pending_run_survives_a_kill)
{
    const ran killed =
        run(GPROFCTL " run -o t.gprof --profiling api -- " HOST("calls_scenes") " die-polling");
    cr_assert_eq(killed.status, 137, "%s", killed.err);
    assert_count(count_polls(read_calls("t.gprof")), 5000);
}

Test(controls, ids_outlast_reused_addresses_and_pauses)
{
    enum {
        BUFFERS = 500
    };
    assert_ok(configure("\"exclude\": \"clCreate*\""));
    cl = cl_open();
    cl_kernel early = cl_stock_kernel(&cl, "add");
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_API));
    for (int i = 0; i < BUFFERS; i++) {
        CL_OK(clReleaseMemObject(cl_new_buffer(&cl, 64, NULL)));
    }
    gprof_pause();
    CL_OK(clReleaseKernel(early));
    cl_kernel hidden = cl_stock_kernel(&cl, "empty");
    gprof_resume();
    CL_OK(clRetainKernel(hidden));

    const call_list *calls = finish();
    bool reused = false;
    for (size_t i = 1; i < BUFFERS; i++) {
        const decoded *call = find_call(calls, "clReleaseMemObject", i);
        const decoded *last = find_call(calls, "clReleaseMemObject", i - 1);
        cr_assert_gt(json_at(call->objects, "memobj")->valueint,
                     json_at(last->objects, "memobj")->valueint);
        for (size_t j = 0; j < i && !reused; j++) {
            last = find_call(calls, "clReleaseMemObject", j);
            reused = strcmp(call->arguments, last->arguments) == 0;
        }
    }
#ifndef __SANITIZE_ADDRESS__
    cr_assert(reused);
#endif

    const records *all = read_trace("t.gprof");
    const gprof_record *made = find_record(all, GPROF_RECORD_OBJECT, "kernel", 0);
    const gprof_record *gone = find_record(all, GPROF_RECORD_OBJECT, "kernel", 1);
    const gprof_record *later = find_record(all, GPROF_RECORD_OBJECT, "kernel", 2);
    assert_count(count_records(all, GPROF_RECORD_OBJECT, "kernel"), 3);
    cr_assert_str_eq(made->detail, "add");
    cr_assert(gone->object.id == made->object.id && (gone->flags & GPROF_FLAG_DESTROYED));
    cr_assert_str_eq(later->detail, "empty");
    assert_count(json_at(find_call(calls, "clRetainKernel", 0)->objects, "kernel")->valueint,
                 later->object.id);
}

Test(controls, stacks_give_function_file_and_line_when_read)
{
    const ran host =
        run(GPROFCTL " run -o t.gprof --profiling api --stacks -- " HOST("calls_scenes") " train");
    cr_assert_eq(host.status, 0, "%s", host.err);
    const ran line =
        run(GPROFCTL " export t.gprof --format jsonl | grep -m1 '\"clEnqueueNDRangeKernel\"'");
    const cJSON *frame = NULL;
    cJSON_ArrayForEach(frame, json_at(parse_json(line.out), "stack"))
    {
        cr_assert_null(strstr(json_at(frame, "module")->valuestring, "libgprof"));
        if (strstr(json_at(frame, "module")->valuestring, "calls_scenes")) {
            break;
        }
    }
    cr_assert(frame, "%s", line.out);
    cr_assert_str_eq(json_at(frame, "function")->valuestring, "train");
    assert_contains(json_at(frame, "file")->valuestring, "scenes.c");
    assert_count(json_at(frame, "line")->valueint, strtol(host.out, NULL, 10));
    assert_contains(run("readelf -n " HOST("calls_scenes")).out,
                    json_at(frame, "build_id")->valuestring);
}

Test(controls, a_rebuilt_module_gives_no_wrong_symbols)
{
    cr_assert_eq(
        run("cp " HOST(
                "calls_scenes") " program && LD_LIBRARY_PATH=" GPROF_BUILD_DIR "/lib " GPROFCTL
                                " run -o t.gprof --profiling api --stacks -- ./program train")
            .status,
        0);
    const char *export =
        GPROFCTL " export t.gprof --format jsonl | grep -m1 clEnqueueNDRangeKernel";
    assert_contains(run("%s", export).out, "scenes.c");
    cr_assert_eq(run("cp " HOST("calls_every_function") " program").status, 0);
    const char *after = run("%s", export).out;
    assert_contains(after, "/program\"");
    cr_assert_null(strstr(after, "tests/"), "%s", after);
}

Test(controls, cpu_counters_follow_the_work_inside_a_call)
{
    enum {
        BYTES = 16 << 20
    };
    start("\"cpu_counters\": true, \"stacks\": true");
    /* Untouched pages, which the driver copies inside the call. */
    void *pages = mmap(NULL, BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(pages != MAP_FAILED);
    madvise(pages, BYTES, MADV_NOHUGEPAGE);
    cl_new_buffer(&cl, BYTES, pages);
    for (int i = 0; i < 2; i++) {
        errno = EDOM;
        clRetainContext(cl.context);
        cr_assert_eq(errno, EDOM);
    }

    const call_list *calls = finish();
    const decoded *heavy = find_call(calls, "clCreateBuffer", 0);
    const char *counter = cJSON_HasObjectItem(heavy->cpu, "cycles") ? "cycles" : "page_faults";
    const double light = json_at(find_call(calls, "clRetainContext", 1)->cpu, counter)->valuedouble;
    cr_assert_gt(json_at(heavy->cpu, counter)->valuedouble, 10 * light + 1000);
    assert_contains(heavy->arguments, "size=16777216");
    cr_assert_gt(heavy->stack_depth, 1);
}

Test(controls, by_default_a_call_has_no_stack_or_counters_and_takes_at_most_16_bytes)
{
    start("");
    cl_kernel kernel = cl_stock_kernel(&cl, "spin");
    cl_mem buffers[] = {cl_new_buffer(&cl, 64, NULL), cl_new_buffer(&cl, 64, NULL)};
    static call_list first;
    uint64_t id = 0;
    const gprof_sink sink = {.size = sizeof sink, .write = decode_calls, .user = &first};
    assert_ok(gprof_add_sink(&sink, &id));
    CL_OK(clFlush(cl.queue));
    assert_ok(gprof_remove_sink(id));
    cr_assert(find_call(&first, "clFlush", 0)->stack_depth == 0 &&
              !find_call(&first, "clFlush", 0)->cpu);

    for (int i = 0; i < 100000; i++) {
        CL_SET(kernel, 0, buffers[i % 2]);
        CL_SET(kernel, 1, i);
    }
    assert_ok(gprof_shutdown());
    struct stat file;
    cr_assert_eq(stat("t.gprof", &file), 0);
    cr_assert_leq(file.st_size, 16 * 200000);
    cr_assert_geq(count_records(read_trace("t.gprof"), GPROF_RECORD_API, "clSetKernelArg"), 200000);
}
