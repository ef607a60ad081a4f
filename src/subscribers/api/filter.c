#include "subscribers/api/filter.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/calls/schema.h"
#include "core/record/note.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#define FILE_BYTES_MAX GPROF_MIB
#define PATTERN_MAX 127
#define NOTE_NAMES_BYTES 800
#define WARNING_LIMIT 20

/* Whatever cannot be part of a name or glob parts two of them: line ends of any kind, and also the
 * commas, quotes and odd spaces that spreadsheets and web pages add. */
static const char pattern_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_*?[]!^-";

/* By number. */
static const char *called[GPROF_FUNCTION_LIMIT];

static gprof_status add_pattern(gprof_text_list *list, const char *start, size_t length,
                                const char *source)
{
    if (length > PATTERN_MAX) {
        return gprof_fail(GPROF_ERROR_CONFIG, "%s: \"%.40s...\" is too long for a function's name",
                          source, start);
    }
    size_t used = 0;
    for (const char *text = NULL; (text = gprof_text_list_next(list, text));) {
        if (strlen(text) == length && memcmp(text, start, length) == 0) {
            return GPROF_OK;
        }
        used += strlen(text) + 1;
    }
    if (used + length >= sizeof list->texts) {
        return gprof_fail(GPROF_ERROR_LIMIT, "%s: the names take more than %zu KiB; use globs",
                          source, sizeof list->texts / GPROF_KIB);
    }
    memcpy(list->texts + used, start, length);
    list->texts[used + length] = '\0';
    list->count++;
    return GPROF_OK;
}

static gprof_status add_patterns(gprof_text_list *list, const char *text, const char *source)
{
    gprof_status status = GPROF_OK;
    while (*text && status == GPROF_OK) {
        const size_t length = strspn(text, pattern_characters);
        if (length > 0) {
            status = add_pattern(list, text, length, source);
            text += length;
        } else if (*text == '#' || strncmp(text, "//", 2) == 0) {
            text += strcspn(text, "\r\n");
        } else {
            text++;
        }
    }
    return status;
}

static gprof_status add_list(gprof_text_list *list, const gprof_text_list *given, const char *key)
{
    gprof_status status = GPROF_OK;
    for (const char *text = NULL;
         status == GPROF_OK && (text = gprof_text_list_next(given, text));) {
        status = add_patterns(list, text, key);
    }
    return status;
}

static gprof_status add_file(gprof_text_list *list, const char *pattern)
{
    char path[PATH_MAX];
    char *text = NULL;
    gprof_status status = gprof_path_expand(pattern, path);
    if (status == GPROF_OK) {
        status = gprof_read_text(path, FILE_BYTES_MAX, &text);
    }
    if (status == GPROF_OK) {
        status = add_patterns(list, text, path);
    }
    free(text);
    return status == GPROF_OK ? status
                              : gprof_fail(status, "api.filter_file: %s", gprof_last_error());
}

gprof_status gprof_filter_build(gprof_filter *filter, const gprof_text_list *include,
                                const gprof_text_list *exclude, const char *file)
{
    memset(filter, 0, sizeof *filter);
    gprof_status status = add_list(&filter->include, include, "api.include");
    if (status == GPROF_OK) {
        status = add_list(&filter->exclude, exclude, "api.exclude");
    }
    if (status == GPROF_OK && file[0]) {
        status = add_file(&filter->exclude, file);
    }
    return status;
}

bool gprof_filter_passes(const gprof_filter *filter, const char *function)
{
    return (filter->include.count == 0 ||
            gprof_text_list_matches(&filter->include, function, FNM_CASEFOLD)) &&
           !gprof_text_list_matches(&filter->exclude, function, FNM_CASEFOLD);
}

static bool matches_any(const char *pattern)
{
    const gprof_schema *schema = NULL;
    const gprof_function *function = NULL;
    GPROF_FUNCTIONS_EACH (schema, function) {
        if (fnmatch(pattern, function->name, FNM_CASEFOLD) == 0) {
            return true;
        }
    }
    return false;
}

static bool could_match_unlisted(const char *pattern)
{
    const size_t fixed = strcspn(pattern, "*?[");
    const gprof_schema *schema = NULL;
    for (size_t i = 0; (schema = gprof_schema_at(i)); i++) {
        const char *prefix = schema->open_prefix;
        if (prefix && strncasecmp(pattern, prefix, GPROF_MIN(fixed, strlen(prefix))) == 0) {
            return true;
        }
    }
    return false;
}

static void warn_of(const char *pattern, const char *functions)
{
    gprof_nearest nearest = {.typed = pattern};
    const gprof_schema *schema = NULL;
    const gprof_function *function = NULL;
    GPROF_FUNCTIONS_EACH (schema, function) {
        gprof_nearest_offer(&nearest, function->name);
    }
    char message[2 * PATTERN_MAX + 128];
    snprintf(message, sizeof message, "The filter's \"%s\" matches no %s. The nearest name is %s.",
             pattern, functions, nearest.name ? nearest.name : "none");
    gprof_note_info("api_filter_unmatched", "%s", message);
    gprof_log(GPROF_LOG_WARNING, "%s", message);
}

/* The .atp header is made from these notes: the names follow the colon, parted by spaces. */
static void report_list(const gprof_text_list *list, const char *code, const char *sentence)
{
    char names[NOTE_NAMES_BYTES + PATTERN_MAX + 2];
    size_t size = 0;
    size_t warnings = 0;
    for (const char *text = NULL; (text = gprof_text_list_next(list, text));) {
        if (warnings < WARNING_LIMIT && !matches_any(text) && !could_match_unlisted(text)) {
            warn_of(text, "function");
            warnings++;
        }
        size += (size_t)snprintf(names + size, sizeof names - size, " %s", text);
        if (size >= NOTE_NAMES_BYTES || !gprof_text_list_next(list, text)) {
            gprof_note_info(code, "%s:%s", sentence, names);
            size = 0;
        }
    }
}

void gprof_filter_report(const gprof_filter *filter)
{
    report_list(&filter->include, "api_include", "Only calls that match these are recorded");
    report_list(&filter->exclude, "api_exclude", "Calls that match these are not recorded");
}

void gprof_filter_meet(const gprof_function *function)
{
    called[function->number] = function->name;
}

static bool matches_any_called(const char *pattern)
{
    for (size_t number = 0; number < GPROF_COUNT(called); number++) {
        if (called[number] && fnmatch(pattern, called[number], FNM_CASEFOLD) == 0) {
            return true;
        }
    }
    return false;
}

static void finish_list(const gprof_text_list *list)
{
    size_t warnings = 0;
    for (const char *text = NULL;
         warnings < WARNING_LIMIT && (text = gprof_text_list_next(list, text));) {
        if (could_match_unlisted(text) && !matches_any(text) && !matches_any_called(text)) {
            warn_of(text, "function that was called");
            warnings++;
        }
    }
}

void gprof_filter_finish(const gprof_filter *filter)
{
    finish_list(&filter->include);
    finish_list(&filter->exclude);
}
