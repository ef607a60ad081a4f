#include "analysis/steps/kinds.h"

#include "analysis/table.h"
#include "core/base/text.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>

#define OCTAVES 65

/* Steps of one set of kernels are a routine if they come twice, and so are those of one size of it
 * if they come three times. */
#define ROUTINE_SET 2
#define ROUTINE_SIZE 3

/* More sets than this that are much alike are one program that compiles kernels for each shape. */
#define VARIANT_LIMIT 6

/* Sets that are this much alike, and whose steps' launches and kernel time differ by less than this
 * share, are a library's variants of the same work. */
#define NEARLY_EQUAL 0.8
#define SAME_WORK 0.1

/* More steps than this that are like no other have no kinds to speak of. */
#define LONER_LIMIT 4

/* The undeclared steps that have one set of names. */
typedef struct variant {
    gprof_row row;
    const gprof_step *sample;
    uint64_t count;
    uint64_t launches;
    uint64_t kernel_ns;
    uint32_t counts[OCTAVES];
    gprof_kind_row *kinds[OCTAVES];
} variant;

static unsigned octave_of(const gprof_step *step)
{
    const uint64_t size = step->items ? step->items : step->sums.launches;
    return size ? 64 - (unsigned)__builtin_clzll(size) : 0;
}

static bool is_found(const gprof_kind_row *row)
{
    return !row->kind.is_declared && !row->takes_the_rest;
}

static gprof_kind_row *the_rest(gprof_kinds *self)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->rows[i].takes_the_rest) {
            return &self->rows[i];
        }
    }
    self->rows[self->count] =
        (gprof_kind_row){.kind = {.index = self->count, .name = "(other)"}, .takes_the_rest = true};
    return &self->rows[self->count++];
}

static gprof_kind_row *add_kind(gprof_kinds *self, const gprof_step *step, unsigned octave)
{
    if (self->count >= GPROF_STEP_KIND_LIMIT - 1) {
        self->ran_out = true;
        return the_rest(self);
    }
    self->rows[self->count] = (gprof_kind_row){
        .kind = {.index = self->count,
                 .name = step->declared ? step->declared : "step",
                 .is_declared = step->declared != NULL},
        .names = step->names,
        .has_kernels = step->has_kernels,
        .has_items = step->items != 0,
        .least_octave = octave,
        .most_octave = octave,
    };
    return &self->rows[self->count++];
}

static gprof_kind_row *declared_kind(gprof_kinds *self, const gprof_step *step)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->rows[i].kind.is_declared && self->rows[i].kind.name == step->declared) {
            return &self->rows[i];
        }
    }
    return add_kind(self, step, 0);
}

static unsigned distance(const gprof_kind_row *row, unsigned least, unsigned most)
{
    return most < row->least_octave   ? row->least_octave - most
           : least > row->most_octave ? least - row->most_octave
                                      : 0;
}

/* Of the kinds that are at least so much like the step, the likest and then the nearest in size. */
static gprof_kind_row *nearest(gprof_kinds *self, const gprof_step *step, unsigned least,
                               unsigned most, double needed)
{
    gprof_kind_row *best = NULL;
    double best_score = -INFINITY;
    for (gprof_kind_row *row = self->rows; row < self->rows + self->count; row++) {
        const double likeness = row->has_kernels == step->has_kernels
                                    ? gprof_name_set_likeness(&row->names, &step->names)
                                    : 0;
        const double score = likeness - 1e-6 * distance(row, least, most);
        if (is_found(row) && likeness >= needed && score > best_score) {
            best = row;
            best_score = score;
        }
    }
    return best;
}

/* Steps that launch nothing differ only if they have little in common: one that also collects
 * garbage, say, is a slow step and no other kind. */
static bool stands_apart(variant *const *routines, size_t count, const gprof_step *step)
{
    size_t alike = 0;
    for (size_t i = 0; i < count && alike <= VARIANT_LIMIT; i++) {
        alike += gprof_name_set_likeness(&routines[i]->sample->names, &step->names) >= GPROF_ALIKE;
    }
    return step->has_kernels && alike <= VARIANT_LIMIT;
}

static bool is_about(double value, double other)
{
    return fabs(value - other) < SAME_WORK * fmax(value, other);
}

/* Steps that come again and again, with one set of names and about one size. */
typedef struct routine {
    const gprof_step *sample;
    unsigned least; /* octave */
    unsigned most;
    double launches; /* the means */
    double kernel_ns;
    bool stands_apart;
} routine;

static gprof_kind_row *kind_with_same_work(gprof_kinds *self, const routine *own)
{
    for (gprof_kind_row *row = self->rows; row < self->rows + self->count; row++) {
        if (is_found(row) && distance(row, own->least, own->most) <= 1 &&
            gprof_name_set_likeness(&row->names, &own->sample->names) >= NEARLY_EQUAL &&
            is_about(row->launches, own->launches) && is_about(row->kernel_ns, own->kernel_ns)) {
            return row;
        }
    }
    return NULL;
}

static gprof_kind_row *kind_of_routine(gprof_kinds *self, const routine *own)
{
    gprof_kind_row *row =
        nearest(self, own->sample, own->least, own->most, own->stands_apart ? 1 : GPROF_ALIKE);
    if (!row) {
        row = kind_with_same_work(self, own);
    }
    if (!row || (own->stands_apart && distance(row, own->least, own->most) > 1)) {
        row = add_kind(self, own->sample, own->least);
        row->launches = own->launches;
        row->kernel_ns = own->kernel_ns;
        row->stands_apart = own->stands_apart;
        row->is_routine = true;
    }
    row->least_octave = GPROF_MIN(row->least_octave, own->least);
    row->most_octave = GPROF_MAX(row->most_octave, own->most);
    return row;
}

/* Sizes belong together unless a whole octave between them has no step. */
static void place_routine(gprof_kinds *self, variant *own, bool is_apart)
{
    for (unsigned least = 0, most = 0; least < OCTAVES; least = ++most) {
        uint64_t count = own->counts[least];
        while (count && most + 1 < OCTAVES && own->counts[most + 1]) {
            count += own->counts[++most];
        }
        if (count < ROUTINE_SIZE && 2 * count <= own->count) {
            continue;
        }
        gprof_kind_row *row = kind_of_routine(
            self, &(routine){own->sample, least, most, (double)own->launches / (double)own->count,
                             (double)own->kernel_ns / (double)own->count, is_apart});
        for (unsigned octave = least; octave <= most; octave++) {
            own->kinds[octave] = row;
        }
    }
}

static int commonest_first(const void *left, const void *right)
{
    const variant *a = *(variant *const *)left;
    const variant *b = *(variant *const *)right;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : (a->sample->serial > b->sample->serial ? 1 : -1);
}

static void place_routines(gprof_kinds *self, gprof_table *variants)
{
    variant **routines = XNEWVEC(variant *, gprof_table_count(variants) + 1);
    size_t count = 0;
    GPROF_TABLE_EACH (variant, each, variants) {
        routines[count] = each;
        count += each->count >= ROUTINE_SET;
    }
    qsort((void *)routines, count, sizeof *routines, commonest_first);
    for (size_t i = 0; i < count; i++) {
        place_routine(self, routines[i], stands_apart(routines, count, routines[i]->sample));
    }
    free((void *)routines);
}

static variant *variant_of(gprof_table *variants, const gprof_step *step)
{
    return gprof_table_by_key(variants, gprof_hash(&step->names, sizeof step->names, 0),
                              step->has_kernels, 0);
}

/* A step that was cut lacks some of its work, so it makes no kind. */
static gprof_kind_row *kind_of_odd(gprof_kinds *self, const gprof_step *step, bool may_add)
{
    const unsigned octave = octave_of(step);
    gprof_kind_row *row = nearest(self, step, octave, octave, step->flags ? 0 : GPROF_ALIKE);
    return row ? row : may_add ? add_kind(self, step, octave) : the_rest(self);
}

/* Whether each of the two has kernels that the other lacks, as a prefill and a decode step do. */
static bool is_a_rival(const gprof_kind_row *row, const gprof_step *step)
{
    uint64_t lacks = 0;
    uint64_t adds = 0;
    for (size_t i = 0; i < GPROF_NAME_SET_WORDS; i++) {
        lacks |= row->names.words[i] & ~step->names.words[i];
        adds |= step->names.words[i] & ~row->names.words[i];
    }
    return step->has_kernels && lacks && adds;
}

/* An odd step joins a routine so that it may show there as a slow one, which no warm-up step does.
 */
static void place_odd_steps(gprof_kinds *self, gprof_step *const *steps, size_t count)
{
    const size_t known = self->count;
    const bool had_run_out = self->ran_out;
    for (size_t i = 0; i < count && self->count <= known + LONER_LIMIT; i++) {
        const gprof_kind_row *row = steps[i]->flags ? NULL : kind_of_odd(self, steps[i], true);
        if (row && row->kind.index < known && steps[i]->is_warm_up && is_a_rival(row, steps[i])) {
            add_kind(self, steps[i], octave_of(steps[i]))->stands_apart = true;
        }
    }
    if (self->count > known + LONER_LIMIT) {
        self->count = known;
        self->ran_out = had_run_out;
    }
    for (size_t i = 0; i < count; i++) {
        steps[i]->kind = &kind_of_odd(self, steps[i], false)->kind;
    }
}

void gprof_kinds_assign(gprof_kinds *kinds, gprof_step_window *window, uint64_t last)
{
    gprof_step **steps = XNEWVEC(gprof_step *, GPROF_STEP_WINDOW);
    variant **owners = XNEWVEC(variant *, GPROF_STEP_WINDOW);
    gprof_table *variants = XNEW(gprof_table);
    *variants = GPROF_TABLE(variant, SIZE_MAX);
    size_t count = 0;
    for (uint64_t serial = window->retired + 1; serial <= last; serial++) {
        gprof_step *step = gprof_step_with_serial(window, serial);
        if (step->ended && !step->kind && step->declared) {
            step->kind = &declared_kind(kinds, step)->kind;
        } else if (step->ended && !step->kind) {
            variant *own = owners[count] = variant_of(variants, step);
            own->sample = own->sample ? own->sample : step;
            own->count += !step->flags;
            own->launches += step->flags ? 0 : step->sums.launches;
            own->kernel_ns += step->flags ? 0 : step->sums.kernel_ns;
            own->counts[octave_of(step)] += !step->flags;
            steps[count++] = step;
        }
    }
    place_routines(kinds, variants);
    size_t odd = 0;
    for (size_t i = 0; i < count; i++) {
        const gprof_kind_row *row = owners[i]->kinds[octave_of(steps[i])];
        steps[i]->kind = row ? &row->kind : NULL;
        steps[odd] = steps[i];
        odd += !row;
    }
    place_odd_steps(kinds, steps, odd);
    gprof_table_clear(variants);
    free(variants);
    free((void *)owners);
    free((void *)steps);
}

static gprof_kind_row *kind_like(gprof_kinds *self, const gprof_kind_row *later)
{
    const gprof_step sample = {
        .declared = later->kind.is_declared ? later->kind.name : NULL,
        .names = later->names,
        .has_kernels = later->has_kernels,
        .items = later->has_items,
    };
    const unsigned least = later->least_octave;
    if (later->takes_the_rest) {
        return the_rest(self);
    }
    if (sample.declared) {
        return declared_kind(self, &sample);
    }
    if (later->is_routine) {
        return kind_of_routine(self, &(routine){&sample, least, later->most_octave, later->launches,
                                                later->kernel_ns, later->stands_apart});
    }
    gprof_kind_row *row = nearest(self, &sample, least, later->most_octave, GPROF_ALIKE);
    return row && !(later->stands_apart && is_a_rival(row, &sample))
               ? row
               : add_kind(self, &sample, least);
}

void gprof_kinds_merge(gprof_kinds *kinds, gprof_kinds *later)
{
    for (gprof_kind_row *row = later->rows; row < later->rows + later->count; row++) {
        row->kind.in_total = &kind_like(kinds, row)->kind;
    }
    kinds->ran_out |= later->ran_out;
}
