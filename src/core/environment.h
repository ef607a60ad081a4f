/* What the process was started with. The small libraries use this too, so all of it is inline. */
#ifndef GPROF_CORE_ENVIRONMENT_H
#define GPROF_CORE_ENVIRONMENT_H

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* As getenv(), but NULL in a setuid program or the like, whose caller must not steer it. */
static inline const char *gprof_getenv(const char *name)
{
    return getauxval(AT_SECURE) ? NULL : getenv(name);
}

/* The name of the file that was executed, without its folder. */
static inline const char *gprof_program_name(void)
{
    const char *path = (const char *)getauxval(AT_EXECFN);
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path ? path : "";
}

#endif
