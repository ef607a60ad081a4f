/* What the tests of a process's end share. */
#ifndef GPROF_TESTS_EXITS_H
#define GPROF_TESTS_EXITS_H

#include "core/core.h"

/* A host that hangs is killed, and so has status 137. */
#define BOUNDED "GPROF_OUTPUT=" TRACE " timeout -s KILL 120 "

#endif
