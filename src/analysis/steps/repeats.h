/* How well the pieces repeat that a rule cuts a row of launches into. */
#ifndef GPROF_ANALYSIS_STEPS_REPEATS_H
#define GPROF_ANALYSIS_STEPS_REPEATS_H

#include "analysis/steps/rule.h"

/* A launch or range, with the joint before it. */
typedef struct gprof_link {
    uint64_t ns;
    uint64_t pause_ns; /* from the joint's edge until the host went on */
    double weight;     /* of all the links before it: their usual time on the device */
    uint32_t name;
    uint32_t flags;
    bool is_first; /* of its thread, where threads have steps of their own */

    /* gprof_chain_index() sets these. */
    uint32_t row_end;   /* the next link that is a first one, or the chain's end */
    uint32_t waits;     /* the joints up to this one that have a wait */
    uint32_t exchanges; /* and those that have a read-back or an upload */
} gprof_link;

typedef struct gprof_chain {
    gprof_link *links; /* and one more, for the joint after the last */
    uint32_t *symbols; /* of the links, side by side so that they are quick to search */
    size_t count;
    double chance; /* that two links drawn at random are the same */
} gprof_chain;

typedef struct gprof_repeats {
    gprof_rule_form form;
    uint64_t key;
    double cover;       /* the share of the weight that lies in pieces which come again */
    double count_cover; /* and of the links */

    /* The rest is of the loop: the stretch from the main piece's first turn to the last repeat. */
    size_t first; /* links */
    size_t end;
    size_t pieces;
    size_t sorts;     /* of piece */
    size_t splinters; /* pieces that are next to nothing beside the usual one */
    double length;    /* of the usual piece: the sort that has most of the loop's links */
    double sameness;  /* the share of the loop in pieces that are like the one before */
    size_t uneven;    /* pieces that are not as long as the one before */
    bool waits;       /* as a rule, a piece has a wait that sets it apart from its launches */
    bool exchanges;   /* as a rule, it has a read-back or an upload */
    double edge;      /* how much its joints look like the edges of steps */
    size_t sample;    /* the first link of a usual piece */
    size_t sample_length;
} gprof_repeats;

void gprof_chain_index(gprof_chain *chain);

GPROF_INLINE bool gprof_chain_is_cut(const gprof_chain *chain, gprof_rule_form form, uint64_t key,
                                     size_t at)
{
    const gprof_link *link = &chain->links[at];
    return link->is_first ||
           gprof_rule_key(form, chain->symbols[at - 1], link->flags, chain->symbols[at]) == key;
}

/* Results that are read back end a step more surely than a wait does, and that than an upload.
 * Among equals it is the longest pause. */
double gprof_edge_score(const gprof_link *link);

gprof_repeats gprof_repeats_measure(const gprof_chain *chain, gprof_rule_form form, uint64_t key);

/* Whether most of a piece is runs of equal layers, so that it is a whole model and not a layer. */
bool gprof_is_a_stack(const gprof_chain *chain, const gprof_repeats *repeats);

/* The link with which the first step begins. A run's first step often differs from the later ones,
 * or has the set-up attached to it, so this may lie before the loop. */
size_t gprof_first_step_link(const gprof_chain *chain, const gprof_repeats *repeats);

/* The link after the last step. What a program launches after its loop may be attached to the last
 * piece, so this may lie inside the loop. */
size_t gprof_end_step_link(const gprof_chain *chain, const gprof_repeats *repeats);

#endif
