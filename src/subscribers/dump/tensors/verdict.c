/* gprof sees a launch's buffers before and after, but never which elements it read. So it convicts
 * only where no input can explain the bad values, acquits only where they lie as a carrier would
 * leave them, and otherwise names a suspect. */
#include "subscribers/dump/tensors/verdict.h"

#include "core/record/note.h"
#include "subscribers/dump/tensors/coverage.h"
#include "subscribers/dump/tensors/masks.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAN_BIT = GPROF_FOUND_NAN,
    MINUS_BIT = GPROF_FOUND_MINUS_INF,
    EVERY_KIND = NAN_BIT | GPROF_FOUND_PLUS_INF | MINUS_BIT
};
_Static_assert(NAN_BIT == 1 << GPROF_BAD_NAN && MINUS_BIT == 1 << GPROF_BAD_NEGATIVE,
               "records hold the scan's bits");

/* How the bad values of an output lie against those of an input. */
typedef enum fit {
    FIT_UNKNOWN, /* their sizes differ */
    FIT_APART,
    FIT_PARTLY,
    FIT_WITHIN, /* each lies where the input had one */
    FIT_EXACT   /* and the launch wrote nothing finite where the input had one */
} fit;

/* A buffer with bad values that the launch may have read. */
typedef struct source {
    const gprof_operand *operand;
    const void *data;
    gprof_bad_values bad;
    unsigned kinds;
    gprof_taint taint;
    fit fit;
} source;

static _Atomic uint64_t chains;

void gprof_verdicts_reset(void)
{
    gprof_taint_clear();
    gprof_masks_forget();
}

static gprof_bad_values scan(const gprof_operand *operand, const void *data, const void *other)
{
    return gprof_scan(operand->layout.dtype, data, other, operand->layout.count);
}

static unsigned kind_at(const gprof_operand *operand, const void *data, uint64_t index)
{
    return gprof_bad_kind_at(operand->layout.dtype, data, index);
}

static bool changed_at(const gprof_operand *operand, uint64_t index)
{
    const gprof_dtype dtype = operand->layout.dtype;
    return !operand->before || gprof_element_bits(dtype, operand->before, index) !=
                                   gprof_element_bits(dtype, operand->after, index);
}

/* Beside a NaN or +inf, a -inf may be a mask that is passing through. */
static unsigned gravest_kinds(unsigned kinds)
{
    return kinds == MINUS_BIT ? kinds : kinds & ~(unsigned)MINUS_BIT;
}

static bool overlap(const gprof_operand *a, const gprof_operand *b)
{
    return a->extent.allocation == b->extent.allocation && a->extent.begin < b->extent.end &&
           b->extent.begin < a->extent.end;
}

static bool has_other_floats(const gprof_launch *launch, const gprof_operand *operand)
{
    for (size_t i = 0; i < launch->operand_count; i++) {
        const gprof_operand *other = &launch->operands[i];
        if (gprof_operand_is_checked(other) && !overlap(other, operand)) {
            return true;
        }
    }
    return false;
}

/* Kernels seldom declare which buffers they only write. One is taken for an output that held
 * leftovers if the launch had other floats to work from, and replaced more bad values by finite
 * ones than it can have moved elsewhere. */
static bool was_overwritten(const gprof_launch *launch, const source *from)
{
    const gprof_operand *operand = from->operand;
    if (!operand->changed || !operand->before || !has_other_floats(launch, operand)) {
        return false;
    }
    int64_t balance = 0;
    for (uint64_t index = 0; index < operand->layout.count; index++) {
        const unsigned before = kind_at(operand, operand->before, index);
        const unsigned after = kind_at(operand, operand->after, index);
        balance += ((before & from->kinds) && !after) - (!before && (after & from->kinds));
    }
    return balance > 0;
}

/* `sought` are the kinds to be explained: a -inf is looked for even beside graver values. */
static bool find_source(const gprof_launch *launch, const gprof_operand *operand, unsigned sought,
                        source *from)
{
    if (!gprof_operand_is_checked(operand)) {
        return false;
    }
    *from = (source){.operand = operand, .taint = gprof_taint_find(&operand->extent)};
    /* An op's later kernels may read the output that its first one wrote. */
    const bool is_of_this_op = from->taint.range != 0 && from->taint.range == launch->range;
    if ((operand->role == GPROF_TENSOR_OUTPUT && !is_of_this_op) ||
        (!operand->before && from->taint.grade == GPROF_TAINT_NONE)) {
        return false;
    }
    from->data = operand->before ? operand->before : operand->after;
    from->bad = scan(operand, from->data, NULL);
    const unsigned kinds = gprof_bad_kinds(&from->bad);
    const unsigned focus = sought == MINUS_BIT && kinds & MINUS_BIT ? sought : gravest_kinds(kinds);
    /* Bad values of another kind than were left there have come from somewhere else since. */
    if (operand->before && !(focus & from->taint.kinds)) {
        from->taint = (gprof_taint){0};
    }
    from->kinds = from->taint.grade == GPROF_TAINT_FAULT ? kinds : focus;
    return kinds != 0 && !was_overwritten(launch, from);
}

static fit fit_of(const source *from, const gprof_judgement *about)
{
    const gprof_operand *output = about->output;
    if (from->operand->layout.count != output->layout.count) {
        return FIT_UNKNOWN;
    }
    uint64_t shared = 0;
    bool has_dropped = false;
    for (uint64_t index = 0; index < output->layout.count; index++) {
        if (kind_at(from->operand, from->data, index) & from->kinds && changed_at(output, index)) {
            const unsigned written = kind_at(output, output->after, index);
            shared += (written & about->kinds) != 0;
            has_dropped |= written == 0;
        }
    }
    if (shared < gprof_bad_count(&about->bad, about->kinds)) {
        return shared ? FIT_PARTLY : FIT_APART;
    }
    return has_dropped ? FIT_WITHIN : FIT_EXACT;
}

/* Whether the bad values fill the end of the buffer, and only that, as padding does. */
static bool is_tail(const source *from)
{
    const uint64_t first = gprof_bad_first(&from->bad, from->kinds);
    return first > 0 &&
           first + gprof_bad_count(&from->bad, from->kinds) == from->operand->layout.count;
}

/* An infinity can turn into anything. A NaN stays one, or leaves a maximum at its starting -inf. */
static unsigned explained_by(const source *from)
{
    if (from->taint.grade == GPROF_TAINT_MASK) {
        return MINUS_BIT;
    }
    return from->kinds == NAN_BIT ? NAN_BIT | MINUS_BIT : EVERY_KIND;
}

static bool is_mask(const source *from)
{
    return from->kinds == MINUS_BIT && from->taint.grade <= GPROF_TAINT_MASK;
}

static bool is_carried(const source *from, const gprof_judgement *about)
{
    if (about->kinds & ~explained_by(from) || from->fit == FIT_APART) {
        return false;
    }
    if (is_mask(from) || from->taint.grade == GPROF_TAINT_MAYBE_MASK) {
        return about->kinds == MINUS_BIT && from->fit != FIT_PARTLY;
    }
    if (from->taint.grade == GPROF_TAINT_FAULT) {
        return from->fit != FIT_UNKNOWN || !is_tail(from);
    }
    if (from->taint.grade == GPROF_TAINT_DOUBTFUL) {
        return from->fit == FIT_EXACT ||
               gprof_bad_count(&from->bad, EVERY_KIND) == from->operand->layout.count;
    }
    /* A launch that passes on the leftovers in its own output is the one to look at. */
    return from->fit == FIT_EXACT && !overlap(from->operand, about->output);
}

/* What the inputs have to say of one output. */
typedef struct evidence {
    unsigned explained;
    bool has_mask;
    source carrier; /* the gravest that it evidently passed on */
    source doubt;   /* the gravest that it may have */
} evidence;

static void keep_graver(source *kept, const source *from)
{
    if (!kept->operand || (is_mask(kept) && !is_mask(from)) ||
        (!is_mask(from) && from->taint.grade > kept->taint.grade)) {
        *kept = *from;
    }
}

static evidence gather(const gprof_launch *launch, const gprof_judgement *about)
{
    evidence found = {0};
    for (size_t i = 0; i < launch->operand_count; i++) {
        source from = {0};
        if (!find_source(launch, &launch->operands[i], about->kinds, &from)) {
            continue;
        }
        found.has_mask |= is_mask(&from);
        if (about->kinds & explained_by(&from)) {
            from.fit = fit_of(&from, about);
            found.explained |= explained_by(&from);
            keep_graver(is_carried(&from, about) ? &found.carrier : &found.doubt, &from);
        }
    }
    return found;
}

static GPROF_PRINTF(4, 5) void decide(gprof_judgement *about, gprof_verdict verdict,
                                      gprof_taint_grade grade, const char *format, ...)
{
    about->verdict = verdict;
    about->taint.grade = grade;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(about->evidence, sizeof about->evidence, format, arguments);
    va_end(arguments);
}

static void acquit(gprof_judgement *about, const source *from)
{
    const char *name = from->operand->name;
    about->taint = from->taint;
    if (is_mask(from)) {
        decide(about, GPROF_VERDICT_MASK, from->taint.grade, "it passed on the -inf in %s", name);
    } else if (from->taint.grade == GPROF_TAINT_NONE) {
        about->is_from_outside = true;
        decide(about, GPROF_VERDICT_CARRIED, GPROF_TAINT_DOUBTFUL,
               "it carried on a NaN or Inf from %s that no checked launch made: the host uploaded "
               "it, it was copied there, or its maker was left unchecked",
               name);
    } else {
        decide(about, GPROF_VERDICT_CARRIED, from->taint.grade, "from %s", name);
    }
}

static void judge_minus_inf(const gprof_launch *launch, gprof_judgement *about, const source *from)
{
    const char *declared = gprof_mask_declared(launch, about->output);
    if (declared && from->taint.grade != GPROF_TAINT_FAULT) {
        decide(about, GPROF_VERDICT_MASK, GPROF_TAINT_MASK, "%s", declared);
    } else if (from->operand) {
        acquit(about, from);
    } else if (gprof_mask_is_learnt(launch->subject.name)) {
        decide(about, GPROF_VERDICT_MASK, GPROF_TAINT_NONE, "its -inf was absorbed before");
    } else {
        decide(about, GPROF_VERDICT_SUSPECT, GPROF_TAINT_MAYBE_MASK,
               "it wrote only -inf, which may be an overflow, or a mask to list in dumps.masks");
    }
}

static void suspect(gprof_judgement *about, const source *from)
{
    /* It begins a chain of its own unless its bad values may well be those of the input, as they
     * are when it transposes a fault. */
    const bool may_be_moved = from->taint.grade == GPROF_TAINT_FAULT && !is_tail(from);
    const bool follows =
        from->kinds == MINUS_BIT ? from->fit >= FIT_WITHIN : from->fit != FIT_APART || may_be_moved;
    if (follows) {
        about->taint = from->taint;
    }
    const bool is_fault = about->taint.grade == GPROF_TAINT_FAULT;
    decide(about, GPROF_VERDICT_SUSPECT, is_fault ? GPROF_TAINT_FAULT : GPROF_TAINT_DOUBTFUL,
           "%s held %s before it ran, %s", from->operand->name,
           from->kinds == MINUS_BIT ? "-inf" : "NaN or Inf",
           from->fit == FIT_APART ? "but in other places" : "which it may or may not have read");
}

static void judge_written(const gprof_launch *launch, gprof_judgement *about)
{
    const unsigned written = gprof_bad_kinds(&about->bad);
    about->kinds = gravest_kinds(written);
    const evidence found = gather(launch, about);
    const gprof_operand *unchecked = gprof_unchecked_input(launch);
    const gprof_argument_info *given = gprof_bad_argument(launch, EVERY_KIND & ~MINUS_BIT);
    if (about->kinds == MINUS_BIT) {
        judge_minus_inf(launch, about, &found.carrier);
    } else if (launch->is_uncertain) {
        about->taint = found.carrier.taint;
        decide(about, GPROF_VERDICT_SUSPECT, GPROF_TAINT_FAULT,
               "its command buffer was checked only at its two ends, and other commands in it may "
               "have written the same buffers");
    } else if (found.carrier.operand) {
        acquit(about, &found.carrier);
    } else if (!(about->kinds & ~found.explained) && found.doubt.operand) {
        suspect(about, &found.doubt);
    } else if (unchecked) {
        decide(about, GPROF_VERDICT_FIRST_SEEN, GPROF_TAINT_FAULT,
               "%s was not checked, and may have held them", unchecked->name);
    } else if (given) {
        decide(about, GPROF_VERDICT_MADE, GPROF_TAINT_FAULT,
               "its buffers held none, but the host gave it a NaN or Inf as the argument %s",
               given->name);
    } else {
        decide(about, GPROF_VERDICT_MADE, GPROF_TAINT_FAULT, "nothing in its inputs explains them");
    }
    /* An overflow goes both ways, so its -inf count too, unless they can be a mask's. */
    if (written & MINUS_BIT && !found.has_mask && !gprof_mask_declared(launch, about->output)) {
        about->kinds = written;
    }
}

static uint64_t work_items(const gprof_launch *launch)
{
    const gprof_launch_shape *shape = &launch->subject.shape;
    uint64_t items = shape->dimensions > 0;
    for (uint64_t axis = 0; axis < GPROF_MIN(shape->dimensions, 3); axis++) {
        items *= shape->global[axis];
    }
    return items;
}

static bool changed_anything(const gprof_launch *launch)
{
    for (size_t i = 0; i < launch->operand_count; i++) {
        if (launch->operands[i].changed) {
            return true;
        }
    }
    return false;
}

/* Counts the bad values that the launch may have read and written back, as 0 x NaN does with the
 * same bits: those among the values that it changed, and as far beyond as it had work-items to
 * spare. */
static gprof_bad_values bad_within_reach(const gprof_launch *launch, const gprof_operand *operand,
                                         const gprof_bad_values *all)
{
    const uint64_t count = operand->layout.count;
    if (!operand->changed) {
        const bool is_all_nan = all->count[GPROF_BAD_NAN] == count;
        return is_all_nan && !changed_anything(launch) ? *all : (gprof_bad_values){0};
    }
    uint64_t begin = count;
    uint64_t end = 0;
    uint64_t changes = 0;
    for (uint64_t index = 0; index < count; index++) {
        if (changed_at(operand, index)) {
            begin = GPROF_MIN(begin, index);
            end = index + 1;
            changes++;
        }
    }
    const uint64_t items = GPROF_MAX(GPROF_MIN(work_items(launch), count), changes);
    begin -= GPROF_MIN(begin, items - changes);
    end = GPROF_MIN(count, end + items - changes);
    const size_t skipped = begin * gprof_dtypes[operand->layout.dtype].bytes;
    gprof_bad_values near = gprof_scan(
        operand->layout.dtype, (const uint8_t *)operand->after + skipped, NULL, end - begin);
    for (unsigned kind = 0; kind < GPROF_BAD_KINDS; kind++) {
        near.first[kind] += begin;
    }
    return near;
}

/* A launch may have carried a fault into a place that held the same bits already. */
static bool acquit_left(const gprof_launch *launch, gprof_judgement *about)
{
    const gprof_operand *output = about->output;
    for (size_t i = 0; i < launch->operand_count; i++) {
        const gprof_operand *operand = &launch->operands[i];
        source from = {0};
        bool has_match = false;
        if (!overlap(operand, output) && operand->layout.count == output->layout.count &&
            find_source(launch, operand, about->kinds, &from) &&
            from.taint.grade == GPROF_TAINT_FAULT) {
            for (uint64_t index = 0; !has_match && index < output->layout.count; index++) {
                has_match = kind_at(output, output->after, index) & about->kinds &&
                            kind_at(operand, from.data, index) & from.taint.kinds;
            }
        }
        if (has_match) {
            acquit(about, &from);
            return true;
        }
    }
    return false;
}

static void judge_left(const gprof_launch *launch, const gprof_operand *operand,
                       const gprof_bad_values *all, unsigned kinds, gprof_judgement *about)
{
    const gprof_bad_values near = bad_within_reach(launch, operand, all);
    /* 0 x Inf would have changed the bits. So a +inf is in doubt only where the launch replaced
     * others, and may have written its own over one. */
    const gprof_bad_values replaced =
        operand->before ? scan(operand, operand->before, operand->after) : *all;
    const unsigned doubted =
        kinds & gprof_bad_kinds(&near) & (NAN_BIT | gprof_bad_kinds(&replaced));
    if (doubted != 0) {
        *about =
            (gprof_judgement){.output = operand, .bad = near, .kinds = doubted, .is_left = true};
        if (acquit_left(launch, about)) {
            return;
        }
        decide(about, GPROF_VERDICT_SUSPECT, GPROF_TAINT_DOUBTFUL,
               "they were there before it ran: it may have read its uninitialised output, as in "
               "0 x NaN, or never touched them");
    } else if (operand->changed && kinds & NAN_BIT) {
        gprof_note_info("overflow_left",
                        "%s changed %s, and left NaN in a part that it seems not to have touched",
                        launch->subject.kernel, operand->name);
    }
}

static gprof_judgement judge_output(const gprof_launch *launch, const gprof_operand *operand)
{
    gprof_judgement about = {.verdict = GPROF_VERDICT_CLEAN};
    const gprof_taint old = gprof_taint_find(&operand->extent);
    if (!operand->changed && changed_anything(launch)) {
        return about;
    }
    const gprof_bad_values all = scan(operand, operand->after, NULL);
    if (gprof_bad_kinds(&all) == 0) {
        return about;
    }
    about.bad = scan(operand, operand->after, operand->before);
    if (gprof_bad_kinds(&about.bad) != 0) {
        about.output = operand;
        judge_written(launch, &about);
    }
    const unsigned kept = gprof_bad_kinds(&all) & ~(unsigned)MINUS_BIT;
    const bool keeps_fault = old.grade == GPROF_TAINT_FAULT && kept & old.kinds;
    if (!(about.kinds & kept) && kept & ~old.kinds && !keeps_fault) {
        judge_left(launch, operand, &all, kept & ~old.kinds, &about);
    }
    /* A mask that is applied in place does not make what it left any less grave. */
    if (!(about.kinds & kept) && kept & old.kinds) {
        about.taint =
            (gprof_taint){old.grade, old.kinds | about.kinds, old.chain, old.range, old.kernel};
        return about;
    }
    if (about.verdict <= GPROF_VERDICT_CARRIED && about.taint.chain == 0) {
        about.taint.chain = ++chains;
        about.taint.kernel = launch->subject.name;
    }
    about.taint.kinds = about.kinds | (gprof_bad_kinds(&all) & old.kinds);
    about.taint.range = launch->range;
    return about;
}

/* Once a NaN has filled a model, a launch writes it over the same NaN in a recycled buffer, and so
 * seems to change nothing. Two of its buffers then hold the NaN of one chain. */
static void judge_unchanged(const gprof_launch *launch, gprof_judgement *about)
{
    source first = {0};
    for (size_t i = 0; i < launch->operand_count; i++) {
        const gprof_operand *operand = &launch->operands[i];
        source from = {0};
        if (gprof_taint_find(&operand->extent).grade != GPROF_TAINT_FAULT ||
            !find_source(launch, operand, EVERY_KIND, &from) ||
            from.taint.grade != GPROF_TAINT_FAULT) {
            continue;
        }
        if (!first.operand) {
            first = from;
        } else if (from.taint.chain == first.taint.chain && !overlap(first.operand, operand) &&
                   (first.operand->after || operand->after)) {
            const source *out = first.operand->after ? &first : &from;
            *about = (gprof_judgement){
                .output = out->operand, .bad = out->bad, .kinds = out->kinds, .taint = out->taint};
            decide(about, GPROF_VERDICT_CARRIED, GPROF_TAINT_FAULT,
                   "its buffers held the same bad values before and after");
            return;
        }
    }
}

/* Finds bad values that went into a launch which wrote none. */
static void judge_absorbed(const gprof_launch *launch, gprof_judgement *about)
{
    for (size_t i = 0; i < launch->operand_count; i++) {
        const gprof_operand *operand = &launch->operands[i];
        source from = {0};
        const gprof_taint old = gprof_taint_find(&operand->extent);
        if (old.chain != 0 && find_source(launch, operand, old.kinds, &from) &&
            from.taint.chain != 0) {
            about->taint = from.taint;
            decide(about, GPROF_VERDICT_ABSORBED, from.taint.grade, "from %s", operand->name);
            if (from.taint.grade == GPROF_TAINT_MAYBE_MASK) {
                gprof_mask_learn(from.taint.kernel);
                return;
            }
        }
    }
}

static void forget_if_healed(const gprof_operand *operand)
{
    const gprof_taint old = gprof_taint_find(&operand->extent);
    if (old.grade != GPROF_TAINT_NONE) {
        const gprof_bad_values left =
            scan(operand, operand->after ? operand->after : operand->before, NULL);
        if (!(gprof_bad_kinds(&left) & old.kinds)) {
            gprof_taint_remove(&operand->extent);
        }
    }
}

static bool is_alias_of_earlier(const gprof_launch *launch, const gprof_operand *operand)
{
    for (const gprof_operand *other = launch->operands; other < operand; other++) {
        if (other->after && other->layout.dtype == operand->layout.dtype &&
            memcmp(&other->extent, &operand->extent, sizeof other->extent) == 0) {
            return true;
        }
    }
    return false;
}

gprof_judgement gprof_judge(const gprof_launch *launch)
{
    gprof_judgement gravest = {.verdict = GPROF_VERDICT_CLEAN};
    gprof_operand *const end = launch->operands + launch->operand_count;
    /* Every output is judged by the taints from before the launch, so the new ones wait. */
    gprof_taint *taints = NULL;
    for (const gprof_operand *operand = launch->operands; operand < end; operand++) {
        if (!gprof_operand_is_checked(operand) || !operand->after ||
            is_alias_of_earlier(launch, operand)) {
            continue;
        }
        const gprof_judgement about = judge_output(launch, operand);
        if (about.taint.grade != GPROF_TAINT_NONE &&
            (taints || (taints = calloc(launch->operand_count, sizeof *taints)))) {
            taints[operand - launch->operands] = about.taint;
        }
        if (about.verdict < gravest.verdict) {
            gravest = about;
        }
    }
    if (gravest.verdict == GPROF_VERDICT_CLEAN) {
        (changed_anything(launch) ? judge_absorbed : judge_unchanged)(launch, &gravest);
    }
    for (size_t i = 0; i < launch->operand_count; i++) {
        if (taints && taints[i].grade != GPROF_TAINT_NONE) {
            gprof_taint_add(&launch->operands[i].extent, &taints[i]);
        } else if (gprof_operand_is_checked(&launch->operands[i])) {
            forget_if_healed(&launch->operands[i]);
        }
    }
    free(taints);
    return gravest;
}
