/* Tables for query engines: gzipped JSON rows, in folders that they read as partitions. */
#include "export/tables.h"

#include "core/base/map.h"
#include "offline/outfile.h"

#include <inttypes.h>
#include <stdlib.h>

/* An engine gives a gzip file to one worker, so a large table is split. */
#define ROWS_A_PART 1000000

/* The shipped SQL reads these, and engines refuse a table that has no files. */
#define NEVER_MISSING (GPROF_KIND_BIT(KERNEL) | GPROF_KIND_BIT(STEP) | GPROF_KIND_BIT(RANGE))

typedef struct partition {
    gprof_map_link link;
    int64_t rank;
    uint64_t parts[GPROF_RECORD_KIND_COUNT];
} partition;

typedef struct fleet {
    const char *folder;
    const gprof_source *source;
    gprof_fields *fields;
    gprof_map partitions;
    partition *current;
    gprof_outfile files[GPROF_RECORD_KIND_COUNT];
    uint64_t rows[GPROF_RECORD_KIND_COUNT];
} fleet;

static void begin_part(fleet *self, uint32_t kind)
{
    gprof_outfile_close(&self->files[kind]);
    char *path = gprof_outfile_path("%s/%s/rank=%" PRId64 "/part-%" PRIu64 ".json.gz", self->folder,
                                    gprof_record_kind_name(kind), self->current->rank,
                                    self->current->parts[kind]++);
    self->files[kind] = gprof_outfile_open(path, GPROF_OUTFILE_TABLES);
    self->rows[kind] = 0;
    free(path);
}

static void end_trace(fleet *self)
{
    for (uint32_t kind = 0; self->current && kind < GPROF_RECORD_KIND_COUNT; kind++) {
        if (gprof_kind_set_has(NEVER_MISSING, kind) && self->current->parts[kind] == 0) {
            begin_part(self, kind);
        }
        gprof_outfile_close(&self->files[kind]);
    }
}

static void begin_trace(fleet *self)
{
    end_trace(self);
    const int64_t rank = self->source->rank;
    self->current = GPROF_MAP_FIND(&self->partitions, rank);
    if (!self->current) {
        self->current = gprof_outfile_need(calloc(1, sizeof *self->current));
        self->current->rank = rank;
        gprof_outfile_need(GPROF_MAP_ADD(&self->partitions, self->current, rank) ? self->current
                                                                                 : NULL);
    }
}

static void write_rows(const gprof_record *const *records, size_t count, void *user)
{
    fleet *self = user;
    for (size_t i = 0; i < count; i++) {
        const uint32_t kind = records[i]->kind;
        if (kind == GPROF_RECORD_PROCESS) {
            begin_trace(self);
        }
        if (kind >= GPROF_RECORD_KIND_COUNT || !self->current) {
            continue;
        }
        if (!self->files[kind].file || self->rows[kind] == ROWS_A_PART) {
            begin_part(self, kind);
        }
        gprof_record_write_line(self->files[kind].file, self->fields, records[i], GPROF_SHOW_ROW);
        self->rows[kind]++;
        gprof_outfile_check(&self->files[kind]);
    }
}

static void close_fleet(void *user)
{
    fleet *self = user;
    end_trace(self);
    gprof_map_clear(&self->partitions, free);
    gprof_fields_free(self->fields);
    free(self);
}

gprof_sink gprof_fleet_sink(const char *folder, const gprof_source *source)
{
    fleet *self = gprof_outfile_need(calloc(1, sizeof *self));
    self->folder = folder;
    self->source = source;
    self->fields = gprof_outfile_need(gprof_fields_new());
    return (gprof_sink){sizeof(gprof_sink), .write = write_rows, .close = close_fleet,
                        .user = self};
}
