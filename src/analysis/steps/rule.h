/* Where one inferred step ends and the next begins.
 *
 * A program is seen as a row of launches or, if it has none, of ranges. Between each two lies a
 * joint: whatever the host waited for, read back and uploaded there. A rule picks some joints. */
#ifndef GPROF_ANALYSIS_STEPS_RULE_H
#define GPROF_ANALYSIS_STEPS_RULE_H

#include "analysis/steps/tuners.h"

#define GPROF_JOINT_UPLOADS 0x1u
#define GPROF_JOINT_WAITS 0x2u
#define GPROF_JOINT_READS 0x4u

typedef struct gprof_joint {
    uint32_t flags;
    uint64_t edge_ns;   /* where a step would end: after its results, and before new input */
    uint64_t resume_ns; /* the first upload after that, or 0 */
} gprof_joint;

/* What a rule looks at in a joint. */
typedef enum gprof_rule_form {
    GPROF_RULE_UPLOAD, /* these three take any joint that has one */
    GPROF_RULE_WAIT,
    GPROF_RULE_READ,
    GPROF_RULE_AFTER, /* the launch before it */
    GPROF_RULE_AFTER_AND_JOINT,
    GPROF_RULE_BEFORE, /* the launch after it */
    GPROF_RULE_BETWEEN,
    GPROF_RULE_FORMS
} gprof_rule_form;

typedef struct gprof_rule {
    gprof_rule_form form;
    uint64_t key;
    bool by_path;   /* launches are told apart by their ranges too */
    bool by_thread; /* each thread has steps of its own */
    bool by_range;  /* the row is of the ranges at `depth` */
    uint8_t depth;
    uint32_t tid;      /* if not 0, the row is this thread's alone */
    bool has_gaps;     /* the host rests between steps, so one begins only with its first work */
    uint64_t pause_ns; /* how long the host usually takes to get to a step's first work */
    uint64_t pace_ns;  /* a usual step */
    uint64_t length;   /* the launches of a usual step */
    bool ends_whole;   /* the trace's last launches are a step's last */
    uint64_t from_ns;
    uint64_t until_ns;
    gprof_tuners tuners; /* whose work is no part of the row */
} gprof_rule;

GPROF_INLINE bool gprof_rule_is_general(gprof_rule_form form)
{
    return form <= GPROF_RULE_READ;
}

/* Whether only the next step shows that one has ended. */
GPROF_INLINE bool gprof_rule_needs_next(gprof_rule_form form)
{
    return form >= GPROF_RULE_BEFORE || form == GPROF_RULE_UPLOAD;
}

/* Whether the beat is one of the row's launches or ranges. */
GPROF_INLINE bool gprof_rule_counts(const gprof_rule *rule, const gprof_beat *beat)
{
    return rule->by_range ? beat->sort == GPROF_BEAT_RANGE && beat->depth == rule->depth
                          : beat->sort == GPROF_BEAT_LAUNCH;
}

GPROF_INLINE bool gprof_rule_ignores(const gprof_rule *rule, const gprof_beat *beat)
{
    return GPROF_UNLIKELY(rule->tuners.count != 0) && gprof_tuners_have(&rule->tuners, beat->tid);
}

/* Whether the beat bears on the row at all. */
GPROF_INLINE bool gprof_rule_heeds(const gprof_rule *rule, const gprof_beat *beat)
{
    const bool is_in_joint = !rule->by_range && beat->sort >= GPROF_BEAT_UPLOAD &&
                             beat->sort <= GPROF_BEAT_TRANSFER_WAIT;
    return (rule->tid == 0 || rule->tid == beat->tid) &&
           (is_in_joint || gprof_rule_counts(rule, beat)) && !gprof_rule_ignores(rule, beat);
}

GPROF_INLINE uint32_t gprof_rule_symbol(const gprof_rule *rule, const gprof_beat *beat)
{
    return beat->name + (rule->by_path ? beat->path * 0x9e3779b1u : 0);
}

/* A joint is picked if this equals the rule's key, which is 1 for the general forms. */
GPROF_INLINE uint64_t gprof_rule_key(gprof_rule_form form, uint32_t before, uint32_t flags,
                                     uint32_t after)
{
    switch (form) {
    case GPROF_RULE_AFTER:
        return before;
    case GPROF_RULE_AFTER_AND_JOINT:
        return (uint64_t)before << 32 | (flags != 0);
    case GPROF_RULE_BEFORE:
        return after;
    case GPROF_RULE_BETWEEN:
        return (uint64_t)before << 32 | after;
    default:
        return flags >> form & 1;
    }
}

/* The joint that follows a launch or range. */
GPROF_INLINE gprof_joint gprof_joint_after(const gprof_beat *beat)
{
    const uint64_t end_ns = beat->sort == GPROF_BEAT_RANGE ? beat->end_ns : 0;
    return (gprof_joint){.edge_ns = GPROF_MAX(end_ns, beat->ns + 1)};
}

GPROF_INLINE void gprof_joint_add(gprof_joint *joint, const gprof_beat *beat)
{
    if (beat->sort == GPROF_BEAT_UPLOAD) {
        joint->flags |= GPROF_JOINT_UPLOADS;
        joint->resume_ns = joint->resume_ns ? joint->resume_ns : beat->ns;
    } else if (beat->sort == GPROF_BEAT_READ) {
        *joint = (gprof_joint){joint->flags | GPROF_JOINT_READS, beat->ns + 1, 0};
    } else {
        /* A wait that follows an upload is the next step's. */
        const bool is_for_upload = joint->resume_ns != 0;
        joint->flags |= is_for_upload && beat->sort != GPROF_BEAT_WAIT ? 0 : GPROF_JOINT_WAITS;
        joint->edge_ns = is_for_upload ? joint->edge_ns : beat->ns + 1;
    }
}

#endif
