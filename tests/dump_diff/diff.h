/* Runs `gprofctl diff`. */
#ifndef GPROF_TESTS_DUMP_DIFF_DIFF_H
#define GPROF_TESTS_DUMP_DIFF_DIFF_H

#include "support/support.h"

#include <string.h>

/* What it printed. It must exit with this status. */
static inline char *diff(const char *arguments, int status)
{
    const ran result = run(GPROFCTL " diff %s", arguments);
    cr_assert_eq(result.status, status, "%s: %d\n%s%s", arguments, result.status, result.out,
                 result.err);
    return text_of("%s%s", result.out, result.err);
}

/* It must find no difference, and still not call the runs alike. */
static inline void assert_cannot_tell(const char *arguments, const char *reason)
{
    const char *text = diff(arguments, 1);
    assert_contains(text, "Cannot tell");
    assert_contains(text, reason);
    cr_assert_null(strstr(text, "agree"), "%s", text);
    assert_contains(diff(text_of("%s --json", arguments), 1), "\"verdict\": \"cannot_tell\"");
}

#endif
