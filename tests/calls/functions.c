/* Every OpenCL function: the table against the headers, and the wrappers against PoCL. */
#include "backends/opencl/calls/table.h"
#include "calls/decoded.h"
#include "core/calls/schema.h"

#include <regex.h>
#include <stdlib.h>

SCRATCH_SUITE(functions);

#define NAME(index, c_type, name, ...) " " #name
#define ROW(name, returns, traits, object, ...) {#name, GPROF_EACH(NAME, GPROF_SPACE, __VA_ARGS__)},
static const struct row {
    const char *name;
    const char *parameters;
} rows[] = {GPROF_CL_CORE_FUNCTIONS(ROW)};

static const struct row *find_row(const char *name)
{
    for (size_t i = 0; i < GPROF_COUNT(rows); i++) {
        if (strcmp(rows[i].name, name) == 0) {
            return &rows[i];
        }
    }
    return NULL;
}

/* Calls `visit` with the first group of each match, and the text after the match. */
static size_t each_match(const char *text, const char *pattern,
                         void (*visit)(const char *name, const char *rest))
{
    regex_t regex;
    regmatch_t match[2];
    size_t count = 0;
    cr_assert_eq(regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE), 0);
    for (; regexec(&regex, text, 2, match, 0) == 0; text += match[0].rm_eo, count++) {
        visit(keep(strndup(text + match[1].rm_so, (size_t)(match[1].rm_eo - match[1].rm_so))),
              text + match[0].rm_eo);
    }
    regfree(&regex);
    return count;
}

static void check_declaration(const char *name, const char *rest)
{
    const struct row *row = find_row(name);
    cr_expect(row, "the table lacks %s", name);
    const char *declaration = keep(strndup(rest, strcspn(rest, ";")));
    char *names = keep(strdup(row ? row->parameters : ""));
    for (char *parameter = NULL; (parameter = strsep(&names, " "));) {
        /* A later release of the header mends its one misspelling. */
        const char *found =
            strstr(declaration, strcmp(parameter, "arg_indx") == 0 ? "arg_ind" : parameter);
        cr_expect(found, "%s has no parameter %s at that place", name, parameter);
        declaration = found ? found + strlen(parameter) : declaration;
    }
}

Test(functions, the_table_has_each_function_of_the_header_with_its_parameter_names)
{
    const char *header = read_file(OPENCL_HEADERS "/cl.h", NULL);
    cr_assert_geq(each_match(header, "^ *(cl[A-Z][A-Za-z0-9]*) *\\(", check_declaration), 114);
}

static void check_entry(const char *name, const char *rest)
{
    (void)rest;
    cr_expect(find_row(name) || strstr(name, "D3D") || strstr(name, "DX9"), "the table lacks %s",
              name);
}

Test(functions, the_table_has_each_entry_of_the_dispatch_table)
{
    const char *table =
        strstr(read_file(OPENCL_HEADERS "/cl_icd.h", NULL), "struct _cl_icd_dispatch");
    cr_assert_geq(each_match(table, " \\*?(cl[A-Z][A-Za-z0-9]*);", check_entry), 149);
}

/* In the pattern, ~ stands for any text. */
static bool matches(const char *text, const char *pattern)
{
    const char *retry_pattern = NULL;
    const char *retry_text = NULL;
    while (*text) {
        if (*pattern == '~') {
            retry_pattern = ++pattern;
            retry_text = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (retry_pattern) {
            pattern = retry_pattern;
            text = ++retry_text;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "~")] == '\0';
}

typedef struct line {
    const char *name;
    const char *status;
    const char *output;
    const char *arguments;
} line;

static line next_line(char **text)
{
    char *rest = strsep(text, "\n");
    line parts;
    parts.name = strsep(&rest, "\t");
    parts.status = strsep(&rest, "\t");
    parts.output = strsep(&rest, "\t");
    parts.arguments = rest;
    cr_assert(rest, "a broken line: %s", parts.name);
    return parts;
}

Test(functions, each_gives_the_same_results_and_the_expected_record)
{
    ran bare = run(HOST("calls_every_function"));
    ran traced = run(
        GPROFCTL " run -o t.gprof --profiling api,device,memory -- " HOST("calls_every_function"));
    cr_assert_eq(bare.status, 0, "%s", bare.err);
    cr_assert_eq(traced.status, 0, "%s", traced.err);
    const call_list *calls = read_calls("t.gprof");

    /* The loader makes some queries of its own before the host's first call. */
    size_t next = (size_t)(find_call(calls, "clGetDeviceIDs", 0) - calls->items);
    while (!strstr(calls->items[next].arguments, "num_entries=8")) {
        cr_assert_lt(++next, calls->count);
    }
    size_t failures = 0;
    while (*bare.out) {
        const line without = next_line(&bare.out);
        const line with = next_line(&traced.out);
        cr_assert_str_eq(with.name, without.name);
        cr_expect_str_eq(with.status, without.status, "%s gave %s", with.name, with.status);
        cr_expect_str_eq(with.output, without.output, "%s's output differs", with.name);

        cr_assert_lt(next, calls->count, "%s is missing", with.name);
        const decoded *call = &calls->items[next++];
        cr_assert_str_eq(call->name, with.name, "%s (%s) in place of %s", call->name,
                         call->arguments, with.name);
        cr_expect_eq(call->record.call.status, strtol(with.status, NULL, 10), "%s", with.name);
        cr_expect(matches(call->arguments, with.arguments), "%s\n  has %s\n  not %s", with.name,
                  call->arguments, with.arguments);
        if (call->record.call.status != CL_SUCCESS) {
            cr_expect(call->record.flags & GPROF_FLAG_FAILED);
            cr_expect(strncmp(call->result, "CL_", 3) == 0, "%s gave %s", with.name, call->result);
            failures++;
        }
    }
    assert_count(next, calls->count);
    cr_assert_gt(failures, 120);
}
