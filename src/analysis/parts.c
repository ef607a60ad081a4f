#include "analysis/parts.h"

#include "analysis/parts/paths.h"
#include "reader/traits.h"

#include <fnmatch.h>
#include <libiberty/libiberty.h>

#define DOUBT_LIMIT 100

static void *remember(const gprof_analysis *analysis, gprof_known_texts *known, const char *text,
                      void *found)
{
    if (!text || gprof_text_lasts(analysis->tables, text)) {
        *gprof_known_slot(known, text) = (struct gprof_known_text){text, found};
    }
    return found;
}

const char *gprof_name_search(gprof_analysis *analysis, const char *text)
{
    const gprof_row *row = text ? gprof_table_by_name(&analysis->names, text) : NULL;
    return remember(analysis, &analysis->known_names, text, row ? (char *)row->name : NULL);
}

gprof_op *gprof_op_search(gprof_analysis *analysis, const char *name)
{
    gprof_op *op = name ? gprof_table_by_name(&analysis->ops, name) : NULL;
    if (op && !op->work.name) {
        op->work.name = op->work.row.name;
    }
    return remember(analysis, &analysis->known_ops, name, op);
}

void gprof_doubt(gprof_analysis *analysis, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);

    cJSON *doubts = gprof_json_at(analysis->document, "quality.doubts");
    cJSON *doubt = gprof_json_find(doubts, "message", message);
    const bool has_room = cJSON_GetArraySize(doubts) < DOUBT_LIMIT;
    if (!doubt && (has_room || !gprof_json_find(doubts, "code", code))) {
        doubt = cJSON_GetArraySize(doubts) < 2 * DOUBT_LIMIT ? gprof_json_add_object(doubts, NULL)
                                                             : NULL;
    }
    if (doubt && !doubt->child) {
        gprof_json_add_text(doubt, "code", code);
        gprof_json_add_text(doubt, "message", message);
        gprof_json_add_list(doubt, "ranks");
        /* Any backend may say, by a code with this ending, that its runtime is newer than gprof.
         * That bears on every number, so it is said first. */
        if (fnmatch("*_newer_runtime", code, 0) == 0) {
            cJSON_InsertItemInArray(doubts, 0, cJSON_DetachItemViaPointer(doubts, doubt));
        }
    }
    cJSON *ranks = gprof_json_at(doubt, "ranks");
    const double rank = (double)analysis->source.rank;
    if (ranks && analysis->trace && (!ranks->child || ranks->child->prev->valuedouble != rank)) {
        gprof_json_add_whole(ranks, NULL, rank);
    }
    free(message);
}

void gprof_doubts_merge(gprof_analysis *analysis, const gprof_analysis *from)
{
    GPROF_JSON_EACH (doubt, gprof_json_at(from->document, "quality.doubts")) {
        gprof_doubt(analysis, gprof_json_text(doubt, "code"), "%s",
                    gprof_json_text(doubt, "message"));
    }
}

void gprof_write_place(const gprof_analysis *analysis, const gprof_record *record, cJSON *object)
{
    gprof_json_add_text(object, "op", record->op);
    gprof_json_add_path(object, gprof_json_at(object, "path") ? "op_path" : "path",
                        gprof_path_of(analysis, record));
    gprof_json_add_step(object, "step", record->step);
    gprof_json_add_whole(object, "rank", (double)analysis->source.rank);
}
