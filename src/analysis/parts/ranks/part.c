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
#define LEAST_STAYS 16384 /* that a trace may keep, however many there are */
#define PLACE_LIMIT 65536

/* Which shared step one of this trace's is. */
typedef struct open_step {
    uint64_t serial;
    gprof_shared_step *shared; /* NULL if it is not kept */
} open_step;

typedef struct gathering {
    gprof_ranks ranks;
    unsigned step_thinning; /* it keeps one step in 2 to this power */
    unsigned stay_thinning; /* and the stays of one in 2 to this */
    size_t stay_count;
    size_t stay_limit;
    gprof_table threads;
    open_step *open;
    /* Of the trace being read. */
    bool is_uncounted_rank;
    uint64_t position;
    uint64_t lap; /* how often step numbers have come again */
    uint64_t last_number;
} gathering;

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
    open_step *open = &self->open[step->serial % GPROF_STEP_WINDOW];
    open->shared = open->shared == step ? NULL : open->shared;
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

static void thin_stays(gathering *self)
{
    while (self->stay_count > self->stay_limit) {
        self->stay_thinning++;
        thin(self);
    }
}

/* Adds a step that no rank has run so far. NULL if it is not to be kept. */
static gprof_shared_step *add_step(gathering *self, const gprof_analysis *analysis,
                                   const uint64_t key[2], bool is_always_kept, uint64_t origin_ns)
{
    const size_t limit = GPROF_MIN(STEP_LIMIT, VISIT_LIMIT / GPROF_MAX(analysis->source.count, 1));
    if (gprof_table_count(&self->ranks.steps) >= GPROF_MAX(limit, 2 * (size_t)ALWAYS_KEPT)) {
        self->step_thinning++;
        thin(self);
    }
    if (!is_always_kept && !is_sampled(self->step_thinning, key)) {
        return NULL;
    }
    gprof_shared_step *shared = gprof_table_by_key(&self->ranks.steps, key[0], key[1], 0);
    shared->is_always_kept = is_always_kept;
    shared->lacks_stays = !is_sampled(self->stay_thinning, key);
    shared->origin_ns = origin_ns;
    return shared;
}

static GPROF_COLD void open_visit(gathering *self, const gprof_analysis *analysis,
                                  const gprof_step *step)
{
    const uint64_t number = step->number;
    self->lap += gprof_table_find(&self->ranks.steps, number, self->lap, 0) ||
                 (self->position && number == self->last_number);
    self->last_number = number;
    gprof_shared_step *shared =
        add_step(self, analysis, (const uint64_t[]){number, self->lap},
                 self->position++ < ALWAYS_KEPT, gprof_aligned(analysis, step->start_ns));
    self->open[step->serial % GPROF_STEP_WINDOW] = (open_step){step->serial, shared};
    if (shared) {
        shared->serial = step->serial;
        shared->visits = XCNEW(gprof_visit);
        shared->visits->trace = analysis->source.index;
    }
}

/* NULL if the step is not kept. Otherwise its only visit is this trace's. */
GPROF_INLINE gprof_shared_step *shared_step_of(gathering *self, const gprof_analysis *analysis,
                                               const gprof_step *step)
{
    const open_step *open = &self->open[step->serial % GPROF_STEP_WINDOW];
    if (step->serial == 0) {
        return NULL;
    }
    if (open->serial != step->serial) {
        open_visit(self, analysis, step);
    }
    return open->shared;
}

/* `detail` is a name that the report keeps or, for the piece before a child, the child's place. */
GPROF_INLINE gprof_meeting_place *place_of(gathering *self, gprof_place_sort sort,
                                           const gprof_path *path, const void *detail)
{
    gprof_table *places = &self->ranks.places;
    gprof_meeting_place *place =
        gprof_table_by_key(places, sort, (uintptr_t)path, (uintptr_t)detail);
    if (&place->row == places->other) {
        return NULL;
    }
    if (!place->owner) {
        place->sort = sort;
        place->path = path;
        place->name = sort == GPROF_PLACE_BEFORE ? NULL : detail;
        place->child = sort == GPROF_PLACE_BEFORE ? detail : NULL;
        place->owner = place;
        if (sort == GPROF_PLACE_BEFORE) {
            gprof_meeting_place *tail =
                gprof_table_by_key(places, GPROF_PLACE_TAIL, (uintptr_t)path, 0);
            place->owner = tail->owner ? tail : place;
        }
    }
    return place;
}

/* Where the pieces of one record go. */
typedef struct destination {
    gathering *gathering;
    const gprof_analysis *analysis;
    gprof_shared_step *step; /* NULL if its stays are not kept */
    uint64_t serial;
    uint32_t tid;
} destination;

static gprof_stay *stay_at(const destination *to, gprof_meeting_place *place)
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

static void add_piece(const destination *to, gprof_meeting_place *place, uint64_t start_ns,
                      uint64_t end_ns)
{
    if (!place || !to->step) {
        return;
    }
    gprof_stay *stay = stay_at(to, place);
    stay->count++;
    stay->starts_ns +=
        (double)(int64_t)(gprof_aligned(to->analysis, start_ns) - to->step->origin_ns);
    stay->ns += (double)(end_ns - GPROF_MIN(start_ns, end_ns));
}

/* Adds the pieces of a range or a step that lie between its children. */
static gprof_meeting_place *add_own_pieces(const destination *to, const gprof_record *record,
                                           const gprof_path *path)
{
    gathering *self = to->gathering;
    gprof_meeting_place *tail = place_of(self, GPROF_PLACE_TAIL, path, NULL);
    const gprof_children children = gprof_children_claim(&self->threads, record);
    uint64_t reached_ns = record->start_ns;
    for (size_t i = 0; to->step && i < children.count; i++) {
        const gprof_child *at = &children.items[i];
        add_piece(to, place_of(self, GPROF_PLACE_BEFORE, path, at->tag), reached_ns, at->start_ns);
        reached_ns = at->end_ns;
    }
    add_piece(to, tail, reached_ns, record->end_ns);
    return tail;
}

GPROF_INLINE destination destination_of(gathering *self, const gprof_analysis *analysis,
                                        const gprof_item *item)
{
    if (GPROF_UNLIKELY(self->stay_count > self->stay_limit)) {
        thin_stays(self);
    }
    gprof_shared_step *shared = shared_step_of(self, analysis, item->step);
    return (destination){self, analysis, shared && !shared->lacks_stays ? shared : NULL,
                         item->step->serial, item->record->tid};
}

static void take_host_time(void *state, gprof_analysis *analysis, gprof_item *item)
{
    gathering *self = state;
    const gprof_record *record = item->record;
    const destination to = destination_of(self, analysis, item);
    if (record->kind == GPROF_RECORD_RANGE) {
        gprof_children_leave(&self->threads, record, add_own_pieces(&to, record, item->path));
    } else if (record->kind == GPROF_RECORD_STEP) {
        add_own_pieces(&to, record, NULL);
        add_piece(&to, place_of(self, GPROF_PLACE_GAP, NULL, NULL),
                  record->start_ns - GPROF_MIN(record->range.gap_ns, record->start_ns),
                  record->start_ns);
    } else {
        gprof_meeting_place *place =
            place_of(self, GPROF_PLACE_STALL, item->path, gprof_keep(analysis, record->name));
        add_piece(&to, place, record->start_ns, record->end_ns);
        gprof_children_leave(&self->threads, record, place);
    }
}

static void take_command(void *state, gprof_analysis *analysis, gprof_item *item)
{
    const gprof_record *record = item->record;
    destination to = destination_of(state, analysis, item);
    if (to.step && (record->flags & (GPROF_FLAG_TIMED | GPROF_FLAG_NO_WORK)) == GPROF_FLAG_TIMED) {
        const gprof_place_sort sort =
            record->kind == GPROF_RECORD_COPY ? GPROF_PLACE_TRANSFER : GPROF_PLACE_KERNEL;
        to.tid = 0;
        add_piece(&to, place_of(state, sort, NULL, gprof_keep(analysis, record->name)),
                  record->start_ns, record->end_ns);
    }
}

static void take_process(void *state, gprof_analysis *analysis, gprof_item *item)
{
    gathering *self = state;
    self->ranks.traces = 1;
    self->ranks.by_wall_time = analysis->source.by_wall_time;
    self->is_uncounted_rank = item->record->process.rank >= 0;
}

static void begin(void *state, gprof_analysis *analysis)
{
    gathering *self = state;
    const size_t traces = analysis->source.count;
    self->ranks.steps = GPROF_TABLE(gprof_shared_step, SIZE_MAX);
    self->ranks.places = GPROF_TABLE(gprof_meeting_place, PLACE_LIMIT);
    self->threads = gprof_children_table();
    self->open = xcalloc(GPROF_STEP_WINDOW, sizeof *self->open);
    /* Many traces are read at once, so until it is merged each has only twice its share. */
    self->stay_limit = GPROF_MAX(STAY_LIMIT / GPROF_MAX(traces / 2, 1), LEAST_STAYS);
    if (traces != 1) {
        gprof_listen(analysis, self, GPROF_COMMAND_KINDS, take_command);
        gprof_listen(analysis, self, GPROF_KIND(RANGE) | GPROF_KIND(STALL) | GPROF_KIND(STEP),
                     take_host_time);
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

/* A child's place comes before that of the piece which leads up to it. */
static void merge_places(gathering *self, gprof_analysis *analysis, gprof_table *later)
{
    GPROF_TABLE_EACH (gprof_meeting_place, place, later) {
        if (&place->row == later->other) {
            gprof_table_merge_by_key(&self->ranks.places, &place->row, 0, 0, 0);
            continue;
        }
        const void *detail =
            place->child ? place->child->row.in_total : gprof_keep(analysis, place->name);
        place->row.in_total = place_of(self, place->sort, gprof_path_in_total(place->path), detail);
    }
}

/* Moves a later trace's visit to the step. */
static void merge_visit(gathering *self, gprof_shared_step *step, gprof_shared_step *later)
{
    gprof_visit *visit = later->visits;
    const double shift_ns = (double)(int64_t)(later->origin_ns - step->origin_ns);
    size_t count = 0;
    for (size_t i = 0; !step->lacks_stays && i < visit->stay_count; i++) {
        gprof_stay stay = visit->stays[i];
        stay.place = stay.place->row.in_total;
        stay.starts_ns += shift_ns * stay.count;
        visit->stays[count] = stay;
        count += stay.place != NULL;
    }
    gprof_stay *stays =
        count ? xmemdup(visit->stays, count * sizeof *stays, count * sizeof *stays) : NULL;
    free(visit->stays);
    visit->stays = stays;
    visit->stay_count = count;
    visit->kind = gprof_kind_in_total(visit->kind);
    visit->next = step->visits;
    step->visits = visit;
    later->visits = NULL;
    self->stay_count += count;
}

static void merge(void *state, gprof_analysis *analysis, void *later_state, gprof_analysis *from)
{
    (void)from;
    gathering *self = state;
    gathering *later = later_state;
    self->ranks.traces += later->ranks.traces;
    self->ranks.declared += later->ranks.declared;
    self->ranks.by_wall_time |= later->ranks.by_wall_time;
    self->stay_limit = STAY_LIMIT;
    if (later->step_thinning > self->step_thinning || later->stay_thinning > self->stay_thinning) {
        self->step_thinning = GPROF_MAX(self->step_thinning, later->step_thinning);
        self->stay_thinning = GPROF_MAX(self->stay_thinning, later->stay_thinning);
        thin(self);
    }
    merge_places(self, analysis, &later->ranks.places);
    GPROF_TABLE_EACH (gprof_shared_step, more, &later->ranks.steps) {
        const uint64_t *key = more->row.key;
        gprof_shared_step *step = gprof_table_find(&self->ranks.steps, key[0], key[1], 0);
        step = step ? step : add_step(self, analysis, key, false, more->origin_ns);
        if (step) {
            merge_visit(self, step, more);
            thin_stays(self);
        }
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
    .kinds = GPROF_KIND(PROCESS),
    .begin = begin,
    .take = take_process,
    .retire = retire,
    .merge = merge,
    .finish = finish,
    .clear = clear,
};
