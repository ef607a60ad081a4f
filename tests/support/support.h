/* What most tests need. Criterion runs each test in a process of its own, so nothing is freed. */
#ifndef GPROF_TESTS_SUPPORT_H
#define GPROF_TESTS_SUPPORT_H

#include <cjson/cJSON.h>
#include <criterion/criterion.h>
#include <gprof/gprof.h>
#include <stdbool.h>

#define GPROFCTL GPROF_BUILD_DIR "/bin/gprofctl"
#define HOST(name) GPROF_BUILD_DIR "/hosts/" name

#define assert_ok(call) cr_assert_eq(call, GPROF_OK, "%s: %s", #call, gprof_last_error())
#define assert_contains(text, part) cr_assert(strstr(text, part), "no \"%s\" in:\n%s", part, text)
#define assert_count(actual, expected) check_count(actual, expected, #actual, __FILE__, __LINE__)
void check_count(uint64_t actual, uint64_t expected, const char *what, const char *file, int line);

/* A suite's .init and .fini: a new, empty working folder, and its removal. */
void enter_scratch(void);
void leave_scratch(void);
#define SCRATCH_SUITE(name) TestSuite(name, .init = enter_scratch, .fini = leave_scratch)

/* Memory that lasts as long as the test, without counting as a leak. */
void *keep(void *memory);
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

void write_file(const char *path, const char *text);
char *read_file(const char *path, size_t *size);
size_t count_files(const char *pattern);

typedef struct ran {
    int status; /* 128 + N after signal N */
    char *out;
    char *err;
} ran;

/* Runs a shell command, for at most five minutes. */
ran run(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Runs a function in a forked child, which then calls exit(0). Returns its status, as above. */
int run_forked(void (*function)(void));

/* Parses strictly, or fails the test. */
cJSON *parse_json(const char *text);

/* The item at a dotted path such as "kernels.0.name"; the test fails if there is none. */
cJSON *json_at(const cJSON *root, const char *path);

/* Deep copies of records, but for `tables` and a call's words and data. */
typedef struct records {
    gprof_record *items;
    size_t count;
    size_t capacity;
} records;

records *read_trace(const char *path);

/* Adds a live sink that collects. Read the result after gprof_flush() or gprof_shutdown(). */
records *collect(uint64_t *id);

/* A NULL name matches any. find_record() fails the test if there is no such record. */
size_t count_records(const records *all, gprof_record_kind kind, const char *name);
const gprof_record *find_record(const records *all, gprof_record_kind kind, const char *name,
                                size_t index);
const gprof_record_end *end_of(const records *all);

#endif
