/* Checked reading and writing of a packet's body, for the codec's files. A reader or writer that
 * has failed stays so, and gives zeros or writes nothing, so only the end needs a test. */
#ifndef GPROF_COUNTERS_ARM_BYTES_H
#define GPROF_COUNTERS_ARM_BYTES_H

#include "subscribers/counters/arm/protocol.h"

typedef struct gprof_arm_reader {
    const uint8_t *body;
    uint64_t size;
    uint64_t at;
    gprof_arm_dialect dialect;
    const char *fault; /* the first thing that was wrong */
} gprof_arm_reader;

/* Returns `holds`, and false too if the reader has failed. */
bool gprof_arm_require(gprof_arm_reader *reader, bool holds, const char *fault);

uint64_t gprof_arm_get(gprof_arm_reader *reader, unsigned bytes);
uint32_t gprof_arm_get_at(gprof_arm_reader *reader, uint64_t offset);

/* A length, a text, its NUL and padding. `reader->at` may so end past the body. */
gprof_arm_text gprof_arm_get_text(gprof_arm_reader *reader);

/* Zeroed room for the packet's lists; NULL if the reader has failed. */
void *gprof_arm_allocate(gprof_arm_reader *reader, gprof_arm_packet *packet, size_t bytes);

typedef struct gprof_arm_writer {
    gprof_arm_buffer *buffer;
    gprof_arm_dialect dialect;
    bool failed;
} gprof_arm_writer;

bool gprof_arm_reserve(gprof_arm_buffer *buffer, size_t more);

/* NULL writes zeros. */
void gprof_arm_put_bytes(gprof_arm_writer *writer, const void *bytes, size_t size);
void gprof_arm_put(gprof_arm_writer *writer, uint64_t value, unsigned bytes);
void gprof_arm_put_halves(gprof_arm_writer *writer, size_t high, size_t low);
void gprof_arm_put_text(gprof_arm_writer *writer, gprof_arm_text text);

/* Sets the word at `place` to the distance from `base` to the end of what is written. */
void gprof_arm_point_here(gprof_arm_writer *writer, size_t place, size_t base);

void gprof_arm_get_directory(gprof_arm_reader *reader, gprof_arm_packet *packet);
void gprof_arm_put_directory(gprof_arm_writer *writer, const gprof_arm_packet *packet);
void gprof_arm_get_timeline(gprof_arm_reader *reader, gprof_arm_packet *packet);
void gprof_arm_put_timeline(gprof_arm_writer *writer, const gprof_arm_packet *packet);
void gprof_arm_get_messages(gprof_arm_reader *reader, gprof_arm_packet *packet);
void gprof_arm_put_messages(gprof_arm_writer *writer, const gprof_arm_packet *packet);

#endif
