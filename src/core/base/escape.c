#include "core/base/escape.h"

#include <string.h>

#define REPLACEMENT 0xfffdu

/* The C library decodes UTF-8 only in a locale, which belongs to the host. */
static size_t next_character(const unsigned char *text, size_t size, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *character = text[0];
    if (text[0] < 0x80) {
        return 1;
    }
    const size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    bool valid = text[0] >= 0xc2 && text[0] <= 0xf4 && length <= size;
    uint32_t value = text[0] & (0x7fu >> length);
    for (size_t i = 1; valid && i < length; i++) {
        valid = (text[i] & 0xc0) == 0x80;
        value = value << 6 | (text[i] & 0x3fu);
    }
    valid = valid && value >= least[length] && value <= 0x10ffff && (value >> 11) != 0x1b;
    *character = valid ? value : REPLACEMENT;
    return valid ? length : 1;
}

static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character <= 0x9f) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *gprof_escape_json(char *to, const char *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        uint32_t character = 0;
        const size_t length =
            next_character((const unsigned char *)text + at, size - at, &character);
        if (character == '"' || character == '\\') {
            *to++ = '\\';
            *to++ = (char)character;
        } else if (is_control(character) || character == '<' || character == REPLACEMENT) {
            *to++ = '\\';
            *to++ = 'u';
            for (int shift = 12; shift >= 0; shift -= 4) {
                *to++ = "0123456789abcdef"[character >> shift & 15];
            }
        } else {
            for (size_t i = 0; i < length; i++) {
                *to++ = text[at + i];
            }
        }
        at += length;
    }
    return to;
}

void gprof_put_terminal(FILE *out, const char *text)
{
    const size_t size = strlen(text);
    for (size_t at = 0; at < size;) {
        uint32_t character = 0;
        const size_t length =
            next_character((const unsigned char *)text + at, size - at, &character);
        if (is_control(character)) {
            fprintf(out, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
        } else if (character == REPLACEMENT) {
            fputs("\xef\xbf\xbd", out);
        } else {
            fwrite(text + at, 1, length, out);
        }
        at += length;
    }
}
