/* What the tests of the dump switches share. Dumps go to the folder d/ of the scratch folder. */
#ifndef GPROF_TESTS_DUMPS_H
#define GPROF_TESTS_DUMPS_H

#include "support/support.h"

#include <gprof/tensor.h>

/* Before a command that is to die of its signal, which a sanitizer would otherwise report. */
#define PLAIN_SIGNALS                                                          \
    "ulimit -c 0; ASAN_OPTIONS=\"$ASAN_OPTIONS:handle_segv=0:handle_sigbus=0:" \
    "handle_sigfpe=0:detect_leaks=0\" "

#define assert_text(root, path, text) check_text(root, path, text, __LINE__)
#define assert_number(root, path, number) check_number(root, path, number, __LINE__)
#define assert_length(root, path, length) \
    assert_count(cJSON_GetArraySize(json_at(root, path)), length)
void check_text(const cJSON *root, const char *path, const char *text, int line);
void check_number(const cJSON *root, const char *path, double number, int line);

/* Starts gprof. `settings` are members of "dumps", with ' for ". */
void start_dumps(uint64_t switches, const char *settings);

/* Runs a host that starts gprof from its environment. */
ran run_host(const char *host, const char *switches, const char *settings, const char *scenario);

/* Shuts gprof down, and reads its trace. */
records *finish_dumps(void);

size_t count_dumps(void);
const char *dump_path(size_t index);
cJSON *read_manifest(size_t index);

/* The values in the file that a manifest's member, such as "tensors.0.after", names. */
const void *dumped_values(size_t index, const char *state);

/* Whether a note with this code holds the text. */
bool has_note(const records *all, const char *code, const char *part);

/* What a Python statement prints, with numpy as np. Skips the test where NumPy is missing. */
char *numpy_prints(const char *statement);

/* A packed tensor of one dimension. */
gprof_tensor vector_of(const char *name, const void *handle, gprof_dtype dtype, uint64_t count,
                       gprof_tensor_role role);

#endif
