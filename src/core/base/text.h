/* Helpers for users' text. */
#ifndef GPROF_CORE_BASE_TEXT_H
#define GPROF_CORE_BASE_TEXT_H

#include "core/base/common.h"

/* The length of `text`, cut to at most `limit` bytes without splitting a UTF-8 character. */
size_t gprof_text_length(const char *text, size_t limit);

/* Copies as much as fits, cut likewise, and terminates it. NULL is "". Async-signal-safe. */
void gprof_text_copy(char *to, size_t capacity, const char *text);

/* Joins texts, each with its NUL and cut to fit, as a record's data. NULL is "". Returns the size.
 * Async-signal-safe. */
size_t gprof_pack_texts(char *data, size_t capacity, const char *const *texts, size_t count);

/* Finds the valid name nearest to a mistyped one: zero it, set `typed`, and offer each name. */
typedef struct gprof_nearest {
    const char *typed;
    const char *name;
    size_t distance;
} gprof_nearest;

void gprof_nearest_offer(gprof_nearest *nearest, const char *name);

/* XXH3. The same on every machine; chain calls through `seed`. */
uint64_t gprof_hash(const void *bytes, size_t size, uint64_t seed);

#endif
