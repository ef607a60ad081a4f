#include "dumps/dumps.h"

#include <glob.h>
#include <string.h>

void check_text(const cJSON *root, const char *path, const char *text, int line)
{
    const char *actual = cJSON_GetStringValue(json_at(root, path));
    cr_assert(actual && strcmp(actual, text) == 0, "line %d: %s is %s, not %s", line, path,
              actual ? actual : "no text", text);
}

void check_number(const cJSON *root, const char *path, double number, int line)
{
    const double actual = cJSON_GetNumberValue(json_at(root, path));
    cr_assert(actual == number, "line %d: %s is %.17g, not %.17g", line, path, actual, number);
}

static char *config_of(const char *settings)
{
    char *config = text_of("{'output': 'trace.gprof', 'dumps': {%s%s%s}}",
                           strstr(settings, "'directory'") ? "" : "'directory': 'd'",
                           *settings && !strstr(settings, "'directory'") ? ", " : "", settings);
    for (char *quote = config; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    return config;
}

void start_dumps(uint64_t switches, const char *settings)
{
    const gprof_options options = {
        .size = sizeof options, .config_json = config_of(settings), .dump = switches};
    assert_ok(gprof_init(&options));
}

ran run_host(const char *host, const char *switches, const char *settings, const char *scenario)
{
    return run(PLAIN_SIGNALS "GPROF_DUMP=%s GPROF_CONFIG_JSON='%s' '%s' %s", switches,
               config_of(settings), host, scenario);
}

records *finish_dumps(void)
{
    gprof_step_end();
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_HOST));
    gprof_mark("a trace with no record is not kept", NULL);
    assert_ok(gprof_shutdown());
    return read_trace("trace.gprof");
}

size_t count_dumps(void)
{
    return count_files("d/*");
}

const char *dump_path(size_t index)
{
    glob_t found;
    cr_assert(glob("d/*", 0, NULL, &found) == 0 && index < found.gl_pathc, "no dump %zu", index);
    const char *path = text_of("%s", found.gl_pathv[index]);
    globfree(&found);
    return path;
}

cJSON *read_manifest(size_t index)
{
    return parse_json(read_file(text_of("%s/manifest.json", dump_path(index)), NULL));
}

const void *dumped_values(size_t index, const char *state)
{
    const cJSON *name = json_at(read_manifest(index), text_of("%s.file", state));
    const char *file = read_file(text_of("%s/%s", dump_path(index), name->valuestring), NULL);
    uint16_t header = 0;
    memcpy(&header, file + 8, sizeof header);
    return file + 10 + header;
}

bool has_note(const records *all, const char *code, const char *part)
{
    for (size_t i = 0; i < count_records(all, GPROF_RECORD_NOTE, code); i++) {
        if (strstr(find_record(all, GPROF_RECORD_NOTE, code, i)->detail, part)) {
            return true;
        }
    }
    return false;
}

char *numpy_prints(const char *statement)
{
    write_file("check.py", text_of("import glob, sys\n"
                                   "try:\n    import numpy as np\n"
                                   "except ImportError:\n    sys.exit(77)\n%s\n",
                                   statement));
    const ran result = run("/usr/bin/python3 check.py");
    if (result.status == 77 || result.status == 127) {
        cr_skip_test("/usr/bin/python3 with NumPy is not installed");
    }
    cr_assert_eq(result.status, 0, "%s", result.err);
    return result.out;
}

gprof_tensor vector_of(const char *name, const void *handle, gprof_dtype dtype, uint64_t count,
                       gprof_tensor_role role)
{
    return (gprof_tensor){.size = sizeof(gprof_tensor),
                          .name = name,
                          .handle = handle,
                          .dtype = dtype,
                          .role = role,
                          .rank = 1,
                          .shape = {count}};
}
