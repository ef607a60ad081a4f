#include "model.h"

#include "analysis/steps/stepper.h"
#include "core/base/text.h"

#include <stdlib.h>

static gprof_source source;
static gprof_report *report;

static struct {
    bool is_open;
    uint64_t host_ns;
    uint64_t device_ns;
    gprof_record step;
    gprof_record op;
    uint64_t last_step_end_ns;
    uint64_t ranges;
    uint32_t thread;       /* less one */
    gprof_record *records; /* until the trace ends, since its steps are looked at first */
    size_t count;
} trace;

static void send(gprof_record record)
{
    record.size = sizeof record;
    record.tid = trace.thread + 1;
    record.name = record.name ? record.name : "";
    record.name = keep(strdup(record.name));
    record.op = record.op ? keep(strdup(record.op)) : NULL;
    if ((trace.count & (trace.count - 1)) == 0) {
        trace.records = reallocarray(trace.records, 2 * trace.count + 1, sizeof record);
        cr_assert_not_null(trace.records);
    }
    trace.records[trace.count++] = record;
}

static void replay(void)
{
    gprof_survey *survey = gprof_survey_create();
    for (const gprof_record *at = trace.records; at < trace.records + trace.count; at++) {
        gprof_survey_take(survey, &at, 1);
    }
    const gprof_sink sink = gprof_report_sink(report);
    gprof_stepper stepper = {.plan = gprof_survey_finish(survey), .sink = &sink};
    for (gprof_record *at = trace.records; at < trace.records + trace.count; at++) {
        gprof_stepper_take(&stepper, &at, 1, 0);
    }
    free(trace.records);
}

void emit(gprof_record record)
{
    record.step = trace.step.step;
    record.op = trace.op.name;
    record.start_ns = record.start_ns ? record.start_ns : trace.host_ns;
    record.end_ns = record.end_ns ? record.end_ns : trace.host_ns;
    send(record);
}

uint64_t now(void)
{
    return trace.host_ns;
}

static void end_rank(void)
{
    if (trace.is_open) {
        emit((gprof_record){.kind = GPROF_RECORD_END, .end = {.complete = 1, .closed = 1}});
        replay();
        source.index++;
    }
    memset(&trace, 0, sizeof trace);
}

void begin_rank(int64_t rank)
{
    end_rank();
    trace.is_open = true;
    trace.host_ns = 1000 * MS;
    trace.step.step = GPROF_NO_STEP;
    source.rank = rank;
    emit((gprof_record){.kind = GPROF_RECORD_PROCESS,
                        .pid = (uint32_t)rank + 1,
                        .process = {.host = "model", .version = "0", .rank = rank}});
}

void begin_report(void)
{
    source = (gprof_source){.path = "model", .count = SIZE_MAX};
    report = gprof_report_create(&source);
    begin_rank(0);
}

cJSON *end_report(void)
{
    end_rank();
    cJSON *document = gprof_report_finish(report);
    const char *text = keep(cJSON_PrintUnformatted(document));
    cJSON_Delete(document);
    return parse_json(text);
}

void use_thread_and_queue(uint32_t number)
{
    trace.thread = number - 1;
}

void begin_step(uint64_t step)
{
    trace.step = (gprof_record){.kind = GPROF_RECORD_STEP, .step = step, .start_ns = now()};
    trace.step.range.gap_ns = trace.last_step_end_ns ? now() - trace.last_step_end_ns : 0;
}

void end_step(void)
{
    trace.step.end_ns = trace.last_step_end_ns = now();
    send(trace.step);
    trace.step.step = GPROF_NO_STEP;
}

void begin_op(const char *name, uint64_t flops)
{
    trace.op = (gprof_record){.kind = GPROF_RECORD_RANGE,
                              .name = name,
                              .start_ns = now(),
                              .range = {.id = ++trace.ranges, .flops = flops}};
}

void end_op(void)
{
    const gprof_record range = trace.op;
    trace.op = (gprof_record){0};
    emit(range);
}

void work_on_host(uint64_t ns)
{
    trace.host_ns += ns;
}

void stall(gprof_stall_cause cause, uint64_t ns)
{
    const uint64_t start_ns = now();
    work_on_host(ns);
    emit((gprof_record){
        .kind = GPROF_RECORD_STALL, .name = "stall", .start_ns = start_ns, .stall.cause = cause});
}

static void wait_as(gprof_stall_cause cause)
{
    stall(cause, GPROF_MAX(trace.device_ns, now()) + WAKE_NS - now());
}

void wait_for_device(void)
{
    wait_as(GPROF_STALL_WAIT);
}

static void enqueue(gprof_record command, uint64_t ns)
{
    command.command.enqueue_ns = command.start_ns = command.end_ns = now();
    work_on_host(ENQUEUE_NS);
    const uint64_t start_ns = GPROF_MAX(trace.device_ns, now());
    trace.device_ns = start_ns + ns;
    if (!(command.flags & GPROF_FLAG_SAMPLED_OUT)) {
        command.flags |= GPROF_FLAG_TIMED;
        command.start_ns = start_ns;
        command.end_ns = trace.device_ns;
    }
    command.command.queue = trace.thread + 1;
    command.command.context = command.command.device = 1;
    command.command.device_name = "model";
    command.command.range = trace.op.range.id;
    emit(command);
}

void launch_as(gprof_record pattern, uint64_t ns)
{
    pattern.kind = GPROF_RECORD_KERNEL;
    if (pattern.command.kernel_id == 0) {
        pattern.command.kernel_id = gprof_hash(pattern.name, strlen(pattern.name), 0);
    }
    enqueue(pattern, ns);
}

void launch(const char *name, uint64_t ns)
{
    launch_as((gprof_record){.name = name}, ns);
}

void transfer(gprof_direction direction, uint64_t bytes, uint64_t ns, bool blocking)
{
    enqueue((gprof_record){.kind = GPROF_RECORD_COPY,
                           .name = "transfer",
                           .bytes = bytes,
                           .flags = blocking ? GPROF_FLAG_BLOCKING : 0,
                           .command.direction = direction},
            ns);
    if (blocking) {
        wait_as(GPROF_STALL_TRANSFER);
    }
}

void healthy_work(void)
{
    begin_op("dense", 0);
    launch("matmul", 700 * US);
    launch("softmax", 300 * US);
    end_op();
}

double number_at(const cJSON *root, const char *path)
{
    const cJSON *item = json_at(root, path);
    cr_assert(cJSON_IsNumber(item), "%s is no number", path);
    return item->valuedouble;
}

const cJSON *item_of(const cJSON *root, const char *list, const char *key, const char *text)
{
    return gprof_json_find(json_at(root, list), key, text);
}
