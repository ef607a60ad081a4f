/* Changing the environment of a process whose other threads may be reading it. */
#ifndef GPROF_HSA_ATTACH_VARIABLES_H
#define GPROF_HSA_ATTACH_VARIABLES_H

#include <gprof/base.h>

/* As setenv(), or as unsetenv() if `value` is NULL. One thread at a time. Errors: LIMIT. */
gprof_status gprof_hsa_set_variable(const char *name, const char *value);

#endif
