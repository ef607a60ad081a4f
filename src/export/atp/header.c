/* The key=value lines before the first section. */
#include "export/atp/state.h"

#include <fnmatch.h>
#include <stdlib.h>

#define MEMO_LIMIT (256 * GPROF_KIB)

enum {
    INCLUDED,
    EXCLUDED
};

const char *const gprof_atp_backends[GPROF_ATP_API_COUNT] = {"opencl", "hsa"};

static FILE *memo_file(gprof_atp_memo *memo)
{
    if (!memo->file) {
        memo->file = gprof_outfile_need(open_memstream(&memo->text, &memo->size));
    }
    return memo->file;
}

/* The caller frees the text, which is NULL if nothing was written. */
static char *take_memo(gprof_atp_memo *memo)
{
    if (memo->file) {
        fclose(memo->file);
    }
    char *text = memo->text;
    *memo = (gprof_atp_memo){0};
    return text;
}

static void put_value(FILE *out, const char *text)
{
    char buffer[GPROF_ITEM_TEXT_MAX];
    gprof_printer value = GPROF_ATP_PRINTER(buffer);
    if (text && *text) {
        gprof_atp_field(&value, text, " ");
    }
    fputs(gprof_atp_text(&value), out);
}

static void put_line(FILE *out, const char *key, const char *text)
{
    fprintf(out, "%s=", key);
    put_value(out, text);
    fputc('\n', out);
}

static void put_device(FILE *out, const gprof_record *record)
{
    const gprof_record_device *device = &record->device;
    const char *const fields[][2] = {{"Platform Vendor", device->vendor},
                                     {"Platform Name", device->platform},
                                     {"CLDriver Version", device->driver},
                                     {"CLRuntime Version", device->version},
                                     {"NumberAppAddressBits", "64"}};
    for (size_t i = 0; i < GPROF_COUNT(fields); i++) {
        fputs("Device ", out);
        put_value(out, record->name);
        fprintf(out, " %s = ", fields[i][0]);
        put_value(out, fields[i][1]);
        fputc('\n', out);
    }
}

static bool matches(const char *patterns, const char *name)
{
    char pattern[128];
    int length = 0;
    for (; patterns && sscanf(patterns, "%127s%n", pattern, &length) == 1; patterns += length) {
        if (fnmatch(pattern, name, FNM_CASEFOLD) == 0) {
            return true;
        }
    }
    return false;
}

/* Its readers take names, not globs. */
static char *list_excluded(const gprof_tables *tables, const char *backend, char *patterns[2])
{
    gprof_atp_memo names = {0};
    for (gprof_entry entry = 0; (entry = gprof_tables_next(tables, entry)) != 0;) {
        const gprof_function_entry *function =
            gprof_tables_find(tables, entry, GPROF_ENTRY_FUNCTION, sizeof *function, NULL);
        const char *name = function ? gprof_tables_text(tables, function->name) : NULL;
        const char *owner = function ? gprof_tables_text(tables, function->backend) : NULL;
        if (name && owner && strcmp(owner, backend) == 0 &&
            (matches(patterns[EXCLUDED], name) ||
             (patterns[INCLUDED] && !matches(patterns[INCLUDED], name)))) {
            const char *comma = names.file ? "," : "";
            fputs(comma, memo_file(&names));
            put_value(names.file, name);
        }
    }
    return take_memo(&names);
}

static void end_trace(gprof_atp_header *header, const gprof_record *end)
{
    char *patterns[] = {take_memo(&header->patterns[INCLUDED]),
                        take_memo(&header->patterns[EXCLUDED])};
    for (size_t api = 0; api < GPROF_ATP_API_COUNT; api++) {
        if (!header->excluded[api] && end->tables && (patterns[INCLUDED] || patterns[EXCLUDED])) {
            header->excluded[api] = list_excluded(end->tables, gprof_atp_backends[api], patterns);
        }
    }
    free(patterns[INCLUDED]);
    free(patterns[EXCLUDED]);
    header->incomplete |= !end->end.complete;
}

static void take_note(gprof_atp_header *header, const gprof_record *note)
{
    const char *names = note->detail ? strchr(note->detail, ':') : NULL;
    const bool includes = strcmp(note->name, "api_include") == 0;
    if (names && (includes || strcmp(note->name, "api_exclude") == 0)) {
        fputs(names + 1, memo_file(&header->patterns[includes ? INCLUDED : EXCLUDED]));
    } else if (note->flags & GPROF_FLAG_GAP) {
        put_line(header->lines.file, "TraceGap", note->detail);
    }
}

void gprof_atp_leave_out(gprof_atp_header *header, const char *backend)
{
    if (!header->has_left_out) {
        char text[160];
        snprintf(text, sizeof text,
                 "the format has no section for %.40s or any backend but OpenCL and HSA, so their "
                 "work is left out",
                 backend);
        put_line(memo_file(&header->lines), "TraceGap", text);
    }
    header->has_left_out = header->incomplete = true;
}

void gprof_atp_take_header(gprof_atp_header *header, const gprof_record *record)
{
    const bool has_room = (size_t)ftell(memo_file(&header->lines)) < MEMO_LIMIT;
    if (record->kind == GPROF_RECORD_PROCESS && !header->command_line) {
        header->command_line = gprof_outfile_need(strdup(record->name));
    } else if (record->kind == GPROF_RECORD_END) {
        end_trace(header, record);
    } else if (record->kind == GPROF_RECORD_NOTE && has_room) {
        take_note(header, record);
    } else if (record->kind == GPROF_RECORD_DEVICE && has_room && record->backend &&
               strcmp(record->backend, "opencl") == 0) {
        put_device(header->lines.file, record);
    }
}

void gprof_atp_write_header(gprof_atp *atp)
{
    static const char *const excluded_keys[] = {"CLExcludedAPIs", "HSAExcludedAPIs"};
    gprof_atp_header *header = &atp->header;
    char *arguments = header->command_line;
    const char *program = arguments ? strsep(&arguments, " ") : "";
    fprintf(atp->out, "TraceFileVersion=3.2\nProfilerVersion=%s\n", gprof_version());
    put_line(atp->out, "Application", program);
    put_line(atp->out, "ApplicationArgs", arguments);
    fputs("WorkingDirectory=\nUserTimer=False\nOS Version=Linux\n", atp->out);
    put_line(atp->out, "DisplayName", basename(program));
    for (size_t api = 0; api < GPROF_ATP_API_COUNT; api++) {
        if (atp->has_calls[api]) {
            fprintf(atp->out, "%s=%s\n", excluded_keys[api],
                    header->excluded[api] ? header->excluded[api] : "");
        }
        free(header->excluded[api]);
    }
    char *lines = take_memo(&header->lines);
    fprintf(atp->out, "%sTraceComplete=%s\n", lines ? lines : "",
            header->incomplete ? "False" : "True");
    free(lines);
    free(take_memo(&header->patterns[INCLUDED]));
    free(take_memo(&header->patterns[EXCLUDED]));
    free(header->command_line);
}
