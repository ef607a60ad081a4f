#include "subscribers/counters/session.h"

#include "core/base/command_line.h"
#include "core/base/error.h"
#include "core/record/note.h"
#include "subscribers/counters/builtin.h"
#include "subscribers/counters/sampler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define DATA_MAX 4096
#define PROCESS_NAME_MAX 60

/* The most that the packets of one capture may take, and what a packet and a value take. */
#define CAPTURE_BYTES_MAX (128 << 10)
#define PACKET_BYTES 16
#define VALUE_BYTES 6

static bool put(gprof_arm_session *session, const gprof_arm_packet *packet)
{
    return gprof_arm_encode(packet, (gprof_arm_dialect){0}, &session->out);
}

bool gprof_arm_session_begin(gprof_arm_session *session)
{
    static const gprof_arm_version versions[] = {
#define VERSION_ROW(constant, family, id) {GPROF_ARM_##constant, GPROF_ARM_VERSION},
        GPROF_ARM_TYPES(VERSION_ROW)
#undef VERSION_ROW
    };
    char software[32];
    char process[PROCESS_NAME_MAX];
    snprintf(software, sizeof software, "gprof %s", gprof_version());
    snprintf(process, sizeof process, "%s", gprof_program_name());
    for (char *at = process; *at; at++) {
        *at = *at >= ' ' && *at <= '~' ? *at : '?';
    }
    return put(session, &(gprof_arm_packet){.type = GPROF_ARM_METADATA,
                                            .metadata = {.version = GPROF_ARM_VERSION,
                                                         .data_max = DATA_MAX,
                                                         .pid = (uint32_t)getpid(),
                                                         .info = GPROF_ARM_INFO,
                                                         .hardware = "",
                                                         .software = software,
                                                         .process = process,
                                                         .version_count = GPROF_COUNT(versions),
                                                         .versions = versions}});
}

static gprof_arm_counter describe(uint16_t uid)
{
    const gprof_counter_info *info = gprof_counter_at(uid);
    const bool absolute = info->kind == GPROF_COUNTER_ABSOLUTE;
    return (gprof_arm_counter){.uid = uid,
                               .max_uid = uid,
                               .absolute = absolute,
                               .stepped = absolute,
                               .multiplier = (double)info->stream_scale,
                               .name = info->name,
                               .description = info->description,
                               .unit = info->unit};
}

static bool put_directory(gprof_arm_session *session)
{
    gprof_arm_category categories[GPROF_COUNTER_LIMIT];
    gprof_arm_counter counters[GPROF_COUNTER_LIMIT];
    bool placed[GPROF_COUNTER_LIMIT] = {false};
    gprof_arm_directory directory = {.categories = categories, .counters = counters};
    session->listed = gprof_counter_count();
    for (uint32_t first = 0; first < session->listed; first++) {
        if (placed[first]) {
            continue;
        }
        gprof_arm_category *category = &categories[directory.category_count++];
        *category = (gprof_arm_category){.name = gprof_counter_at(first)->category};
        for (uint32_t uid = first; uid < session->listed; uid++) {
            if (strcmp(gprof_counter_at(uid)->category, category->name) == 0) {
                placed[uid] = true;
                category->counter_count++;
                counters[directory.counter_count++] = describe((uint16_t)uid);
            }
        }
    }
    return put(session, &(gprof_arm_packet){.type = GPROF_ARM_DIRECTORY, .directory = directory});
}

/* The response holds what is in force: known uids, sorted and each once, and a possible period. */
static bool take_selection(gprof_arm_session *session, const gprof_arm_selection *asked)
{
    bool wanted[GPROF_COUNTER_LIMIT] = {false};
    for (size_t i = 0; asked->period_us != 0 && i < asked->count; i++) {
        if (asked->uids[i] < session->listed) {
            wanted[asked->uids[i]] = true;
        }
    }
    session->count = 0;
    session->builtins = 0;
    for (uint32_t uid = 0; uid < session->listed; uid++) {
        if (wanted[uid]) {
            session->uids[session->count++] = (uint16_t)uid;
            session->builtins |= uid < GPROF_BUILTIN_COUNT ? UINT32_C(1) << uid : 0;
        }
    }
    session->period_us = session->count ? GPROF_MAX(asked->period_us, GPROF_ARM_PERIOD_US_MIN) : 0;
    session->due_ns = gprof_now_ns();
    session->captured_ns = 0;
    session->has_rest = false;
    return put(session, &(gprof_arm_packet){.type = GPROF_ARM_SELECTION,
                                            .selection = {.period_us = session->period_us,
                                                          .count = session->count,
                                                          .uids = session->uids}});
}

static bool act_on(gprof_arm_session *session, const gprof_arm_packet *packet)
{
    if (!session->acknowledged) {
        session->acknowledged = packet->type == GPROF_ARM_ACKNOWLEDGE;
        return !session->acknowledged || put_directory(session);
    }
    switch (packet->type) {
    case GPROF_ARM_REQUEST_DIRECTORY:
        return put_directory(session);
    case GPROF_ARM_SELECTION:
        return take_selection(session, &packet->selection);
    default:
        return true;
    }
}

bool gprof_arm_session_answer(gprof_arm_session *session)
{
    size_t done = 0;
    bool goes_on = true;
    while (goes_on && session->out.size == 0 && done < session->in.size) {
        gprof_arm_dialect dialect = {0};
        gprof_arm_packet packet;
        size_t used = 0;
        if (gprof_arm_decode(session->in.bytes + done, session->in.size - done,
                             GPROF_ARM_FROM_SERVER_MAX, &dialect, &packet, &used) != GPROF_OK) {
            gprof_log(GPROF_LOG_WARNING, "the counter server sent %s", gprof_last_error());
            return false;
        }
        if (used == 0) {
            break;
        }
        goes_on = act_on(session, &packet);
        free(packet.memory);
        done += used;
    }
    gprof_arm_discard(&session->in, done);
    return goes_on;
}

/* Rounds up, so that no level shows as 0 which is not. */
static uint32_t level_of(int64_t value, const gprof_counter_info *info)
{
    const uint64_t level = value > 0 ? ((uint64_t)value - 1) / info->stream_scale + 1 : 0;
    if (value < 0 || level > UINT32_MAX) {
        gprof_note_info("counter_clamped",
                        "the counter %s.%s left the range that a monitor can get, 0 to 2^32 - 1 "
                        "times its stream_scale",
                        info->category, info->name);
    }
    return (uint32_t)GPROF_MIN(level, UINT32_MAX);
}

/* A level, or the part of a delta that the server has yet to get. */
static uint64_t amount_of(const gprof_arm_session *session, uint16_t uid)
{
    const gprof_counter_info *info = gprof_counter_at(uid);
    const int64_t value = gprof_counter_read(uid);
    if (info->kind == GPROF_COUNTER_ABSOLUTE) {
        return level_of(value, info);
    }
    const int64_t change = (int64_t)((uint64_t)value - session->sent[uid]);
    return change > 0 ? (uint64_t)change / info->stream_scale : 0;
}

typedef struct capture {
    uint64_t amounts[GPROF_COUNTER_LIMIT]; /* by place in the selection */
    bool is_large[GPROF_COUNTER_LIMIT];    /* it needs more than 32 bits */
    uint64_t packets;
} capture;

static void plan_capture(const gprof_arm_session *session, capture *plan)
{
    size_t large = 0;
    plan->packets = 1;
    for (size_t i = 0; i < session->count; i++) {
        plan->amounts[i] = amount_of(session, session->uids[i]);
        plan->is_large[i] = plan->amounts[i] > UINT32_MAX;
        large += plan->is_large[i];
        plan->packets = GPROF_MAX(plan->packets, (plan->amounts[i] + UINT32_MAX - 1) / UINT32_MAX);
    }
    plan->packets =
        GPROF_MIN(plan->packets, CAPTURE_BYTES_MAX / (PACKET_BYTES + large * VALUE_BYTES));
}

/* An equal share of each large delta. The last packet has the other counters too. */
static bool put_share(gprof_arm_session *session, capture *plan, uint64_t packets_left,
                      uint64_t time_ns)
{
    gprof_arm_value values[GPROF_COUNTER_LIMIT];
    size_t count = 0;
    session->has_rest = false;
    for (size_t i = 0; i < session->count; i++) {
        if (plan->is_large[i] || packets_left == 1) {
            const uint16_t uid = session->uids[i];
            const uint32_t share = (uint32_t)GPROF_MIN(plan->amounts[i] / packets_left, UINT32_MAX);
            values[count++] = (gprof_arm_value){uid, share};
            plan->amounts[i] -= share;
            session->sent[uid] += share * gprof_counter_at(uid)->stream_scale;
            session->has_rest |= plan->amounts[i] != 0;
        }
    }
    return put(session, &(gprof_arm_packet){
                            .type = GPROF_ARM_CAPTURE,
                            .capture = {.time_ns = time_ns, .count = count, .values = values}});
}

/* A value has 32 bits, and gatord keeps only one for each counter in a packet. So a larger delta
 * goes in several packets, whose stamps are spread over the time since the last capture, which
 * keeps the rate right. */
static bool put_capture(gprof_arm_session *session)
{
    /* gatord compares the stamps with this clock. */
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC_RAW, &clock);
    const uint64_t now = (uint64_t)clock.tv_sec * GPROF_SECOND + (uint64_t)clock.tv_nsec;
    capture plan = {0};
    plan_capture(session, &plan);
    const uint64_t step = session->captured_ns ? (now - session->captured_ns) / plan.packets : 0;
    session->captured_ns = now;
    for (uint64_t left = plan.packets; left > 0; left--) {
        if (!put_share(session, &plan, left, now - (left - 1) * step)) {
            return false;
        }
    }
    return true;
}

bool gprof_arm_session_report(gprof_arm_session *session, bool last)
{
    if (session->acknowledged && session->listed != gprof_counter_count() &&
        !put_directory(session)) {
        return false;
    }
    const uint64_t now = gprof_now_ns();
    if (session->count == 0 || (now < session->due_ns && !last)) {
        return true;
    }
    if (!last) {
        session->due_ns = gprof_next_period(session->due_ns, session->period_us * GPROF_US, now);
    }
    return put_capture(session);
}
