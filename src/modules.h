/* What src/gprof.c's table of modules offers gprofctl. */
#ifndef GPROF_MODULES_H
#define GPROF_MODULES_H

#include "switch/config/config.h"

/* Every config section in this build, for checking a config and printing help without starting. */
const gprof_config_section *const *gprof_config_sections(size_t *count);

#endif
