#include "core/record/wire.h"
#include "core.h"

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return *state >> (*state >> 58);
}

Test(wire, varints_of_every_width_read_back)
{
    for (unsigned bits = 0; bits <= 64; bits++) {
        const uint64_t value = bits == 0 ? 0 : UINT64_MAX >> (64 - bits);
        uint8_t bytes[16] = {0};
        uint64_t read = 0;
        const uint8_t *end = gprof_put_varint(bytes, value);
        cr_assert_eq(gprof_get_varint(bytes, &read), end);
        assert_count(read, value);
        assert_count(end - bytes, bits > 56 ? 9 : bits == 0 ? 1 : (bits + 6) / 7);
    }
}

Test(wire, seeded_random_records_read_back)
{
    static gprof_delta_base written;
    static gprof_delta_base read;
    uint64_t state = 1;
    size_t wrong = 0;
    for (int i = 0; i < 100000; i++) {
        const uint32_t kind = next_random(&state) % (GPROF_KIND_FIRST_CALL + GPROF_FUNCTION_LIMIT);
        if (gprof_wire_is_brief(kind)) {
            continue;
        }
        const unsigned count = next_random(&state) % (kind < GPROF_KIND_FIRST_CALL ? 17 : 33);
        const uint64_t ticks = next_random(&state);
        uint64_t words[GPROF_WIRE_WORDS];
        for (unsigned word = 0; word < count; word++) {
            words[word] = next_random(&state);
        }
        uint8_t bytes[2 * GPROF_WIRE_RECORD_MAX] = {0};
        const uint8_t *end = gprof_wire_encode(bytes, &written, kind, ticks, words, count, false);
        gprof_wire_record record;
        wrong += end + 8 > bytes + GPROF_WIRE_RECORD_MAX ||
                 gprof_wire_decode(bytes, end, &read, &record) != end || record.kind != kind ||
                 record.ticks != ticks || memcmp(record.words, words, count * sizeof *words) != 0;
    }
    assert_count(wrong, 0);
}

Test(wire, brief_records_read_back_up_to_their_limits)
{
    static gprof_delta_base read;
    uint8_t bytes[2 * GPROF_WIRE_RECORD_MAX] = {0};
    const gprof_brief_forms deepest = gprof_brief_forms_at(GPROF_BRIEF_DEPTH - 1);
    const gprof_brief_forms outermost = gprof_brief_forms_at(0);
    uint8_t *middle = gprof_wire_enter(bytes, &deepest, GPROF_BRIEF_TICKS - 1, 70000);
    const uint8_t *end = gprof_wire_leave(middle, &outermost, 0);
    gprof_wire_record record;
    cr_assert_eq(gprof_wire_decode(bytes, end, &read, &record), middle);
    assert_count(record.kind, gprof_kind_range_enter);
    assert_count(record.words[0], 70000);
    assert_count(record.words[1], GPROF_BRIEF_DEPTH - 1);
    cr_assert_eq(gprof_wire_decode(middle, end, &read, &record), end);
    assert_count(record.kind, gprof_kind_range_leave);
    assert_count(record.ticks, GPROF_BRIEF_TICKS - 1);
    assert_count(record.words[0], 0);
}
