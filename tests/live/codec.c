/* Arm's protocol: real packets, and seeded random ones. */
#include "live/peer.h"

#include <stdlib.h>

static gprof_status decode(gprof_arm_buffer bytes, gprof_arm_dialect *dialect,
                           gprof_arm_packet *packet, size_t *used)
{
    return gprof_arm_decode(bytes.bytes, bytes.size, GPROF_ARM_FROM_CLIENT_MAX, dialect, packet,
                            used);
}

static gprof_arm_packet decode_whole(gprof_arm_buffer bytes, gprof_arm_dialect *dialect)
{
    gprof_arm_packet packet;
    size_t used = 0;
    assert_ok(decode(bytes, dialect, &packet, &used));
    assert_count(used, bytes.size);
    if (packet.memory) {
        keep(packet.memory);
    }
    return packet;
}

static gprof_arm_packet real(size_t index)
{
    return decode_whole(armnn_packet(index), &(gprof_arm_dialect){0});
}

static gprof_arm_buffer encode(const gprof_arm_packet *packet, gprof_arm_dialect dialect)
{
    gprof_arm_buffer out = {0};
    cr_assert(gprof_arm_encode(packet, dialect, &out));
    keep(out.bytes);
    return out;
}

static bool same_bytes(gprof_arm_buffer a, gprof_arm_buffer b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

Test(codec, rewrites_each_real_packet_byte_for_byte)
{
    for (size_t i = 0; i < ARMNN_PACKET_COUNT; i++) {
        const gprof_arm_packet packet = real(i);
        cr_assert(same_bytes(encode(&packet, (gprof_arm_dialect){0}), armnn_packet(i)),
                  "packet %zu", i);
    }
}

Test(codec, reads_what_the_real_packets_mean)
{
    const gprof_arm_metadata metadata = real(ARMNN_METADATA).metadata;
    assert_count(metadata.pid, 14454);
    cr_assert_str_eq(metadata.software, "Armnn 22.0");
    cr_assert_str_eq(metadata.process, "app");
    assert_count(metadata.version_count, 13);
    assert_count(metadata.versions[12].type, GPROF_ARM_TIMELINE_MESSAGES);

    const gprof_arm_directory directory = real(ARMNN_DIRECTORY).directory;
    cr_assert_str_eq(directory.categories[0].name, "ArmNN_Runtime");
    assert_count(directory.counter_count, 5);
    cr_assert_str_eq(directory.counters[4].name, "Inferences run");
    cr_assert_str_eq(directory.counters[4].unit, "inferences");
    cr_assert(directory.counters[4].multiplier == 1.0 && !directory.counters[4].absolute);

    const gprof_arm_selection selection = real(ARMNN_SELECTION).selection;
    cr_assert(selection.period_us == 1000 && selection.count == 3 && selection.uids[1] == 99);
    cr_assert(real(ARMNN_STOP).selection.empty && !real(ARMNN_STOPPED).selection.empty);

    const gprof_arm_capture capture = real(ARMNN_CAPTURE_1).capture;
    assert_count(capture.time_ns, 1094879822015);
    cr_assert(capture.count == 2 && capture.values[1].uid == 4 && capture.values[1].value == 20);

    const gprof_arm_timeline_directory timeline = real(ARMNN_TIMELINE_DIRECTORY).timeline;
    assert_count(timeline.missing_bytes, 4);
    for (size_t i = 0; i < GPROF_COUNT(gprof_arm_message_forms); i++) {
        const gprof_arm_text types = timeline.declarations[i].types;
        cr_assert_str_eq(text_of("%.*s", (int)types.size, types.bytes),
                         gprof_arm_message_forms[i].types);
    }
    const gprof_arm_messages messages = real(ARMNN_TIMELINE_MESSAGES).messages;
    assert_count(messages.count, 17);
    assert_count(messages.items[14].numbers[0], 0xee499457a86532ef);
}

Test(codec, waits_for_the_rest_of_a_packet)
{
    for (size_t i = 0; i < ARMNN_PACKET_COUNT; i++) {
        for (gprof_arm_buffer part = armnn_packet(i); part.size-- > 0;) {
            gprof_arm_packet packet;
            size_t used = 1;
            assert_ok(decode(part, &(gprof_arm_dialect){0}, &packet, &used));
            assert_count(used, 0);
        }
    }
}

Test(codec, refuses_a_huge_length_from_the_header_alone)
{
    uint8_t header[] = {0, 0, 2, 0, 1, 0, 0x10, 0};
    gprof_arm_packet packet;
    size_t used = 1;
    cr_assert_eq(decode((gprof_arm_buffer){header, sizeof header, 0}, &(gprof_arm_dialect){0},
                        &packet, &used),
                 GPROF_ERROR_LIMIT);
    assert_count(used, 0);
}

Test(codec, refuses_offsets_that_wrap_or_point_outside)
{
    static const struct {
        size_t packet;
        size_t at; /* in the body */
    } offsets[] = {{ARMNN_METADATA, 16},  {ARMNN_METADATA, 32},  {ARMNN_DIRECTORY, 4},
                   {ARMNN_DIRECTORY, 20}, {ARMNN_DIRECTORY, 24}, {ARMNN_DIRECTORY, 32},
                   {ARMNN_DIRECTORY, 40}, {ARMNN_DIRECTORY, 60}, {ARMNN_DIRECTORY, 100}};
    for (size_t i = 0; i < GPROF_COUNT(offsets); i++) {
        const uint32_t values[] = {UINT32_MAX, UINT32_MAX - 23, 700};
        for (size_t k = 0; k < GPROF_COUNT(values); k++) {
            const gprof_arm_buffer bytes = armnn_packet(offsets[i].packet);
            memcpy(bytes.bytes + GPROF_ARM_HEADER_BYTES + offsets[i].at, &values[k], 4);
            gprof_arm_packet packet;
            size_t used = 0;
            cr_assert_eq(decode(bytes, &(gprof_arm_dialect){0}, &packet, &used), GPROF_ERROR_FORMAT,
                         "offset %zu, value %zu", i, k);
        }
    }
}

static unsigned state;

static uint32_t below(uint32_t limit)
{
    return (uint32_t)rand_r(&state) % limit;
}

static uint32_t any_word(void)
{
    return below(1 << 16) << 16 | below(1 << 16);
}

static const char *any_text(void)
{
    char *text = keep(calloc(1, 20));
    for (uint32_t i = below(20); i > 0; i--) {
        text[i - 1] = (char)(1 + below(255));
    }
    return text;
}

static const gprof_arm_group *any_groups(size_t count)
{
    gprof_arm_group *groups = keep(calloc(count + 1, sizeof *groups));
    for (size_t i = 0; i < count; i++) {
        groups[i] = (gprof_arm_group){(uint16_t)any_word(), (uint16_t)any_word(), any_text()};
    }
    return groups;
}

static gprof_arm_directory any_directory(void)
{
    gprof_arm_category *categories = keep(calloc(4, sizeof *categories));
    gprof_arm_counter *counters = keep(calloc(16, sizeof *counters));
    gprof_arm_directory directory = {.device_count = below(3),
                                     .set_count = below(3),
                                     .category_count = below(4),
                                     .categories = categories,
                                     .counters = counters};
    directory.devices = any_groups(directory.device_count);
    directory.sets = any_groups(directory.set_count);
    for (size_t i = 0; i < directory.category_count; i++) {
        categories[i] = (gprof_arm_category){any_text(), below(5)};
        directory.counter_count += categories[i].counter_count;
    }
    for (size_t i = 0; i < directory.counter_count; i++) {
        const uint16_t uid = (uint16_t)below(60000);
        counters[i] = (gprof_arm_counter){.uid = uid,
                                          .max_uid = (uint16_t)(uid + below(4)),
                                          .device = (uint16_t)any_word(),
                                          .set = (uint16_t)any_word(),
                                          .absolute = below(2),
                                          .stepped = below(2),
                                          .multiplier = (1.0 + any_word()) / 1000,
                                          .name = any_text(),
                                          .description = any_text(),
                                          .unit = below(2) ? any_text() : NULL};
    }
    return directory;
}

static void assert_same_directory(const gprof_arm_directory *a, const gprof_arm_directory *b)
{
    assert_count(a->counter_count, b->counter_count);
    for (size_t i = 0; i < a->counter_count; i++) {
        const gprof_arm_counter *x = &a->counters[i];
        const gprof_arm_counter *y = &b->counters[i];
        cr_assert(x->uid == y->uid && x->max_uid == y->max_uid && x->device == y->device &&
                  x->set == y->set && x->absolute == y->absolute && x->stepped == y->stepped &&
                  x->multiplier == y->multiplier && !x->unit == !y->unit);
        cr_assert_str_eq(x->name, y->name);
        cr_assert_str_eq(x->description, y->description);
    }
}

static gprof_arm_packet any_packet(void)
{
    static const uint32_t captures[] = {GPROF_ARM_CAPTURE, GPROF_ARM_CAPTURE_BEFORE_JOB,
                                        GPROF_ARM_CAPTURE_AFTER_JOB};
    const size_t count = below(8);
    uint16_t *uids = keep(calloc(count + 1, sizeof *uids));
    gprof_arm_value *values = keep(calloc(count + 1, sizeof *values));
    for (size_t i = 0; i < count; i++) {
        uids[i] = (uint16_t)any_word();
        values[i] = (gprof_arm_value){uids[i], any_word()};
    }
    const uint64_t wide = (uint64_t)any_word() << 32 | any_word();
    switch (below(4)) {
    case 0:
        return (gprof_arm_packet){.type = GPROF_ARM_DIRECTORY, .directory = any_directory()};
    case 1:
        return (gprof_arm_packet){.type = below(2) ? GPROF_ARM_SELECTION : GPROF_ARM_JOB_SELECTION,
                                  .selection = {below(8) == 0, any_word(), wide, count, uids}};
    case 2:
        return (gprof_arm_packet){.type = captures[below(3)],
                                  .capture = {wide, ~wide, count, values}};
    default:
        return (gprof_arm_packet){.type = GPROF_ARM_METADATA,
                                  .metadata = {any_word(), any_word(), any_word(), any_text(),
                                               any_text(), any_text(), any_text(), 0, NULL}};
    }
}

Test(codec, random_packets_come_back_the_same_in_either_byte_order)
{
    for (unsigned seed = 0; seed < 3000; seed++) {
        state = seed;
        const gprof_arm_dialect written = {.big_endian = below(2)};
        const gprof_arm_packet packet = any_packet();
        const gprof_arm_buffer bytes = encode(&packet, written);
        /* A server learns the order from the metadata. */
        gprof_arm_dialect read = {packet.type != GPROF_ARM_METADATA && written.big_endian, false};
        const gprof_arm_packet again = decode_whole(bytes, &read);
        cr_assert(read.big_endian == written.big_endian, "seed %u", seed);
        cr_assert(same_bytes(encode(&again, read), bytes), "seed %u", seed);
        if (packet.type == GPROF_ARM_DIRECTORY) {
            assert_same_directory(&packet.directory, &again.directory);
        }
    }
}

Test(codec, damaged_packets_are_refused_or_can_be_written_again)
{
    gprof_arm_buffer originals[ARMNN_PACKET_COUNT];
    for (size_t i = 0; i < ARMNN_PACKET_COUNT; i++) {
        originals[i] = armnn_packet(i);
    }
    size_t refused = 0;
    size_t accepted = 0;
    for (unsigned seed = 0; seed < 20000; seed++) {
        state = seed;
        const gprof_arm_buffer original = originals[below(ARMNN_PACKET_COUNT)];
        const gprof_arm_buffer bytes = {malloc(original.size), original.size, 0};
        memcpy(bytes.bytes, original.bytes, bytes.size);
        for (uint32_t changes = 1 + below(4); changes > 0; changes--) {
            bytes.bytes[below((uint32_t)bytes.size)] = (uint8_t)(below(2) ? below(256) : below(8));
        }
        gprof_arm_dialect dialect = {0};
        gprof_arm_packet packet;
        size_t used = 0;
        if (decode(bytes, &dialect, &packet, &used) != GPROF_OK) {
            refused++;
        } else if (used != 0) {
            accepted++;
            decode_whole(encode(&packet, dialect), &dialect);
        }
        free(packet.memory);
        free(bytes.bytes);
    }
    cr_assert(refused > 1000 && accepted > 1000, "%zu refused, %zu accepted", refused, accepted);
}
