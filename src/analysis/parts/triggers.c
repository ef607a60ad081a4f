/* The flight recorder's triggers, and what set each one's step apart from its like nearby. */
#include "analysis/format.h"
#include "analysis/parts.h"
#include "core/base/text.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LISTED_LIMIT 1000

/* How many steps before and after a trigger's may be its peers. */
#define REACH 256

/* A step must be this many times as long as its peers for there to be anything to explain. */
#define NOTABLE_FACTOR 1.2

/* A step's ranges, as a set with a bit for each name's hash. */
typedef struct step_contents {
    uint64_t serial;
    uint64_t ranges;
} step_contents;

typedef struct trigger {
    cJSON *row;
    uint64_t step;     /* its serial, or 0 */
    uint64_t due_step; /* the row is finished when the newest step has this serial */
} trigger;

typedef struct triggers {
    uint64_t count;
    size_t listed;
    size_t finished;
    trigger *all; /* both are NULL unless the trace is a flight recorder's */
    step_contents *contents;
} triggers;

static void begin(void *state, gprof_analysis *analysis)
{
    (void)state;
    gprof_json_add_list(analysis->document, "triggers");
}

static step_contents *contents_of(triggers *self, uint64_t serial)
{
    step_contents *contents = &self->contents[serial % GPROF_STEP_WINDOW];
    if (contents->serial != serial) {
        *contents = (step_contents){.serial = serial};
    }
    return contents;
}

/* How like the step another one is: 3 with the same kernels and ranges, 2 if it only lacks some of
 * the ranges, 1 with the same kernels alone, else 0. A kind that the host declared rules. */
static int likeness(triggers *self, const gprof_step *step, const gprof_step *other)
{
    if (step->declared || other->declared) {
        return step->declared == other->declared;
    }
    if (step->has_kernels != other->has_kernels ||
        (step->has_kernels && gprof_name_set_likeness(&step->names, &other->names) < 1)) {
        return 0;
    }
    const uint64_t ranges = contents_of(self, step->serial)->ranges;
    const uint64_t others = contents_of(self, other->serial)->ranges;
    return 1 + ((others & ~ranges) == 0) + (others == ranges);
}

static bool has_trigger(const triggers *self, size_t near, uint64_t serial)
{
    for (size_t i = near - GPROF_MIN(near, REACH); i < GPROF_MIN(near + REACH, self->listed); i++) {
        if (self->all[i].step == serial) {
            return true;
        }
    }
    return false;
}

/* Sums the whole steps nearby that set nothing off and are most like this trigger's. */
static gprof_step_sums sum_peers(triggers *self, gprof_step_window *window, size_t index)
{
    const uint64_t own = self->all[index].step;
    gprof_step_sums sums = {0};
    int best = 1;
    for (uint64_t serial = GPROF_MAX(own - GPROF_MIN(own, REACH), window->retired + 1);
         serial <= GPROF_MIN(own + REACH, window->newest); serial++) {
        const gprof_step *step = gprof_step_with_serial(window, serial);
        const int like = likeness(self, gprof_step_with_serial(window, own), step);
        if (like >= best && step->ended && !step->flags && !has_trigger(self, index, serial)) {
            sums = like > best ? (gprof_step_sums){0} : sums;
            best = like;
            gprof_sums_add(&sums, &step->sums, 1);
        }
    }
    return sums;
}

/* The caller frees the text. */
static char *compare(const gprof_step *step, const gprof_step_sums *usual, double usual_ns)
{
    const double ns = (double)step->sums.duration_ns;
    char *text = NULL;
    if (usual->steps == 0) {
        gprof_append(&text, "the trace holds no step of its kind to compare it with");
    } else if (ns < NOTABLE_FACTOR * usual_ns) {
        gprof_append(&text, "it was no slower than its kind");
    } else {
        /* The recorder judges a step by its duration, so the gap before it is not to blame. */
        gprof_step alone = *step;
        alone.sums.gap_ns = 0;
        text = gprof_step_explain(&alone, usual, ns - usual_ns, 0.5);
    }
    if (step->flags && usual->steps != 0) {
        gprof_append(&text, ", in the part that the trace holds");
    }
    return text;
}

static void finish_row(triggers *self, gprof_step_window *window, size_t index)
{
    cJSON *row = self->all[index].row;
    const gprof_step *step = gprof_step_with_serial(window, self->all[index].step);
    const bool has_step = step->serial != 0 && step->ended;
    const gprof_step_sums usual = has_step ? sum_peers(self, window, index) : (gprof_step_sums){0};
    const double usual_ns = usual.steps ? (double)usual.duration_ns / (double)usual.steps : NAN;
    char *why = has_step ? compare(step, &usual, usual_ns) : NULL;
    gprof_json_add_whole(row, "duration_ns", has_step ? (double)step->sums.duration_ns : NAN);
    gprof_json_add_whole(row, "usual_ns", usual_ns);
    gprof_json_add_text(row, "why", why);

    const char *reason = gprof_json_text(row, "reason");
    char *summary = NULL;
    gprof_append(&summary, "%s", reason ? reason : "no reason was given");
    if (why) {
        gprof_append(&summary, ". Step %.0f: %s", (double)step->number, why);
    }
    gprof_json_add_text(row, "summary", summary);
    free(summary);
    free(why);
}

static void take_trigger(triggers *self, gprof_analysis *analysis, const gprof_record *record)
{
    self->count++;
    if (self->listed == LISTED_LIMIT) {
        return;
    }
    cJSON *row = gprof_json_add_object(gprof_json_at(analysis->document, "triggers"), NULL);
    gprof_json_add_text(row, "reason", record->detail);
    gprof_json_add_count(row, "start_ns", gprof_aligned(analysis, record->start_ns));
    gprof_json_add_step(row, "step", record->step);
    gprof_json_add_whole(row, "rank", (double)analysis->source.rank);

    /* A slow step's mark comes just after its end. Any other lies inside its step. */
    gprof_step_window *window = &analysis->steps;
    const bool follows = record->detail && strncmp(record->detail, "step ", 5) == 0;
    uint64_t serial = follows ? window->newest : 0;
    while (serial > window->retired &&
           gprof_step_with_serial(window, serial)->number != record->step) {
        serial--;
    }
    if (serial <= window->retired) {
        serial = gprof_step_at(window, record->step, record->start_ns)->serial;
    }
    self->all[self->listed++] = (trigger){row, serial, window->newest + REACH};
}

static uint64_t member_for(const char *name)
{
    return UINT64_C(1) << gprof_hash(name, strlen(name), 0) % 64;
}

static void take_in_flight(void *state, gprof_analysis *analysis, gprof_item *item)
{
    triggers *self = state;
    const gprof_record *record = item->record;
    if (record->kind == GPROF_RECORD_MARK && strcmp(record->name, "trigger") == 0) {
        take_trigger(self, analysis, record);
    } else if (record->kind == GPROF_RECORD_RANGE && item->step->serial) {
        contents_of(self, item->step->serial)->ranges |= member_for(record->name);
    }
    const bool ends = record->kind == GPROF_RECORD_END;
    while (self->finished < self->listed &&
           (ends || analysis->steps.newest >= self->all[self->finished].due_step)) {
        gprof_lanes_drain(&analysis->lanes);
        finish_row(self, &analysis->steps, self->finished++);
    }
}

/* In any other trace than a flight recorder's, a mark named "trigger" is the host's own. */
static void take_note(void *state, gprof_analysis *analysis, gprof_item *item)
{
    triggers *self = state;
    if (!self->all && strcmp(item->record->name, "flight_recorder") == 0) {
        self->all = XNEWVEC(trigger, LISTED_LIMIT);
        self->contents = XCNEWVEC(step_contents, GPROF_STEP_WINDOW);
        gprof_listen(analysis, self,
                     GPROF_KIND(MARK) | GPROF_KIND(RANGE) | GPROF_KIND(STEP) | GPROF_KIND(END),
                     take_in_flight);
    }
}

static void merge(void *state, gprof_analysis *analysis, void *later_state, gprof_analysis *from)
{
    ((triggers *)state)->count += ((const triggers *)later_state)->count;
    gprof_json_move(gprof_json_at(analysis->document, "triggers"),
                    gprof_json_at(from->document, "triggers"), LISTED_LIMIT);
}

static void finish(void *state, gprof_analysis *analysis)
{
    gprof_json_add_count(analysis->document, "trigger_count", ((triggers *)state)->count);
}

static void clear(void *state)
{
    triggers *self = state;
    free(self->all);
    free(self->contents);
}

const gprof_part gprof_triggers_part = {
    .size = sizeof(triggers),
    .kinds = GPROF_KIND(NOTE),
    .begin = begin,
    .take = take_note,
    .merge = merge,
    .finish = finish,
    .clear = clear,
};
