#include "analysis/steps/levels.h"

#include "analysis/table.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>

#define FEWEST_STEPS 4
#define ANCHOR_LIMIT 65536
#define TRIAL_LIMIT 32

/* Pieces whose lengths differ by less than this factor are of one level. */
#define LEVEL_FACTOR 1.5

/* A stack of layers with so many launches is a whole model, whatever else a longer piece adds. */
#define MODEL_LENGTH 32

/* No model has more layers. */
#define LAYER_COUNT_LIMIT 128

/* The joints that one rule would pick. */
typedef struct anchor {
    gprof_row row; /* by form and key */
    size_t count;
    size_t last;
    size_t last_distance;
    double regular; /* the weight between those that come at about the same distance */
    double edge;
    /* Of one between two launches, to spare looking them up: those of the other forms that pick the
     * same joint, if it has no flags and if it has. */
    struct anchor *kin[2][GPROF_RULE_BETWEEN - GPROF_RULE_AFTER];
} anchor;

typedef struct trials {
    gprof_repeats all[TRIAL_LIMIT + GPROF_RULE_READ + 1];
    size_t count;
} trials;

GPROF_INLINE void count_joint(const gprof_chain *chain, anchor *own, size_t at, double edge)
{
    const size_t distance = at - own->last;
    if (own->count > 0 && 4 * distance >= 3 * own->last_distance &&
        4 * own->last_distance >= 3 * distance) {
        own->regular += chain->links[at].weight - chain->links[own->last].weight;
    }
    own->count++;
    own->last = at;
    own->last_distance = distance;
    own->edge += edge;
}

static anchor *anchor_at(const gprof_chain *chain, gprof_table *anchors, gprof_rule_form form,
                         size_t at)
{
    const uint64_t key =
        gprof_rule_key(form, chain->symbols[at - 1], chain->links[at].flags, chain->symbols[at]);
    return gprof_table_by_key(anchors, form, key, 0);
}

static void count_anchors(const gprof_chain *chain, gprof_table *anchors)
{
    for (size_t at = 1; at < chain->count; at++) {
        const gprof_link *link = &chain->links[at];
        const double edge = gprof_edge_score(link);
        anchor *between = anchor_at(chain, anchors, GPROF_RULE_BETWEEN, at);
        anchor **kin = between->kin[link->flags != 0];
        count_joint(chain, between, at, edge);
        for (gprof_rule_form form = GPROF_RULE_AFTER; form < GPROF_RULE_BETWEEN; form++) {
            anchor **own = &kin[form - GPROF_RULE_AFTER];
            if (GPROF_UNLIKELY(!*own || between->row.name)) {
                *own = anchor_at(chain, anchors, form, at);
            }
            count_joint(chain, *own, at, edge);
        }
    }
}

static int by_count_then_edge(const void *left, const void *right)
{
    const anchor *a = *(const anchor *const *)left;
    const anchor *b = *(const anchor *const *)right;
    if (a->count != b->count) {
        return a->count > b->count ? -1 : 1;
    }
    if (a->edge != b->edge) {
        return a->edge > b->edge ? -1 : 1;
    }
    return a->row.key[0] != b->row.key[0] ? (int)a->row.key[0] - (int)b->row.key[0]
                                          : (a->last < b->last) - (a->last > b->last);
}

static int by_regularity(const void *left, const void *right)
{
    const anchor *a = *(const anchor *const *)left;
    const anchor *b = *(const anchor *const *)right;
    return a->regular != b->regular ? (a->regular < b->regular) - (a->regular > b->regular)
                                    : by_count_then_edge(left, right);
}

/* Anchors that come equally often cut out the same pieces, at different places, so only the one at
 * the likeliest edge is tried. */
static void try_anchors(const gprof_chain *chain, trials *tried)
{
    gprof_table *anchors = XNEW(gprof_table);
    *anchors = GPROF_TABLE(anchor, ANCHOR_LIMIT);
    count_anchors(chain, anchors);
    const anchor **list = XNEWVEC(const anchor *, gprof_table_count(anchors) + 1);
    size_t count = 0;
    GPROF_TABLE_EACH (anchor, each, anchors) {
        if (!each->row.name && each->count >= FEWEST_STEPS - 1 && each->regular > 0) {
            list[count++] = each;
        }
    }
    qsort((void *)list, count, sizeof *list, by_count_then_edge);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || list[kept - 1]->count != list[i]->count) {
            list[kept++] = list[i];
        } else if (list[i]->regular > 2 * list[kept - 1]->regular) {
            list[kept - 1] = list[i];
        }
    }
    qsort((void *)list, kept, sizeof *list, by_regularity);
    for (size_t i = 0; i < GPROF_MIN(kept, TRIAL_LIMIT); i++) {
        const uint64_t *key = list[i]->row.key;
        tried->all[tried->count++] = gprof_repeats_measure(chain, (gprof_rule_form)key[0], key[1]);
    }
    free((void *)list);
    gprof_table_clear(anchors);
    free(anchors);
}

/* Two or three equal pieces that each end in a read-back are too few to be given as steps, but
 * enough to show that what repeats inside them is none. */
static bool has_enough(const gprof_repeats *repeats)
{
    return repeats->pieces >= FEWEST_STEPS ||
           (repeats->pieces > 1 && repeats->form == GPROF_RULE_READ && repeats->uneven == 0);
}

/* Leaves those that account for much of the run, and for nearly as much as any other. */
static void keep_covering(trials *tried)
{
    double best = 0;
    for (size_t i = 0; i < tried->count; i++) {
        best = tried->all[i].pieces >= FEWEST_STEPS ? fmax(best, tried->all[i].cover) : best;
    }
    size_t kept = 0;
    for (size_t i = 0; i < tried->count; i++) {
        const gprof_repeats *each = &tried->all[i];
        if (has_enough(each) && each->cover >= best / 2 &&
            fmax(each->cover, each->count_cover) >= 1.0 / 3) {
            tried->all[kept++] = *each;
        }
    }
    tried->count = kept;
}

/* Pieces that mostly follow their like. Others are the unlike parts of something longer. What ends
 * in a read-back is a step with less proof, since steps of several kinds may take turns. */
static bool is_a_unit(const gprof_repeats *repeats)
{
    return repeats->sameness >= (repeats->form == GPROF_RULE_READ ? 0.25 : 0.5);
}

static bool is_of_level(const gprof_repeats *repeats, double length)
{
    return is_a_unit(repeats) && repeats->length >= length &&
           repeats->length < LEVEL_FACTOR * length;
}

/* Of the units of one level, the one that misses no step, makes up none, and cuts at the likeliest
 * edge. A general rule goes on working when the program later launches something else. */
static const gprof_repeats *best_of_level(const trials *tried, double length)
{
    const gprof_repeats *const end = tried->all + tried->count;
    size_t most = 0;
    for (const gprof_repeats *each = tried->all; each < end; each++) {
        most = is_of_level(each, length) ? GPROF_MAX(most, each->pieces - each->splinters) : most;
    }
    const gprof_repeats *best = NULL;
    double best_score = 0;
    for (const gprof_repeats *each = tried->all; each < end; each++) {
        const double found = (double)(each->pieces - each->splinters) / (double)GPROF_MAX(most, 1);
        const double sound = 1 - (double)each->splinters / (double)each->pieces;
        const double score =
            32 * (2 * found + each->cover + sound) + each->edge + gprof_rule_is_general(each->form);
        if (is_of_level(each, length) && score > best_score) {
            best = each;
            best_score = score;
        }
    }
    return best;
}

/* The shortest level whose pieces have at least this length, or NULL. */
static const gprof_repeats *level_from(const trials *tried, double least)
{
    double length = INFINITY;
    for (const gprof_repeats *each = tried->all; each < tried->all + tried->count; each++) {
        length = is_a_unit(each) && each->length >= least ? fmin(length, each->length) : length;
    }
    return best_of_level(tried, length);
}

/* Whether `inner` is a layer of `outer`, rather than a step of which `outer` holds several. */
static bool is_a_layer_of(const gprof_chain *chain, const gprof_repeats *inner,
                          const gprof_repeats *outer)
{
    const bool adds_launches = 2 * inner->uneven >= outer->pieces;
    const bool seems_so = inner->waits ? outer->exchanges && adds_launches
                                       : outer->exchanges || outer->waits || adds_launches;
    const bool is_too_long =
        outer->pieces < FEWEST_STEPS && outer->length > LAYER_COUNT_LIMIT * inner->length;
    if (inner->exchanges || !seems_so || is_too_long) {
        return false;
    }
    return (adds_launches && inner->sample_length < MODEL_LENGTH) ||
           !gprof_is_a_stack(chain, inner);
}

/* A server's requests are of a few sorts that come in no order, and each ends in a wait. */
static const gprof_repeats *requests(const trials *tried)
{
    const gprof_repeats *best = NULL;
    for (const gprof_repeats *each = tried->all; each < tried->all + tried->count; each++) {
        if ((each->form == GPROF_RULE_WAIT || each->form == GPROF_RULE_READ) &&
            each->count_cover >= 0.9 && each->pieces >= 8 * each->sorts) {
            best = each;
        }
    }
    return best;
}

/* Equal pieces that lead straight on to other kernels may be the layers of a model that ran once.
 */
static bool may_be_one_pass(const gprof_chain *chain, const gprof_repeats *loop)
{
    if (loop->waits || loop->exchanges || loop->pieces > LAYER_COUNT_LIMIT ||
        gprof_is_a_stack(chain, loop)) {
        return false;
    }
    const gprof_link *sample = &chain->links[loop->sample];
    bool has_waited = false;
    for (size_t at = loop->first + 1; at < chain->count && !has_waited; at++) {
        size_t same = 0;
        while (same < loop->sample_length && sample[same].name != chain->links[at].name) {
            same++;
        }
        has_waited = (chain->links[at].flags & (GPROF_JOINT_WAITS | GPROF_JOINT_READS)) != 0;
        if (same == loop->sample_length && !has_waited && at + loop->sample_length >= loop->end) {
            return true;
        }
    }
    return false;
}

gprof_repeats gprof_step_level(const gprof_chain *chain)
{
    trials tried = {0};
    if (chain->count < FEWEST_STEPS) {
        return tried.all[0];
    }
    for (gprof_rule_form form = 0; gprof_rule_is_general(form); form++) {
        tried.all[tried.count++] = gprof_repeats_measure(chain, form, 1);
    }
    try_anchors(chain, &tried);
    keep_covering(&tried);

    const gprof_repeats *step = level_from(&tried, 0);
    for (const gprof_repeats *outer = step; outer;) {
        outer = level_from(&tried, LEVEL_FACTOR * outer->length);
        step = outer && is_a_layer_of(chain, step, outer) ? outer : step;
    }
    const gprof_repeats *request = requests(&tried);
    if (request && (!step || (!step->waits && !step->exchanges && request->length > step->length &&
                              is_a_layer_of(chain, step, request)))) {
        step = request;
    }
    const bool is_sound = step && step->pieces >= FEWEST_STEPS && !may_be_one_pass(chain, step);
    return is_sound ? *step : (gprof_repeats){0};
}
