#include "analysis/steps/kind_names.h"

#include "analysis/format.h"
#include "analysis/names.h"
#include "core/base/text.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

#define NAME_BYTES 40

uint32_t gprof_kind_names_hash(gprof_kind_names *self, const char *name, bool is_kernel)
{
    const uint32_t hash = (uint32_t)gprof_hash(name, strlen(name), 0);
    const __auto_type first = &self->firsts[is_kernel][gprof_name_set_bit(hash)];
    if (!first->name) {
        first->name = name;
        first->order = self->count++;
    }
    return hash;
}

void gprof_kind_names_merge(gprof_kind_names *self, const gprof_kind_names *later)
{
    for (size_t sort = 0; sort < GPROF_COUNT(self->firsts); sort++) {
        for (unsigned bit = 0; bit < GPROF_NAME_SET_BITS; bit++) {
            if (!self->firsts[sort][bit].name) {
                self->firsts[sort][bit].name = later->firsts[sort][bit].name;
                self->firsts[sort][bit].order = later->firsts[sort][bit].order + self->count;
            }
        }
    }
    self->count += later->count;
}

/* Of the names in one set and not in the other, the shortest and then the first to have come; or
 * NULL. The caller frees it. */
static char *plainest_of(const gprof_kind_names *self, bool is_kernel, const gprof_name_set *in,
                         const gprof_name_set *not_in)
{
    char *best = NULL;
    uint64_t best_rank = UINT64_MAX;
    for (unsigned bit = 0; bit < GPROF_NAME_SET_BITS; bit++) {
        const char *name = self->firsts[is_kernel][bit].name;
        if (!name || !((in->words[bit / 64] & ~not_in->words[bit / 64]) >> bit % 64 & 1)) {
            continue;
        }
        char *brief = gprof_name_brief(name);
        const uint64_t rank = (uint64_t)strlen(brief) << 32 | self->firsts[is_kernel][bit].order;
        free(rank < best_rank ? best : brief);
        best = rank < best_rank ? brief : best;
        best_rank = GPROF_MIN(rank, best_rank);
    }
    if (best && strlen(best) > NAME_BYTES) {
        best[GPROF_MIN(strcspn(best + 1, "<") + 1, gprof_text_length(best, NAME_BYTES))] = '\0';
    }
    return best;
}

char *gprof_kind_name(const gprof_kind_names *self, const gprof_kinds *kinds, size_t index,
                      uint32_t others)
{
    const gprof_kind_row *own = &kinds->rows[index];
    gprof_name_set theirs = {0};
    bool is_commonest = others >> index & 1; /* kinds are found in that order */
    size_t rivals = 0;
    size_t twins = 0;
    size_t smaller = 0;
    for (const gprof_kind_row *row = kinds->rows; row < kinds->rows + kinds->count; row++) {
        if (row == own || !(others >> row->kind.index & 1) || row->kind.is_declared) {
            continue;
        }
        const bool is_twin = memcmp(&row->names, &own->names, sizeof own->names) == 0;
        is_commonest &= row > own;
        rivals++;
        twins += is_twin;
        smaller += is_twin && row->least_octave < own->least_octave;
        for (size_t i = 0; !is_twin && !row->takes_the_rest && i < GPROF_NAME_SET_WORDS; i++) {
            theirs.words[i] |= row->has_kernels == own->has_kernels ? row->names.words[i] : 0;
        }
    }
    if (own->takes_the_rest && (others & ~(UINT32_C(1) << index)) != 0) {
        return xstrdup("(other)");
    }
    if (rivals == 0) {
        return xstrdup("step");
    }
    char *only = plainest_of(self, own->has_kernels, &own->names, &theirs);
    char *lacking = is_commonest && own->has_kernels
                        ? NULL
                        : plainest_of(self, own->has_kernels, &theirs, &own->names);
    char *name = only      ? xstrdup(only)
                 : lacking ? xasprintf("without %s", lacking)
                           : xstrdup(own->has_kernels ? "step" : "(no launches)");
    free(only);
    free(lacking);
    if (twins == 1) {
        gprof_append(&name, smaller ? " (large)" : " (small)");
    } else if (twins > 1) {
        gprof_append(&name, " (size %zu of %zu)", smaller + 1, twins + 1);
    }
    return name;
}
