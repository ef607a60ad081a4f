/* The server's side of the conversation with one program. */
#include "cli/monitor/monitor.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "subscribers/counters/table.h"

#include <stdlib.h>
#include <string.h>

/* libarmnn aborts if a packet comes in parts, so each goes in one write. They are small enough for
 * the kernel to take each whole or not at all. */
static bool send_packet(const monitor_program *program, const gprof_arm_packet *packet)
{
    gprof_arm_buffer out = {0};
    const bool sent = gprof_arm_encode(packet, program->dialect, &out) &&
                      gprof_arm_send(program->fd, &out) && out.size == 0;
    free(out.bytes);
    return sent;
}

static bool send_command(const monitor_program *program, uint32_t type)
{
    return send_packet(program, &(gprof_arm_packet){.type = type});
}

static bool is_wanted(const monitor *server, const monitor_counter *counter)
{
    for (size_t i = 0; i < server->glob_count; i++) {
        if (gprof_counter_matches(server->globs[i], counter->category, counter->name)) {
            return true;
        }
    }
    return server->glob_count == 0;
}

bool monitor_select(const monitor *server, monitor_program *program)
{
    uint16_t uids[GPROF_ARM_ROWS_MAX];
    gprof_arm_packet packet = {.type = GPROF_ARM_SELECTION,
                               .selection = {.period_us = server->period_us, .uids = uids}};
    for (size_t i = 0; i < program->counter_count; i++) {
        monitor_counter *counter = &program->counters[i];
        counter->selected = is_wanted(server, counter);
        if (counter->selected) {
            uids[packet.selection.count++] = counter->uid;
        }
    }
    program->has_selected = true;
    return send_packet(program, &packet);
}

static bool has_news(const monitor *server, const monitor_program *program)
{
    for (size_t i = 0; i < program->counter_count; i++) {
        if (program->counters[i].selected != is_wanted(server, &program->counters[i])) {
            return true;
        }
    }
    return !program->has_selected;
}

static void find_keeper(const monitor *server, monitor_program *program)
{
    const gprof_arm_packet timeline_off = {.type = GPROF_ARM_TIMELINE_OFF};
    const gprof_arm_packet stop = {.type = GPROF_ARM_SELECTION, .selection.empty = true};
    gprof_arm_buffer farewell = {0};
    gprof_arm_encode(&timeline_off, program->dialect, &farewell);
    gprof_arm_encode(&stop, program->dialect, &farewell);
    pid_t keeper = 0;
    program->keeper = monitor_keep(program->fd, &farewell, &keeper);
    if (program->keeper < 0) {
        monitor_notice(server, program->pid,
                       "may abort if the monitor ends first: cannot fork: %m");
    }
    free(farewell.bytes);
}

static gprof_status welcome(const monitor *server, monitor_program *program,
                            const gprof_arm_packet *packet)
{
    const gprof_arm_metadata *metadata = &packet->metadata;
    if (packet->type != GPROF_ARM_METADATA) {
        return gprof_fail(GPROF_ERROR_FORMAT, "another packet before its metadata");
    }
    if (GPROF_ARM_MAJOR(metadata->version) != GPROF_ARM_MAJOR(GPROF_ARM_VERSION)) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED, "version %u of the protocol, not version 1",
                          GPROF_ARM_MAJOR(metadata->version));
    }
    gprof_text_copy(program->name, sizeof program->name, metadata->process);
    gprof_text_copy(program->software, sizeof program->software, metadata->software);
    program->introduced = true;
    program->is_gprof = strcmp(metadata->info, GPROF_ARM_INFO) == 0;
    if (!program->is_gprof) {
        find_keeper(server, program);
    }
    if (server->display->arrived) {
        server->display->arrived(program);
    }
    /* A program that has gone already is found at the next read. */
    send_command(program, GPROF_ARM_ACKNOWLEDGE);
    /* Only the program may turn its timeline on: libarmnn 20.08 aborts if that fills its buffers.
     */
    if (!server->timeline) {
        send_command(program, GPROF_ARM_TIMELINE_OFF);
    }
    return GPROF_OK;
}

static gprof_status take_directory(const monitor *server, monitor_program *program,
                                   const gprof_arm_directory *directory)
{
    const gprof_status status = monitor_take_directory(program, directory);
    if (status != GPROF_OK) {
        return status;
    }
    if (server->display->listed) {
        server->display->listed(program);
    }
    if (!server->lists_only && has_news(server, program) && !monitor_select(server, program) &&
        errno != EPIPE) {
        monitor_notice(server, program->pid, "does not read its commands");
    }
    return GPROF_OK;
}

static gprof_status act_on(const monitor *server, monitor_program *program,
                           const gprof_arm_packet *packet)
{
    const monitor_display *display = server->display;
    if (!program->introduced) {
        return welcome(server, program, packet);
    }
    switch (packet->type) {
    case GPROF_ARM_DIRECTORY:
        return take_directory(server, program, &packet->directory);
    case GPROF_ARM_SELECTION:
        program->period_us = packet->selection.period_us;
        program->active = packet->selection.count;
        if (!server->quiet && display->selected) {
            display->selected(program);
        }
        break;
    case GPROF_ARM_CAPTURE:
        monitor_take_capture(server, program, &packet->capture);
        break;
    case GPROF_ARM_TIMELINE_MESSAGES:
        for (size_t i = 0; server->timeline && display->timeline && i < packet->messages.count;
             i++) {
            display->timeline(program, &packet->messages.items[i]);
        }
        break;
    default:
        break;
    }
    return GPROF_OK;
}

static bool is_timeline(uint32_t type)
{
    return type == GPROF_ARM_TIMELINE_DIRECTORY || type == GPROF_ARM_TIMELINE_MESSAGES;
}

bool monitor_read(const monitor *server, monitor_program *program)
{
    if (!gprof_arm_receive(program->fd, &program->in)) {
        program->left = true;
        return false;
    }
    size_t done = 0;
    size_t used = 0;
    do {
        gprof_arm_packet packet;
        gprof_status status =
            gprof_arm_decode(program->in.bytes + done, program->in.size - done,
                             GPROF_ARM_FROM_CLIENT_MAX, &program->dialect, &packet, &used);
        if (status == GPROF_OK && used != 0) {
            status = act_on(server, program, &packet);
        }
        free(packet.memory);
        done += used;
        /* The counters do not depend on the timeline. */
        if (status != GPROF_OK && !(program->introduced && is_timeline(packet.type))) {
            monitor_notice(server, program->pid, "dropped: it sent %s", gprof_last_error());
            return false;
        }
        if (status != GPROF_OK && server->timeline) {
            monitor_notice(server, program->pid, "sent %s", gprof_last_error());
        }
    } while (used != 0);
    gprof_arm_discard(&program->in, done);
    return true;
}
