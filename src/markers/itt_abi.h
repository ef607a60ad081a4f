/* What gprof uses of Intel's ITT. tests/interop/markers.sh checks it against Intel's headers. */
#ifndef GPROF_MARKERS_ITT_ABI_H
#define GPROF_MARKERS_ITT_ABI_H

#include "core/base/common.h"

#include <pthread.h>

#define GPROF_ITT_VARIABLE "INTEL_LIBITTNOTIFY64"

/* With this alone, ITT looks for a tool under a fixed name. */
#define GPROF_ITT_GROUPS_VARIABLE "INTEL_ITTNOTIFY_GROUPS"

typedef struct gprof_itt_function {
    const char *name;
    void **slot;
    void *unread;
    void *without_tool;
    int groups;
} gprof_itt_function;

/* The beginning of what each library that uses ITT keeps for itself. */
typedef struct gprof_itt_client {
    long unread[7];
    pthread_mutex_t mutex;
    void *unread_too[3];
    const gprof_itt_function *functions; /* ends with a row that has no name */
} gprof_itt_client;

/* Domains and strings are made by the tool or, before it is loaded, by the client. */
typedef struct gprof_itt_domain {
    int is_enabled;
    const char *name;
    void *unread;
    int is_ignored; /* the tool's, since a client may enable a domain again. 0 in a client's */
    void *unread_too[2];
} gprof_itt_domain;

typedef struct gprof_itt_string {
    const char *text;
    void *unread;
    uint32_t for_tool; /* 0 in a client's */
    void *unread_too[2];
} gprof_itt_string;

typedef struct gprof_itt_id {
    uint64_t parts[3];
} gprof_itt_id;

#endif
