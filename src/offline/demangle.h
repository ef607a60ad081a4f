/* Readable names for kernels that a C++ compiler has named. */
#ifndef GPROF_OFFLINE_DEMANGLE_H
#define GPROF_OFFLINE_DEMANGLE_H

/* The name as its source has it, to be freed; NULL if it is not mangled, or cannot be read. */
char *gprof_demangle(const char *name);

#endif
