#include "calls/atp_parser.h"

#include <stdlib.h>
#include <string.h>

/* A passing Criterion assertion is slow, and files are long. */
#define require(condition, line)                            \
    do {                                                    \
        if (!(condition)) {                                 \
            cr_assert_fail("not %s: %s", #condition, line); \
            abort();                                        \
        }                                                   \
    } while (0)

typedef struct parser {
    char *rest;
    atp_file file;
    size_t first_call[2]; /* of OpenCL and of HSA */
} parser;

static char *next_line(parser *reader)
{
    require(reader->rest && *reader->rest, "the file ends early");
    char *line = strsep(&reader->rest, "\n");
    require(reader->rest, line);
    line += strspn(line, " ");
    require(*line && !strchr(line, '\r'), "a blank or broken line");
    return line;
}

static bool at_section_end(const parser *reader)
{
    return !*reader->rest || strncmp(reader->rest, "=====", 5) == 0;
}

uint64_t atp_number(const char *field)
{
    require(*field && field[strspn(field, "0123456789")] == '\0', field);
    return strtoull(field, NULL, 10);
}

static void require_handle(const char *field)
{
    require(strncmp(field, "0x", 2) == 0 && field[2] &&
                !field[2 + strspn(field + 2, "0123456789abcdefABCDEF")],
            field);
}

static void require_braces(const char *field)
{
    require(field[0] == '{' && strchr(field, '}') == field + strlen(field) - 1, field);
}

static atp_fields split(char *line, const char *separators)
{
    atp_fields fields = {0};
    for (char *field = NULL; *line && (field = strsep(&line, separators));) {
        require(*field && fields.count < ATP_FIELD_LIMIT, field);
        fields.items[fields.count++] = field;
        line = line ? line : "";
    }
    return fields;
}

static void parse_api_line(char *line, atp_call *call)
{
    char *open = strstr(line, " ( ");
    char *close = call->is_hsa ? strrchr(line, ')') : strchr(line, ')');
    require(open && close && close[1] == '\0' && close[-1] == ' ' && close > open + 3, line);
    *open = '\0';
    close[-1] = '\0';
    char *equals = strstr(line, "= ");
    require(equals || call->is_hsa, line);
    call->name = equals ? equals + 2 : line;
    call->returned = equals && equals > line ? line : "";
    if (equals && equals > line) {
        require(equals[-1] == ' ', line);
        equals[-1] = '\0';
    }
    require(!strchr(call->name, ' '), call->name);

    char *comment = strpbrk(open + 3, "/*");
    if (comment) {
        char *end = NULL;
        require(strncmp(comment - 1, " /*", 3) == 0, comment);
        call->repeats = strtoull(comment + 2, &end, 10);
        require(strcmp(end, " consecutive calls*/") == 0, comment);
        comment[-1] = '\0';
    }
    call->arguments = split(open + 3, ";");
    for (size_t i = 0; call->is_hsa && i < call->arguments.count; i++) {
        require(strchr(call->arguments.items[i], '='), call->arguments.items[i]);
    }
}

static bool within(uint64_t value, uint64_t least, uint64_t most)
{
    return value >= least && value <= most;
}

static void check_enqueue(const atp_call *call)
{
    const char *const *field = call->times.items;
    require(call->times.count >= 15 && strncmp(field[5], "CL_COMMAND_", 11) == 0, call->name);
    for (size_t i = 6; i < 9; i++) {
        require(atp_number(field[i]) <= atp_number(field[i + 1]), call->name);
    }
    atp_number(field[10]);
    require_handle(field[11]);
    atp_number(field[12]);
    require_handle(field[13]);

    const uint64_t type = atp_number(field[4]);
    if (type == 4592 || type == 4593) {
        require(call->times.count == 19, call->name);
        require_handle(field[15]);
        require_braces(field[17]);
        require_braces(field[18]);
    } else if (type == 4594) {
        require(call->times.count == 16, call->name);
        require_handle(field[15]);
    } else if (within(type, 4595, 4604) || within(type, 4609, 4611) || within(type, 4615, 4616) ||
               type == 4618 || type == 4621) {
        require(call->times.count == 16, call->name);
        atp_number(field[15]);
    } else {
        require(call->times.count == 15, call->name);
    }
}

/* The original makes a call's object by its name, and casts it by its id and its command type. */
static void check_casts(const atp_call *call, uint64_t id)
{
    const char *name = call->name;
    if (call->is_hsa) {
        require((id == 128) == (strcmp(name, "hsa_amd_memory_async_copy") == 0), name);
        require((id == 197) == (strcmp(name, "hsa_amd_memory_async_copy_rect") == 0), name);
        require(id < 198, name); /* from there on, they are ids of dispatches */
    } else if (call->times.count > 4) {
        const uint64_t type = atp_number(call->times.items[4]);
        const bool is_kernel = strstr(name, "Kernel") || strstr(name, "Task");
        const bool is_transfer =
            !strstr(name, "SVM") && (strstr(name, "Read") || strstr(name, "Write") ||
                                     strstr(name, "Map") || strstr(name, "Copy"));
        const bool is_data = strstr(name, "FillBuffer") || strstr(name, "FillImage") ||
                             strstr(name, "SVMMemcpy") || strstr(name, "SVMUnmap");
        require(is_kernel == (type <= 4594), name);
        require(is_transfer == (within(type, 4595, 4604) || within(type, 4609, 4611)), name);
        require(is_data == (within(type, 4615, 4616) || type == 4618 || type == 4621), name);
    }
}

static void parse_times(char *line, atp_call *call)
{
    call->times = split(line, " \t");
    const char *const *field = call->times.items;
    require(call->times.count >= 4 && strcmp(field[1], call->name) == 0, call->name);
    require(atp_number(field[2]) <= atp_number(field[3]), call->name);
    const uint64_t id = atp_number(field[0]);
    check_casts(call, id);
    if (call->is_hsa) {
        require(call->times.count == 4 || (call->times.count == 6 && (id == 128 || id == 197)),
                call->name);
    } else if (within(id, 52, 73) || within(id, 101, 105) || within(id, 114, 118) ||
               within(id, 124, 128) || within(id, 135, 136) || id == 139) {
        require(strncmp(call->name, "clEnqueue", 9) == 0, call->name);
        if (call->times.count > 4) {
            check_enqueue(call);
        }
    } else {
        require(call->times.count == 4, call->name);
    }
}

static void parse_stack(char *line, atp_call *call)
{
    require(!strchr(line, ' '), line);
    call->stack = split(line, "\t");
    require(call->stack.count <= 4 && strcmp(call->stack.items[0], call->name) == 0, call->name);
    if (call->stack.count == 2) {
        require(strstr(call->stack.items[1], "+0x"), call->name);
    } else if (call->stack.count > 2) {
        atp_number(call->stack.items[2]);
    }
}

/* A section whose entries pair with those of the API section. */
static void parse_paired(parser *reader, bool is_hsa, void (*parse)(char *, atp_call *))
{
    size_t next = reader->first_call[is_hsa];
    while (!at_section_end(reader)) {
        const uint64_t tid = atp_number(next_line(reader));
        for (uint64_t left = atp_number(next_line(reader)); left > 0; left--) {
            require(next < reader->file.call_count && reader->file.calls[next].tid == tid,
                    "a thread's block");
            parse(next_line(reader), &reader->file.calls[next++]);
        }
    }
    require(next == reader->file.call_count || reader->file.calls[next].is_hsa != is_hsa,
            "a section's length");
}

static void parse_calls(parser *reader, bool is_hsa)
{
    reader->first_call[is_hsa] = reader->file.call_count;
    while (!at_section_end(reader)) {
        const uint64_t tid = atp_number(next_line(reader));
        for (uint64_t left = atp_number(next_line(reader)); left > 0; left--) {
            atp_call *call = &reader->file.calls[reader->file.call_count++];
            *call = (atp_call){.is_hsa = is_hsa, .tid = tid};
            parse_api_line(next_line(reader), call);
        }
    }
    cr_assert_str_eq(next_line(reader),
                     text_of("=====%s Timestamp Output=====", is_hsa ? "hsa" : "ocl"));
    parse_paired(reader, is_hsa, parse_times);
}

static void parse_markers(parser *reader)
{
    while (!at_section_end(reader)) {
        atp_marker *open[256];
        size_t depth = 0;
        atp_number(next_line(reader));
        for (uint64_t left = atp_number(next_line(reader)); left > 0; left--) {
            const atp_fields line = split(next_line(reader), " \t");
            if (line.count == 4 && strcmp(line.items[0], "clBeginPerfMarker") == 0) {
                require(depth < 256, line.items[1]);
                open[depth] = &reader->file.markers[reader->file.marker_count++];
                *open[depth] =
                    (atp_marker){line.items[1], line.items[3], depth, atp_number(line.items[2]), 0};
                depth++;
            } else {
                require(line.count == 2 && strcmp(line.items[0], "clEndPerfMarker") == 0 &&
                            depth > 0,
                        line.items[0]);
                open[--depth]->end_ns = atp_number(line.items[1]);
                require(open[depth]->start_ns <= open[depth]->end_ns, open[depth]->name);
            }
        }
        require(depth == 0, "markers left open");
    }
}

static void parse_kernels(parser *reader)
{
    for (uint64_t left = atp_number(next_line(reader)); left > 0; left--) {
        char *line = next_line(reader);
        require(strstr(line, " HSA_PACKET_TYPE_"), line);
        if (!strstr(line, "HSA_PACKET_TYPE_KERNEL_DISPATCH")) {
            continue;
        }
        const atp_fields kernel = split(line, " \t");
        require(kernel.count == 11 && !strchr(kernel.items[0], ','), kernel.items[0]);
        require_handle(kernel.items[1]);
        require(atp_number(kernel.items[2]) <= atp_number(kernel.items[3]), kernel.items[0]);
        require_braces(kernel.items[5]);
        atp_number(kernel.items[6]);
        atp_number(kernel.items[7]);
        require_braces(kernel.items[10]);
        reader->file.kernels[reader->file.kernel_count++] = kernel;
    }
}

static void parse_section(parser *reader)
{
    const char *line = next_line(reader);
    require(!at_section_end(reader), line);
    const bool is_hsa = strncmp(line, "=====hsa ", 9) == 0;
    const char *name = is_hsa || strncmp(line, "=====ocl ", 9) == 0 ? line + 9 : line;
    if (strcmp(name, "API Trace Output=====") == 0) {
        parse_calls(reader, is_hsa);
    } else if (strcmp(name, "Stack Trace Output=====") == 0) {
        parse_paired(reader, is_hsa, parse_stack);
    } else if (is_hsa && strcmp(name, "Kernel Timestamp Output=====") == 0) {
        parse_kernels(reader);
    } else {
        require(strcmp(line, "=====Perfmarker Output=====") == 0, line);
        parse_markers(reader);
    }
}

atp_file parse_atp(const char *text)
{
    size_t lines = 1;
    for (const char *at = text; *at; at++) {
        lines += *at == '\n';
    }
    parser reader = {.rest = keep(strdup(text)),
                     .file = {.header = "\n",
                              .calls = keep(calloc(lines, sizeof(atp_call))),
                              .markers = keep(calloc(lines, sizeof(atp_marker))),
                              .kernels = keep(calloc(lines, sizeof(atp_fields)))}};
    require(strncmp(text, "TraceFileVersion=3.2\nProfilerVersion=", 37) == 0, text);
    while (*reader.rest && *reader.rest != '=') {
        const char *line = next_line(&reader);
        require(strchr(line, '='), line);
        reader.file.header = text_of("%s%s\n", reader.file.header, line);
    }
    while (*reader.rest) {
        parse_section(&reader);
    }
    return reader.file;
}

const atp_call *find_atp_call(const atp_file *file, const char *name, size_t index)
{
    size_t seen = 0;
    for (size_t i = 0; i < file->call_count; i++) {
        if (strcmp(file->calls[i].name, name) == 0 && seen++ == index) {
            return &file->calls[i];
        }
    }
    cr_assert_fail("no call %zu of %s: there are %zu", index, name, seen);
    abort();
}
