/* The table of all the modules in this build. */
#ifndef GPROF_MODULES_H
#define GPROF_MODULES_H

#include "switch/module.h"

/* It serves the subscribers that the host has added, and stopping it removes them all. */
extern const gprof_module gprof_external_module;

/* Every config section in this build, for checking a config and printing help without starting. */
const gprof_config_section *const *gprof_config_sections(size_t *count);

/* Each calls the member of that name in every module; switch/module.h says when. Starting also lets
 * the switches be turned on, and stopping turns them off. */
gprof_status gprof_modules_admit(const gprof_draft *draft);
void gprof_modules_start(bool from_driver);
void gprof_modules_flush(void);
void gprof_modules_leave(void);
void gprof_modules_forked(void);
void gprof_modules_stop(void);

/* The named module's entry points, or NULL. */
const void *gprof_modules_entry_points(const char *name);

#endif
