#include "analysis/steps/survey.h"

#include "analysis/steps/cutter.h"
#include "analysis/steps/pattern.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

#define RECORD_LIMIT (1 << 20)
#define BEAT_LIMIT (1 << 18)
#define LAUNCH_LIMIT (1 << 17)
#define RANGE_LIMIT (1 << 16)
#define RANGE_DEPTH 4
#define KIND_LIMIT 1024

/* The look ends early if so many launches or records already show so many steps. */
#define EARLY_LAUNCHES (1 << 14)
#define EARLY_RECORDS (1 << 15)
#define EARLY_STEPS 64

struct gprof_survey {
    gprof_name_hashes hashes;
    gprof_table kinds;
    gprof_beat *beats;
    size_t count;
    size_t capacity;
    uint64_t records;
    uint64_t launches;
    uint64_t ranges;
    uint64_t steps;
    uint64_t launched_ns; /* the latest launch that has come */
    uint64_t sampled_ns;  /* the end of the first EARLY_STEPS steps */
    uint32_t pid;         /* which is its main thread's id too */
    bool is_marked;
    bool has_ended;
    bool is_closed;
    bool is_planned;
    gprof_pattern early;
};

gprof_record gprof_note_of(const gprof_record *process, const char *code, const char *detail)
{
    return (gprof_record){
        .size = sizeof(gprof_record),
        .kind = GPROF_RECORD_NOTE,
        .pid = process->pid,
        .start_ns = process->start_ns,
        .end_ns = process->start_ns,
        .step = GPROF_NO_STEP,
        .name = code,
        .detail = detail,
        .tables = process->tables,
    };
}

gprof_survey *gprof_survey_create(void)
{
    gprof_survey *self = XCNEW(gprof_survey);
    self->kinds = GPROF_TABLE(gprof_row, KIND_LIMIT);
    return self;
}

/* Ranges matter only in a program that launches next to nothing. */
static bool is_worth_keeping(const gprof_survey *self, const gprof_record *record)
{
    return record->kind != GPROF_RECORD_RANGE ||
           (record->range.depth < RANGE_DEPTH && self->ranges < RANGE_LIMIT &&
            self->launches < GPROF_WARM_UP_SAMPLE);
}

static void add_beat(gprof_survey *self, const gprof_record *record)
{
    if (self->count == self->capacity) {
        self->capacity = 2 * self->capacity + 1024;
        self->beats = XRESIZEVEC(gprof_beat, self->beats, self->capacity);
    }
    gprof_beat *beat = &self->beats[self->count];
    if (!is_worth_keeping(self, record) || !gprof_beat_of(&self->hashes, record, beat)) {
        return;
    }
    beat->order = (uint32_t)self->count++;
    self->ranges += beat->sort == GPROF_BEAT_RANGE;
    self->is_marked |= beat->sort != GPROF_BEAT_BREAK && beat->step != GPROF_NO_STEP;
    if (beat->sort == GPROF_BEAT_STEP) {
        beat->kind =
            beat->kind ? ((gprof_row *)gprof_table_by_name(&self->kinds, beat->kind))->name : NULL;
        self->sampled_ns = ++self->steps <= EARLY_STEPS ? beat->end_ns : self->sampled_ns;
    } else if (beat->sort == GPROF_BEAT_LAUNCH) {
        self->launched_ns = GPROF_MAX(self->launched_ns, beat->ns);
        self->launches++;
    }
}

/* Where a look ends before its trace, its last part lacks launches that were still to complete. */
static gprof_pattern find_pattern(gprof_survey *self)
{
    gprof_beats_sort(self->beats, self->count);
    const size_t count = self->has_ended ? self->count : self->count - self->count / 16;
    return gprof_pattern_find(self->beats, count, self->is_closed && self->ranges < RANGE_LIMIT,
                              self->pid);
}

GPROF_INLINE bool has_seen_enough(const gprof_survey *self)
{
    const bool has_steps = self->steps >= GPROF_WARM_UP_SAMPLE ||
                           (self->steps >= EARLY_STEPS && self->records >= EARLY_RECORDS) ||
                           (self->steps >= EARLY_STEPS / 4 && self->records >= RECORD_LIMIT / 4);
    /* The launches of a host that runs ahead come long after their steps. */
    const bool has_their_work = self->launched_ns >= self->sampled_ns ||
                                (self->launches == 0 && self->records >= EARLY_RECORDS);
    return self->has_ended || self->is_planned || self->early.steps ||
           (has_steps && has_their_work) || self->records >= RECORD_LIMIT ||
           self->count >= BEAT_LIMIT || self->launches >= LAUNCH_LIMIT;
}

bool gprof_survey_take(gprof_survey *self, const gprof_record *const *records, size_t count)
{
    for (size_t i = 0; i < count && !has_seen_enough(self); i++) {
        const gprof_record *record = records[i];
        const uint64_t launches = self->launches;
        self->records++;
        self->pid = record->pid;
        add_beat(self, record);
        self->has_ended = record->kind == GPROF_RECORD_END;
        self->is_closed = self->has_ended && record->end.closed;
        self->is_planned =
            record->kind == GPROF_RECORD_NOTE && strcmp(record->name, GPROF_NOTE_START_UP) == 0;
        if (self->launches == EARLY_LAUNCHES && launches != self->launches && !self->is_marked) {
            const gprof_pattern found = find_pattern(self);
            self->early = found.is_sure && found.steps >= EARLY_STEPS ? found : self->early;
        }
    }
    return !has_seen_enough(self);
}

/* Gives the beats their steps, as the records will get them, and adds a beat for each step. */
static void cut_beats(gprof_survey *self, const gprof_rule *rule)
{
    gprof_cutter *cutter = XNEW(gprof_cutter);
    gprof_cutter_begin(cutter, rule);
    size_t count = 0;
    for (; count < self->count && cutter->ended_count <= GPROF_WARM_UP_SAMPLE; count++) {
        gprof_cutter_take(cutter, &self->beats[count]);
    }
    gprof_cutter_settle(cutter, UINT64_MAX);
    self->count = count + cutter->ended_count;
    self->beats = XRESIZEVEC(gprof_beat, self->beats, self->count + 1);
    for (gprof_beat *beat = self->beats; beat < self->beats + count; beat++) {
        beat->step = gprof_cutter_step_at(cutter, beat->tid, beat->ns);
    }
    for (size_t i = 0; i < cutter->ended_count; i++) {
        self->beats[count + i] = cutter->ended[i];
    }
    gprof_cutter_clear(cutter);
    free(cutter);
}

gprof_plan gprof_survey_finish(gprof_survey *self)
{
    gprof_plan plan = {0};
    if (!self->is_marked && !self->is_planned) {
        const gprof_pattern found = self->early.steps ? self->early : find_pattern(self);
        plan.infers = found.steps != 0;
        plan.rule = found.rule;
    }
    if (plan.infers) {
        cut_beats(self, &plan.rule);
    }
    if (plan.infers || (self->steps && !self->is_planned)) {
        const bool lacks_launches =
            !self->has_ended && self->launches != 0 && !(plan.infers && plan.rule.by_range);
        gprof_beats_sort(self->beats, self->count);
        plan.start_up = gprof_find_start_up(
            self->beats, self->count, lacks_launches ? self->launched_ns : UINT64_MAX, plan.infers);
        if (plan.start_up.end_ns == 0 && lacks_launches) {
            plan.start_up = gprof_find_start_up(self->beats, self->count, UINT64_MAX, plan.infers);
        }
    }
    gprof_table_clear(&self->kinds);
    free(self->beats);
    free(self);
    return plan;
}
