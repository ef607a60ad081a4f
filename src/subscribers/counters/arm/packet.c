/* Framing, and the packets with simple bodies. */
#include "subscribers/counters/arm/bytes.h"

#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC 0x45495434
#define METADATA_BYTES 40
#define METADATA_OFFSETS 16
#define VALUE_BYTES 6

static const char *get_plain_text(gprof_arm_reader *reader, unsigned index)
{
    const uint64_t start = gprof_arm_get_at(reader, METADATA_OFFSETS + 4 * index);
    const bool fits =
        start >= METADATA_BYTES && start < reader->size &&
        memchr(reader->body + start, 0, GPROF_MIN(reader->size - start, GPROF_ARM_TEXT_MAX + 1));
    return gprof_arm_require(reader, fits, "a text lies outside it, or is too long")
               ? (const char *)reader->body + start
               : "";
}

static void get_metadata(gprof_arm_reader *reader, gprof_arm_packet *packet)
{
    gprof_arm_metadata *metadata = &packet->metadata;
    gprof_arm_require(reader, gprof_arm_get(reader, 4) == MAGIC, "its magic number is wrong");
    metadata->version = (uint32_t)gprof_arm_get(reader, 4);
    metadata->data_max = (uint32_t)gprof_arm_get(reader, 4);
    metadata->pid = (uint32_t)gprof_arm_get(reader, 4);
    metadata->info = get_plain_text(reader, 0);
    metadata->hardware = get_plain_text(reader, 1);
    metadata->software = get_plain_text(reader, 2);
    metadata->process = get_plain_text(reader, 3);

    const uint64_t table = gprof_arm_get(reader, 4);
    metadata->version_count = gprof_arm_get_at(reader, table) >> 16;
    gprof_arm_require(reader, table >= METADATA_BYTES, "its version table lies in its header");
    gprof_arm_require(reader, metadata->version_count <= GPROF_ARM_ROWS_MAX,
                      "it has over 4096 rows");
    gprof_arm_version *rows =
        gprof_arm_allocate(reader, packet, metadata->version_count * sizeof *rows);
    for (size_t i = 0; rows && i < metadata->version_count; i++) {
        rows[i].type = (uint32_t)gprof_arm_get(reader, 4);
        rows[i].version = (uint32_t)gprof_arm_get(reader, 4);
    }
    metadata->versions = rows;
}

static void put_metadata(gprof_arm_writer *writer, const gprof_arm_packet *packet)
{
    const gprof_arm_metadata *metadata = &packet->metadata;
    const size_t body = writer->buffer->size;
    gprof_arm_put(writer, MAGIC, 4);
    gprof_arm_put(writer, metadata->version, 4);
    gprof_arm_put(writer, metadata->data_max, 4);
    gprof_arm_put(writer, metadata->pid, 4);
    gprof_arm_put_bytes(writer, NULL, METADATA_BYTES - METADATA_OFFSETS);

    const char *texts[] = {metadata->info, metadata->hardware, metadata->software,
                           metadata->process};
    size_t place = body + METADATA_OFFSETS;
    for (size_t i = 0; i < GPROF_COUNT(texts); i++, place += 4) {
        gprof_arm_point_here(writer, place, body);
        gprof_arm_put_bytes(writer, texts[i], strlen(texts[i]) + 1);
    }
    gprof_arm_point_here(writer, place, body);
    gprof_arm_put_halves(writer, metadata->version_count, 0);
    for (size_t i = 0; i < metadata->version_count; i++) {
        gprof_arm_put(writer, metadata->versions[i].type, 4);
        gprof_arm_put(writer, metadata->versions[i].version, 4);
    }
}

/* As libarmnn reads it: too short a body stops capture, and an odd last byte is ignored. */
static void get_selection(gprof_arm_reader *reader, gprof_arm_packet *packet)
{
    gprof_arm_selection *selection = &packet->selection;
    const bool for_job = packet->type == GPROF_ARM_JOB_SELECTION;
    selection->empty = reader->size < (for_job ? 8U : 4U);
    if (selection->empty) {
        return;
    }
    if (for_job) {
        selection->job = gprof_arm_get(reader, 8);
    } else {
        selection->period_us = (uint32_t)gprof_arm_get(reader, 4);
    }
    selection->count = (reader->size - reader->at) / 2;
    uint16_t *uids = gprof_arm_allocate(reader, packet, selection->count * sizeof *uids);
    for (size_t i = 0; uids && i < selection->count; i++) {
        uids[i] = (uint16_t)gprof_arm_get(reader, 2);
    }
    selection->uids = uids;
}

static void put_selection(gprof_arm_writer *writer, const gprof_arm_packet *packet)
{
    const gprof_arm_selection *selection = &packet->selection;
    if (selection->empty) {
        return;
    }
    if (packet->type == GPROF_ARM_JOB_SELECTION) {
        gprof_arm_put(writer, selection->job, 8);
    } else {
        gprof_arm_put(writer, selection->period_us, 4);
    }
    for (size_t i = 0; i < selection->count; i++) {
        gprof_arm_put(writer, selection->uids[i], 2);
    }
}

static void get_capture(gprof_arm_reader *reader, gprof_arm_packet *packet)
{
    gprof_arm_capture *capture = &packet->capture;
    capture->time_ns = gprof_arm_get(reader, 8);
    capture->job = packet->type == GPROF_ARM_CAPTURE ? 0 : gprof_arm_get(reader, 8);
    capture->count = (reader->size - reader->at) / VALUE_BYTES;
    gprof_arm_require(reader, (reader->size - reader->at) % VALUE_BYTES == 0,
                      "it ends inside a value");
    gprof_arm_value *values = gprof_arm_allocate(reader, packet, capture->count * sizeof *values);
    for (size_t i = 0; values && i < capture->count; i++) {
        values[i].uid = (uint16_t)gprof_arm_get(reader, 2);
        values[i].value = (uint32_t)gprof_arm_get(reader, 4);
    }
    capture->values = values;
}

static void put_capture(gprof_arm_writer *writer, const gprof_arm_packet *packet)
{
    const gprof_arm_capture *capture = &packet->capture;
    gprof_arm_put(writer, capture->time_ns, 8);
    if (packet->type != GPROF_ARM_CAPTURE) {
        gprof_arm_put(writer, capture->job, 8);
    }
    for (size_t i = 0; i < capture->count; i++) {
        gprof_arm_put(writer, capture->values[i].uid, 2);
        gprof_arm_put(writer, capture->values[i].value, 4);
    }
}

static const struct body {
    uint32_t type;
    const char *name;
    void (*get)(gprof_arm_reader *reader, gprof_arm_packet *packet);
    void (*put)(gprof_arm_writer *writer, const gprof_arm_packet *packet);
} bodies[] = {
    {GPROF_ARM_CAPTURE, "capture", get_capture, put_capture},
    {GPROF_ARM_CAPTURE_BEFORE_JOB, "capture", get_capture, put_capture},
    {GPROF_ARM_CAPTURE_AFTER_JOB, "capture", get_capture, put_capture},
    {GPROF_ARM_METADATA, "metadata", get_metadata, put_metadata},
    {GPROF_ARM_DIRECTORY, "counter directory", gprof_arm_get_directory, gprof_arm_put_directory},
    {GPROF_ARM_SELECTION, "selection", get_selection, put_selection},
    {GPROF_ARM_JOB_SELECTION, "selection", get_selection, put_selection},
    {GPROF_ARM_TIMELINE_DIRECTORY, "timeline directory", gprof_arm_get_timeline,
     gprof_arm_put_timeline},
    {GPROF_ARM_TIMELINE_MESSAGES, "timeline", gprof_arm_get_messages, gprof_arm_put_messages},
};

static const struct body *body_of(uint32_t type)
{
    for (size_t i = 0; i < GPROF_COUNT(bodies); i++) {
        if (bodies[i].type == type) {
            return &bodies[i];
        }
    }
    return NULL;
}

bool gprof_arm_encode(const gprof_arm_packet *packet, gprof_arm_dialect dialect,
                      gprof_arm_buffer *buffer)
{
    gprof_arm_writer writer = {.buffer = buffer, .dialect = dialect};
    const size_t start = buffer->size;
    const struct body *body = body_of(packet->type);
    gprof_arm_put(&writer, packet->type, 4);
    gprof_arm_put(&writer, 0, 4);
    if (body) {
        body->put(&writer, packet);
    }
    gprof_arm_point_here(&writer, start + 4, start + GPROF_ARM_HEADER_BYTES);
    if (writer.failed) {
        buffer->size = start;
    }
    return !writer.failed;
}

/* The metadata's type reads the same either way, and its magic gives the order of its length. */
static bool learn_byte_order(gprof_arm_reader *header)
{
    if (gprof_arm_get_at(header, 0) != GPROF_ARM_METADATA || gprof_arm_get_at(header, 4) == 0) {
        return true;
    }
    if (header->size < GPROF_ARM_HEADER_BYTES + 4) {
        return false;
    }
    if (gprof_arm_get_at(header, GPROF_ARM_HEADER_BYTES) == __builtin_bswap32(MAGIC)) {
        header->dialect.big_endian = !header->dialect.big_endian;
    }
    return true;
}

gprof_status gprof_arm_decode(const uint8_t *bytes, size_t size, size_t body_max,
                              gprof_arm_dialect *dialect, gprof_arm_packet *packet, size_t *used)
{
    gprof_arm_reader header = {.body = bytes, .size = size, .dialect = *dialect};
    memset(packet, 0, sizeof *packet);
    *used = 0;
    if (size < GPROF_ARM_HEADER_BYTES || !learn_byte_order(&header)) {
        return GPROF_OK;
    }
    const size_t length = gprof_arm_get_at(&header, 4);
    if (length > body_max) {
        return gprof_fail(GPROF_ERROR_LIMIT, "a packet claims %zu bytes, and the limit is %zu",
                          length, body_max);
    }
    if (size - GPROF_ARM_HEADER_BYTES < length) {
        return GPROF_OK;
    }
    *used = GPROF_ARM_HEADER_BYTES + length;
    packet->type = gprof_arm_get_at(&header, 0);
    const struct body *body = body_of(packet->type);
    if (!body) {
        return GPROF_OK;
    }
    gprof_arm_reader reader = {
        .body = bytes + GPROF_ARM_HEADER_BYTES, .size = length, .dialect = header.dialect};
    body->get(&reader, packet);
    if (reader.fault) {
        free(packet->memory);
        packet->memory = NULL;
        return gprof_fail(GPROF_ERROR_FORMAT, "a bad %s packet: %s", body->name, reader.fault);
    }
    *dialect = reader.dialect;
    return GPROF_OK;
}
