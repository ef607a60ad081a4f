/* The verbs of gprofctl. Each parses its own arguments with argp; argv[0] is "gprofctl VERB". */
#ifndef GPROF_CLI_VERBS_H
#define GPROF_CLI_VERBS_H

#include "core/base/common.h"

enum {
    GPROF_EXIT_OK = 0,
    GPROF_EXIT_FINDING = 1, /* or a bad file */
    GPROF_EXIT_USAGE = 2
};

#ifdef GPROF_WITH_OPENCL
#define GPROF_OPENCL_VERBS(X) X(replay, "run a dumped OpenCL launch alone")
#else
#define GPROF_OPENCL_VERBS(X)
#endif

/* X(verb, help) */
#define GPROF_VERBS(X)                                                    \
    X(run, "profile an unmodified program")                               \
    X(report, "summarise traces, and say what to change")                 \
    X(export, "write traces in another format")                           \
    X(diff, "compare two traces, or two folders of dumps")                \
    GPROF_OPENCL_VERBS(X)                                                 \
    X(doctor, "show the loaders and drivers, and how gprof would attach") \
    X(set, "show or change a running process's switches")                 \
    X(monitor, "watch programs' counters live")

#define GPROF_VERB_DECLARATION(verb, help) int gprof_verb_##verb(int argc, char **argv);
GPROF_VERBS(GPROF_VERB_DECLARATION)
#undef GPROF_VERB_DECLARATION

/* Prints "gprofctl: " and one line to stderr, with control characters escaped. Returns `status`. */
int gprof_cli_fail(int status, const char *format, ...) GPROF_PRINTF(2, 3);

#endif
