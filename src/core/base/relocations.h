/* Redirecting a loaded library's calls to the functions that it imports. relocations.c needs
 * nothing else of the library, so the small libraries compile it in. */
#ifndef GPROF_CORE_BASE_RELOCATIONS_H
#define GPROF_CORE_BASE_RELOCATIONS_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

bool gprof_library_holds(const struct dl_phdr_info *library, uintptr_t address);

/* Gets a symbol's name, and what the library now has for its address, which lies inside the library
 * if it is yet to be bound. Gives the address to put there, or NULL to leave it. */
typedef void *gprof_relocation_chooser(const char *name, void *current, void *context);

void gprof_library_rebind(const struct dl_phdr_info *library, gprof_relocation_chooser *choose,
                          void *context);

#endif
