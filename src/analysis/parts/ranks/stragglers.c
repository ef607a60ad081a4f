/* The straggler of a step is the rank that waits least where ranks meet, since it came last. That
 * needs no common clock. */
#include "analysis/format.h"
#include "analysis/names.h"
#include "analysis/parts/paths.h"
#include "analysis/parts/ranks/ranks.h"

#include <libiberty/libiberty.h>
#include <math.h>

/* The threads of a rank that are told apart, with its devices as one more. */
#define LANE_LIMIT 16

/* A rank is a cause if its part of the lost time is this many standard deviations above its turn.
 */
#define BEYOND_CHANCE 3

/* Where a straggler spent more time than the others did. */
typedef struct blame {
    const gprof_meeting_place *place; /* with the most; NULL if none has any */
    double place_ns;
    double side_ns; /* all places on the host, or on the devices, whichever `place` is on */
} blame;

typedef struct rank_blame {
    gprof_row row; /* by trace and place */
    const gprof_meeting_place *place;
    double excess_ns;
} rank_blame;

typedef struct rank {
    cJSON *trace;
    uint64_t first_ns; /* of its whole steps; both 0 if it has none */
    uint64_t last_ns;
    uint64_t steps; /* in which it was the straggler */
    double lost_ns;
    const gprof_shared_step *worst;
    double sides_ns[2]; /* its excess in those steps, on the host and on the devices */
} rank;

typedef struct finding {
    gprof_ranks *ranks;
    rank *all;
    size_t members; /* the traces with steps */
    bool has_meetings;
    gprof_table blames;
    uint64_t compared;
    double compared_ns;
    double lost_ns;
    double lost_squares;
} finding;

static void find_members(finding *self, const cJSON *document)
{
    rank *next = self->all;
    GPROF_JSON_EACH (trace, gprof_json_at(document, "traces")) {
        next++->trace = trace;
    }
    GPROF_TABLE_EACH (gprof_shared_step, step, &self->ranks->steps) {
        GPROF_EACH_WHOLE_VISIT(visit, step)
        {
            rank *its = &self->all[visit->trace];
            self->members += its->last_ns == 0;
            its->first_ns =
                its->last_ns ? GPROF_MIN(its->first_ns, visit->start_ns) : visit->start_ns;
            its->last_ns = GPROF_MAX(GPROF_MAX(its->last_ns, visit->end_ns), 1);
        }
    }
}

static bool have_the_same(const rank *a, const rank *b, const char *key)
{
    return cJSON_Compare(gprof_json_at(a->trace, key), gprof_json_at(b->trace, key), true);
}

static bool is_one_program(const finding *self)
{
    const rank *first = NULL;
    for (const rank *at = self->all; at < self->all + self->ranks->traces; at++) {
        first = !first && at->last_ns ? at : first;
        if (at->last_ns && !have_the_same(at, first, "command")) {
            return false;
        }
    }
    return true;
}

/* Why the traces are not the ranks of one job, or NULL if they are. */
static const char *objection(const finding *self, gprof_meetings meetings)
{
    uint64_t latest_start_ns = 0;
    uint64_t earliest_end_ns = UINT64_MAX;
    for (const rank *at = self->all; at < self->all + self->ranks->traces; at++) {
        for (const rank *other = self->all; other < at && at->last_ns; other++) {
            if (other->last_ns && self->ranks->declared && have_the_same(at, other, "rank")) {
                return "several of them have the same rank";
            }
        }
        if (at->last_ns) {
            latest_start_ns = GPROF_MAX(latest_start_ns, at->first_ns);
            earliest_end_ns = GPROF_MIN(earliest_end_ns, at->last_ns);
        }
    }
    if (latest_start_ns > earliest_end_ns && !meetings.set_the_clocks) {
        return "they did not run their steps at the same time";
    }
    if (self->ranks->declared < self->members && !is_one_program(self)) {
        return "they are different programs, and not all of them have a rank";
    }
    if (self->ranks->declared < self->members && meetings.count == 0) {
        return "not all of them have a rank, and they never wait for each other";
    }
    return NULL;
}

/* How much longer than the last to come a rank waited. A wait shows on the thread that waits and on
 * the device that runs the collective, so each is summed by itself, and the longest counts. */
static double wait_of(const gprof_visit *visit, size_t ranks)
{
    struct {
        uint32_t tid;
        double ns;
    } lanes[LANE_LIMIT] = {0};
    size_t count = 0;
    double longest_ns = 0;
    GPROF_EACH_STAY(stay, visit)
    {
        gprof_meeting_place *place = stay->place;
        if (place->is_meeting && place->ranks == ranks) {
            size_t lane = 0;
            while (lane < GPROF_MIN(count, LANE_LIMIT - 1) && lanes[lane].tid != stay->tid) {
                lane++;
            }
            count = GPROF_MAX(count, lane + 1);
            lanes[lane].tid = stay->tid;
            lanes[lane].ns += stay->ns - place->least_ns;
            longest_ns = fmax(longest_ns, lanes[lane].ns);
            place->owner->waited_ns += (stay->ns - place->least_ns) / (double)(ranks - 1);
        }
    }
    return longest_ns;
}

static double rank_of(const finding *self, const gprof_visit *visit)
{
    return gprof_json_number(self->all[visit->trace].trace, "rank");
}

static void choose_straggler(const finding *self, gprof_shared_step *step, size_t ranks)
{
    double sum_ns = 0;
    double least_ns = INFINITY;
    GPROF_EACH_WHOLE_VISIT(visit, step)
    {
        const double lead_ns =
            self->has_meetings ? wait_of(visit, ranks) : -(double)(visit->end_ns - visit->start_ns);
        if (!step->straggler || lead_ns < least_ns ||
            (lead_ns == least_ns && rank_of(self, visit) < rank_of(self, step->straggler))) {
            least_ns = lead_ns;
            step->straggler = visit;
        }
        sum_ns += lead_ns;
    }
    step->lost_ns = ceil((sum_ns - least_ns) / (double)(ranks - 1) - least_ns);
}

/* When a device takes longer, so does the host's wait for it, which is then not to blame. */
static bool blames_device(const double sides_ns[2], double lost_ns)
{
    return sides_ns[1] > 0 && 2 * sides_ns[1] >= fmin(sides_ns[0], lost_ns);
}

/* Sets each place's excess, and adds it to its side. */
static blame blame_for(const gprof_shared_step *step, size_t ranks, double sides_ns[2])
{
    GPROF_EACH_WHOLE_VISIT(visit, step)
    {
        GPROF_EACH_STAY(stay, visit)
        {
            stay->place->owner->excess_ns = 0;
        }
    }
    GPROF_EACH_WHOLE_VISIT(visit, step)
    {
        const double weight = visit == step->straggler ? 1 : -1 / (double)(ranks - 1);
        GPROF_EACH_STAY(stay, visit)
        {
            if (!stay->place->is_meeting) {
                stay->place->owner->excess_ns += weight * stay->ns;
                sides_ns[gprof_place_is_on_device(stay->place)] += weight * stay->ns;
            }
        }
    }
    const bool on_device = blames_device(sides_ns, step->lost_ns);
    blame found = {.side_ns = sides_ns[on_device]};
    GPROF_EACH_STAY(stay, step->straggler)
    {
        const gprof_meeting_place *owner = stay->place->owner;
        if (gprof_place_is_on_device(owner) == on_device && owner->excess_ns > found.place_ns) {
            found.place = owner;
            found.place_ns = owner->excess_ns;
        }
    }
    return found;
}

static void append_place(char **text, const gprof_meeting_place *place)
{
    cJSON *holder = cJSON_CreateObject();
    gprof_json_add_path(holder, "path", place->path);
    char *path = gprof_path_text(holder->child);
    cJSON_Delete(holder);
    if (gprof_place_is_on_device(place)) {
        char *name = gprof_name_brief(place->name);
        gprof_append(text, "in %s %s", place->sort == GPROF_PLACE_KERNEL ? "kernel" : "transfer",
                     name);
        free(name);
    } else if (place->sort == GPROF_PLACE_STALL) {
        gprof_append(text, "in %s%s%s", place->name, path ? ", in op " : "", path ? path : "");
    } else if (path) {
        gprof_append(text, "in op %s", path);
    } else {
        gprof_append(text, place->sort == GPROF_PLACE_GAP ? "between steps" : "outside any op");
    }
    free(path);
}

static char *describe(blame found, double steps)
{
    char *text = NULL;
    if (!found.place) {
        return xstrdup("in no one op or kernel");
    }
    if (2 * found.place_ns < found.side_ns) {
        gprof_append(&text, "+%s on the %s, the most of which, ",
                     GPROF_AS_NS(found.side_ns / steps),
                     gprof_place_is_on_device(found.place) ? "device" : "host");
    }
    gprof_append(&text, "+%s%s ", GPROF_AS_NS(found.place_ns / steps), text ? "," : "");
    append_place(&text, found.place);
    return text;
}

static void add_place(cJSON *out, const gprof_meeting_place *place)
{
    const bool is_kernel = place && place->sort == GPROF_PLACE_KERNEL;
    gprof_json_add_text(out, "op", place && place->path ? place->path->name : NULL);
    gprof_json_add_path(out, "path", place ? place->path : NULL);
    gprof_json_add_text(out, "kernel", is_kernel ? place->name : NULL);
}

static void charge(finding *self, const gprof_shared_step *step, const double sides_ns[2])
{
    rank *culprit = &self->all[step->straggler->trace];
    self->compared++;
    self->compared_ns += (double)step->straggler->period_ns;
    self->lost_ns += step->lost_ns;
    self->lost_squares += step->lost_ns * step->lost_ns;
    if (step->lost_ns <= 0) {
        return;
    }
    culprit->steps++;
    culprit->lost_ns += step->lost_ns;
    if (!culprit->worst || step->lost_ns > culprit->worst->lost_ns) {
        culprit->worst = step;
    }
    culprit->sides_ns[0] += sides_ns[0];
    culprit->sides_ns[1] += sides_ns[1];
    GPROF_EACH_STAY(stay, step->straggler)
    {
        gprof_meeting_place *owner = stay->place->owner;
        rank_blame *row =
            gprof_table_by_key(&self->blames, step->straggler->trace, (uintptr_t)owner, 0);
        row->place = owner;
        row->excess_ns += owner->excess_ns;
        owner->excess_ns = 0; /* several stays may have one owner */
    }
}

/* Over all the steps in which a rank was the straggler. */
static blame usual_blame(const finding *self, const rank *culprit)
{
    const bool on_device = blames_device(culprit->sides_ns, culprit->lost_ns);
    blame found = {.side_ns = culprit->sides_ns[on_device]};
    GPROF_TABLE_EACH (rank_blame, row, &self->blames) {
        if (row->row.key[0] == (uint64_t)(culprit - self->all) &&
            gprof_place_is_on_device(row->place) == on_device && row->excess_ns > found.place_ns) {
            found.place = row->place;
            found.place_ns = row->excess_ns;
        }
    }
    return found;
}

static void compare_steps(finding *self)
{
    GPROF_TABLE_EACH (gprof_shared_step, step, &self->ranks->steps) {
        const size_t ranks = gprof_ranks_look_at(self->ranks, step);
        if (ranks > 0) {
            choose_straggler(self, step, ranks);
            double sides_ns[2] = {0};
            step->where = describe(blame_for(step, ranks, sides_ns), 1);
            if (!gprof_ranks_is_warm_up(step)) {
                charge(self, step, sides_ns);
            }
        }
    }
}

/* One rank or another is always last. By chance, each step's loss would fall on any rank alike. */
static bool is_cause(const finding *self, const rank *culprit)
{
    const double turn = 1 / (double)self->members;
    return culprit->lost_ns - turn * self->lost_ns >
           BEYOND_CHANCE * sqrt(self->lost_squares * turn * (1 - turn));
}

static void write_stragglers(const finding *self, cJSON *document)
{
    cJSON *list = gprof_json_add_list(document, "stragglers");
    for (const rank *at = self->all; at < self->all + self->ranks->traces; at++) {
        gprof_json_add_count(at->trace, "straggled", at->steps);
        gprof_json_add_whole(at->trace, "lost_ns", at->lost_ns);
        if (at->steps) {
            cJSON *out = gprof_json_add_object(list, NULL);
            const blame usual = usual_blame(self, at);
            char *where = describe(usual, (double)at->steps);
            gprof_json_add_whole(out, "rank", gprof_json_number(at->trace, "rank"));
            gprof_json_add_text(out, "host", gprof_json_text(at->trace, "host"));
            gprof_json_add_count(out, "steps", at->steps);
            gprof_json_add_count(out, "of_steps", self->compared);
            gprof_json_add_whole(out, "lost_ns", at->lost_ns);
            gprof_json_add_real(out, "share", fmin(at->lost_ns / self->compared_ns, 1));
            gprof_json_add_bool(out, "is_cause", is_cause(self, at));
            gprof_json_add_count(out, "worst_step", at->worst->row.key[0]);
            gprof_json_add_text(out, "where", where);
            add_place(out, usual.place);
            free(where);
        }
    }
    gprof_json_sort(list, "lost_ns", SIZE_MAX);
}

static void write_meetings(const finding *self, cJSON *document)
{
    cJSON *list = gprof_json_add_list(document, "meetings");
    GPROF_TABLE_EACH (gprof_meeting_place, place, &self->ranks->places) {
        if (place->waited_ns > 0) {
            cJSON *out = gprof_json_add_object(list, NULL);
            char *where = NULL;
            append_place(&where, place);
            gprof_json_add_text(out, "where", where);
            add_place(out, place);
            gprof_json_add_whole(out, "wait_ns", place->waited_ns);
            free(where);
        }
    }
    gprof_json_sort(list, "wait_ns", SIZE_MAX);
}

void gprof_ranks_find_stragglers(gprof_ranks *ranks, cJSON *document)
{
    finding *self = xcalloc(1, sizeof *self);
    self->ranks = ranks;
    self->all = xcalloc(ranks->traces + 1, sizeof *self->all);
    self->blames = GPROF_TABLE(rank_blame, SIZE_MAX);
    find_members(self, document);

    const bool are_several = self->members > 1;
    const gprof_meetings meetings =
        are_several ? gprof_ranks_find_meetings(ranks) : (gprof_meetings){0};
    const char *why_not = are_several ? objection(self, meetings) : NULL;
    self->has_meetings = meetings.count > 0;
    if (are_several && !why_not) {
        compare_steps(self);
    }
    cJSON *out = gprof_json_add_object(document, "ranks");
    gprof_json_add_count(out, "count", self->members);
    gprof_json_add_bool(out, "one_job", are_several && !why_not);
    gprof_json_add_text(out, "why_not", why_not);
    gprof_json_add_bool(out, "unrelated", why_not && !is_one_program(self));
    gprof_json_add_bool(out, "aligned_by_meeting", meetings.set_the_clocks);
    write_meetings(self, document);
    write_stragglers(self, document);
    gprof_table_clear(&self->blames);
    free(self->all);
    free(self);
}
