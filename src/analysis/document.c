#include "analysis/document.h"

#include <float.h>
#include <gprof/base.h>
#include <inttypes.h>
#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A double holds integers up to here. A larger count keeps its digits in `valuestring`. */
#define EXACT_LIMIT (UINT64_C(1) << 53)

/* cJSON's own printer rounds large integers and passes invalid UTF-8 on. */
static void put_item(gprof_json_writer *out, const char *key, const cJSON *item, bool is_row)
{
    if (cJSON_IsNumber(item)) {
        char text[DBL_MAX_10_EXP + sizeof "-1"];
        const double value = item->valuedouble;
        snprintf(text, sizeof text, value == floor(value) ? "%.0f" : "%.6g", value);
        gprof_json_put_raw(out, key, item->valuestring ? item->valuestring : text);
    } else if (cJSON_IsBool(item)) {
        gprof_json_put_bool(out, key, cJSON_IsTrue(item));
    } else if (cJSON_IsArray(item) || cJSON_IsObject(item)) {
        const bool is_list = cJSON_IsArray(item);
        (is_row ? gprof_json_open_row : gprof_json_open)(out, key, is_list ? '[' : '{');
        for (const cJSON *child = item->child; child; child = child->next) {
            put_item(out, is_list ? NULL : child->string, child, is_list);
        }
        gprof_json_close(out, is_list ? ']' : '}');
    } else {
        gprof_json_put_text(out, key, cJSON_GetStringValue(item));
    }
}

void gprof_json_put_tree(gprof_json_writer *out, const char *key, const cJSON *item)
{
    put_item(out, key, item, false);
}

void gprof_json_write(FILE *file, const cJSON *document, gprof_json_layout layout)
{
    gprof_json_writer out;
    gprof_json_begin_file(&out, layout, file);
    gprof_json_put_tree(&out, NULL, document);
    gprof_json_end(&out);
}

cJSON *gprof_json_add(cJSON *parent, const char *key, cJSON *item)
{
    if (!(key ? cJSON_AddItemToObjectCS(parent, key, item) : cJSON_AddItemToArray(parent, item))) {
        xmalloc_failed(sizeof *item);
    }
    return item;
}

cJSON *gprof_json_add_object(cJSON *parent, const char *key)
{
    return gprof_json_add(parent, key, cJSON_CreateObject());
}

cJSON *gprof_json_add_list(cJSON *parent, const char *key)
{
    return gprof_json_add(parent, key, cJSON_CreateArray());
}

void gprof_json_add_bool(cJSON *parent, const char *key, bool value)
{
    gprof_json_add(parent, key, cJSON_CreateBool(value));
}

void gprof_json_add_count(cJSON *parent, const char *key, uint64_t value)
{
    cJSON *item = gprof_json_add(parent, key, cJSON_CreateNumber((double)value));
    if (value > EXACT_LIMIT) {
        item->valuestring = xasprintf("%" PRIu64, value);
    }
}

void gprof_json_add_hex(cJSON *parent, const char *key, uint64_t value)
{
    gprof_json_add_textf(parent, key, "0x%" PRIx64, value);
}

void gprof_json_add_textf(cJSON *parent, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    gprof_json_add_text(parent, key, text);
    free(text);
}

void gprof_json_add_real(cJSON *parent, const char *key, double value)
{
    gprof_json_add(parent, key, isfinite(value) ? cJSON_CreateNumber(value) : cJSON_CreateNull());
}

void gprof_json_add_whole(cJSON *parent, const char *key, double value)
{
    gprof_json_add_real(parent, key, round(value) + 0.0); /* the sum turns -0 into 0 */
}

void gprof_json_add_text(cJSON *parent, const char *key, const char *text)
{
    gprof_json_add(parent, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void gprof_json_add_step(cJSON *parent, const char *key, uint64_t step)
{
    if (step == GPROF_NO_STEP) {
        gprof_json_add_text(parent, key, NULL);
    } else {
        gprof_json_add_count(parent, key, step);
    }
}

size_t gprof_json_move(cJSON *to, cJSON *from, size_t limit)
{
    for (size_t count = (size_t)cJSON_GetArraySize(to); from->child && count < limit; count++) {
        gprof_json_add(to, NULL, cJSON_DetachItemViaPointer(from, from->child));
    }
    return (size_t)cJSON_GetArraySize(from);
}

typedef struct ranked {
    double value;
    size_t place;
    cJSON *item;
} ranked;

static int by_value(const void *left, const void *right)
{
    const ranked *a = left;
    const ranked *b = right;
    if (a->value != b->value) {
        return a->value > b->value ? -1 : 1;
    }
    return a->place < b->place ? -1 : 1;
}

void gprof_json_sort(cJSON *list, const char *path, size_t limit)
{
    const size_t count = (size_t)cJSON_GetArraySize(list);
    ranked *items = xcalloc(count, sizeof *items);
    for (size_t i = 0; i < count; i++) {
        cJSON *item = cJSON_DetachItemViaPointer(list, list->child);
        items[i] = (ranked){gprof_json_number(item, path), i, item};
    }
    qsort(items, count, sizeof *items, by_value);
    for (size_t i = 0; i < count; i++) {
        if (i < limit) {
            cJSON_AddItemToArray(list, items[i].item);
        } else {
            cJSON_Delete(items[i].item);
        }
    }
    free(items);
}

cJSON *gprof_json_at(const cJSON *object, const char *path)
{
    const size_t length = strcspn(path, ".");
    for (cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item; item = item->next) {
        if (item->string[0] == path[0] && strncmp(item->string, path, length) == 0 &&
            item->string[length] == '\0') {
            return path[length] ? gprof_json_at(item, path + length + 1) : item;
        }
    }
    return NULL;
}

double gprof_json_number(const cJSON *object, const char *path)
{
    const cJSON *item = gprof_json_at(object, path);
    return cJSON_IsNumber(item) ? item->valuedouble : 0;
}

const char *gprof_json_text(const cJSON *object, const char *path)
{
    return cJSON_GetStringValue(gprof_json_at(object, path));
}

bool gprof_json_is(const cJSON *object, const char *path)
{
    return cJSON_IsTrue(gprof_json_at(object, path));
}

cJSON *gprof_json_find(const cJSON *list, const char *key, const char *text)
{
    GPROF_JSON_EACH (item, list) {
        const char *found = gprof_json_text(item, key);
        if (found && strcmp(found, text) == 0) {
            return item;
        }
    }
    return NULL;
}
