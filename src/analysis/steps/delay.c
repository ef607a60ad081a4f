#include "analysis/steps/delay.h"

#include "analysis/steps/cutter.h"
#include "reader/fields.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

/* Each of two halves holds so many records, or so many bytes of their texts. */
#define HELD_LIMIT 32768
#define TEXT_LIMIT (8 * GPROF_MIB)

#define BEAT_LIMIT (3 * HELD_LIMIT)
#define BATCH 256

#define K GPROF_KIND_BIT
#define STEPLESS (K(THREAD) | K(SWITCH) | K(NOTE) | K(LOSS) | K(DEVICE) | K(LEAK) | K(FAULT))

typedef struct half {
    gprof_record *records[HELD_LIMIT];
    size_t count;
    size_t text_bytes;
    uint64_t earliest_ns; /* at which their work was submitted */
} half;

struct gprof_delay {
    const gprof_sink *sink;
    gprof_cutter cutter;
    gprof_name_hashes hashes;
    half halves[2];
    half *older;
    half *newer;

    gprof_beat *beats; /* that the cutter has not had yet */
    size_t beat_count;
    uint32_t arrivals;
    uint64_t latest_ns; /* of a launch */
    uint64_t safe_ns;   /* the same, a while ago: earlier launches have come by now */
    uint64_t cut_ns;    /* the cutter has got this far */
    uint64_t forget_ns; /* steps before this are let go at the next turn */
    uint64_t late;

    const gprof_record *batch[BATCH];
    size_t batch_count;
    gprof_record steps[BATCH];
    size_t steps_passed; /* of the cutter's ended ones */
    uint32_t pid;
    const gprof_tables *tables;
};

gprof_delay *gprof_delay_create(const gprof_rule *rule, const gprof_record *process,
                                const gprof_sink *sink)
{
    gprof_delay *self = XCNEW(gprof_delay);
    self->sink = sink;
    gprof_cutter_begin(&self->cutter, rule);
    self->older = &self->halves[0];
    self->newer = &self->halves[1];
    self->newer->earliest_ns = UINT64_MAX;
    self->beats = XNEWVEC(gprof_beat, BEAT_LIMIT);
    self->pid = process->pid;
    self->tables = process->tables;
    return self;
}

static int by_end(const void *left, const void *right)
{
    const gprof_beat *a = left;
    const gprof_beat *b = right;
    return a->end_ns != b->end_ns ? (a->end_ns > b->end_ns) - (a->end_ns < b->end_ns)
                                  : (a->step > b->step) - (a->step < b->step);
}

static void cut_until(gprof_delay *self, uint64_t ns)
{
    gprof_beats_sort(self->beats, self->beat_count);
    size_t taken = 0;
    for (; taken < self->beat_count &&
           (self->beats[taken].ns <= ns || self->beat_count - taken > BEAT_LIMIT - HELD_LIMIT);
         taken++) {
        const gprof_beat *beat = &self->beats[taken];
        const bool is_late = beat->ns < self->cut_ns && !self->cutter.rule.by_range;
        self->late += is_late && beat->sort == GPROF_BEAT_LAUNCH;
        if (!is_late) {
            gprof_cutter_take(&self->cutter, beat);
            self->cut_ns = beat->ns;
        }
    }
    self->beat_count -= taken;
    memmove(self->beats, self->beats + taken, self->beat_count * sizeof *self->beats);
}

static void flush(gprof_delay *self)
{
    if (self->batch_count) {
        self->sink->write(self->batch, self->batch_count, self->sink->user);
        self->batch_count = 0;
    }
}

static void pass(gprof_delay *self, const gprof_record *record)
{
    self->batch[self->batch_count++] = record;
    if (self->batch_count == BATCH) {
        flush(self);
    }
}

GPROF_INLINE bool has_step_before(const gprof_delay *self, uint64_t ns)
{
    return self->steps_passed < self->cutter.ended_count &&
           self->cutter.ended[self->steps_passed].end_ns < ns;
}

static void pass_steps_before(gprof_delay *self, uint64_t ns)
{
    const gprof_cutter *cutter = &self->cutter;
    while (has_step_before(self, ns)) {
        const gprof_beat *step = &cutter->ended[self->steps_passed++];
        gprof_record *record = &self->steps[self->batch_count];
        *record = (gprof_record){
            .size = sizeof *record,
            .kind = GPROF_RECORD_STEP,
            .flags = step->is_partial ? GPROF_FLAG_CUT : 0,
            .pid = self->pid,
            .tid = step->tid,
            .start_ns = step->ns,
            .end_ns = step->end_ns,
            .step = step->step,
            .name = "step",
            .tables = self->tables,
            .range.gap_ns = step->amount,
        };
        pass(self, record);
    }
}

static void release(gprof_delay *self, half *held)
{
    gprof_cutter *cutter = &self->cutter;
    if (cutter->rule.by_thread && cutter->ended_count) {
        qsort(cutter->ended, cutter->ended_count, sizeof *cutter->ended, by_end);
    }
    for (size_t i = 0; i < held->count; i++) {
        gprof_record *record = held->records[i];
        if (!gprof_kind_set_has(STEPLESS, record->kind)) {
            const uint64_t ns = gprof_host_ns(record);
            record->step = record->kind == GPROF_RECORD_RANGE
                               ? gprof_cutter_step_of_range(cutter, record->tid, ns, record->end_ns)
                               : gprof_cutter_step_at(cutter, record->tid, ns);
            if (GPROF_UNLIKELY(has_step_before(self, ns + 1))) {
                pass_steps_before(self, ns + 1);
            }
        }
        pass(self, record);
    }
    flush(self);
    held->count = 0;
    held->text_bytes = 0;
    held->earliest_ns = UINT64_MAX;
    if (self->steps_passed) {
        cutter->ended_count -= self->steps_passed;
        memmove(cutter->ended, cutter->ended + self->steps_passed,
                cutter->ended_count * sizeof *cutter->ended);
        self->steps_passed = 0;
    }
}

static void turn(gprof_delay *self)
{
    cut_until(self, self->safe_ns);
    const uint64_t needed_ns = GPROF_MIN(self->cut_ns, self->newer->earliest_ns);
    gprof_cutter_settle(&self->cutter, needed_ns);
    release(self, self->older);
    gprof_cutter_forget(&self->cutter, self->forget_ns);
    self->forget_ns = needed_ns;
    half *emptied = self->older;
    self->older = self->newer;
    self->newer = emptied;
}

GPROF_INLINE bool is_work(const gprof_rule *rule, const gprof_record *record)
{
    return gprof_kind_set_has(K(KERNEL) | K(COPY) | K(COMMAND) | K(STALL) | K(API), record->kind) ||
           (rule->by_range && record->kind == GPROF_RECORD_RANGE &&
            record->range.depth >= rule->depth);
}

GPROF_INLINE void hold(gprof_delay *self, gprof_record *record)
{
    const gprof_rule *rule = &self->cutter.rule;
    gprof_beat *beat = &self->beats[self->beat_count];
    if ((record->kind != GPROF_RECORD_RANGE || rule->by_range) &&
        gprof_beat_of(&self->hashes, record, beat) &&
        (beat->sort == GPROF_BEAT_BREAK || gprof_rule_heeds(rule, beat))) {
        beat->order = self->arrivals++;
        self->beat_count++;
        self->latest_ns =
            gprof_rule_counts(rule, beat) ? GPROF_MAX(self->latest_ns, beat->ns) : self->latest_ns;
    }
    half *held = self->newer;
    held->records[held->count++] = record;
    if (is_work(rule, record)) {
        held->earliest_ns = GPROF_MIN(held->earliest_ns, gprof_host_ns(record));
    }
    if (held->count <= HELD_LIMIT / 2) {
        self->safe_ns = self->latest_ns;
    }
}

size_t gprof_delay_take(gprof_delay *self, gprof_record *const *records, size_t count,
                        size_t text_bytes)
{
    self->newer->text_bytes += text_bytes;
    size_t at = 0;
    while (at < count && records[at]->kind != GPROF_RECORD_END &&
           records[at]->step == GPROF_NO_STEP) {
        hold(self, records[at++]);
        if (self->newer->count == HELD_LIMIT || self->newer->text_bytes >= TEXT_LIMIT) {
            turn(self);
        }
    }
    return at;
}

size_t gprof_delay_held(const gprof_delay *self)
{
    return self->older->count + self->newer->count;
}

uint64_t gprof_delay_finish(gprof_delay *self)
{
    cut_until(self, UINT64_MAX);
    gprof_cutter_settle(&self->cutter, UINT64_MAX);
    release(self, self->older);
    release(self, self->newer);
    pass_steps_before(self, UINT64_MAX);
    flush(self);

    const uint64_t late = self->late;
    free(self->beats);
    gprof_cutter_clear(&self->cutter);
    free(self);
    return late;
}
