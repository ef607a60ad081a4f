/* Escapes users' text, so that no terminal, browser or JSON parser takes any of it for a command
 * or for syntax. Invalid UTF-8 becomes U+FFFD. */
#ifndef GPROF_CORE_BASE_ESCAPE_H
#define GPROF_CORE_BASE_ESCAPE_H

#include "core/base/common.h"

#include <stdio.h>

/* The most that escaping can make of `size` bytes, without quotes. */
#define GPROF_ESCAPED_MAX(size) (6 * (size))

/* Whether a byte is a whole character that gprof_escape_json() leaves as it is. */
GPROF_INLINE bool gprof_json_is_plain(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<';
}

/* Writes the inside of a JSON string, safe within an HTML script too, and returns its end.
 * Async-signal-safe. */
char *gprof_escape_json(char *to, const char *text, size_t size);

/* Writes text with control and direction-changing characters spelled out, as \x1b or \u202e. */
void gprof_put_terminal(FILE *out, const char *text);

#endif
