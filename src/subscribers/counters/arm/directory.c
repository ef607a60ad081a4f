/* The counter directory. Its three tables lie at offsets from the body's start, a table's entries
 * count from that table, and a record's offsets count from that record. */
#include "subscribers/counters/arm/bytes.h"

#include <math.h>
#include <string.h>

#define HEADER_BYTES 24
#define CATEGORY_BYTES 12

typedef struct table {
    size_t count;
    uint64_t start;
} table;

/* A count in a word's high half, then an offset from `base`. */
static table get_table(gprof_arm_reader *reader, uint64_t place, uint64_t base)
{
    const table found = {gprof_arm_get_at(reader, place) >> 16,
                         base + gprof_arm_get_at(reader, place + 4)};
    gprof_arm_require(reader, found.count <= GPROF_ARM_ROWS_MAX, "a table has over 4096 rows");
    gprof_arm_require(reader, found.start + 4 * found.count <= reader->size,
                      "a table lies outside it");
    return reader->fault ? (table){0} : found;
}

static uint64_t record_of(gprof_arm_reader *reader, table rows, size_t index)
{
    return rows.start + gprof_arm_get_at(reader, rows.start + 4 * index);
}

/* The text that the word at `record + field` points to. */
static const char *get_name(gprof_arm_reader *reader, uint64_t record, unsigned field)
{
    reader->at = record + gprof_arm_get_at(reader, record + field);
    const gprof_arm_text text = gprof_arm_get_text(reader);
    const bool ends = !reader->fault &&
                      (const uint8_t *)text.bytes + text.size < reader->body + reader->size &&
                      text.bytes[text.size] == '\0';
    return gprof_arm_require(reader, ends, "a text lacks its NUL") ? text.bytes : "";
}

static void get_groups(gprof_arm_reader *reader, table rows, gprof_arm_group *groups)
{
    for (size_t i = 0; i < rows.count; i++) {
        const uint64_t record = record_of(reader, rows, i);
        const uint32_t word = gprof_arm_get_at(reader, record);
        groups[i] = (gprof_arm_group){word >> 16, (uint16_t)word, get_name(reader, record, 4)};
    }
}

static gprof_arm_counter get_counter(gprof_arm_reader *reader, uint64_t record)
{
    const uint32_t uids = gprof_arm_get_at(reader, record);
    const uint32_t groups = (uint32_t)gprof_arm_get(reader, 4);
    const uint32_t kind = (uint32_t)gprof_arm_get(reader, 4);
    const uint64_t multiplier = gprof_arm_get(reader, 8);
    gprof_arm_counter counter = {.uid = (uint16_t)uids,
                                 .max_uid = uids >> 16,
                                 .device = groups >> 16,
                                 .set = (uint16_t)groups,
                                 .absolute = kind >> 16,
                                 .stepped = kind & 1};
    memcpy(&counter.multiplier, &multiplier, sizeof multiplier);
    counter.name = get_name(reader, record, 20);
    counter.description = get_name(reader, record, 24);
    counter.unit = gprof_arm_get_at(reader, record + 28) ? get_name(reader, record, 28) : NULL;

    gprof_arm_require(reader, counter.uid <= counter.max_uid, "a counter's uids run backwards");
    gprof_arm_require(reader, (kind & 0xfffefffe) == 0, "a counter's class is unknown");
    gprof_arm_require(reader, isnormal(counter.multiplier), "a multiplier is 0 or no number");
    return counter;
}

static table counters_of(gprof_arm_reader *reader, uint64_t category)
{
    return get_table(reader, category, category);
}

void gprof_arm_get_directory(gprof_arm_reader *reader, gprof_arm_packet *packet)
{
    const table devices = get_table(reader, 0, 0);
    const table sets = get_table(reader, 8, 0);
    const table categories = get_table(reader, 16, 0);
    size_t counter_count = 0;
    for (size_t i = 0; i < categories.count; i++) {
        counter_count += counters_of(reader, record_of(reader, categories, i)).count;
    }
    /* Tables may share their records, so the packet's size bounds nothing. */
    gprof_arm_require(reader, counter_count <= GPROF_ARM_ROWS_MAX, "it has over 4096 counters");

    gprof_arm_counter *counter = gprof_arm_allocate(
        reader, packet,
        counter_count * sizeof(gprof_arm_counter) + categories.count * sizeof(gprof_arm_category) +
            (devices.count + sets.count) * sizeof(gprof_arm_group));
    if (!counter) {
        return;
    }
    gprof_arm_category *category = (gprof_arm_category *)(counter + counter_count);
    gprof_arm_group *groups = (gprof_arm_group *)(category + categories.count);
    packet->directory = (gprof_arm_directory){.device_count = devices.count,
                                              .set_count = sets.count,
                                              .category_count = categories.count,
                                              .counter_count = counter_count,
                                              .devices = groups,
                                              .sets = groups + devices.count,
                                              .categories = category,
                                              .counters = counter};
    get_groups(reader, devices, groups);
    get_groups(reader, sets, groups + devices.count);
    for (size_t i = 0; i < categories.count; i++) {
        const uint64_t record = record_of(reader, categories, i);
        const table counters = counters_of(reader, record);
        category[i] = (gprof_arm_category){get_name(reader, record, 8), counters.count};
        for (size_t k = 0; k < counters.count; k++) {
            *counter++ = get_counter(reader, record_of(reader, counters, k));
        }
    }
}

static size_t here(const gprof_arm_writer *writer)
{
    return writer->buffer->size;
}

static void put_name(gprof_arm_writer *writer, size_t record, unsigned field, const char *name)
{
    gprof_arm_point_here(writer, record + field, record);
    gprof_arm_put_text(writer, (gprof_arm_text){name, (uint32_t)strlen(name)});
}

/* Enters the record that begins here in its table. */
static size_t begin_record(gprof_arm_writer *writer, size_t table_start, size_t index)
{
    gprof_arm_point_here(writer, table_start + 4 * index, table_start);
    return here(writer);
}

static void put_groups(gprof_arm_writer *writer, size_t table_start, const gprof_arm_group *groups,
                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t record = begin_record(writer, table_start, i);
        gprof_arm_put_halves(writer, groups[i].uid, groups[i].count);
        gprof_arm_put(writer, 0, 4);
        put_name(writer, record, 4, groups[i].name);
    }
}

static void put_counter(gprof_arm_writer *writer, size_t record, const gprof_arm_counter *counter)
{
    uint64_t multiplier;
    memcpy(&multiplier, &counter->multiplier, sizeof multiplier);
    gprof_arm_put_halves(writer, counter->max_uid, counter->uid);
    gprof_arm_put_halves(writer, counter->device, counter->set);
    gprof_arm_put_halves(writer, counter->absolute, counter->stepped);
    gprof_arm_put(writer, multiplier, 8);
    gprof_arm_put_bytes(writer, NULL, 12);
    put_name(writer, record, 20, counter->name);
    put_name(writer, record, 24, counter->description);
    if (counter->unit) {
        put_name(writer, record, 28, counter->unit);
    }
}

void gprof_arm_put_directory(gprof_arm_writer *writer, const gprof_arm_packet *packet)
{
    const gprof_arm_directory *directory = &packet->directory;
    const size_t body = here(writer);
    const size_t counts[] = {directory->device_count, directory->set_count,
                             directory->category_count};
    size_t tables[GPROF_COUNT(counts)];
    size_t offset = HEADER_BYTES;
    for (size_t i = 0; i < GPROF_COUNT(counts); i++) {
        gprof_arm_put_halves(writer, counts[i], 0);
        gprof_arm_put(writer, offset, 4);
        tables[i] = body + offset;
        offset += 4 * counts[i];
    }
    gprof_arm_put_bytes(writer, NULL, offset - HEADER_BYTES);
    put_groups(writer, tables[0], directory->devices, directory->device_count);
    put_groups(writer, tables[1], directory->sets, directory->set_count);

    const gprof_arm_counter *counter = directory->counters;
    for (size_t i = 0; i < directory->category_count; i++) {
        const gprof_arm_category *category = &directory->categories[i];
        const size_t record = begin_record(writer, tables[2], i);
        gprof_arm_put_halves(writer, category->counter_count, 0);
        gprof_arm_put(writer, CATEGORY_BYTES, 4);
        gprof_arm_put_bytes(writer, NULL, 4 + 4 * category->counter_count);
        put_name(writer, record, 8, category->name);
        for (size_t k = 0; k < category->counter_count; k++) {
            put_counter(writer, begin_record(writer, record + CATEGORY_BYTES, k), counter++);
        }
    }
}
