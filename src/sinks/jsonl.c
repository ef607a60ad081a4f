/* The JSON Lines sink, which writes each record as an object on a line of its own. */
#include "sinks/formats.h"

#include "core/base/error.h"
#include "reader/fields.h"

#include <stdlib.h>

typedef struct jsonl {
    FILE *out;
    gprof_fields *fields;
} jsonl;

static void write_lines(const gprof_record *const *records, size_t count, void *user)
{
    const jsonl *sink = user;
    flockfile(sink->out);
    for (size_t i = 0; i < count; i++) {
        if (records[i]->kind == GPROF_RECORD_PROCESS) {
            gprof_fields_begin_trace(sink->fields, records[i]);
        }
        gprof_record_write_line(sink->out, sink->fields, records[i], GPROF_SHOW_RECORD);
    }
    funlockfile(sink->out);
}

static void flush_lines(void *user)
{
    const jsonl *sink = user;
    fflush(sink->out);
}

static void close_lines(void *user)
{
    jsonl *sink = user;
    fflush(sink->out);
    gprof_fields_free(sink->fields);
    free(sink);
}

gprof_status gprof_jsonl_sink(FILE *out, gprof_sink *sink)
{
    jsonl *state = malloc(sizeof *state);
    gprof_fields *fields = gprof_fields_new();
    if (!state || !fields) {
        free(state);
        gprof_fields_free(fields);
        return gprof_fail(GPROF_ERROR_LIMIT, "no memory for a JSON Lines sink");
    }
    *state = (jsonl){out, fields};
    *sink = (gprof_sink){.size = sizeof *sink,
                         .write = write_lines,
                         .flush = flush_lines,
                         .close = close_lines,
                         .user = state};
    return GPROF_OK;
}
