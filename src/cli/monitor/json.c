/* The monitor's output as JSON Lines. A reader that falls behind must not hold up the programs, so
 * lines wait in a queue, and samples that find it full are dropped and counted. */
#include "cli/monitor/monitor.h"

#include "cli/verbs.h"
#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/lock.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define SAMPLE_ROOM (4 * GPROF_MIB)
#define OTHER_ROOM (8 * GPROF_MIB)

/* A line is begun only while the queue holds less than the limits above. The 16 MiB beyond them fit
 * the longest line, which is a directory of counters. */
static char queue[OTHER_ROOM + 16 * GPROF_MIB];
static size_t queue_start;
static size_t queue_end;
static uint64_t dropped;
static int write_error;
static gprof_json_writer out;

static void enqueue(void *unused, const char *bytes, size_t size)
{
    (void)unused;
    const size_t taken = GPROF_MIN(size, sizeof queue - queue_end);
    memcpy(queue + queue_end, bytes, taken);
    queue_end += taken;
}

static void open_line(const char *kind)
{
    gprof_json_open(&out, NULL, '{');
    gprof_json_put_text(&out, "kind", kind);
    gprof_json_put_count(&out, "time_ns", gprof_now_ns());
}

static void end_line(void)
{
    gprof_json_close(&out, '}');
    gprof_json_end(&out);
}

static void report_dropped(void)
{
    if (dropped != 0) {
        open_line("loss");
        gprof_json_put_count(&out, "count", dropped);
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
    open_line(kind);
    if (pid != 0) {
        gprof_json_put_signed(&out, "pid", pid);
    }
    return true;
}

static void put_number(const char *key, double number)
{
    if (isfinite(number)) {
        gprof_json_put_real(&out, key, number, 16);
    } else {
        gprof_json_put_text(&out, key, NULL);
    }
}

static void put_identity(const monitor_counter *counter)
{
    gprof_json_put_signed(&out, "uid", counter->uid);
    gprof_json_put_text(&out, "category", counter->category);
    gprof_json_put_text(&out, "name", counter->name);
    gprof_json_put_text(&out, "unit", counter->unit);
    gprof_json_put_bool(&out, "delta", !counter->absolute);
}

static double scaled(const monitor_counter *counter, uint64_t raw)
{
    return (double)raw * counter->multiplier;
}

static void put_level(const monitor_counter *counter)
{
    put_number("value", scaled(counter, counter->value));
    if (counter->value == UINT32_MAX) {
        gprof_json_put_bool(&out, "clamped", true);
    }
}

static bool open_queue(const monitor *server)
{
    gprof_json_begin(&out, GPROF_JSON_COMPACT, enqueue, NULL);
    begin_line("listening", 0, OTHER_ROOM);
    gprof_json_put_text(&out, "socket", server->socket_name);
    end_line();
    return true;
}

static void arrived(const monitor_program *program)
{
    if (begin_line("program", program->pid, OTHER_ROOM)) {
        gprof_json_put_text(&out, "name", program->name);
        gprof_json_put_text(&out, "software", program->software);
        end_line();
    }
}

static void listed(const monitor_program *program)
{
    if (!begin_line("directory", program->pid, OTHER_ROOM)) {
        return;
    }
    gprof_json_open(&out, "counters", '[');
    for (size_t i = 0; i < program->counter_count; i++) {
        gprof_json_open(&out, NULL, '{');
        put_identity(&program->counters[i]);
        gprof_json_put_text(&out, "description", program->counters[i].description);
        gprof_json_close(&out, '}');
    }
    gprof_json_close(&out, ']');
    end_line();
}

static void selected(const monitor_program *program)
{
    if (begin_line("selection", program->pid, OTHER_ROOM)) {
        gprof_json_put_count(&out, "interval_us", program->period_us);
        gprof_json_put_count(&out, "active", program->active);
        end_line();
    }
}

static void sampled(const monitor_program *program, const monitor_counter *counter)
{
    if (!begin_line("counter", program->pid, SAMPLE_ROOM)) {
        return;
    }
    gprof_json_put_count(&out, "program_ns", counter->time_ns);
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
    gprof_json_put_text(&out, "name", form->name);
    for (size_t i = 0; form->types[i]; i++) {
        char text[GPROF_ARM_TEXT_MAX + 1];
        if (form->types[i] == 's') {
            snprintf(text, sizeof text, "%.*s", (int)message->text.size, message->text.bytes);
            gprof_json_put_text(&out, form->arguments[i], text);
        } else if (form->types[i] == 'p') {
            gprof_json_put_hex(&out, form->arguments[i], message->numbers[i]);
        } else {
            gprof_json_put_count(&out, form->arguments[i], message->numbers[i]);
        }
    }
    end_line();
}

static void left(const monitor_program *program)
{
    if (!begin_line("end", program->pid, OTHER_ROOM)) {
        return;
    }
    gprof_json_put_bool(&out, "left", program->left);
    gprof_json_open(&out, "counters", '[');
    for (size_t i = 0; i < program->counter_count; i++) {
        const monitor_counter *counter = &program->counters[i];
        if (counter->samples == 0) {
            continue;
        }
        gprof_json_open(&out, NULL, '{');
        put_identity(counter);
        gprof_json_put_count(&out, "samples", counter->samples);
        if (counter->absolute) {
            put_level(counter);
        } else {
            put_number("total", scaled(counter, counter->total));
        }
        gprof_json_close(&out, '}');
    }
    gprof_json_close(&out, ']');
    end_line();
}

static void notice(pid_t pid, const char *text)
{
    if (begin_line("notice", pid, OTHER_ROOM)) {
        gprof_json_put_text(&out, "detail", text);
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
