/* Traces are decoded ahead on other threads, and what the survey for steps has decoded is used
 * again. Neither may change an answer. */
#include "support/support.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

SCRATCH_SUITE(threads);

enum {
    LAYERS = 9,
    WORKERS = 3,
    IN_FLIGHT = 40,
    MANY_KERNELS = 40000 /* more than a decoder keeps readable names for */
};

static struct {
    const char *path;
    size_t turns;
} wanted;

static void begin_recording(void)
{
    const gprof_options options = {
        .size = sizeof options,
        .config_json = "{\"recording\": {\"wait_ms\": 60000}}",
        .output = wanted.path,
        .profiling =
            GPROF_PROFILING_TRAINING_TRACE | GPROF_PROFILING_HOST | GPROF_PROFILING_TASK_TIME,
    };
    assert_ok(gprof_init(&options));
}

/* It marks no steps, so the survey reads all of it. A detail is a text that a batch holds. */
static void run_turns(void)
{
    begin_recording();
    for (size_t turn = 0; turn < wanted.turns; turn++) {
        const gprof_range outer = gprof_range_begin("turn");
        for (size_t layer = 0; layer < LAYERS; layer++) {
            const char detail[] = {(char)('0' + layer), '\0'};
            const gprof_range_attributes attributes = {sizeof attributes, .detail = detail};
            gprof_range_end(gprof_range_begin_with("layer", &attributes));
        }
        gprof_range_end(outer);
    }
    assert_ok(gprof_shutdown());
}

static void record(void (*program)(void), const char *path, size_t turns)
{
    wanted.path = path;
    wanted.turns = turns;
    cr_assert_eq(run_forked(program), 0);
}

static ran report_on_any_threads(const char *traces)
{
    const ran alone = run(GPROFCTL " report --json --threads 1 %s", traces);
    for (int count = 2; count <= 16; count *= 8) {
        const ran shared = run(GPROFCTL " report --json --threads %d %s", count, traces);
        cr_assert_eq(shared.status, alone.status);
        cr_assert_str_eq(shared.err, alone.err);
        cr_assert(strcmp(shared.out, alone.out) == 0, "%d threads give another report", count);
    }
    return alone;
}

static uint64_t count_of(const cJSON *report, const char *name)
{
    const cJSON *op = NULL;
    cJSON_ArrayForEach(op, json_at(report, "ops"))
    {
        if (strcmp(json_at(op, "name")->valuestring, name) == 0) {
            return (uint64_t)json_at(op, "count")->valuedouble;
        }
    }
    return 0;
}

Test(threads, each_record_counts_once_whether_or_not_the_survey_could_keep_it)
{
    static const size_t lengths[] = {1, 3000, 20000};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        const char *path = text_of("%zu.gprof", i);
        record(run_turns, path, lengths[i]);
        const cJSON *report = parse_json(report_on_any_threads(path).out);
        assert_count(count_of(report, "turn"), lengths[i]);
        assert_count(count_of(report, "layer"), lengths[i] * LAYERS);
    }
}

Test(threads, ranks_and_bad_files_keep_their_order)
{
    for (size_t rank = 0; rank < 7; rank++) {
        record(run_turns, text_of("%zu.gprof", rank), 1400 - 200 * rank);
    }
    write_file("1-bad.gprof", "not a trace");
    const ran result = report_on_any_threads("0.gprof 1-bad.gprof [1-3].gprof none [4-6].gprof");
    cr_assert_eq(result.status, 1);
    assert_contains(result.err, "1-bad.gprof is not a gprof trace");
    assert_contains(result.err, "cannot read none");
    const cJSON *report = parse_json(result.out);
    assert_count(count_of(report, "turn"), 5600);
    for (size_t rank = 0; rank < 7; rank++) {
        assert_contains(json_at(report, text_of("traces.%zu.path", rank))->valuestring,
                        text_of("%zu.gprof", rank));
    }
}

Test(threads, a_damaged_trace_gives_one_answer)
{
    record(run_turns, "t.gprof", 8000);
    size_t size = 0;
    char *bytes = read_file("t.gprof", &size);
    bytes[size / 2] ^= 1;
    FILE *file = fopen("t.gprof", "wb");
    cr_assert(file && fwrite(bytes, size, 1, file) == 1 && fclose(file) == 0);
    assert_contains(report_on_any_threads("t.gprof").out, "parts of the trace are damaged");
}

static gprof_device declare_device(void)
{
    const gprof_device_info info = {.size = sizeof info, .name = "card", .backend = "test"};
    gprof_device device = 0;
    assert_ok(gprof_device_declare(&info, &device));
    return device;
}

static void complete(gprof_submission *submission, uint64_t lasts_ns)
{
    const uint64_t ns = gprof_device_host_ns();
    const gprof_device_outcome outcome = {
        .size = sizeof outcome, .start_ticks = ns, .end_ticks = ns + lasts_ns};
    gprof_device_complete(submission, &outcome);
}

/* Its launches end in order, in reverse or scattered, by turns. */
static void *run_steps(void *device_address)
{
    const gprof_device device = *(const gprof_device *)device_address;
    gprof_device_queue queue = 0;
    assert_ok(gprof_device_queue_create(device, GPROF_QUEUE_OUT_OF_ORDER, &queue));
    const gprof_device_work work = {
        .size = sizeof work,
        .command = gprof_device_command_register(device, GPROF_RECORD_KERNEL, "gemm", 0),
    };
    const gprof_name layer = gprof_name_register("layer");
    for (size_t step = 0; step < wanted.turns; step++) {
        gprof_submission submissions[IN_FLIGHT];
        gprof_step_begin(step);
        for (size_t i = 0; i < IN_FLIGHT; i++) {
            GPROF_SCOPE_NAMED(layer);
            gprof_device_submit(queue, &work, &submissions[i]);
        }
        const size_t stride = (const size_t[]){1, IN_FLIGHT - 1, 7}[step % 3];
        for (size_t i = 0; i < IN_FLIGHT; i++) {
            complete(&submissions[i * stride % IN_FLIGHT], 10 + i * stride % IN_FLIGHT);
        }
        gprof_step_end();
    }
    return NULL;
}

static void run_steps_on_threads(void)
{
    begin_recording();
    gprof_device device = declare_device();
    pthread_t threads[WORKERS];
    for (size_t i = 0; i < WORKERS; i++) {
        cr_assert_eq(pthread_create(&threads[i], NULL, run_steps, &device), 0);
    }
    for (size_t i = 0; i < WORKERS; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_ok(gprof_shutdown());
}

Test(threads, many_pages_of_several_threads_give_one_answer)
{
    const size_t steps = 300;
    record(run_steps_on_threads, "t.gprof", steps);
    const cJSON *report = parse_json(report_on_any_threads("t.gprof").out);
    assert_count(count_of(report, "layer"), WORKERS * steps * IN_FLIGHT);
    assert_count(json_at(report, "kernels.0.timed")->valuedouble, WORKERS * steps * IN_FLIGHT);
    assert_count(json_at(report, "totals.kernel_ns")->valuedouble,
                 WORKERS * steps * (10 * IN_FLIGHT + IN_FLIGHT * (IN_FLIGHT - 1) / 2));
}

static void launch_many_kernels(void)
{
    begin_recording();
    const gprof_device device = declare_device();
    gprof_device_queue queue = 0;
    assert_ok(gprof_device_queue_create(device, 0, &queue));
    for (size_t i = 0; i < MANY_KERNELS; i++) {
        char name[32];
        snprintf(name, sizeof name, "_Z6k%05zuv", i);
        const gprof_device_work work = {
            .size = sizeof work,
            .command = gprof_device_command_register(device, GPROF_RECORD_KERNEL, name, 0),
        };
        gprof_submission submission;
        gprof_device_submit(queue, &work, &submission);
        complete(&submission, 10);
    }
    assert_ok(gprof_shutdown());
}

Test(threads, readable_names_last_until_their_records_are_read)
{
    record(launch_many_kernels, "t.gprof", 0);
    const ran names =
        run(GPROFCTL " export t.gprof -f chrome | grep -o '\"k[0-9]*()\"' | sort -u | wc -l");
    cr_assert_str_eq(names.out, text_of("%d\n", MANY_KERNELS));
}

Test(threads, a_bad_number_is_refused)
{
    static const char *const values[] = {"0", "-1", "many", "2x"};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        const ran result = run(GPROFCTL " report --threads=%s t.gprof", values[i]);
        cr_assert_eq(result.status, 2);
        assert_contains(result.err, "--threads takes a number");
    }
}
