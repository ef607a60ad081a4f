/* A manifest's text, checked and turned into a gprof_saved_dump. */
#include "cli/dump/saved.h"

#include "core/base/error.h"
#include "subscribers/dump/format/manifest.h"
#include "subscribers/dump/tensors/replays.h"

#include <stdlib.h>
#include <string.h>

#define HEX_DIGITS "0123456789abcdefABCDEF"
#define EXACT_LIMIT 0x1p53

const char *const gprof_statistic_names[GPROF_STATISTIC_COUNT] = {
#define NAME(name) #name,
    GPROF_SAVED_STATISTICS(NAME)
#undef NAME
};

/* Keeps the first problem. The getters then give harmless values, so that callers need not ask. */
typedef struct parser {
    gprof_status status;
} parser;

static void refuse(parser *in, const char *key, const char *problem)
{
    if (in->status == GPROF_OK) {
        in->status = gprof_fail(GPROF_ERROR_FORMAT, "\"%s\" %s", key, problem);
    }
}

static const cJSON *member(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNull(item) ? NULL : item;
}

static const char *get_text(parser *in, const cJSON *object, const char *key)
{
    const cJSON *item = member(object, key);
    if (item && !cJSON_IsString(item)) {
        refuse(in, key, "is not a text");
    }
    return cJSON_GetStringValue(item);
}

static const char *need_text(parser *in, const cJSON *object, const char *key)
{
    const char *text = get_text(in, object, key);
    if (!text) {
        refuse(in, key, "is missing");
    }
    return text ? text : "";
}

static const char *get_file(parser *in, const cJSON *object, const char *key)
{
    const char *name = get_text(in, object, key);
    if (name && (strchr(name, '/') || name[0] == '.' || !name[0])) {
        refuse(in, key, "does not name a file in the dump's own folder");
    }
    return name;
}

static uint64_t to_count(parser *in, const cJSON *item, const char *key, double limit)
{
    const double value = cJSON_GetNumberValue(item);
    if (!(value >= 0 && value < limit && value == (double)(uint64_t)value)) {
        refuse(in, key, "is not a whole number in its range");
        return 0;
    }
    return (uint64_t)value;
}

static uint64_t get_count(parser *in, const cJSON *object, const char *key, uint64_t otherwise)
{
    const cJSON *item = member(object, key);
    return item ? to_count(in, item, key, EXACT_LIMIT) : otherwise;
}

static uint32_t get_counts(parser *in, const cJSON *object, const char *key, uint64_t *values,
                           uint32_t most)
{
    const cJSON *array = member(object, key);
    if (array && (!cJSON_IsArray(array) || cJSON_GetArraySize(array) > (int)most)) {
        refuse(in, key, "is not a list, or is too long");
        return 0;
    }
    uint32_t count = 0;
    for (const cJSON *item = array ? array->child : NULL; item; item = item->next) {
        values[count++] = to_count(in, item, key, EXACT_LIMIT);
    }
    return count;
}

static uint64_t get_hex(parser *in, const cJSON *object, const char *key)
{
    const char *text = get_text(in, object, key);
    char *end = NULL;
    const uint64_t value = text ? strtoull(text, &end, 16) : 0;
    if (text && (end == text || *end)) {
        refuse(in, key, "is not hexadecimal");
    }
    return value;
}

static double get_real(parser *in, const cJSON *object, const char *key)
{
    const cJSON *item = member(object, key);
    if (!item || cJSON_IsNumber(item)) {
        return item ? item->valuedouble : 0;
    }
    return strtod(need_text(in, object, key), NULL);
}

/* Returns zeroed room for the list's items, and its first item in `*first`. */
static void *get_list(parser *in, const cJSON *object, const char *key, size_t item_size,
                      const cJSON **first)
{
    const cJSON *array = member(object, key);
    *first = NULL;
    if (array && (!cJSON_IsArray(array) || cJSON_GetArraySize(array) > GPROF_SAVED_ITEMS_MAX)) {
        refuse(in, key, "is not a list of at most 4096 items");
        return NULL;
    }
    void *items = calloc((size_t)cJSON_GetArraySize(array) + 1, item_size);
    if (!items) {
        in->status = gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
    }
    *first = items && array ? array->child : NULL;
    return items;
}

static void parse_argument(parser *in, const cJSON *item, gprof_saved_argument *argument)
{
    const char *kind = need_text(in, item, "kind");
    for (size_t i = 0; i < GPROF_ARGUMENT_KINDS; i++) {
        if (strcmp(kind, gprof_argument_kind_names[i]) == 0) {
            argument->kind = (gprof_argument_kind)i;
        }
    }
    argument->handle = get_hex(in, item, "handle");
    argument->allocation = get_hex(in, item, "allocation");
    argument->bytes = get_count(in, item, "bytes", 0);
    argument->offset = get_count(in, item, "offset", 0);
    get_counts(in, item, "modes", argument->modes, GPROF_COUNT(argument->modes));
    get_counts(in, item, "image_size", argument->image_size, GPROF_COUNT(argument->image_size));
    get_counts(in, item, "image_format", argument->image_format,
               GPROF_COUNT(argument->image_format));
    if (argument->kind == GPROF_ARGUMENT_VALUE) {
        const char *hex = argument->hex = need_text(in, item, "hex");
        if (strlen(hex) != 2 * argument->bytes || hex[strspn(hex, HEX_DIGITS)]) {
            refuse(in, "hex", "does not hold two digits for each of the value's bytes");
        }
    }
}

static gprof_saved_state parse_state(parser *in, const cJSON *tensor, const char *key)
{
    const cJSON *item = member(tensor, key);
    if (item && !member(item, "hash")) {
        refuse(in, key, "has no hash");
    }
    gprof_saved_state state = {
        .is_present = item != NULL,
        .file = get_file(in, item, "file"),
        .hash = get_hex(in, item, "hash"),
    };
    for (size_t i = 0; i < GPROF_STATISTIC_COUNT; i++) {
        state.statistics[i] = get_real(in, item, gprof_statistic_names[i]);
    }
    return state;
}

static void parse_layout(parser *in, const cJSON *item, gprof_layout *layout)
{
    const char *name = need_text(in, item, "dtype");
    size_t dtype = 0;
    while (dtype < GPROF_DTYPE_COUNT && strcmp(name, gprof_dtypes[dtype].name) != 0) {
        dtype++;
    }
    if (dtype == GPROF_DTYPE_COUNT) {
        refuse(in, "dtype", "is not a known type");
        return;
    }
    layout->dtype = (gprof_dtype)dtype;
    layout->rank = get_counts(in, item, "shape", layout->shape, GPROF_TENSOR_RANK_MAX);
    get_counts(in, item, "strides", layout->strides, GPROF_TENSOR_RANK_MAX);
    if (layout->rank == 0 || !gprof_layout_finish(layout)) {
        refuse(in, "shape", "is missing, or larger than any memory");
    }
}

static void parse_tensor(parser *in, const cJSON *item, const gprof_saved_dump *dump,
                         gprof_saved_tensor *tensor)
{
    tensor->name = need_text(in, item, "name");
    tensor->offset = get_count(in, item, "offset", 0);
    tensor->before = parse_state(in, item, "before");
    tensor->after = parse_state(in, item, "after");
    tensor->is_unchanged = cJSON_IsFalse(member(item, "changed"));
    parse_layout(in, item, &tensor->layout);

    const uint64_t index = get_count(in, item, "argument", GPROF_NO_ARGUMENT);
    tensor->argument = (uint32_t)index;
    if (index == GPROF_NO_ARGUMENT) {
        return;
    }
    if (index >= dump->argument_count) {
        refuse(in, "argument", "is not one of the launch's");
    } else if (dump->arguments[index].kind != GPROF_ARGUMENT_IMAGE &&
               tensor->offset + tensor->layout.span > dump->arguments[index].bytes) {
        refuse(in, "shape", "reaches past the end of the tensor's argument");
    }
}

/* Views may start at one place, so each item goes to the first changed tensor that has none. */
static void parse_written(parser *in, const cJSON *root, gprof_saved_dump *dump)
{
    const cJSON *list = member(root, "written");
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        const uint64_t argument = get_count(in, item, "argument", 0);
        const uint64_t offset = get_count(in, item, "offset", 0);
        for (size_t i = 0; i < dump->tensor_count; i++) {
            gprof_saved_tensor *tensor = &dump->tensors[i];
            if (tensor->argument == argument && tensor->offset == offset &&
                tensor->after.is_present && !tensor->is_unchanged && tensor->written_count == 0) {
                tensor->written_count = get_count(in, item, "count", 0);
                tensor->written_hash = get_hex(in, item, "hash");
                break;
            }
        }
    }
}

/* "unchecked" also lists tensors that were read, but whose type is unknown. */
static void parse_unread(parser *in, const cJSON *root, gprof_saved_dump *dump)
{
    const cJSON *list = member(root, "unchecked");
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        const char *name = need_text(in, item, "name");
        const char *reason = need_text(in, item, "reason");
        bool was_read = false;
        for (size_t i = 0; i < dump->tensor_count; i++) {
            const char *other = dump->tensors[i].name;
            was_read |= other && strcmp(other, name) == 0;
        }
        /* Nothing is lost with an input: what a replay left in it is its last writer's output. */
        if (!was_read && strcmp(reason, GPROF_OVERWRITTEN_IN_REPLAY) != 0) {
            dump->unread_tensor = name;
            dump->unread_reason = reason;
            return;
        }
    }
}

static void parse_subject(parser *in, const cJSON *root, gprof_subject *subject)
{
    const cJSON *step = member(root, "step");
    subject->step = step ? to_count(in, step, "step", 0x1p64) : GPROF_NO_STEP;
    subject->kernel = get_text(in, root, "kernel");
    subject->op = get_text(in, root, "op");
    subject->ranges = get_text(in, root, "ranges");
    subject->backend = get_text(in, root, "backend");
    subject->device = get_text(in, root, "device");
    subject->shape.dimensions = get_counts(in, root, "global_size", subject->shape.global, 3);
    get_counts(in, root, "local_size", subject->shape.local, 3);
    get_counts(in, root, "global_offset", subject->shape.offset, 3);
}

static size_t line_of(const char *text, const char *place)
{
    size_t line = 1;
    for (; *text && text < place; text++) {
        line += *text == '\n';
    }
    return line;
}

gprof_status gprof_saved_parse(const char *text, gprof_saved_dump *dump)
{
    const char *end = text;
    *dump = (gprof_saved_dump){.tree = cJSON_ParseWithOpts(text, &end, true)};
    const cJSON *root = dump->tree;
    if (!root) {
        return gprof_fail(GPROF_ERROR_FORMAT, "the JSON is cut short or damaged at line %zu",
                          line_of(text, end));
    }
    parser state = {GPROF_OK};
    parser *in = &state;
    if (get_count(in, root, "format", 0) > GPROF_MANIFEST_FORMAT) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED, "a later version of gprof wrote it");
    }
    dump->reason = need_text(in, root, "reason");
    if (!member(root, "format")) {
        refuse(in, "format", "is missing");
    }
    dump->pid = get_count(in, root, "pid", 0);
    dump->number = get_count(in, root, "number", 0);
    dump->error = get_text(in, member(root, "error"), "name");
    dump->source_file = get_file(in, member(root, "program"), "source");
    dump->binary_file = get_file(in, member(root, "program"), "binary");
    dump->options = get_text(in, member(root, "program"), "options");
    dump->skipped = get_text(in, root, "skipped");
    dump->is_journaled = cJSON_IsTrue(member(root, "journaled"));
    dump->keeps_outputs = cJSON_IsTrue(member(root, "outputs_kept"));
    dump->is_cut = cJSON_IsTrue(member(root, "files_omitted"));
    const char *in_replay = get_text(in, root, "in_replay");
    dump->is_shared = in_replay && strcmp(in_replay, "shared") == 0;
    parse_subject(in, root, &dump->subject);

    const cJSON *item = NULL;
    dump->arguments = get_list(in, root, "arguments", sizeof *dump->arguments, &item);
    for (; item; item = item->next) {
        parse_argument(in, item, &dump->arguments[dump->argument_count++]);
    }
    dump->tensors = get_list(in, root, "tensors", sizeof *dump->tensors, &item);
    for (; item; item = item->next) {
        parse_tensor(in, item, dump, &dump->tensors[dump->tensor_count++]);
    }
    parse_written(in, root, dump);
    parse_unread(in, root, dump);
    return in->status;
}

void gprof_saved_close(gprof_saved_dump *dump)
{
    cJSON_Delete(dump->tree);
    free(dump->arguments);
    free(dump->tensors);
    *dump = (gprof_saved_dump){0};
}
