/* Names the kinds that the host did not, from what they launch, so that two runs agree on them. */
#ifndef GPROF_ANALYSIS_STEPS_KIND_NAMES_H
#define GPROF_ANALYSIS_STEPS_KIND_NAMES_H

#include "analysis/steps/kinds.h"

#define GPROF_NAME_SET_BITS (64 * GPROF_NAME_SET_WORDS)

/* For each bit of a set, the first kernel and the first range to have it. Zero it to begin. */
typedef struct gprof_kind_names {
    struct {
        const char *name;
        uint32_t order;
    } firsts[2][GPROF_NAME_SET_BITS];
    uint32_t count;
} gprof_kind_names;

/* Notes a name that lasts as long as `self`, and returns its hash, for the caller to keep. */
uint32_t gprof_kind_names_hash(gprof_kind_names *self, const char *name, bool is_kernel);

/* Notes a later trace's names, which must last as long as `self`. */
void gprof_kind_names_merge(gprof_kind_names *self, const gprof_kind_names *later);

/* A name that sets the kind apart from those in `others`, a bit for each. The caller frees it. */
char *gprof_kind_name(const gprof_kind_names *self, const gprof_kinds *kinds, size_t index,
                      uint32_t others);

#endif
