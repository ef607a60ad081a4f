/* Gathers each step as each rank ran it. Past a limit it keeps the first steps and an even sample
 * of the rest, the same for every rank. */
#include "analysis/parts/children.h"
#include "analysis/parts/paths.h"
#include "analysis/parts/ranks/ranks.h"

#include <libiberty/libiberty.h>

#define STEP_LIMIT 10000
#define ALWAYS_KEPT 100
#define VISIT_LIMIT 500000
#define STAY_LIMIT 2000000
#define PLACE_LIMIT 65536

/* Which shared step one of this trace's is. */
typedef struct open_step {
    uint64_t serial;
    uint64_t lap;
} open_step;

typedef struct gathering {
    gprof_ranks ranks;
    unsigned step_thinning; /* it keeps one step in 2 to this power */
    unsigned stay_thinning; /* and the stays of one in 2 to this */
    size_t stay_count;
    gprof_table threads;
    open_step *open;
    /* Of the trace being read. */
    bool is_uncounted_rank;
    uint64_t position;
    uint64_t lap; /* how often step numbers have come again */
    uint64_t last_number;
} gathering;

static void begin(void *state, gprof_analysis *analysis)
{
    (void)analysis;
    gathering *self = state;
    self->ranks.steps = GPROF_TABLE(gprof_shared_step, SIZE_MAX);
    self->ranks.places = GPROF_TABLE(gprof_place, PLACE_LIMIT);
    self->threads = gprof_children_table();
    self->open = xcalloc(GPROF_STEP_WINDOW, sizeof *self->open);
}

/* By hash, since every nth step would alias with whatever a program does every so often. */
static bool is_sampled(unsigned thinning, const uint64_t key[2])
{
    const uint64_t mask = (UINT64_C(1) << GPROF_MIN(thinning, 63)) - 1;
    return mask == 0 || (gprof_hash(key, 2 * sizeof *key, 0) & mask) == 0;
}

static void drop_stays(gathering *self, gprof_shared_step *step)
{
    step->lacks_stays = true;
    for (gprof_visit *visit = step->visits; visit; visit = visit->next) {
        self->stay_count -= visit->stay_count;
        free(visit->stays);
        visit->stays = NULL;
        visit->stay_count = 0;
    }
}

static void drop_step(gathering *self, gprof_shared_step *step)
{
    drop_stays(self, step);
    for (gprof_visit *visit = step->visits, *next = NULL; visit; visit = next) {
        next = visit->next;
        free(visit);
    }
    free(step->where);
    gprof_table_remove(&self->ranks.steps, step);
}

static void thin(gathering *self)
{
    GPROF_TABLE_EACH (gprof_shared_step, step, &self->ranks.steps) {
        if (!step->is_always_kept && !is_sampled(self->step_thinning, step->row.key)) {
            drop_step(self, step);
        } else if (!is_sampled(self->stay_thinning, step->row.key)) {
            drop_stays(self, step);
        }
    }
}

static void open_visit(gathering *self, const gprof_analysis *analysis, const gprof_step *step)
{
    gprof_table *steps = &self->ranks.steps;
    const size_t trace = analysis->source.index;
    const uint64_t number = step->number;
    gprof_shared_step *shared = gprof_table_find(steps, number, self->lap, 0);
    if (shared ? shared->visits->trace == trace : self->position && number == self->last_number) {
        shared = gprof_table_find(steps, number, ++self->lap, 0);
    }
    self->open[step->serial % GPROF_STEP_WINDOW] = (open_step){step->serial, self->lap};
    self->last_number = number;
    const bool is_always_kept = self->position++ < ALWAYS_KEPT && trace == 0;
    const size_t limit = GPROF_MIN(STEP_LIMIT, VISIT_LIMIT / GPROF_MAX(analysis->source.count, 1));
    if (!shared && gprof_table_count(steps) >= GPROF_MAX(limit, 2 * (size_t)ALWAYS_KEPT)) {
        self->step_thinning++;
        thin(self);
    }
    const uint64_t key[] = {number, self->lap};
    if (!shared && (is_always_kept || is_sampled(self->step_thinning, key))) {
        shared = gprof_table_by_key(steps, number, self->lap, 0);
        shared->is_always_kept = is_always_kept;
        shared->lacks_stays = !is_sampled(self->stay_thinning, key);
        shared->origin_ns = gprof_aligned(analysis, step->start_ns);
    }
    if (shared) {
        gprof_visit *visit = xcalloc(1, sizeof *visit);
        *visit = (gprof_visit){.trace = trace, .next = shared->visits};
        shared->visits = visit;
    }
}

/* NULL if the step is not kept. Otherwise its first visit is this trace's. */
static gprof_shared_step *shared_step_of(gathering *self, const gprof_analysis *analysis,
                                         const gprof_step *step)
{
    const open_step *open = &self->open[step->serial % GPROF_STEP_WINDOW];
    if (step->serial == 0) {
        return NULL;
    }
    if (open->serial != step->serial) {
        open_visit(self, analysis, step);
    }
    return gprof_table_find(&self->ranks.steps, step->number, open->lap, 0);
}

/* `detail` is a name that the report keeps or, for the piece before a child, the child's place. */
static gprof_place *place_of(gathering *self, gprof_place_sort sort, const gprof_path *path,
                             const void *detail)
{
    gprof_table *places = &self->ranks.places;
    gprof_place *place = gprof_table_by_key(places, sort, (uintptr_t)path, (uintptr_t)detail);
    if (&place->row == places->other) {
        return NULL;
    }
    if (!place->owner) {
        place->sort = sort;
        place->path = path;
        place->name = sort == GPROF_PLACE_BEFORE ? NULL : detail;
        place->owner = place;
        if (sort == GPROF_PLACE_BEFORE) {
            gprof_place *tail = gprof_table_by_key(places, GPROF_PLACE_TAIL, (uintptr_t)path, 0);
            place->owner = tail->owner ? tail : place;
        }
    }
    return place;
}

/* Where the pieces of one record go. */
typedef struct destination {
    gathering *gathering;
    const gprof_analysis *analysis;
    gprof_shared_step *step;
    uint64_t serial;
    uint32_t tid;
} destination;

static gprof_stay *stay_at(const destination *to, gprof_place *place)
{
    gprof_visit *visit = to->step->visits;
    if (place->last_serial == to->serial) {
        return &visit->stays[place->last_index];
    }
    /* Only a record that comes after a later step's needs a search. */
    const bool is_latest = place->last_serial < to->serial;
    size_t index = is_latest ? visit->stay_count : 0;
    while (index < visit->stay_count && visit->stays[index].place != place) {
        index++;
    }
    if (index == visit->stay_count) {
        if ((index & (index - 1)) == 0) {
            visit->stays = xrealloc(visit->stays, GPROF_MAX(2 * index, 1) * sizeof(gprof_stay));
        }
        visit->stays[visit->stay_count++] = (gprof_stay){.place = place, .tid = to->tid};
        to->gathering->stay_count++;
    }
    if (is_latest) {
        place->last_serial = to->serial;
        place->last_index = index;
    }
    return &visit->stays[index];
}

static void add_piece(const destination *to, gprof_place *place, uint64_t start_ns, uint64_t end_ns)
{
    if (!place || !to->step || to->step->lacks_stays) {
        return;
    }
    gprof_stay *stay = stay_at(to, place);
    stay->count++;
    stay->starts_ns +=
        (double)(int64_t)(gprof_aligned(to->analysis, start_ns) - to->step->origin_ns);
    stay->ns += (double)(end_ns - GPROF_MIN(start_ns, end_ns));
}

/* Adds the pieces of a range or a step that lie between its children. */
static gprof_place *add_own_pieces(const destination *to, const gprof_record *record,
                                   const gprof_path *path)
{
    gathering *self = to->gathering;
    gprof_place *tail = place_of(self, GPROF_PLACE_TAIL, path, NULL);
    const gprof_children children = gprof_children_claim(&self->threads, record);
    uint64_t reached_ns = record->start_ns;
    for (size_t i = 0; i < children.count; i++) {
        const gprof_child *at = &children.items[i];
        add_piece(to, place_of(self, GPROF_PLACE_BEFORE, path, at->tag), reached_ns, at->start_ns);
        reached_ns = at->end_ns;
    }
    add_piece(to, tail, reached_ns, record->end_ns);
    return tail;
}

static void take_pieces(gathering *self, gprof_analysis *analysis, const gprof_item *item)
{
    const gprof_record *record = item->record;
    destination to = {self, analysis, shared_step_of(self, analysis, item->step),
                      item->step->serial, record->tid};
    if (record->kind == GPROF_RECORD_RANGE) {
        const gprof_place *tail = add_own_pieces(&to, record, gprof_path_of(analysis, record));
        gprof_children_leave(&self->threads, record, tail);
    } else if (record->kind == GPROF_RECORD_STEP) {
        add_own_pieces(&to, record, NULL);
        add_piece(&to, place_of(self, GPROF_PLACE_GAP, NULL, NULL),
                  record->start_ns - GPROF_MIN(record->range.gap_ns, record->start_ns),
                  record->start_ns);
    } else if (record->kind == GPROF_RECORD_STALL) {
        gprof_place *place = place_of(self, GPROF_PLACE_STALL, gprof_path_of(analysis, record),
                                      gprof_keep(analysis, record->name));
        add_piece(&to, place, record->start_ns, record->end_ns);
        gprof_children_leave(&self->threads, record, place);
    } else if (record->flags & GPROF_FLAG_TIMED && !(record->flags & GPROF_FLAG_NO_WORK)) {
        const gprof_place_sort sort =
            record->kind == GPROF_RECORD_COPY ? GPROF_PLACE_TRANSFER : GPROF_PLACE_KERNEL;
        to.tid = 0;
        add_piece(&to, place_of(self, sort, NULL, gprof_keep(analysis, record->name)),
                  record->start_ns, record->end_ns);
    }
    if (self->stay_count > STAY_LIMIT) {
        self->stay_thinning++;
        thin(self);
    }
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    gathering *self = state;
    if (item->record->kind == GPROF_RECORD_PROCESS) {
        gprof_children_clear(&self->threads);
        self->ranks.traces++;
        self->ranks.by_wall_time |= analysis->source.by_wall_time;
        self->is_uncounted_rank = item->record->process.rank >= 0;
        self->position = self->lap = 0;
    } else if (analysis->source.count != 1) {
        take_pieces(self, analysis, item);
    }
}

static void retire(void *state, gprof_analysis *analysis, const gprof_step *step)
{
    gathering *self = state;
    gprof_shared_step *shared = step->ended ? shared_step_of(self, analysis, step) : NULL;
    if (!shared) {
        return;
    }
    gprof_visit *visit = shared->visits;
    visit->start_ns = gprof_aligned(analysis, step->start_ns);
    visit->end_ns = gprof_aligned(analysis, step->end_ns);
    visit->gap_ns = step->sums.gap_ns;
    visit->period_ns = step->sums.period_ns;
    visit->rest_ns = step->rest_ns;
    visit->own_ns = step->sums.own_ns;
    visit->kernel_ns = step->sums.kernel_ns;
    visit->copy_ns = step->sums.copy_ns;
    visit->idle_ns = step->sums.idle_ns;
    visit->launches = step->sums.launches;
    memcpy(visit->host_ns, step->sums.host_ns, sizeof visit->host_ns);
    visit->live_bytes = step->live_bytes;
    visit->pool_bytes = step->pool_bytes;
    visit->kind = step->kind;
    visit->has_ended = true;
    visit->has_memory = step->has_memory;
    visit->is_partial = step->flags != 0;
    visit->is_warm_up = step->is_warm_up;
    if (self->is_uncounted_rank && !visit->is_partial) {
        self->is_uncounted_rank = false;
        self->ranks.declared++;
    }
}

static void finish(void *state, gprof_analysis *analysis)
{
    gathering *self = state;
    if (self->ranks.places.other) {
        gprof_doubt(analysis, "too_many_places",
                    "the ranks have more ops and kernels than can be kept apart, so a meeting or a "
                    "straggler's op may be missed");
    }
    gprof_ranks_find_stragglers(&self->ranks, analysis->document);
    if (gprof_json_is(analysis->document, "ranks.unrelated")) {
        gprof_doubt(analysis, "unrelated_traces",
                    "these traces are of different programs, so the figures mix unlike work; "
                    "report each trace by itself");
    }
    const size_t listed = gprof_ranks_list_steps(&self->ranks, analysis->document);
    cJSON *summary = gprof_json_at(analysis->document, "step_summary");
    gprof_json_add_count(summary, "listed", listed);
    gprof_json_add_bool(summary, "sampled", self->step_thinning > 0);
}

static void clear(void *state)
{
    gathering *self = state;
    GPROF_TABLE_EACH (gprof_shared_step, step, &self->ranks.steps) {
        drop_step(self, step);
    }
    gprof_table_clear(&self->ranks.places);
    gprof_children_clear(&self->threads);
    free(self->open);
}

const gprof_part gprof_ranks_part = {
    .size = sizeof(gathering),
    .kinds = GPROF_COMMAND_KINDS | GPROF_KIND(PROCESS) | GPROF_KIND(RANGE) | GPROF_KIND(STALL) |
             GPROF_KIND(STEP),
    .begin = begin,
    .take = take,
    .retire = retire,
    .finish = finish,
    .clear = clear,
};
