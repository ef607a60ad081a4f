#include "calls/decoded.h"

#include <stdlib.h>
#include <string.h>

static char *part(const gprof_record *record, int index, gprof_call_style style)
{
    const size_t length = gprof_call_format(record, index, style, NULL, 0);
    char *text = keep(malloc(length + 1));
    cr_assert_eq(gprof_call_format(record, index, style, text, length + 1), strlen(text));
    return text;
}

static cJSON *json_part(const gprof_record *record, int index)
{
    const char *text = part(record, index, GPROF_CALL_JSON);
    return *text ? parse_json(text) : NULL;
}

void decode_calls(const gprof_record *const *batch, size_t count, void *user)
{
    call_list *calls = user;
    calls->items = reallocarray(calls->items, calls->count + count + 1, sizeof *calls->items);
    cr_assert(calls->items);
    for (size_t i = 0; i < count; i++) {
        const gprof_record *record = batch[i];
        if (record->kind == GPROF_RECORD_API) {
            calls->items[calls->count++] = (decoded){
                .record = *record,
                .name = keep(strdup(record->name)),
                .arguments = part(record, GPROF_CALL_ARGUMENTS, GPROF_CALL_TEXT),
                .result = part(record, GPROF_CALL_RESULT, GPROF_CALL_TEXT),
                .returned = part(record, GPROF_CALL_RETURNED, GPROF_CALL_TEXT),
                .json = json_part(record, GPROF_CALL_ARGUMENTS),
                .objects = json_part(record, GPROF_CALL_OBJECTS),
                .cpu = json_part(record, GPROF_CALL_CPU),
                .stack_depth = gprof_stack_depth(record),
            };
        }
    }
}

call_list *read_calls(const char *path)
{
    call_list *calls = keep(calloc(1, sizeof *calls));
    const gprof_sink sink = {.size = sizeof sink, .write = decode_calls, .user = calls};
    gprof_trace *trace = NULL;
    assert_ok(gprof_trace_open(path, &trace));
    assert_ok(gprof_trace_replay(trace, &sink));
    gprof_trace_close(trace);
    return calls;
}

size_t count_calls(const call_list *calls, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < calls->count; i++) {
        count += strcmp(calls->items[i].name, name) == 0;
    }
    return count;
}

const decoded *find_call(const call_list *calls, const char *name, size_t index)
{
    size_t seen = 0;
    for (size_t i = 0; i < calls->count; i++) {
        if (strcmp(calls->items[i].name, name) == 0 && seen++ == index) {
            return &calls->items[i];
        }
    }
    cr_assert_fail("no call %zu of %s: there are %zu", index, name, seen);
    abort();
}
