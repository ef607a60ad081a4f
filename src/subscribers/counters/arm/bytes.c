#include "subscribers/counters/arm/bytes.h"

#include <stdlib.h>
#include <string.h>

bool gprof_arm_require(gprof_arm_reader *reader, bool holds, const char *fault)
{
    if (!holds && !reader->fault) {
        reader->fault = fault;
    }
    return !reader->fault;
}

static bool has(gprof_arm_reader *reader, uint64_t bytes)
{
    return gprof_arm_require(reader, reader->at + bytes <= reader->size,
                             "it is cut short, or an offset points outside it");
}

static unsigned shift_of(gprof_arm_dialect dialect, unsigned index, unsigned bytes)
{
    return 8 * (dialect.big_endian ? bytes - 1 - index : index);
}

uint64_t gprof_arm_get(gprof_arm_reader *reader, unsigned bytes)
{
    uint64_t value = 0;
    if (has(reader, bytes)) {
        for (unsigned i = 0; i < bytes; i++) {
            value |= (uint64_t)reader->body[reader->at++] << shift_of(reader->dialect, i, bytes);
        }
    }
    return value;
}

uint32_t gprof_arm_get_at(gprof_arm_reader *reader, uint64_t offset)
{
    reader->at = offset;
    return (uint32_t)gprof_arm_get(reader, 4);
}

static size_t padded(size_t text_size)
{
    return (text_size + 4) & ~(size_t)3;
}

gprof_arm_text gprof_arm_get_text(gprof_arm_reader *reader)
{
    const uint32_t size = (uint32_t)gprof_arm_get(reader, 4) - 1;
    if (!gprof_arm_require(reader, size <= GPROF_ARM_TEXT_MAX,
                           "a text's length is 0 or too large") ||
        !has(reader, size)) {
        return (gprof_arm_text){"", 0};
    }
    const gprof_arm_text text = {(const char *)reader->body + reader->at, size};
    reader->at += padded(size);
    return text;
}

void *gprof_arm_allocate(gprof_arm_reader *reader, gprof_arm_packet *packet, size_t bytes)
{
    packet->memory = reader->fault ? NULL : calloc(1, bytes + 1);
    gprof_arm_require(reader, packet->memory != NULL, "memory has run out");
    return packet->memory;
}

bool gprof_arm_reserve(gprof_arm_buffer *buffer, size_t more)
{
    if (buffer->bytes && more <= buffer->capacity - buffer->size) {
        return true;
    }
    const size_t capacity = GPROF_MAX(2 * buffer->size + more, GPROF_KIB);
    uint8_t *bytes = realloc(buffer->bytes, capacity);
    if (bytes) {
        buffer->bytes = bytes;
        buffer->capacity = capacity;
    }
    return bytes != NULL;
}

void gprof_arm_put_bytes(gprof_arm_writer *writer, const void *bytes, size_t size)
{
    gprof_arm_buffer *buffer = writer->buffer;
    if (writer->failed || !gprof_arm_reserve(buffer, size)) {
        writer->failed = true;
        return;
    }
    if (bytes) {
        memcpy(buffer->bytes + buffer->size, bytes, size);
    } else {
        memset(buffer->bytes + buffer->size, 0, size);
    }
    buffer->size += size;
}

static void store(uint8_t *to, gprof_arm_dialect dialect, uint64_t value, unsigned bytes)
{
    for (unsigned i = 0; i < bytes; i++) {
        to[i] = (uint8_t)(value >> shift_of(dialect, i, bytes));
    }
}

void gprof_arm_put(gprof_arm_writer *writer, uint64_t value, unsigned bytes)
{
    uint8_t coded[8];
    store(coded, writer->dialect, value, bytes);
    gprof_arm_put_bytes(writer, coded, bytes);
}

void gprof_arm_put_halves(gprof_arm_writer *writer, size_t high, size_t low)
{
    gprof_arm_put(writer, high << 16 | low, 4);
}

void gprof_arm_put_text(gprof_arm_writer *writer, gprof_arm_text text)
{
    gprof_arm_put(writer, text.size + 1, 4);
    gprof_arm_put_bytes(writer, text.bytes, text.size);
    gprof_arm_put_bytes(writer, NULL, padded(text.size) - text.size);
}

void gprof_arm_point_here(gprof_arm_writer *writer, size_t place, size_t base)
{
    if (!writer->failed) {
        store(writer->buffer->bytes + place, writer->dialect, writer->buffer->size - base, 4);
    }
}
