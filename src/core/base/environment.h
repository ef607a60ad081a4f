/* Reading the environment. The small libraries use this too, so it is inline. */
#ifndef GPROF_CORE_BASE_ENVIRONMENT_H
#define GPROF_CORE_BASE_ENVIRONMENT_H

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* As getenv(), but NULL in a setuid program or the like, whose caller must not steer it. */
static inline const char *gprof_getenv(const char *name)
{
    return getauxval(AT_SECURE) ? NULL : getenv(name);
}

#endif
