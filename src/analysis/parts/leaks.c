/* Allocations and other objects that were never released. Most are simply held until the program
 * exits. They are a fault only if they pile up: if one place went on making them in the steady
 * state. */
#include "analysis/format.h"
#include "analysis/parts/paths.h"
#include "offline/symbols.h"

#include <inttypes.h>
#include <stdlib.h>

#define LISTED_LEAKS 1000
#define SITE_LIMIT 16384
#define LISTED_SITES 200
#define OBJECT_LIMIT 131072
#define FRAME_LIMIT 16

/* The steady steps are cut into slices. A site piles up if it left something in so many of them,
 * spread so far: what the last few steps made and the program still holds is not a pile. */
#define SLICES 16
#define KEPT_ENDS 256
#define LEAST_SLICES 3
#define LEAST_SPREAD (SLICES / 4)

typedef struct leak {
    uint64_t bytes;
    cJSON *row;
} leak;

/* What was left by one path and one call stack, under one name. */
typedef struct site {
    gprof_row row;
    cJSON *out;
    uint64_t count;
    uint64_t bytes;
    uint64_t first_step;
    uint64_t last_step;
    uint64_t steady_bytes;
    uint32_t slices; /* a bit for each in which it left something */
} site;

typedef struct object {
    gprof_row row;
    const char *type;
    const gprof_op *op;
    const gprof_path *path;
    uint64_t start_ns;
    uint64_t step;
    uint64_t stack;
} object;

/* When the trace's steady steps ended: one in 2 to the power of `thinned`. */
typedef struct step_ends {
    uint64_t steps;
    unsigned thinned;
    size_t count;
    uint64_t ns[KEPT_ENDS];
} step_ends;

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
    step_ends ends;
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

/* A host that runs ahead takes its steps at a very uneven pace, so slices go by steps, not by time.
 */
static void take_step(leaks *self, const gprof_item *item)
{
    step_ends *ends = &self->ends;
    if (!item->is_steady || ends->steps++ % (UINT64_C(1) << ends->thinned) != 0) {
        return;
    }
    if (ends->count == KEPT_ENDS) {
        for (size_t i = 0; i < KEPT_ENDS / 2; i++) {
            ends->ns[i] = ends->ns[2 * i];
        }
        ends->count /= 2;
        ends->thinned++;
    }
    const uint64_t before_ns = ends->count ? ends->ns[ends->count - 1] : 0;
    ends->ns[ends->count++] = GPROF_MAX(item->record->end_ns, before_ns);
}

static uint32_t slice_at(const leaks *self, const gprof_analysis *analysis, uint64_t ns)
{
    const step_ends *ends = &self->ends;
    for (size_t slice = 0; slice < SLICES && ends->count && ns >= analysis->steps.steady_from_ns;
         slice++) {
        if (ns < ends->ns[((slice + 1) * ends->count - 1) / SLICES]) {
            return UINT32_C(1) << slice;
        }
    }
    return 0;
}

static bool piles_up(const site *row)
{
    if (row->row.name || __builtin_popcount(row->slices) < LEAST_SLICES) {
        return false;
    }
    const int last = 31 - __builtin_clz(row->slices);
    return last - __builtin_ctz(row->slices) >= LEAST_SPREAD && last >= SLICES / 2;
}

static void add_to_site(leaks *self, gprof_analysis *analysis, const gprof_record *record,
                        const gprof_path *path)
{
    const char *name = gprof_keep(analysis, record->name);
    site *row = gprof_table_by_key(&self->sites, (uintptr_t)name, (uintptr_t)path, record->stack);
    if (row->count++ == 0) {
        const bool is_leak = record->kind == GPROF_RECORD_LEAK;
        const gprof_record shared = {.name = row->row.name};
        const gprof_record *first = row->row.name ? &shared : record;
        row->out = gprof_json_add_object(is_leak ? self->leak_sites : self->object_sites, NULL);
        gprof_json_add_text(row->out, is_leak ? "name" : "type", first->name);
        gprof_json_add_text(row->out, "op", first->op);
        gprof_json_add_path(row->out, "path", row->row.name ? NULL : path);
        gprof_json_add_whole(row->out, "rank", (double)analysis->source.rank);
        write_stack(analysis, first, row->out);
        row->first_step = GPROF_NO_STEP;
    }
    row->bytes += record->bytes;
    const uint32_t slice = slice_at(self, analysis, record->start_ns);
    row->slices |= slice;
    row->steady_bytes += slice ? record->bytes : 0;
    if (record->step != GPROF_NO_STEP) {
        row->first_step = GPROF_MIN(row->first_step, record->step);
        row->last_step = GPROF_MAX(row->last_step, record->step);
    }
}

static void keep_foremost(cJSON *list, const char *order)
{
    gprof_json_sort(list, order, SIZE_MAX);
    /* However small, those that pile up stay listed. */
    size_t place = 0;
    size_t piles = 0;
    for (cJSON *item = list->child, *next = NULL; item; item = next) {
        next = item->next;
        const bool is_kept = gprof_json_is(item, "piles_up") && piles++ < LISTED_SITES;
        if (place++ >= LISTED_SITES && !is_kept) {
            cJSON_Delete(cJSON_DetachItemViaPointer(list, item));
        }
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
        gprof_json_add_count(row->out, "steady_bytes", row->steady_bytes);
        gprof_json_add_bool(row->out, "piles_up", piles_up(row));
    }
    gprof_table_clear(&self->sites);
    keep_foremost(list, order);
}

static void take_leak(leaks *self, gprof_analysis *analysis, const gprof_record *given)
{
    gprof_record record = *given;
    record.op = given->memory.alloc_op;
    record.step = given->memory.alloc_step;
    self->leak_count++;
    self->leaked_bytes += record.bytes;
    add_to_site(self, analysis, &record, gprof_path_of(analysis, &record));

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
    row->path = gprof_path_of(analysis, record);
    row->start_ns = record->start_ns;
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
            .start_ns = row->start_ns,
            .step = row->step,
            .tables = self->tables,
            .stack = row->stack,
        };
        add_to_site(self, analysis, &record, row->path);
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
    } else if (item->record->kind == GPROF_RECORD_STEP) {
        take_step(state, item);
    } else {
        end_trace(state, analysis);
    }
}

static void merge(void *state, gprof_analysis *analysis, void *later_state, gprof_analysis *from)
{
    (void)analysis;
    (void)from;
    leaks *self = state;
    leaks *later = later_state;
    self->leak_count += later->leak_count;
    self->leaked_bytes += later->leaked_bytes;
    self->object_count += later->object_count;
    gprof_json_move(self->leak_sites, later->leak_sites, SIZE_MAX);
    keep_foremost(self->leak_sites, "bytes");
    gprof_json_move(self->object_sites, later->object_sites, SIZE_MAX);
    keep_foremost(self->object_sites, "count");
    leak *more = (leak *)later->largest.items;
    for (size_t i = 0; i < later->largest.count; i++) {
        leak *place = gprof_top_offer(&self->largest, more[i].bytes);
        if (place) {
            cJSON_Delete(place->row);
            place->row = more[i].row;
            more[i].row = NULL;
        }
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
        largest[i].row = NULL;
    }
    gprof_json_add(memory, "leak_sites", self->leak_sites);
    gprof_json_add_count(memory, "object_count", self->object_count);
    gprof_json_add(memory, "objects", self->object_sites);
    self->leak_sites = self->object_sites = NULL;
}

static void clear(void *state)
{
    leaks *self = state;
    for (size_t i = 0; i < self->largest.count; i++) {
        cJSON_Delete(((leak *)self->largest.items)[i].row);
    }
    free(self->largest.items);
    gprof_table_clear(&self->sites);
    gprof_table_clear(&self->objects);
    cJSON_Delete(self->leak_sites);
    cJSON_Delete(self->object_sites);
}

const gprof_part gprof_leaks_part = {
    .size = sizeof(leaks),
    .kinds = GPROF_KIND(LEAK) | GPROF_KIND(OBJECT) | GPROF_KIND(NOTE) | GPROF_KIND(STEP) |
             GPROF_KIND(END),
    .begin = begin,
    .take = take,
    .merge = merge,
    .finish = finish,
    .clear = clear,
};
