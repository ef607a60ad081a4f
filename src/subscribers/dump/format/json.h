/* Writes JSON into a dump's open file. Unlike cJSON it allocates nothing and is async-signal-safe.
 * `key` is NULL for an array's items. */
#ifndef GPROF_DUMP_JSON_H
#define GPROF_DUMP_JSON_H

#include "subscribers/dump/format/folder.h"

typedef struct gprof_manifest_writer {
    gprof_folder *folder;
    uint32_t depth;
    bool has_items; /* the innermost object or array */
} gprof_manifest_writer;

/* `bracket` is one of "{}[]". */
void gprof_manifest_open(gprof_manifest_writer *out, const char *key, char bracket);
void gprof_manifest_close(gprof_manifest_writer *out, char bracket);

/* A NULL text is null. */
void gprof_manifest_text(gprof_manifest_writer *out, const char *key, const char *text);
void gprof_manifest_bool(gprof_manifest_writer *out, const char *key, bool value);
void gprof_manifest_count(gprof_manifest_writer *out, const char *key, uint64_t value);
void gprof_manifest_signed(gprof_manifest_writer *out, const char *key, int64_t value);
void gprof_manifest_counts(gprof_manifest_writer *out, const char *key, const uint64_t *values,
                           size_t count);

/* JSON has no NaN or Inf, so those are the texts "nan", "inf" and "-inf". */
void gprof_manifest_real(gprof_manifest_writer *out, const char *key, double value, int digits);

/* Texts: "0x7f00" for an address or a hash, and two digits a byte in memory's order. */
void gprof_manifest_hex(gprof_manifest_writer *out, const char *key, uint64_t value);
void gprof_manifest_bytes(gprof_manifest_writer *out, const char *key, const void *bytes,
                          size_t size);

#endif
