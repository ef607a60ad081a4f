#include "helpers.h"

gprof_device device;
static gprof_device_queue queue;

void start_metrics(uint64_t period_ms, const char *more)
{
    start_with(0, text_of("{\"metrics\": {\"file\": \"" METRICS "\", \"period_ms\": %d}%s}",
                          (int)period_ms, more));
    const gprof_device_info info = {.size = sizeof info, .name = "made up"};
    assert_ok(gprof_device_declare(&info, &device));
    assert_ok(gprof_device_queue_create(device, 0, &queue));
}

bool launch(const char *name, uint64_t ns)
{
    const gprof_device_work work = {
        .size = sizeof work,
        .command = gprof_device_command_register(device, GPROF_RECORD_KERNEL, name, 0)};
    gprof_submission submission;
    const bool is_timed = gprof_device_submit(queue, &work, &submission);
    gprof_device_outcome outcome = {.size = sizeof outcome, .start_ticks = gprof_device_host_ns()};
    outcome.end_ticks = outcome.start_ticks + ns;
    while (gprof_device_host_ns() < outcome.end_ticks) {
    }
    gprof_device_complete(&submission, is_timed ? &outcome : NULL);
    return is_timed;
}

const char *last_metrics(void)
{
    assert_ok(gprof_shutdown());
    return read_file(METRICS, NULL);
}

static size_t add_up(const char *text, const char *metric, const char *part, double *sum)
{
    const char *start = text_of("\ngprof_%s{", metric);
    size_t count = 0;
    for (const char *line = text; (line = strstr(line, start)); line++) {
        const char *end = strchr(line + 1, '\n');
        cr_assert(end, "the file ends inside a line");
        if (memmem(line, (size_t)(end - line), part, strlen(part))) {
            *sum += strtod(memrchr(line, ' ', (size_t)(end - line)), NULL);
            count++;
        }
    }
    return count;
}

double sum_of(const char *text, const char *metric, const char *part)
{
    double sum = 0;
    cr_assert(add_up(text, metric, part, &sum), "no %s with %s in:\n%s", metric, part, text);
    return sum;
}

size_t series_of(const char *text, const char *metric, const char *part)
{
    double sum = 0;
    return add_up(text, metric, part, &sum);
}

double launches_in(const char *path)
{
    if (access(path, F_OK) != 0) {
        return -1;
    }
    const char *text = read_file(path, NULL);
    cr_assert_eq(series_of(text, "running", ""), 1, "%s is not whole", path);
    return sum_of(text, "launches_total", "");
}
