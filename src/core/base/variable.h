/* Changing the environment while the host's threads may be reading it. */
#ifndef GPROF_CORE_BASE_VARIABLE_H
#define GPROF_CORE_BASE_VARIABLE_H

#include <gprof/base.h>

/* As setenv(), or as unsetenv() for NULL. Errors: LIMIT. */
gprof_status gprof_set_variable(const char *name, const char *value);

#endif
