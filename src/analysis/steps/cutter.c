#include "analysis/steps/cutter.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

/* A step so many times the usual length means that the rule no longer fits the program. */
#define LOST_FACTOR 64

typedef struct stretch {
    uint64_t start_ns;
    uint64_t end_ns; /* of an open step: as far as it is known to reach */
    uint64_t number;
} stretch;

typedef struct lane {
    gprof_row row;
    gprof_joint joint;
    uint32_t symbol; /* of the last launch */
    uint32_t tid;    /* of the open step's first */
    bool is_open;
    bool is_partial;
    uint64_t length;
    uint64_t gap_ns;
    uint64_t last_end_ns;
    stretch *steps;
    size_t count;
    size_t capacity;
    size_t hint;
} lane;

void gprof_cutter_begin(gprof_cutter *self, const gprof_rule *rule)
{
    *self = (gprof_cutter){.rule = *rule, .lanes = GPROF_TABLE(lane, SIZE_MAX)};
}

void gprof_cutter_clear(gprof_cutter *self)
{
    GPROF_TABLE_EACH (lane, each, &self->lanes) {
        free(each->steps);
    }
    gprof_table_clear(&self->lanes);
    free(self->ended);
    self->ended = NULL;
}

static void end_step(gprof_cutter *self, lane *own)
{
    const stretch *step = &own->steps[own->count - 1];
    if (self->ended_count == self->ended_capacity) {
        self->ended_capacity = 2 * self->ended_capacity + 64;
        self->ended = XRESIZEVEC(gprof_beat, self->ended, self->ended_capacity);
    }
    const bool is_lost =
        !gprof_rule_is_general(self->rule.form) && own->length > LOST_FACTOR * self->rule.length;
    self->ended[self->ended_count++] = (gprof_beat){
        .sort = GPROF_BEAT_STEP,
        .ns = step->start_ns,
        .end_ns = step->end_ns,
        .step = step->number,
        .amount = own->gap_ns,
        .tid = own->tid,
        .is_partial = own->is_partial || is_lost,
    };
    own->is_open = false;
    own->last_end_ns = step->end_ns;
}

/* A pause that is longer than usual by a whole step, as before a new request, lies between steps.
 */
static uint64_t start_of(const gprof_rule *rule, uint64_t last_end_ns, uint64_t resume_ns)
{
    if (last_end_ns == 0 || rule->has_gaps) {
        return resume_ns;
    }
    const uint64_t pause_ns = resume_ns - GPROF_MIN(last_end_ns, resume_ns);
    return pause_ns > rule->pause_ns + rule->pace_ns ? resume_ns - rule->pause_ns : last_end_ns;
}

static void begin_step(gprof_cutter *self, lane *own, const gprof_beat *beat)
{
    if (own->count == own->capacity) {
        own->capacity = 2 * own->capacity + 1;
        own->steps = XRESIZEVEC(stretch, own->steps, own->capacity);
    }
    const uint64_t last_ns = own->last_end_ns;
    const uint64_t resume_ns = last_ns && own->joint.resume_ns ? own->joint.resume_ns : beat->ns;
    const uint64_t start_ns = start_of(&self->rule, last_ns, resume_ns);
    own->steps[own->count++] = (stretch){start_ns, start_ns, self->next_number++};
    own->is_partial = last_ns && self->break_ns >= last_ns;
    own->gap_ns = last_ns && !own->is_partial ? start_ns - GPROF_MIN(last_ns, start_ns) : 0;
    own->tid = beat->tid;
    own->is_open = true;
    own->length = 0;
}

static void take_launch(gprof_cutter *self, lane *own, const gprof_beat *beat)
{
    const gprof_rule *rule = &self->rule;
    const uint32_t symbol = gprof_rule_symbol(rule, beat);
    const bool is_past = beat->ns >= rule->until_ns;
    if (own->is_open && (is_past || gprof_rule_key(rule->form, own->symbol, own->joint.flags,
                                                   symbol) == rule->key)) {
        end_step(self, own);
    }
    if (!own->is_open && !is_past && beat->ns >= rule->from_ns) {
        begin_step(self, own, beat);
    }
    own->joint = gprof_joint_after(beat);
    own->symbol = symbol;
    own->length++;
    own->is_partial |= rule->by_range && beat->is_partial;
}

/* A step has had its results, and the host then rests for longer than a step. What it waits for or
 * reads after that, as in its clean-up, is no part of that step. */
static bool is_an_afterthought(const gprof_rule *rule, const lane *own, const gprof_beat *beat)
{
    const uint32_t repeated = beat->sort == GPROF_BEAT_UPLOAD ? 0
                              : beat->sort == GPROF_BEAT_READ
                                  ? GPROF_JOINT_READS
                                  : GPROF_JOINT_READS | GPROF_JOINT_WAITS;
    if (!own->is_open || !(own->joint.flags & repeated)) {
        return false;
    }
    const stretch *step = &own->steps[own->count - 1];
    const uint64_t begin_ns = beat->ns - beat->amount;
    return begin_ns > step->end_ns &&
           begin_ns - step->end_ns > GPROF_MAX(rule->pace_ns, step->end_ns - step->start_ns);
}

GPROF_INLINE lane *shared_lane(gprof_cutter *self)
{
    if (GPROF_UNLIKELY(!self->shared_lane)) {
        self->shared_lane = gprof_table_by_key(&self->lanes, 0, 0, 0);
    }
    return self->shared_lane;
}

void gprof_cutter_take(gprof_cutter *self, const gprof_beat *beat)
{
    if (beat->sort == GPROF_BEAT_BREAK) {
        self->break_ns = beat->ns;
    }
    if (!gprof_rule_heeds(&self->rule, beat)) {
        return;
    }
    lane *own = self->rule.by_thread ? gprof_table_by_key(&self->lanes, beat->tid, 0, 0)
                                     : shared_lane(self);
    if (gprof_rule_counts(&self->rule, beat)) {
        take_launch(self, own, beat);
    } else {
        const uint64_t edge_ns = own->joint.edge_ns;
        const bool keeps_edge = is_an_afterthought(&self->rule, own, beat);
        gprof_joint_add(&own->joint, beat);
        own->joint.edge_ns = keeps_edge ? edge_ns : own->joint.edge_ns;
    }
    stretch *step = own->is_open ? &own->steps[own->count - 1] : NULL;
    if (step && own->joint.edge_ns > step->end_ns) {
        step->end_ns = own->joint.edge_ns;
        own->is_partial |= self->break_ns > step->start_ns;
    }
}

static bool looks_whole(const gprof_rule *rule, const lane *own, bool is_last)
{
    if (rule->form < GPROF_RULE_BEFORE &&
        gprof_rule_key(rule->form, own->symbol, own->joint.flags, 0) == rule->key) {
        return true;
    }
    if (is_last && rule->ends_whole && own->joint.flags & GPROF_JOINT_READS) {
        return true;
    }
    return (gprof_rule_needs_next(rule->form) || is_last) && own->length >= rule->length;
}

void gprof_cutter_settle(gprof_cutter *self, uint64_t ns)
{
    const bool is_last = ns == UINT64_MAX;
    GPROF_TABLE_EACH (lane, each, &self->lanes) {
        if (!each->is_open || each->steps[each->count - 1].end_ns >= ns) {
            continue;
        }
        if (looks_whole(&self->rule, each, is_last)) {
            end_step(self, each);
        } else if (is_last) {
            each->is_open = false;
            each->count--;
        }
    }
}

void gprof_cutter_forget(gprof_cutter *self, uint64_t ns)
{
    GPROF_TABLE_EACH (lane, each, &self->lanes) {
        size_t old = 0;
        while (old < each->count && each->steps[old].end_ns < ns) {
            old++;
        }
        /* A thread that ended in the middle of a step would otherwise be kept for ever. */
        if (self->rule.by_thread && old == each->count) {
            free(each->steps);
            gprof_table_remove(&self->lanes, each);
        } else if (old > each->is_open) {
            old = GPROF_MIN(old, each->count - each->is_open);
            each->count -= old;
            memmove(each->steps, each->steps + old, each->count * sizeof *each->steps);
        }
    }
}

GPROF_INLINE lane *lane_of(gprof_cutter *self, uint32_t tid)
{
    return self->rule.by_thread ? gprof_table_find(&self->lanes, tid, 0, 0) : shared_lane(self);
}

/* It leaves the lane's hint at the step that it finds. */
GPROF_INLINE uint64_t step_at(lane *own, uint64_t ns)
{
    if (!own || own->count == 0) {
        return GPROF_NO_STEP;
    }
    const stretch *steps = own->steps;
    size_t at = GPROF_MIN(own->hint, own->count - 1);
    if (GPROF_UNLIKELY(ns < steps[at].start_ns || ns >= steps[at].end_ns)) {
        at = 0;
        for (size_t end = own->count; end - at > 1;) {
            const size_t middle = at + (end - at) / 2;
            *(steps[middle].start_ns <= ns ? &at : &end) = middle;
        }
    }
    own->hint = at;
    return ns >= steps[at].start_ns && ns < steps[at].end_ns ? steps[at].number : GPROF_NO_STEP;
}

uint64_t gprof_cutter_step_at(gprof_cutter *self, uint32_t tid, uint64_t ns)
{
    return step_at(lane_of(self, tid), ns);
}

uint64_t gprof_cutter_step_of_range(gprof_cutter *self, uint32_t tid, uint64_t start_ns,
                                    uint64_t end_ns)
{
    lane *own = lane_of(self, tid);
    const uint64_t step = step_at(own, start_ns);
    if (step == GPROF_NO_STEP || step_at(own, start_ns + (end_ns - start_ns) / 2) != step) {
        return GPROF_NO_STEP;
    }
    const size_t next = own->hint + 1;
    const bool holds_next = next + own->is_open < own->count && own->steps[next].end_ns <= end_ns;
    return holds_next ? GPROF_NO_STEP : step;
}
