/* A sink in front of another, which shows calls under other names. */
#include "core/base/error.h"

#include <gprof/call.h>
#include <stdlib.h>

#define BATCH 32

typedef struct renamer {
    gprof_sink inner;
    gprof_call_namer namer;
    gprof_record copies[BATCH];
} renamer;

static void write_renamed(const gprof_record *const *records, size_t count, void *user)
{
    renamer *self = user;
    for (size_t first = 0; first < count; first += BATCH) {
        const gprof_record *batch[BATCH];
        const size_t size = GPROF_MIN(count - first, BATCH);
        for (size_t i = 0; i < size; i++) {
            batch[i] = records[first + i];
            const char *name =
                batch[i]->kind == GPROF_RECORD_API ? self->namer(batch[i], self->inner.user) : NULL;
            if (name) {
                self->copies[i] = *batch[i];
                self->copies[i].name = name;
                batch[i] = &self->copies[i];
            }
        }
        self->inner.write(batch, size, self->inner.user);
    }
}

static void flush_inner(void *user)
{
    const renamer *self = user;
    if (self->inner.flush) {
        self->inner.flush(self->inner.user);
    }
}

static void close_inner(void *user)
{
    renamer *self = user;
    if (self->inner.close) {
        self->inner.close(self->inner.user);
    }
    free(self);
}

gprof_status gprof_sink_rename_calls(gprof_sink *sink, gprof_call_namer namer)
{
    GPROF_KEEP_ERRNO;
    gprof_sink inner;
    const gprof_status status = gprof_copy_sized(&inner, sizeof inner, sink, "gprof_sink");
    if (status != GPROF_OK) {
        return status;
    }
    if (!namer || !inner.write || sink->size < sizeof *sink) {
        return gprof_fail(GPROF_ERROR_ARGUMENT,
                          "gprof_sink_rename_calls needs a namer, and a whole sink with a `write`");
    }
    renamer *self = malloc(sizeof *self);
    if (!self) {
        return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
    }
    self->inner = inner;
    self->namer = namer;
    sink->write = write_renamed;
    sink->flush = flush_inner;
    sink->close = close_inner;
    sink->user = self;
    return GPROF_OK;
}
