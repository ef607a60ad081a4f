/* The tree of ranges, against programs whose every range and launch is known. */
#include "truth/stage/program.h"

#include <stdio.h>

SCRATCH_SUITE(tree);

static const char *path_of(const cJSON *row)
{
    const char *text = "";
    const cJSON *name = NULL;
    cJSON_ArrayForEach(name, json_at(row, "path"))
    {
        text = text_of("%s%s%s", text, *text ? "/" : "", name->valuestring);
    }
    return text;
}

static const cJSON *branch(const cJSON *report, const char *path)
{
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, json_at(report, "tree"))
    {
        if (strcmp(path_of(row), path) == 0) {
            return row;
        }
    }
    cr_assert_fail("the tree has no %s", path);
    return NULL;
}

static const cJSON *report_of(void (*script)(const void *), const char *options)
{
    truth_play("a.gprof", NULL, script, NULL);
    return truth_report(text_of("a.gprof %s", options));
}

#define assert_figure(row, member, expected) assert_count(truth_number(row, member), expected)

static uint64_t length_of(truth_interval times)
{
    return times.end_ns - times.start_ns;
}

static bool lies_within(const char *path, const char *outer)
{
    const size_t length = strlen(outer);
    return strncmp(path, outer, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

/* Returns how many ranges the row stands for. */
static uint64_t check_branch(const truth *played, const cJSON *row)
{
    const char *path = path_of(row);
    uint64_t count = 0, total_ns = 0, inner_ns = 0, launches = 0, device_ns = 0, own_ns = 0;
    for (const truth_range *at = played->ranges; at < played->ranges + played->range_count; at++) {
        if (strcmp(at->path, path) == 0) {
            count++;
            total_ns += length_of(at->host);
        } else if (at->parent != TRUTH_NONE && strcmp(played->ranges[at->parent].path, path) == 0) {
            inner_ns += length_of(at->host);
        }
    }
    for (int i = 0; i < played->command_count; i++) {
        const truth_command *command = &played->commands[i];
        const char *place = command->range == TRUTH_NONE ? "" : played->ranges[command->range].path;
        if (command->kind == GPROF_RECORD_KERNEL && lies_within(place, path)) {
            launches++;
            device_ns += length_of(command->device_time);
            own_ns += strcmp(place, path) == 0 ? length_of(command->device_time) : 0;
        }
    }
    assert_figure(row, "count", count);
    assert_figure(row, "total_ns", total_ns);
    assert_figure(row, "self_ns", total_ns - inner_ns);
    assert_figure(row, "launches", launches);
    assert_figure(row, "device_ns", device_ns);
    assert_figure(row, "self_device_ns", own_ns);
    return count;
}

static uint64_t folded_sum(const char *options)
{
    const ran result = run(GPROFCTL " export a.gprof --format folded %s", options);
    cr_assert_eq(result.status, 0, "%s", result.err);
    uint64_t sum = 0;
    for (char *line = strtok(result.out, "\n"); line; line = strtok(NULL, "\n")) {
        sum += strtoull(strrchr(line, ' '), NULL, 10);
    }
    return sum;
}

Test(tree, every_path_has_its_true_figures_and_the_folded_stacks_add_up)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        truth_shape shape = truth_draw(seed);
        shape.ranges = true;
        const truth *played = truth_run(&shape, "a.gprof");
        const cJSON *report = truth_report("a.gprof");
        uint64_t ranges = 0;
        uint64_t host_ns = 0;
        const char *previous = "";
        const cJSON *row = NULL;
        cJSON_ArrayForEach(row, json_at(report, "tree"))
        {
            const char *path = path_of(row);
            const char *last = strrchr(path, '/');
            cr_assert(!last || lies_within(previous, text_of("%.*s", (int)(last - path), path)),
                      "%s does not follow its parent", path);
            previous = path;
            ranges += check_branch(played, row);
            host_ns += (uint64_t)truth_number(row, "self_ns");
        }
        assert_count(ranges, played->range_count);
        assert_count(folded_sum("--time host"), host_ns);
        assert_count(folded_sum(""), truth_number(report, "totals.kernel_ns") +
                                         truth_number(report, "totals.copy_ns"));
    }
}

static void recursion(const void *unused)
{
    (void)unused;
    for (int depth = 0; depth < 3; depth++) {
        truth_range_begin("layer", NULL);
        truth_host(MS);
    }
    truth_range_begin("attention", NULL);
    truth_range_begin("matmul", NULL);
    truth_launch("gemm", 50 * MS);
    for (int depth = 0; depth < 5; depth++) {
        truth_range_end();
    }
    truth_wait();
}

Test(tree, a_range_nested_in_itself_is_not_counted_twice)
{
    const cJSON *report = report_of(recursion, "");
    const cJSON *layer = truth_item(report, "ops", "name", "layer");
    assert_figure(layer, "count", 3);
    assert_figure(layer, "total_ns", 3 * MS + 2 * US);
    assert_figure(layer, "total_device_ns", 50 * MS);
    assert_figure(truth_item(report, "ops", "name", "attention"), "total_launches", 1);
    assert_figure(branch(report, "layer/layer"), "total_ns", 2 * MS + 2 * US);
    cr_assert_str_eq(path_of(json_at(report, "kernels.0")), "layer/layer/layer/attention/matmul");
    assert_contains(run(GPROFCTL " report a.gprof").out, "\n          matmul  ");
    cr_assert_str_eq(run(GPROFCTL " export a.gprof -f folded").out,
                     "layer;layer;layer;attention;matmul;gemm 50000000\n");
}

static void work_for(const void *context)
{
    truth_range_begin("worker's loop", NULL);
    const gprof_adoption adoption = gprof_context_adopt(context);
    truth_launch("direct", 2 * MS);
    truth_range_begin("grad", NULL);
    truth_launch("inner", 3 * MS);
    truth_range_end();
    gprof_context_restore(adoption);
    truth_range_end();
    truth_wait();
}

/* The range has ended, and its capture has left the decoder's table, before the worker begins. */
static void handing_over(const void *later_captures)
{
    gprof_context context = GPROF_CONTEXT_INIT;
    truth_range_begin("model", NULL);
    truth_range_begin("block", NULL);
    gprof_context_capture(&context);
    truth_host(MS);
    truth_range_end();
    for (int i = 0; i < *(const int *)later_captures; i++) {
        gprof_context_capture(&(gprof_context)GPROF_CONTEXT_INIT);
    }
    truth_range_end();
    truth_join(truth_spawn(work_for, &context));
}

Test(tree, a_worker_takes_the_whole_path_of_the_context_that_it_adopts)
{
    for (int captures = 0; captures <= 70000; captures += 70000) {
        truth_play("a.gprof", NULL, handing_over, &captures);
        const cJSON *report = truth_report("a.gprof");
        assert_figure(branch(report, "model"), "device_ns", 5 * MS);
        assert_figure(branch(report, "model/block"), "self_device_ns", 2 * MS);
        assert_figure(branch(report, "model/block"), "self_ns", MS);
        assert_figure(branch(report, "model/block/grad"), "device_ns", 3 * MS);
        assert_figure(branch(report, "worker's loop"), "launches", 0);
    }
}

static const gprof_range_attributes costly = {
    .size = sizeof costly, .flops = 8000000, .bytes = 4000000};

static void do_a_share(const void *context)
{
    const gprof_adoption adoption = gprof_context_adopt(context);
    truth_range_begin("matmul", &costly);
    truth_host(4 * MS - US);
    truth_range_end();
    gprof_context_restore(adoption);
}

static void sharing(const void *unused)
{
    (void)unused;
    gprof_context context = GPROF_CONTEXT_INIT;
    truth_range_begin("matmul", &costly);
    gprof_context_capture(&context);
    truth_host(US);
    truth_thread *workers[] = {truth_spawn(do_a_share, &context),
                               truth_spawn(do_a_share, &context)};
    truth_join(workers[0]);
    truth_join(workers[1]);
    truth_range_end();
}

Test(tree, an_op_on_the_cpu_has_rates_and_counts_once_however_many_threads_share_it)
{
    const cJSON *op = json_at(report_of(sharing, ""), "ops.0");
    assert_figure(op, "count", 1);
    assert_figure(op, "total_ns", 4 * MS);
    assert_figure(op, "flops_per_s", 2 * SECOND);
    assert_figure(op, "bytes_per_s", SECOND);
    cr_assert_str_eq(json_at(op, "rate_of")->valuestring, "host");
    assert_contains(run(GPROFCTL " report a.gprof").out, "2.00 G  1.00 GB/s");
}

static void handing_on(const void *unused)
{
    (void)unused;
    gprof_context context = GPROF_CONTEXT_INIT;
    truth_range_begin("matmul", NULL);
    gprof_context_capture(&context);
    truth_host(MS);
    truth_range_end();
    truth_host(MS);
    truth_join(truth_spawn(do_a_share, &context));
}

Test(tree, an_op_that_a_worker_takes_up_after_its_end_is_no_share_of_it)
{
    const cJSON *op = json_at(report_of(handing_on, ""), "ops.0");
    assert_figure(op, "count", 2);
    assert_figure(op, "total_ns", 5 * MS - US);
}

static void launching(const void *unused)
{
    (void)unused;
    truth_alloc(4096);
    truth_range_begin("matmul", &costly);
    truth_launch("gemm", 8 * MS);
    truth_range_end();
    truth_wait();
}

Test(tree, the_time_of_a_launch_gives_no_rate_when_kernels_were_not_recorded)
{
    assert_figure(report_of(launching, ""), "ops.0.flops_per_s", SECOND);
    const truth_setting setting = {.profiling = GPROF_PROFILING_HOST | GPROF_PROFILING_MEMORY};
    truth_play("a.gprof", &setting, launching, NULL);
    cr_assert(cJSON_IsNull(json_at(truth_report("a.gprof"), "ops.0.flops_per_s")));
}

/* Between the outer range's beginning and its end come more than any ring of ranges holds. */
static void lasting(const void *unused)
{
    (void)unused;
    truth_range_begin("epoch", &costly);
    truth_launch("gemm", 4 * MS);
    truth_wait();
    for (int i = 0; i < 35000; i++) {
        const gprof_range batch = gprof_range_begin("batch");
        gprof_range_end(gprof_range_begin("load"));
        truth_host(US);
        gprof_range_end(batch);
    }
    truth_launch("gemm", 4 * MS);
    truth_range_end();
    truth_wait();
}

Test(tree, a_range_that_outlasts_very_many_keeps_its_own_time_and_its_rate)
{
    const cJSON *report = report_of(lasting, "");
    const cJSON *epoch = branch(report, "epoch");
    assert_figure(epoch, "self_ns", truth_number(epoch, "total_ns") - 35 * MS);
    assert_figure(truth_item(report, "ops", "name", "epoch"), "flops_per_s", SECOND);
}

static void with_details(const void *unused)
{
    (void)unused;
    for (int i = 0; i < 4; i++) {
        const gprof_range_attributes layer = {.size = sizeof layer, .detail = i % 2 ? "a;b" : "0"};
        truth_range_begin("layer", &layer);
        truth_range_begin("mlp", NULL);
        truth_launch("gemm", (uint64_t)(1 + i % 2) * MS);
        truth_range_end();
        truth_range_end();
    }
    truth_wait();
}

Test(tree, details_tell_ranges_apart_only_on_request)
{
    assert_figure(branch(report_of(with_details, ""), "layer/mlp"), "device_ns", 6 * MS);
    const cJSON *report = truth_report("a.gprof --by-detail");
    assert_figure(branch(report, "layer [0]/mlp"), "device_ns", 2 * MS);
    assert_figure(branch(report, "layer [a;b]"), "device_ns", 4 * MS);
    assert_figure(truth_item(report, "ops", "name", "layer"), "total_device_ns", 6 * MS);
    assert_contains(run(GPROFCTL " export a.gprof -f folded --by-detail").out,
                    "layer [a；b];mlp;gemm 4000000\n");
}

static void numbered_requests(const void *unused)
{
    (void)unused;
    for (int i = 0; i < 8300; i++) {
        char name[32];
        snprintf(name, sizeof name, "request %d", i);
        const gprof_range request = gprof_range_begin(name);
        truth_host(US);
        const gprof_range model = i < 8192 ? 0 : gprof_range_begin("model");
        truth_host(US);
        gprof_range_end(model);
        gprof_range_end(request);
    }
}

Test(tree, names_without_end_are_summed_and_keep_what_lies_inside_them)
{
    const cJSON *report = report_of(numbered_requests, "");
    assert_figure(branch(report, "(other)"), "count", 108);
    assert_figure(branch(report, "(other)"), "total_ns", 216 * US);
    assert_figure(branch(report, "(other)/model"), "total_ns", 108 * US);
    cr_assert(truth_item(report, "quality.doubts", "code", "too_many_paths"));
}

static void starting_slowly(const void *unused)
{
    (void)unused;
    truth_range_begin("main", NULL);
    truth_range_begin("load", NULL);
    truth_launch("convert", 500 * MS);
    truth_wait();
    truth_range_end();
    for (int step = 0; step < 20; step++) {
        truth_step_begin("step", true, false);
        truth_range_begin("forward", NULL);
        truth_launch("gemm", step == 0 ? 300 * MS : 3 * MS);
        truth_launch("norm", MS);
        truth_wait();
        truth_range_end();
        truth_host(100 * US);
        truth_step_end();
    }
    truth_range_end();
}

Test(tree, headlines_and_shares_leave_start_up_out)
{
    const cJSON *report = report_of(starting_slowly, "");
    assert_figure(report, "totals.kernel_ns", (500 + 301 + 19 * 4) * MS);
    assert_figure(report, "totals.steady.kernel_ns", 76 * MS);
    const cJSON *gemm = truth_item(report, "kernels", "name", "gemm");
    assert_figure(gemm, "max_ns", 300 * MS);
    assert_figure(gemm, "steady.max_ns", 3 * MS);
    cr_assert_eq(truth_number(gemm, "steady.share"), 0.75);
    assert_figure(branch(report, "main"), "steady.device_ns", 76 * MS);
    assert_figure(branch(report, "main"), "steady.self_ns", 1900 * US);
    assert_figure(branch(report, "main/load"), "steady.total_ns", 0);

    const char *text = run(GPROFCTL " report a.gprof").out;
    assert_contains(text, "Kernels: 76.0 ms in 38 launches, without start-up");
    cr_assert(!strstr(strstr(text, "Ranges by path"), "convert"), "%s", text);
    assert_contains(run(GPROFCTL " report a.gprof --show kernels").out, "convert");
}

Test(tree, a_selection_charges_no_range_for_what_it_left_out)
{
    const cJSON *report = report_of(starting_slowly, "--steps 5-9");
    assert_figure(branch(report, "main"), "device_ns", 20 * MS);
    cr_assert_leq(truth_number(branch(report, "main"), "self_ns"), 500 * US);
    assert_figure(branch(report, "main/forward"), "count", 5);

    /* The stage begins at 1000 s. From the middle of one step to the middle of a later one. */
    report = truth_report("a.gprof --from @1000810000000 --to @1000830000000");
    assert_figure(branch(report, "main"), "total_ns", 20 * MS);
    assert_figure(branch(report, "main"), "self_ns",
                  20 * MS - truth_number(branch(report, "main/forward"), "total_ns"));
}

static void switched_on_late(const void *unused)
{
    (void)unused;
    gprof_disable_profiling(GPROF_PROFILING_HOST | GPROF_PROFILING_TRAINING_TRACE);
    const gprof_range outer = gprof_range_begin("serve");
    gprof_enable_profiling(GPROF_PROFILING_HOST);
    truth_host(MS);
    const gprof_range inner = gprof_range_begin("request");
    truth_host(7 * MS);
    gprof_range_end(inner);
    gprof_range_end(outer);
}

Test(tree, a_range_that_began_while_off_is_not_charged_for_those_inside_it)
{
    assert_figure(branch(report_of(switched_on_late, ""), "serve"), "self_ns", MS);
}
