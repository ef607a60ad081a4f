/* The JSON writer. */
#include "core/base/json.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

static char written[16384];

static void append(void *unused, const char *bytes, size_t size)
{
    (void)unused;
    strncat(written, bytes, size);
}

static const char *sample_in(gprof_json_layout layout)
{
    gprof_json_writer out;
    written[0] = '\0';
    gprof_json_begin(&out, layout, append, NULL);
    gprof_json_open(&out, NULL, '{');
    gprof_json_put_counts(&out, "a", (const uint64_t[]){0, UINT64_MAX}, 2);
    gprof_json_open(&out, "b", '[');
    gprof_json_put_signed(&out, NULL, INT64_MIN);
    gprof_json_put_real(&out, NULL, -INFINITY, 9);
    gprof_json_open(&out, NULL, '{');
    gprof_json_close(&out, '}');
    gprof_json_close(&out, ']');
    gprof_json_close(&out, '}');
    gprof_json_end(&out);
    return written;
}

Test(json, each_layout_has_its_punctuation)
{
    cr_assert_str_eq(sample_in(GPROF_JSON_COMPACT),
                     "{\"a\":[0,18446744073709551615],\"b\":[-9223372036854775808,\"-inf\",{}]}\n");
    cr_assert_str_eq(
        sample_in(GPROF_JSON_SPACED),
        "{\"a\": [0, 18446744073709551615], \"b\": [-9223372036854775808, \"-inf\", {}]}\n");
    cr_assert_str_eq(sample_in(GPROF_JSON_INDENTED),
                     "{\n  \"a\": [0, 18446744073709551615],\n  \"b\": [\n"
                     "    -9223372036854775808,\n    \"-inf\",\n    {}\n  ]\n}\n");
}

Test(json, text_stays_text_wherever_the_buffer_ends)
{
    for (size_t lead = 0; lead < 1100; lead++) {
        char text[1200] = "";
        char expected[1300];
        memset(text, 'x', lead);
        snprintf(expected, sizeof expected, "\"%s%s\"", text,
                 "\\u003c/script>\\\"\\\\\\u001b\xf0\x9f\x98\x80\\ufffd\\u2028\xc3\xa9\\ufffd");
        snprintf(text + lead, sizeof text - lead, "%s",
                 "</script>\"\\\x1b\xf0\x9f\x98\x80\xff\xe2\x80\xa8\xc3\xa9\xc3");
        gprof_json_writer out;
        written[0] = '\0';
        gprof_json_begin(&out, GPROF_JSON_COMPACT, append, NULL);
        gprof_json_put_text(&out, NULL, text);
        gprof_json_flush(&out);
        cr_assert_str_eq(written, expected);
    }
}
