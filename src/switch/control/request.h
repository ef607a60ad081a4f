/* What `gprofctl set` asks of a process. */
#ifndef GPROF_SWITCH_CONTROL_REQUEST_H
#define GPROF_SWITCH_CONTROL_REQUEST_H

#include "switch/config/config.h"

#include <cjson/cJSON.h>

/* A config at its limit, with every byte of it escaped. */
#define GPROF_REQUEST_BYTES_MAX (2 * GPROF_CONFIG_BYTES_MAX + 16 * GPROF_KIB)
#define GPROF_REQUEST_MS_MAX (UINT64_C(365) * 24 * 3600 * 1000)

/* Pausing is set, and timed, as if it were the one switch of a third word. */
enum {
    GPROF_WORD_PAUSED = GPROF_WORD_COUNT,
    GPROF_CONTROL_WORDS
};

/* A request that asks for nothing still gets the state in its answer. */
typedef struct gprof_request {
    const char *config; /* JSON text, applied first */
    uint64_t clear[GPROF_CONTROL_WORDS];
    uint64_t set[GPROF_CONTROL_WORDS];
    uint64_t for_ms;     /* 0: for good */
    const char *trigger; /* the flight recorder's reason */
    bool flush;
    bool rotate;
    cJSON *tree; /* holds a parsed request's texts */
} gprof_request;

/* `text[size]` is NUL. Free `tree` afterwards, whatever the result. Errors: ARGUMENT, LIMIT. */
gprof_status gprof_request_parse(const char *text, size_t size, gprof_request *request);

bool gprof_request_changes_switches(const gprof_request *request);

/* The caller frees the text. NULL if memory has run out. */
char *gprof_request_format(const gprof_request *request);

#endif
