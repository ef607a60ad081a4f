/* Allocations and other objects that were never released. */
#include "analysis/format.h"
#include "analysis/parts.h"
#include "offline/symbols.h"

#include <inttypes.h>
#include <stdlib.h>

#define LISTED_LEAKS 1000
#define SITE_LIMIT 1024
#define LISTED_SITES 200
#define OBJECT_LIMIT 131072
#define FRAME_LIMIT 16

typedef struct leak {
    uint64_t bytes;
    cJSON *row;
} leak;

/* What was left by one op and one call stack, under one name. */
typedef struct site {
    gprof_row row;
    cJSON *out;
    uint64_t count;
    uint64_t bytes;
    uint64_t first_step;
    uint64_t last_step;
} site;

typedef struct object {
    gprof_row row;
    const char *type;
    const gprof_op *op;
    uint64_t step;
    uint64_t stack;
} object;

typedef struct leaks {
    gprof_top largest;
    gprof_table sites;
    gprof_table objects;
    const gprof_tables *tables;
    cJSON *leak_sites;
    cJSON *object_sites;
    uint64_t leak_count;
    uint64_t leaked_bytes;
    uint64_t object_count;
} leaks;

static void begin(void *state, gprof_analysis *analysis)
{
    (void)analysis;
    leaks *self = state;
    self->largest = (gprof_top){.item_size = sizeof(leak), .limit = LISTED_LEAKS};
    self->sites = GPROF_TABLE(site, SITE_LIMIT);
    self->objects = GPROF_TABLE(object, OBJECT_LIMIT);
    self->leak_sites = cJSON_CreateArray();
    self->object_sites = cJSON_CreateArray();
}

/* From the host's own frame outwards, as "function at file:line". */
static void write_stack(gprof_analysis *analysis, const gprof_record *record, cJSON *out)
{
    cJSON *list = gprof_json_add_list(out, "stack");
    gprof_stack_frame first = {.size = sizeof first};
    if (!record->stack || !gprof_stack_call_site(record, &first)) {
        return;
    }
    size_t count = 0;
    gprof_stack_frame frame = {.size = sizeof frame};
    for (size_t i = 0; i < gprof_stack_depth(record) && count < FRAME_LIMIT &&
                       gprof_stack_at(record, i, &frame) == GPROF_OK;
         i++) {
        if (count == 0 && (frame.offset != first.offset || frame.module != first.module)) {
            continue;
        }
        const gprof_symbol symbol = gprof_symbols_find(analysis->symbols, &frame);
        const char *function = symbol.function ? symbol.function : "?";
        if (symbol.file) {
            gprof_json_add_textf(list, NULL, "%s at %s:%d", function, symbol.file, symbol.line);
        } else {
            gprof_json_add_textf(list, NULL, "%s in %s+0x%" PRIx64, function,
                                 frame.module ? frame.module : "", frame.offset);
        }
        count++;
    }
}

static void add_to_site(leaks *self, gprof_analysis *analysis, const gprof_record *record)
{
    const char *name = gprof_keep(analysis, record->name);
    const gprof_op *op = gprof_op_named(analysis, record->op);
    site *row = gprof_table_by_key(&self->sites, (uintptr_t)name, (uintptr_t)op, record->stack);
    if (row->count++ == 0) {
        const bool is_leak = record->kind == GPROF_RECORD_LEAK;
        const gprof_record shared = {.name = row->row.name};
        const gprof_record *first = row->row.name ? &shared : record;
        row->out = gprof_json_add_object(is_leak ? self->leak_sites : self->object_sites, NULL);
        gprof_json_add_text(row->out, is_leak ? "name" : "type", first->name);
        gprof_json_add_text(row->out, "op", first->op);
        gprof_json_add_whole(row->out, "rank", (double)analysis->source.rank);
        write_stack(analysis, first, row->out);
        row->first_step = GPROF_NO_STEP;
    }
    row->bytes += record->bytes;
    if (record->step != GPROF_NO_STEP) {
        row->first_step = GPROF_MIN(row->first_step, record->step);
        row->last_step = GPROF_MAX(row->last_step, record->step);
    }
}

static void close_sites(leaks *self, cJSON *list, const char *order)
{
    GPROF_TABLE_EACH (site, row, &self->sites) {
        const bool in_steps = row->first_step != GPROF_NO_STEP;
        gprof_json_add_count(row->out, "count", row->count);
        gprof_json_add_count(row->out, "bytes", row->bytes);
        gprof_json_add_step(row->out, "first_step", row->first_step);
        gprof_json_add_step(row->out, "last_step", in_steps ? row->last_step : GPROF_NO_STEP);
    }
    gprof_table_clear(&self->sites);
    gprof_json_sort(list, order, LISTED_SITES);
}

static void take_leak(leaks *self, gprof_analysis *analysis, const gprof_record *given)
{
    gprof_record record = *given;
    record.op = given->memory.alloc_op;
    record.step = given->memory.alloc_step;
    self->leak_count++;
    self->leaked_bytes += record.bytes;
    add_to_site(self, analysis, &record);

    leak *place = gprof_top_offer(&self->largest, record.bytes);
    if (place) {
        cJSON_Delete(place->row);
        place->row = cJSON_CreateObject();
        gprof_json_add_count(place->row, "bytes", record.bytes);
        gprof_write_place(analysis, &record, place->row);
        gprof_json_add_text(place->row, "name", record.name);
        gprof_json_add_text(place->row, "pool", record.memory.pool);
        gprof_json_add_hex(place->row, "address", record.memory.address);
        write_stack(analysis, &record, place->row);
    }
}

static void take_object(leaks *self, gprof_analysis *analysis, const gprof_item *item)
{
    const gprof_record *record = item->record;
    if (record->flags & GPROF_FLAG_DESTROYED) {
        object *row = gprof_table_find(&self->objects, record->object.id, 0, 0);
        if (row) {
            gprof_table_remove(&self->objects, row);
        }
        return;
    }
    if (record->flags & GPROF_FLAG_INTERNAL) {
        return;
    }
    object *row = gprof_table_by_key(&self->objects, record->object.id, 0, 0);
    row->type = gprof_keep(analysis, record->name);
    row->op = item->op;
    row->step = record->step;
    row->stack = record->stack;
    self->tables = record->tables;
}

static void end_trace(leaks *self, gprof_analysis *analysis)
{
    close_sites(self, self->leak_sites, "bytes");
    GPROF_TABLE_EACH (object, row, &self->objects) {
        if (row->row.name) {
            gprof_doubt(
                analysis, "too_many_objects",
                "more than %s objects were alive at once, and the later ones are not listed",
                GPROF_AS_COUNT(OBJECT_LIMIT));
            continue;
        }
        const gprof_record record = {
            .size = sizeof record,
            .kind = GPROF_RECORD_OBJECT,
            .name = row->type,
            .op = gprof_op_name(row->op),
            .step = row->step,
            .tables = self->tables,
            .stack = row->stack,
        };
        add_to_site(self, analysis, &record);
        self->object_count++;
    }
    close_sites(self, self->object_sites, "count");
    gprof_table_clear(&self->objects);
}

/* Objects may be released in a segment that is not read. The next one names those that are not. */
static void take_note(leaks *self, const gprof_record *note)
{
    if (strcmp(note->name, "segment_follows") == 0 || strcmp(note->name, "segment_missing") == 0) {
        gprof_table_clear(&self->objects);
    }
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    if (item->record->kind == GPROF_RECORD_OBJECT) {
        take_object(state, analysis, item);
    } else if (item->record->kind == GPROF_RECORD_LEAK) {
        take_leak(state, analysis, item->record);
    } else if (item->record->kind == GPROF_RECORD_NOTE) {
        take_note(state, item->record);
    } else {
        end_trace(state, analysis);
    }
}

static void finish(void *state, gprof_analysis *analysis)
{
    leaks *self = state;
    cJSON *memory = gprof_json_at(analysis->document, "memory");
    gprof_json_add_count(memory, "leak_count", self->leak_count);
    gprof_json_add_count(memory, "leaked_bytes", self->leaked_bytes);
    cJSON *list = gprof_json_add_list(memory, "leaks");
    leak *largest = gprof_top_finish(&self->largest);
    for (size_t i = 0; i < self->largest.count; i++) {
        gprof_json_add(list, NULL, largest[i].row);
    }
    free(largest);
    gprof_json_add(memory, "leak_sites", self->leak_sites);
    gprof_json_add_count(memory, "object_count", self->object_count);
    gprof_json_add(memory, "objects", self->object_sites);
}

const gprof_part gprof_leaks_part = {
    .size = sizeof(leaks),
    .kinds = GPROF_KIND(LEAK) | GPROF_KIND(OBJECT) | GPROF_KIND(NOTE) | GPROF_KIND(END),
    .begin = begin,
    .take = take,
    .finish = finish,
};
