/* The monitor's output as JSON Lines. A reader that falls behind must not hold up the programs, so
 * lines wait in a queue, and samples that find it full are dropped and counted. */
#include "cli/monitor/monitor.h"

#include "cli/verbs.h"
#include "core/base/escape.h"
#include "core/base/file.h"
#include "core/base/lock.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define SAMPLE_ROOM (4 * GPROF_MIB)
#define OTHER_ROOM (8 * GPROF_MIB)

/* A line begins only within the room above, and none is longer than a directory's can be. */
static char queue[OTHER_ROOM + 16 * GPROF_MIB];
static size_t queue_start;
static size_t queue_end;
static uint64_t dropped;
static int write_error;
static FILE *out;

static ssize_t enqueue(void *cookie, const char *bytes, size_t size)
{
    (void)cookie;
    const size_t taken = GPROF_MIN(size, sizeof queue - queue_end);
    memcpy(queue + queue_end, bytes, taken);
    queue_end += taken;
    return (ssize_t)taken;
}

static void end_line(void)
{
    fputs("}\n", out);
    fflush(out);
}

static void report_dropped(void)
{
    if (dropped != 0) {
        fprintf(out, "{\"kind\":\"loss\",\"time_ns\":%" PRIu64 ",\"count\":%" PRIu64,
                gprof_now_ns(), dropped);
        end_line();
        dropped = 0;
    }
}

static bool begin_line(const char *kind, pid_t pid, size_t room)
{
    if (queue_start >= queue_end - queue_start) {
        queue_end -= queue_start;
        memmove(queue, queue + queue_start, queue_end);
        queue_start = 0;
    }
    if (queue_end > room) {
        dropped++;
        return false;
    }
    report_dropped();
    fprintf(out, "{\"kind\":\"%s\",\"time_ns\":%" PRIu64, kind, gprof_now_ns());
    if (pid != 0) {
        fprintf(out, ",\"pid\":%d", pid);
    }
    return true;
}

static void put_text(const char *key, const char *text)
{
    fprintf(out, ",\"%s\":", key);
    gprof_put_json(out, text);
}

static void put_number(const char *key, double number)
{
    if (isfinite(number)) {
        fprintf(out, ",\"%s\":%.16g", key, number);
    } else {
        fprintf(out, ",\"%s\":null", key);
    }
}

static void put_identity(const monitor_counter *counter)
{
    fprintf(out, "\"uid\":%d", counter->uid);
    put_text("category", counter->category);
    put_text("name", counter->name);
    put_text("unit", counter->unit);
    fprintf(out, ",\"delta\":%s", counter->absolute ? "false" : "true");
}

static double scaled(const monitor_counter *counter, uint64_t raw)
{
    return (double)raw * counter->multiplier;
}

static void put_level(const monitor_counter *counter)
{
    put_number("value", scaled(counter, counter->value));
    if (counter->value == UINT32_MAX) {
        fputs(",\"clamped\":true", out);
    }
}

static bool open_queue(const monitor *server)
{
    out = fopencookie(NULL, "w", (cookie_io_functions_t){.write = enqueue});
    if (!out) {
        gprof_cli_fail(0, "out of memory");
        return false;
    }
    begin_line("listening", 0, OTHER_ROOM);
    put_text("socket", server->socket_name);
    end_line();
    return true;
}

static void arrived(const monitor_program *program)
{
    if (begin_line("program", program->pid, OTHER_ROOM)) {
        put_text("name", program->name);
        put_text("software", program->software);
        end_line();
    }
}

static void listed(const monitor_program *program)
{
    if (!begin_line("directory", program->pid, OTHER_ROOM)) {
        return;
    }
    fputs(",\"counters\":[", out);
    for (size_t i = 0; i < program->counter_count; i++) {
        fputs(i ? ",{" : "{", out);
        put_identity(&program->counters[i]);
        put_text("description", program->counters[i].description);
        fputc('}', out);
    }
    fputc(']', out);
    end_line();
}

static void selected(const monitor_program *program)
{
    if (begin_line("selection", program->pid, OTHER_ROOM)) {
        fprintf(out, ",\"interval_us\":%" PRIu32 ",\"active\":%zu", program->period_us,
                program->active);
        end_line();
    }
}

static void sampled(const monitor_program *program, const monitor_counter *counter)
{
    if (!begin_line("counter", program->pid, SAMPLE_ROOM)) {
        return;
    }
    fprintf(out, ",\"program_ns\":%" PRIu64 ",", counter->time_ns);
    put_identity(counter);
    if (counter->absolute) {
        put_level(counter);
    } else {
        const double value = scaled(counter, counter->value);
        put_number("value", value);
        put_number("total", scaled(counter, counter->total));
        put_number("rate", counter->interval_ns ? value * 1e9 / (double)counter->interval_ns : NAN);
    }
    end_line();
}

static void timeline(const monitor_program *program, const gprof_arm_message *message)
{
    if (!begin_line("timeline", program->pid, SAMPLE_ROOM)) {
        return;
    }
    const gprof_arm_message_form *form = &gprof_arm_message_forms[message->id];
    put_text("name", form->name);
    for (size_t i = 0; form->types[i]; i++) {
        char text[GPROF_ARM_TEXT_MAX + 1];
        if (form->types[i] == 's') {
            snprintf(text, sizeof text, "%.*s", (int)message->text.size, message->text.bytes);
            put_text(form->arguments[i], text);
        } else if (form->types[i] == 'p') {
            fprintf(out, ",\"%s\":\"0x%" PRIx64 "\"", form->arguments[i], message->numbers[i]);
        } else {
            fprintf(out, ",\"%s\":%" PRIu64, form->arguments[i], message->numbers[i]);
        }
    }
    end_line();
}

static void left(const monitor_program *program)
{
    if (!begin_line("end", program->pid, OTHER_ROOM)) {
        return;
    }
    fprintf(out, ",\"left\":%s,\"counters\":[", program->left ? "true" : "false");
    size_t count = 0;
    for (size_t i = 0; i < program->counter_count; i++) {
        const monitor_counter *counter = &program->counters[i];
        if (counter->samples == 0) {
            continue;
        }
        fputs(count++ ? ",{" : "{", out);
        put_identity(counter);
        fprintf(out, ",\"samples\":%" PRIu64, counter->samples);
        if (counter->absolute) {
            put_level(counter);
        } else {
            put_number("total", scaled(counter, counter->total));
        }
        fputc('}', out);
    }
    fputc(']', out);
    end_line();
}

static void notice(pid_t pid, const char *text)
{
    if (begin_line("notice", pid, OTHER_ROOM)) {
        put_text("detail", text);
        end_line();
    }
}

/* The descriptor's flags are shared with the shell, so it stays blocking. A pipe that polls as
 * writable takes PIPE_BUF bytes without a wait. */
static void write_queue(int timeout_ms)
{
    struct pollfd wait = {STDOUT_FILENO, POLLOUT, 0};
    while (write_error == 0 && queue_start < queue_end && poll(&wait, 1, timeout_ms) > 0) {
        const ssize_t written =
            write(STDOUT_FILENO, queue + queue_start, GPROF_MIN(queue_end - queue_start, PIPE_BUF));
        if (written >= 0) {
            queue_start += (size_t)written;
        } else if (errno != EAGAIN) {
            write_error = errno;
        }
    }
}

static uint64_t update(monitor *server, struct pollfd *wait)
{
    write_queue(0);
    if (write_error == 0 && (wait->revents & (POLLERR | POLLHUP))) {
        write_error = EPIPE;
    }
    server->done |= write_error != 0;
    *wait = (struct pollfd){STDOUT_FILENO, queue_start < queue_end ? POLLOUT : 0, 0};
    return GPROF_NEVER;
}

static bool close_queue(const monitor *server)
{
    (void)server;
    report_dropped();
    write_queue(-1);
    fclose(out);
    if (write_error != 0 && write_error != EPIPE) {
        gprof_cli_fail(0, "cannot write the output: %s", strerror(write_error));
        return false;
    }
    return true;
}

const monitor_display monitor_json_display = {
    .open = open_queue,
    .arrived = arrived,
    .listed = listed,
    .selected = selected,
    .sampled = sampled,
    .timeline = timeline,
    .left = left,
    .notice = notice,
    .update = update,
    .close = close_queue,
};
