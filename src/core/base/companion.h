/* A companion is a small library that a driver loads by name, and that leads it to gprof. It lies
 * in the folder gprof/ beside libgprof, which also carries a copy for hosts that have no such
 * folder.
 */
#ifndef GPROF_CORE_BASE_COMPANION_H
#define GPROF_CORE_BASE_COMPANION_H

#include "core/base/common.h"

#include <gprof/base.h>
#include <limits.h>

typedef struct gprof_companion {
    const char *name; /* of its file, and its soname */
    const char *start;
    const char *end;
    int fd;       /* of the carried copy, once that is unpacked */
    void *handle; /* from dlopen(), while it is loaded */
} gprof_companion;

/* Defines `variable`, and carries the file at `path` in the library. */
#define GPROF_COMPANION(variable, file_name, path)                                      \
    __asm__(".pushsection .rodata\n"                                                    \
            ".L" #variable "_start: .incbin \"" path "\"\n"                             \
            ".L" #variable "_end:\n"                                                    \
            ".popsection");                                                             \
    extern GPROF_HIDDEN const char variable##_start[] __asm__(".L" #variable "_start"); \
    extern GPROF_HIDDEN const char variable##_end[] __asm__(".L" #variable "_end");     \
    static gprof_companion variable = {file_name, variable##_start, variable##_end, -1, NULL}

/* `name` gets what a driver can open it by: its path or, for the carried copy, its soname. Errors:
 * IO. */
gprof_status gprof_companion_load(gprof_companion *companion, char name[PATH_MAX]);

void gprof_companion_unload(gprof_companion *companion);

#endif
