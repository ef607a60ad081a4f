/* Ranks meet wherever they enter a place at different times and leave it together. That holds
 * whatever the place is called, and whether it is a range, a wait, a kernel or unmarked code. */
#include "analysis/parts/ranks/ranks.h"

#include <libiberty/libiberty.h>
#include <math.h>

/* Ranks are together when they are less than half as far apart as they were. */
#define CLOSER 2

/* Over fewer steps, one place may look steadier than the others by chance. */
#define FEWEST_FOR_CLOCKS 16

bool gprof_ranks_is_warm_up(const gprof_shared_step *step)
{
    bool is_warm_up = false;
    GPROF_EACH_WHOLE_VISIT(visit, step)
    {
        is_warm_up |= visit->is_warm_up;
    }
    return is_warm_up;
}

/* The mean time at which it began, [0], or ended, [1]. */
static double edge_of(const gprof_stay *stay, size_t edge)
{
    return (stay->starts_ns + (edge ? stay->ns : 0)) / stay->count;
}

static void look_at_stay(const gprof_ranks *ranks, const gprof_visit *visit, const gprof_stay *stay)
{
    gprof_meeting_place *place = stay->place;
    if (place->round != ranks->round) {
        place->round = ranks->round;
        place->ranks = 0;
        place->count = stay->count;
        place->edges[0] = place->edges[1] = (gprof_extent){INFINITY, -INFINITY};
        place->least_ns = INFINITY;
    }
    place->ranks++;
    place->count = place->count == stay->count ? place->count : 0;
    place->least_ns = fmin(place->least_ns, stay->ns);
    for (size_t edge = 0; edge < 2; edge++) {
        const double ns = edge_of(stay, edge) - visit->shift_ns;
        place->edges[edge].least = fmin(place->edges[edge].least, ns);
        place->edges[edge].most = fmax(place->edges[edge].most, ns);
    }
}

size_t gprof_ranks_look_at(gprof_ranks *ranks, const gprof_shared_step *step)
{
    size_t count = 0;
    ranks->round++;
    GPROF_EACH_WHOLE_VISIT(visit, step)
    {
        count++;
        GPROF_EACH_STAY(stay, visit)
        {
            look_at_stay(ranks, visit, stay);
        }
    }
    return count > 1 && !step->lacks_stays ? count : 0;
}

static void add_spreads(gprof_meeting_place *place)
{
    for (size_t edge = 0; edge < 2; edge++) {
        const double spread = (place->edges[edge].most - place->edges[edge].least) * place->count;
        place->spread_ns[edge] += spread;
        place->jitter_ns[edge] += place->steps ? fabs(spread - place->last_spread_ns[edge]) : 0;
        place->last_spread_ns[edge] = spread;
    }
    place->steps++;
}

static void measure_spreads(gprof_ranks *ranks)
{
    GPROF_TABLE_EACH (gprof_meeting_place, place, &ranks->places) {
        place->spread_ns[0] = place->spread_ns[1] = place->jitter_ns[0] = place->jitter_ns[1] = 0;
        place->steps = 0;
    }
    GPROF_TABLE_EACH (gprof_shared_step, step, &ranks->steps) {
        const size_t count = gprof_ranks_is_warm_up(step) ? 0 : gprof_ranks_look_at(ranks, step);
        GPROF_EACH_WHOLE_VISIT(visit, step)
        {
            GPROF_EACH_STAY(stay, visit)
            {
                if (count > 0 && stay->place->ranks == count && stay->place->count > 0) {
                    add_spreads(stay->place);
                }
            }
            break; /* a place that every rank has is among the first one's */
        }
    }
}

/* The clocks of different hosts may be off by more than a straggler is late. But an offset does not
 * change from step to step, so a meeting still shows: ranks leave it more regularly than they
 * enter.
 */
static const gprof_meeting_place *steadiest_meeting(const gprof_ranks *ranks)
{
    const gprof_meeting_place *best = NULL;
    GPROF_TABLE_EACH (gprof_meeting_place, place, &ranks->places) {
        const double *jitter = place->jitter_ns;
        if (place->steps >= FEWEST_FOR_CLOCKS && jitter[1] * CLOSER * CLOSER < jitter[0] &&
            (!best || jitter[0] - jitter[1] > best->jitter_ns[0] - best->jitter_ns[1])) {
            best = place;
        }
    }
    return best;
}

/* Each step is aligned by itself, since clocks drift. One without the meeting keeps the last shift
 * of its rank. */
static void set_clocks_by(gprof_ranks *ranks, const gprof_meeting_place *meeting)
{
    double *shifts = xcalloc(ranks->traces, sizeof *shifts);
    GPROF_TABLE_EACH (gprof_shared_step, step, &ranks->steps) {
        GPROF_EACH_WHOLE_VISIT(visit, step)
        {
            GPROF_EACH_STAY(stay, visit)
            {
                shifts[visit->trace] =
                    stay->place == meeting ? edge_of(stay, 1) : shifts[visit->trace];
            }
            visit->shift_ns = shifts[visit->trace];
        }
    }
    free(shifts);
}

gprof_meetings gprof_ranks_find_meetings(gprof_ranks *ranks)
{
    measure_spreads(ranks);
    const gprof_meeting_place *clock = ranks->by_wall_time ? steadiest_meeting(ranks) : NULL;
    if (clock) {
        set_clocks_by(ranks, clock);
        measure_spreads(ranks);
    }
    gprof_meetings found = {.set_the_clocks = clock != NULL};
    GPROF_TABLE_EACH (gprof_meeting_place, place, &ranks->places) {
        place->is_meeting = place->spread_ns[1] * CLOSER < place->spread_ns[0];
        found.count += place->is_meeting;
    }
    return found;
}
