#ifndef GPROF_TESTS_SEGMENTS_H
#define GPROF_TESTS_SEGMENTS_H

#include "../core/core.h"
#include "../run/run.h"

#include <glob.h>
#include <sys/stat.h>

#define SERVER HOST("segments_server")
#define SWITCHES "host,training_trace,device,memory"

/* Before a command, this gives it the switches and these members of `recording`. */
static inline const char *recording_to(const char *output, const char *members)
{
    write_file("c.json", text_of("{\"output\": \"%s\", \"profiling\": \"" SWITCHES "\", "
                                 "\"control\": true, \"recording\": {\"wait_ms\": 60000%s}}",
                                 output, members));
    return "GPROF_CONFIG=c.json ";
}

static inline cJSON *report_of(const char *paths)
{
    return parse_json(run_for(0, GPROFCTL " report --json %s", paths).out);
}

static inline uint64_t number_at(const cJSON *report, const char *path)
{
    return (uint64_t)json_at(report, path)->valuedouble;
}

static inline void move_to(const char *output)
{
    assert_ok(gprof_configure_json(text_of("{\"output\": \"%s\"}", output)));
}

#endif
