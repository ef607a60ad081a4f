#include "core/base/text.h"

#include <string.h>
#include <strings.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

size_t gprof_text_length(const char *text, size_t limit)
{
    const size_t length = strnlen(text, limit);
    for (size_t back = 0; back <= 3 && back <= length; back++) {
        if (((unsigned char)text[length - back] & 0xc0) != 0x80) {
            return length - back;
        }
    }
    return length;
}

void gprof_text_copy(char *to, size_t capacity, const char *text)
{
    const size_t length = text ? gprof_text_length(text, capacity - 1) : 0;
    if (length != 0) {
        memcpy(to, text, length);
    }
    to[length] = '\0';
}

/* Levenshtein's, ignoring case, on the start of each name. */
static size_t edit_distance(const char *a, const char *b)
{
    enum {
        LONGEST = 64
    };
    const size_t a_length = strnlen(a, LONGEST);
    const size_t b_length = strnlen(b, LONGEST);
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= b_length; j++) {
        row[j] = j;
    }
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            const size_t replace = diagonal + (strncasecmp(a + i, b + j, 1) != 0);
            const size_t insert = GPROF_MIN(row[j], row[j + 1]) + 1;
            diagonal = row[j + 1];
            row[j + 1] = GPROF_MIN(replace, insert);
        }
    }
    return row[b_length];
}

void gprof_nearest_offer(gprof_nearest *nearest, const char *name)
{
    size_t distance = 2 * edit_distance(nearest->typed, name);
    /* A part of a name, such as "training" for "training_trace", is as good as one slip. */
    if (strlen(nearest->typed) >= 3 && strcasestr(name, nearest->typed)) {
        distance = GPROF_MIN(distance, 3);
    }
    if (!nearest->name || distance < nearest->distance) {
        nearest->name = name;
        nearest->distance = distance;
    }
}

uint64_t gprof_hash(const void *bytes, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, size, seed);
}

size_t gprof_pack_texts(char *data, size_t capacity, const char *const *texts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t later_terminators = count - i - 1;
        gprof_text_copy(data + size, capacity - size - later_terminators, texts[i]);
        size += strlen(data + size) + 1;
    }
    return size;
}
