#include "analysis/steps/kind_names.h"

#include "analysis/format.h"
#include "core/base/text.h"

#include <libiberty/libiberty.h>
#include <string.h>

uint32_t gprof_kind_names_hash(gprof_kind_names *self, const char *name, bool is_kernel)
{
    const size_t slot = ((uintptr_t)name + is_kernel) % GPROF_COUNT(self->recent);
    if (self->recent[slot].name != name) {
        const uint32_t hash = (uint32_t)gprof_hash(name, strlen(name), 0);
        const unsigned bit = gprof_name_set_bit(hash);
        self->recent[slot].name = name;
        self->recent[slot].hash = hash;
        if (!self->firsts[is_kernel][bit].name) {
            self->firsts[is_kernel][bit].name = name;
            self->firsts[is_kernel][bit].order = self->count++;
        }
    }
    return self->recent[slot].hash;
}

/* The first to be launched of those in one set and not in the other, or NULL. */
static const char *first_of(const gprof_kind_names *self, bool is_kernel, const gprof_name_set *in,
                            const gprof_name_set *not_in)
{
    const char *name = NULL;
    uint32_t order = UINT32_MAX;
    for (unsigned bit = 0; bit < GPROF_NAME_SET_BITS; bit++) {
        if ((in->words[bit / 64] & ~not_in->words[bit / 64]) >> bit % 64 & 1 &&
            self->firsts[is_kernel][bit].order < order) {
            name = self->firsts[is_kernel][bit].name;
            order = self->firsts[is_kernel][bit].order;
        }
    }
    return name;
}

char *gprof_kind_name(const gprof_kind_names *self, const gprof_kinds *kinds, size_t index,
                      uint32_t others)
{
    const gprof_kind_row *own = &kinds->rows[index];
    gprof_name_set theirs = {0};
    size_t rivals = 0;
    size_t twins = 0;
    size_t smaller = 0;
    for (const gprof_kind_row *row = kinds->rows; row < kinds->rows + kinds->count; row++) {
        if (row == own || !(others >> row->kind.index & 1) || row->kind.is_declared) {
            continue;
        }
        const bool is_twin = memcmp(&row->names, &own->names, sizeof own->names) == 0;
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
    const char *only = first_of(self, own->has_kernels, &own->names, &theirs);
    const char *lacking = first_of(self, own->has_kernels, &theirs, &own->names);
    char *name = only      ? xstrdup(only)
                 : lacking ? xasprintf("without %s", lacking)
                           : xstrdup(own->has_kernels ? "step" : "(no launches)");
    if (twins == 1) {
        gprof_append(&name, smaller ? " (large)" : " (small)");
    } else if (twins > 1) {
        gprof_append(&name, " (size %zu of %zu)", smaller + 1, twins + 1);
    }
    return name;
}
