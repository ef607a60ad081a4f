/* Building and reading the report's documents. A key must be a static string. */
#ifndef GPROF_ANALYSIS_JSON_H
#define GPROF_ANALYSIS_JSON_H

#include "core/base/json.h"

#include <cjson/cJSON.h>

/* Writes a document with exact integers and valid UTF-8, safe inside an HTML script. */
void gprof_json_write(FILE *file, const cJSON *document, gprof_json_layout layout);
void gprof_json_put_tree(gprof_json_writer *out, const char *key, const cJSON *item);

/* Each adds an item that the parent owns. With a NULL key, the parent is a list. */
cJSON *gprof_json_add(cJSON *parent, const char *key, cJSON *item);
cJSON *gprof_json_add_object(cJSON *parent, const char *key);
cJSON *gprof_json_add_list(cJSON *parent, const char *key);
void gprof_json_add_bool(cJSON *parent, const char *key, bool value);
void gprof_json_add_count(cJSON *parent, const char *key, uint64_t value);
void gprof_json_add_hex(cJSON *parent, const char *key, uint64_t value);
void gprof_json_add_textf(cJSON *parent, const char *key, const char *format, ...)
    GPROF_PRINTF(3, 4);

/* These give null for a value that is not finite, for NULL and for GPROF_NO_STEP. */
void gprof_json_add_real(cJSON *parent, const char *key, double value);
void gprof_json_add_whole(cJSON *parent, const char *key, double value);
void gprof_json_add_text(cJSON *parent, const char *key, const char *text);
void gprof_json_add_step(cJSON *parent, const char *key, uint64_t step);

/* Moves the items of one list to the end of another, until that has `limit`. Returns how many are
 * left behind. */
size_t gprof_json_move(cJSON *to, cJSON *from, size_t limit);

/* Orders a list of objects by the number at `path`, largest first, and keeps the first `limit`.
 * Equal ones keep their order. */
void gprof_json_sort(cJSON *list, const char *path, size_t limit);

/* What lies at a dotted path such as "memory.peak_bytes". If nothing of that type does, they return
 * NULL, 0 or false. */
cJSON *gprof_json_at(const cJSON *object, const char *path);
double gprof_json_number(const cJSON *object, const char *path);
const char *gprof_json_text(const cJSON *object, const char *path);
bool gprof_json_is(const cJSON *object, const char *path);

/* The first object of the list whose `key` holds this text, or NULL. */
cJSON *gprof_json_find(const cJSON *list, const char *key, const char *text);

#define GPROF_JSON_EACH(item, list) \
    for (cJSON *item = cJSON_GetArrayItem(list, 0); item; item = item->next)

#endif
