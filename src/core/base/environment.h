/* Reading the environment. The small libraries use this too, so it is inline. */
#ifndef GPROF_CORE_BASE_ENVIRONMENT_H
#define GPROF_CORE_BASE_ENVIRONMENT_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* As getenv(), but NULL in a setuid program or the like, whose caller must not steer it. */
static inline const char *gprof_getenv(const char *name)
{
    return getauxval(AT_SECURE) ? NULL : getenv(name);
}

/* Whether the environment has any GPROF_ variable. A child of a host that embeds gprof inherits the
 * variables that lead a driver to a small library, but is not to be profiled for that alone. */
static inline bool gprof_operator_wants_gprof(void)
{
    for (char **variable = environ; variable && *variable; variable++) {
        if (strncmp(*variable, "GPROF_", strlen("GPROF_")) == 0) {
            return true;
        }
    }
    return false;
}

#endif
