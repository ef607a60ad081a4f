/* Long names, made short enough for a table without making any two look alike. */
#ifndef GPROF_ANALYSIS_NAMES_H
#define GPROF_ANALYSIS_NAMES_H

#include "core/base/common.h"

/* A C++ function's name without its return type, parameters and namespaces. Any other text comes
 * back as it is. The caller frees it. */
char *gprof_name_brief(const char *name);

/* Replaces each of the texts, which are on the heap, that `measure` finds wider than `width`, by
 * one that has ".." for what it leaves out. What stays is its start and the words in which it
 * differs from the others. Texts that differed still do. A NULL is passed over. */
void gprof_names_shorten(char **texts, size_t count, size_t width, size_t (*measure)(const char *));

#endif
