/* The check for NaN and Inf: what it covered, and the chains of launches that bad values went
 * through, the likeliest cause first. */
#include "analysis/format.h"
#include "analysis/parts.h"
#include "core/base/names.h"

#include <gprof/switches.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CHAIN_LIMIT 4096
#define DOUBTFUL_CHAIN_LIMIT 2048 /* the rest is kept for those that begin with a maker */
#define LINK_LIMIT 16
#define GROUP_LIMIT 256
#define LISTED 100

typedef struct chain {
    gprof_row row;  /* by its trace's place among those merged, and its number there */
    cJSON *links;   /* the first ones and the last */
    uint64_t count; /* of its launches */
    uint32_t verdict;
    uint32_t first_values;
    uint32_t values;
    bool ends_absorbed;
    bool begins_on_host; /* with an op of the CPU's, which cannot be replayed */
} chain;

/* Launches that share a reason, or a kernel that writes masks. */
typedef struct group {
    gprof_row row;
    uint64_t count;
    const char *example;
} group;

typedef struct checks {
    bool was_on;
    uint64_t later_traces;
    uint64_t launches;
    uint64_t checked;
    uint64_t unnumbered;
    uint64_t omitted;
    gprof_table chains;
    gprof_table reasons;
    gprof_table masks;
} checks;

static void begin(void *state, gprof_analysis *analysis)
{
    (void)analysis;
    checks *self = state;
    self->chains = GPROF_TABLE(chain, CHAIN_LIMIT);
    self->reasons = GPROF_TABLE(group, GROUP_LIMIT);
    self->masks = GPROF_TABLE(group, GROUP_LIMIT);
}

static void count_in(gprof_table *table, const char *name, const char *example, uint64_t count)
{
    group *row = gprof_table_by_name(table, name);
    row->count += count;
    row->example = row->example ? row->example : example;
}

static const char *values_name(uint32_t values)
{
    if (values == GPROF_FOUND_MINUS_INF) {
        return "-inf";
    }
    const bool has_inf = values & (GPROF_FOUND_PLUS_INF | GPROF_FOUND_MINUS_INF);
    if (values & GPROF_FOUND_NAN) {
        return has_inf ? "NaN or Inf" : "NaN";
    }
    return has_inf ? "Inf" : "NaN or Inf";
}

static cJSON *new_link(const gprof_analysis *analysis, const gprof_record *record)
{
    cJSON *link = cJSON_CreateObject();
    gprof_json_add_text(link, "kind", gprof_record_kind_name(record->kind));
    gprof_json_add_text(link, "name", record->name);
    gprof_json_add_text(link, "verdict", gprof_verdict_names[record->dump.verdict]);
    gprof_json_add_text(link, "detail", record->detail);
    gprof_json_add_count(link, "count", record->count);
    gprof_json_add_text(link, "values", values_name(record->dump.values));
    gprof_json_add_text(link, "ranges", record->dump.ranges ? record->dump.ranges : record->op);
    gprof_json_add_text(link, "evidence", record->dump.evidence);
    gprof_json_add_text(link, "path", record->dump.path);
    gprof_json_add_count(link, "start_ns", gprof_aligned(analysis, record->start_ns));
    gprof_write_place(analysis, record, link);
    return link;
}

static bool has_room(const checks *self, uint32_t verdict)
{
    const bool is_doubtful = verdict == GPROF_VERDICT_SUSPECT || verdict == GPROF_VERDICT_CARRIED;
    return gprof_table_count(&self->chains) < (is_doubtful ? DOUBTFUL_CHAIN_LIMIT : CHAIN_LIMIT);
}

static void take_link(checks *self, const gprof_analysis *analysis, const gprof_record *record)
{
    const gprof_record_dump *found = &record->dump;
    /* Traces of version 1 number no chains. */
    const uint64_t alone = found->chain ? 0 : ++self->unnumbered;
    chain *row = gprof_table_find(&self->chains, 0, found->chain, alone);
    if (!row && !has_room(self, found->verdict)) {
        self->omitted++;
        return;
    }
    row = row ? row : gprof_table_by_key(&self->chains, 0, found->chain, alone);
    row->links = row->links ? row->links : cJSON_CreateArray();
    cJSON *link = new_link(analysis, record);

    /* Threads' records come in any order. */
    int place = 0;
    GPROF_JSON_EACH (other, row->links) {
        place += gprof_json_number(other, "start_ns") <= gprof_json_number(link, "start_ns");
    }
    if (place == 0) {
        row->verdict = found->verdict;
        row->first_values = found->values;
        row->begins_on_host = record->correlation == 0;
    }
    cJSON_InsertItemInArray(row->links, place, link);
    if (++row->count > LINK_LIMIT) {
        cJSON_DeleteItemFromArray(row->links, LINK_LIMIT - 1);
    }
    row->values |= found->values;
    row->ends_absorbed = false;
}

static void take_check(checks *self, gprof_analysis *analysis, const gprof_record *record)
{
    const gprof_record_dump *found = &record->dump;
    self->launches++;
    if (found->unchecked || found->verdict == GPROF_VERDICT_UNCHECKED) {
        count_in(&self->reasons, found->unchecked ? found->unchecked : "the reason was lost",
                 gprof_keep(analysis, record->name), 1);
    } else {
        self->checked++;
    }
    if (found->verdict == GPROF_VERDICT_CARRIED) {
        take_link(self, analysis, record);
    } else if (found->verdict == GPROF_VERDICT_MASK) {
        count_in(&self->masks, record->name, gprof_keep(analysis, found->evidence), 1);
    } else if (found->verdict == GPROF_VERDICT_ABSORBED) {
        chain *row = gprof_table_find(&self->chains, 0, found->chain, 0);
        if (row) {
            row->ends_absorbed = true;
        }
    }
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    checks *self = state;
    const gprof_record *record = item->record;
    if (record->kind == GPROF_RECORD_SWITCH) {
        self->was_on |= (record->switches.dump & GPROF_DUMP_OVERFLOW) != 0;
    } else if (record->kind == GPROF_RECORD_CHECK) {
        take_check(self, analysis, record);
    } else if (record->dump.verdict < GPROF_VERDICT_COUNT) {
        take_link(self, analysis, record);
    }
}

static void merge_groups(gprof_table *groups, gprof_analysis *analysis, const gprof_table *later)
{
    GPROF_TABLE_EACH (group, more, later) {
        group *row = gprof_table_merge_by_name(groups, later, &more->row);
        row->count += more->count;
        row->example = row->example ? row->example : gprof_keep(analysis, more->example);
    }
}

static void merge(void *state, gprof_analysis *analysis, void *later_state, gprof_analysis *from)
{
    (void)from;
    checks *self = state;
    const checks *later = later_state;
    self->was_on |= later->was_on;
    self->launches += later->launches;
    self->checked += later->checked;
    self->omitted += later->omitted;
    self->later_traces++;
    merge_groups(&self->reasons, analysis, &later->reasons);
    merge_groups(&self->masks, analysis, &later->masks);
    GPROF_TABLE_EACH (chain, more, &later->chains) {
        if (!has_room(self, more->verdict)) {
            self->omitted += more->count;
            continue;
        }
        chain *row = gprof_table_by_key(&self->chains, self->later_traces, more->row.key[1],
                                        more->row.key[2]);
        const gprof_row place = row->row;
        *row = *more;
        row->row = place;
        more->links = NULL;
    }
}

static bool is_mask(const chain *row)
{
    return row->values == GPROF_FOUND_MINUS_INF && row->verdict == GPROF_VERDICT_SUSPECT &&
           row->ends_absorbed;
}

/* Higher for a likelier cause. An Inf that went nowhere may be padding that was meant, and values
 * that no launch is known to have written may be leftovers that nobody uses. */
static unsigned likelihood(const chain *row)
{
    const bool is_convicted =
        row->verdict == GPROF_VERDICT_MADE || row->verdict == GPROF_VERDICT_FIRST_SEEN;
    if (is_convicted) {
        const bool has_harmed = row->count > 1 || row->values & GPROF_FOUND_NAN;
        return has_harmed ? 6 : row->ends_absorbed ? 3 : 4;
    }
    if (row->values == GPROF_FOUND_MINUS_INF) {
        return 0;
    }
    if (row->verdict == GPROF_VERDICT_CARRIED) {
        return 1;
    }
    return row->first_values & GPROF_FOUND_LEFT ? 2 : 5;
}

static void write_words(const chain *row, cJSON *out)
{
    static const char *const deeds[] = {
        [GPROF_VERDICT_MADE] = "made",
        [GPROF_VERDICT_SUSPECT] = "is a suspect, as it wrote",
        [GPROF_VERDICT_FIRST_SEEN] = "is where bad values were first seen, as it wrote",
        [GPROF_VERDICT_CARRIED] = "wrote",
    };
    static const char *const actions[] = {
        [GPROF_VERDICT_MADE] = "Look at its dump, or run it alone with gprofctl replay.",
        [GPROF_VERDICT_SUSPECT] = "gprofctl replay on its dump settles it, by running the launch "
                                  "with the bad inputs made finite.",
        [GPROF_VERDICT_FIRST_SEEN] = "Say what that input holds, with dumps.types or "
                                     "gprof_tensor_view(), and run again.",
        [GPROF_VERDICT_CARRIED] = "Look at what the host put in that buffer, and at the launches "
                                  "that were not checked.",
    };
    const cJSON *first = row->links->child;
    const char *ranges = gprof_json_text(first, "ranges");
    const char *tensor = gprof_json_text(first, "detail");
    const char *evidence = gprof_json_text(first, "evidence");
    const bool is_left = row->first_values & GPROF_FOUND_LEFT;
    char *text = NULL;
    const char *name = gprof_json_text(first, "name");
    gprof_append(&text, "%s %s", row->begins_on_host ? "Op" : "Kernel", name);
    if (ranges && !(row->begins_on_host && name && strcmp(ranges, name) == 0)) {
        gprof_append(&text, " in %s", ranges);
    }
    if (cJSON_IsNumber(gprof_json_at(first, "step"))) {
        gprof_append(&text, ", step %.0f,", gprof_json_number(first, "step"));
    }
    const uint32_t verdict = GPROF_MIN(row->verdict, GPROF_VERDICT_CARRIED);
    const char *deed =
        is_left && verdict == GPROF_VERDICT_SUSPECT ? "is a suspect, as it left" : deeds[verdict];
    gprof_append(&text, " %s %s %s in %s%s%s.", deed,
                 GPROF_AS_COUNT(gprof_json_number(first, "count")),
                 gprof_json_text(first, "values"), tensor ? tensor : "a tensor",
                 evidence ? ": " : "", evidence ? evidence : "");
    gprof_json_add_text(out, "message", text);
    const bool asks_for_replay = verdict == GPROF_VERDICT_MADE || verdict == GPROF_VERDICT_SUSPECT;
    gprof_json_add_text(out, "action",
                        asks_for_replay && row->begins_on_host
                            ? "Look at its inputs and outputs in its dump."
                            : actions[verdict]);
    free(text);
}

static void write_chains(checks *self, cJSON *out)
{
    cJSON *list = gprof_json_add_list(out, "chains");
    uint64_t count = 0;
    GPROF_TABLE_EACH (chain, row, &self->chains) {
        const cJSON *first = row->links->child;
        if (is_mask(row)) {
            count_in(&self->masks, gprof_json_text(first, "name"),
                     "a later launch absorbed its -inf", 1);
            continue;
        }
        cJSON *item = gprof_json_add_object(list, NULL);
        gprof_json_add_text(item, "verdict", gprof_verdict_names[row->verdict]);
        write_words(row, item);
        gprof_json_add_count(item, "launches", row->count);
        gprof_json_add_count(item, "likelihood", likelihood(row));
        gprof_json_add_whole(item, "earliness", -gprof_json_number(first, "start_ns"));
        gprof_json_add(item, "links", row->links);
        row->links = NULL;
        count++;
    }
    gprof_json_sort(list, "earliness", SIZE_MAX);
    gprof_json_sort(list, "likelihood", LISTED);
    GPROF_JSON_EACH (item, list) {
        cJSON_DeleteItemFromObject(item, "earliness");
        cJSON_DeleteItemFromObject(item, "likelihood");
    }
    gprof_json_add_count(out, "chain_count", count);
    gprof_json_add_count(out, "omitted", self->omitted);
}

static void write_groups(gprof_table *table, cJSON *list, const char *name_key,
                         const char *example_key)
{
    GPROF_TABLE_EACH (group, row, table) {
        cJSON *item = gprof_json_add_object(list, NULL);
        gprof_json_add_text(item, name_key, row->row.name);
        gprof_json_add_count(item, "count", row->count);
        gprof_json_add_text(item, example_key, row->example);
    }
    gprof_json_sort(list, "count", SIZE_MAX);
}

static void add_to_faults(cJSON *document, const cJSON *chains)
{
    cJSON *faults = gprof_json_at(document, "faults");
    size_t added = 0;
    GPROF_JSON_EACH (item, chains) {
        GPROF_JSON_EACH (link, gprof_json_at(item, "links")) {
            if (strcmp(gprof_json_text(link, "kind"), "overflow") == 0 && added++ < LISTED) {
                gprof_json_add(faults, NULL, cJSON_Duplicate(link, true));
            }
        }
    }
}

static void finish(void *state, gprof_analysis *analysis)
{
    checks *self = state;
    const bool has_chains = gprof_table_count(&self->chains) > 0;
    if (self->was_on || self->launches > 0 || has_chains) {
        /* A trace of version 1 has launches, and does not say which were checked. */
        const bool is_known =
            self->launches > 0 ||
            (!has_chains && gprof_json_number(analysis->document, "totals.launches") == 0);
        cJSON *out = gprof_json_add_object(analysis->document, "checks");
        gprof_json_add_whole(out, "launches", is_known ? (double)self->launches : NAN);
        gprof_json_add_whole(out, "checked", is_known ? (double)self->checked : NAN);
        write_groups(&self->reasons, gprof_json_add_list(out, "unchecked"), "reason", "kernel");
        write_chains(self, out);
        write_groups(&self->masks, gprof_json_add_list(out, "masks"), "name", "evidence");
        add_to_faults(analysis->document, gprof_json_at(out, "chains"));
    }
}

static void clear(void *state)
{
    checks *self = state;
    GPROF_TABLE_EACH (chain, row, &self->chains) {
        cJSON_Delete(row->links);
    }
    gprof_table_clear(&self->chains);
    gprof_table_clear(&self->reasons);
    gprof_table_clear(&self->masks);
}

const gprof_part gprof_checks_part = {
    .size = sizeof(checks),
    .kinds = GPROF_KIND(SWITCH) | GPROF_KIND(OVERFLOW) | GPROF_KIND(CHECK),
    .begin = begin,
    .take = take,
    .merge = merge,
    .finish = finish,
    .clear = clear,
};
