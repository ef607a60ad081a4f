/* What the tests of exports share. */
#ifndef GPROF_TESTS_EXPORT_CHECKS_H
#define GPROF_TESTS_EXPORT_CHECKS_H

#include "support/support.h"

#include <string.h>

#define EXPORT GPROFCTL " export "
#define ANNOTATED HOST("export_annotated") " "
#define TIMELINES "python3 " GPROF_SOURCE_DIR "/tests/export/timelines.py "
#define FORMATS "python3 " GPROF_SOURCE_DIR "/tests/export/formats.py "

/* Runs a command that must succeed, and returns its stdout. */
static inline char *output_of(const char *command)
{
    const ran result = run("%s", command);
    cr_assert_eq(result.status, 0, "%s gave %d:\n%s", command, result.status, result.err);
    return result.out;
}

static inline uint64_t number_at(const cJSON *root, const char *path)
{
    return (uint64_t)cJSON_GetNumberValue(json_at(root, path));
}

/* Exports a.jsonl and both timelines, checks that they agree, and returns what timelines.py saw. */
static inline cJSON *check_timelines(const char *arguments)
{
    output_of(text_of(EXPORT "%s --format jsonl -o a.jsonl", arguments));
    output_of(text_of(EXPORT "%s --format chrome -o a.json", arguments));
    output_of(text_of(EXPORT "%s --format perfetto -o a.pftrace", arguments));
    return parse_json(output_of(TIMELINES "a.jsonl a.json a.pftrace"));
}

/* The records of a kind, as an array, from JSON Lines. */
static inline cJSON *lines_of(const char *text, const char *kind)
{
    cJSON *found = keep(cJSON_CreateArray());
    char *rest = text_of("%s", text);
    for (const char *line; (line = strsep(&rest, "\n")) && *line;) {
        cJSON *record = parse_json(line);
        if (strcmp(json_at(record, "kind")->valuestring, kind) == 0) {
            cJSON_AddItemToArray(found, record);
        }
    }
    return found;
}

#endif
