/* What the files of the part `ranks` share. part.c gathers each rank's steps, meetings.c finds
 * where the ranks wait for each other, stragglers.c who kept them waiting, and list.c lists the
 * steps. */
#ifndef GPROF_ANALYSIS_PARTS_RANKS_RANKS_H
#define GPROF_ANALYSIS_PARTS_RANKS_RANKS_H

#include "analysis/parts.h"

/* A thread's time is cut into pieces wherever a range, a stall or a step begins or ends. */
typedef enum gprof_place_sort {
    GPROF_PLACE_TAIL,   /* a range after its last child, or all of one that has none */
    GPROF_PLACE_BEFORE, /* a range up to one of its children */
    GPROF_PLACE_STALL,
    GPROF_PLACE_GAP, /* between steps */
    GPROF_PLACE_KERNEL,
    GPROF_PLACE_TRANSFER
} gprof_place_sort;

typedef struct gprof_extent {
    double least;
    double most;
} gprof_extent;

/* Where a piece of time was spent: the same for every rank. */
typedef struct gprof_meeting_place {
    gprof_row row;
    gprof_place_sort sort;
    const gprof_path *path;                  /* on the host; NULL outside every range */
    const char *name;                        /* of a kernel, a transfer or a stall */
    const struct gprof_meeting_place *child; /* that a GPROF_PLACE_BEFORE leads up to */
    struct gprof_meeting_place
        *owner;           /* that is named for it: all pieces of a range have the range's */
    uint64_t last_serial; /* with the next, finds its latest stay */
    size_t last_index;

    /* How far apart the ranks enter it, [0], and leave it, [1], over all steps. */
    double spread_ns[2];
    double jitter_ns[2]; /* how much that changes from step to step */
    double last_spread_ns[2];
    uint64_t steps;
    bool is_meeting;
    double waited_ns;

    /* The step that is being looked at. */
    uint64_t round;
    size_t ranks;
    uint32_t count; /* on each rank; 0 if that differs */
    gprof_extent edges[2];
    double least_ns;
    double excess_ns;
} gprof_meeting_place;

GPROF_INLINE bool gprof_place_is_on_device(const gprof_meeting_place *place)
{
    return place->sort == GPROF_PLACE_KERNEL || place->sort == GPROF_PLACE_TRANSFER;
}

/* All that one rank spent at one place in one step. */
typedef struct gprof_stay {
    gprof_meeting_place *place;
    uint32_t count;
    uint32_t tid;     /* 0 on a device */
    double starts_ns; /* the sum of its beginnings, from the origin */
    double ns;
} gprof_stay;

/* A step, as one rank ran it. Its times are on the first trace's clock. */
typedef struct gprof_visit {
    size_t trace;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t gap_ns;
    uint64_t period_ns;
    uint64_t rest_ns;
    uint64_t own_ns; /* gprof's own cost */
    uint64_t kernel_ns;
    uint64_t copy_ns;
    uint64_t idle_ns;
    uint64_t launches;
    uint64_t host_ns[GPROF_PHASE_COUNT];
    uint64_t live_bytes;
    uint64_t pool_bytes;
    const gprof_step_kind *kind;
    bool has_ended;
    bool has_memory;
    bool is_partial;
    bool is_warm_up;
    gprof_stay *stays;
    size_t stay_count;
    double shift_ns; /* what its host's clock is thought to be off by */
    struct gprof_visit *next;
} gprof_visit;

/* A step, as all ranks ran it. */
typedef struct gprof_shared_step {
    gprof_row row;       /* by its number, and how often numbers had come again before it */
    gprof_visit *visits; /* the latest trace's first */
    uint64_t serial;     /* in the trace being read */
    uint64_t origin_ns;
    bool is_always_kept;
    bool lacks_stays;
    const gprof_visit *straggler;
    double lost_ns;
    char *where;
} gprof_shared_step;

typedef struct gprof_ranks {
    gprof_table steps;
    gprof_table places;
    size_t traces;
    size_t declared; /* of those with steps, the ones that have a rank of their own */
    bool by_wall_time;
    uint64_t round;
} gprof_ranks;

GPROF_INLINE bool gprof_visit_is_whole(const gprof_visit *visit)
{
    return visit->has_ended && !visit->is_partial;
}

#define GPROF_EACH_WHOLE_VISIT(visit, step)                               \
    for (gprof_visit *visit = (step)->visits; visit; visit = visit->next) \
        if (gprof_visit_is_whole(visit))

#define GPROF_EACH_STAY(stay, visit)                                                             \
    for (gprof_stay *stay = (visit)->stays; stay && stay < (visit)->stays + (visit)->stay_count; \
         stay++)

/* Fills in each place's figures for one step, and returns the number of ranks that ran it whole.
 * It is 0 if the step cannot be compared. */
size_t gprof_ranks_look_at(gprof_ranks *ranks, const gprof_shared_step *step);

/* Whether any rank's run of the step was start-up. */
bool gprof_ranks_is_warm_up(const gprof_shared_step *step);

typedef struct gprof_meetings {
    size_t count;
    bool set_the_clocks; /* the ranks keep in step so closely that they were aligned by that */
} gprof_meetings;

/* Sets each place's `is_meeting`. */
gprof_meetings gprof_ranks_find_meetings(gprof_ranks *ranks);

/* Adds `ranks`, `meetings` and `stragglers` to the document, and sets each step's straggler. */
void gprof_ranks_find_stragglers(gprof_ranks *ranks, cJSON *document);

/* Adds `steps`, and returns how many it lists. */
size_t gprof_ranks_list_steps(const gprof_ranks *ranks, cJSON *document);

#endif
