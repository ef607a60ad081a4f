#include "analysis/steps/pattern.h"

#include "analysis/stats.h"
#include "analysis/steps/levels.h"
#include "analysis/table.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>

#define NAME_LIMIT 65536
#define DEPTH_LIMIT 4
#define FEWEST_READS 4

/* A kernel or range, or a thread. */
typedef struct usage {
    gprof_row row;
    uint64_t count;
    double ns;      /* but for a kernel's first launch, which may have been compiled */
    uint64_t reads; /* of a thread: its read-backs, and when the first and the last came */
    uint64_t first_read_ns;
    uint64_t last_read_ns;
    uint32_t tid;
    bool is_shared; /* by several threads */
} usage;

typedef struct search {
    const gprof_beat *beats;
    size_t count;
    bool is_whole;
    gprof_table names;
    gprof_table threads;
    size_t links;
    size_t ignored; /* launches or ranges that would be links, but are a tuner's */
    bool has_paths;
} search;

static void count_uses(search *self, const gprof_rule *rule)
{
    gprof_table_clear(&self->names);
    gprof_table_clear(&self->threads);
    self->links = 0;
    self->ignored = 0;
    for (const gprof_beat *beat = self->beats; beat < self->beats + self->count; beat++) {
        if (gprof_rule_ignores(rule, beat)) {
            self->ignored += gprof_rule_counts(rule, beat);
        } else if (gprof_rule_counts(rule, beat)) {
            usage *name = gprof_table_by_key(&self->names, beat->name, 0, 0);
            name->is_shared |= name->count && name->tid != beat->tid;
            name->tid = beat->tid;
            name->ns += name->count++ ? (double)beat->amount : 0;
            usage *thread = gprof_table_by_key(&self->threads, beat->tid, 0, 0);
            thread->tid = beat->tid;
            thread->ns += (double)beat->amount + 1;
            self->has_paths |= beat->path != 0;
            self->links++;
        } else if (beat->sort == GPROF_BEAT_READ && !rule->by_range) {
            usage *thread = gprof_table_find(&self->threads, beat->tid, 0, 0);
            if (thread) {
                thread->first_read_ns = thread->reads++ ? thread->first_read_ns : beat->ns;
                thread->last_read_ns = beat->ns;
            }
        }
    }
}

/* Threads that launch the same kernels each serve a request or a device. Others share a step. */
static bool threads_do_the_same(search *self)
{
    uint64_t shared = 0;
    GPROF_TABLE_EACH (usage, name, &self->names) {
        shared += name->is_shared ? name->count : 0;
    }
    return (double)shared >= 0.9 * (double)self->links;
}

/* Threads that each keep reading results back, side by side, run a model each. A worker leaves the
 * reading to another, and a compiler's threads try their kernels one after another. */
static bool threads_are_independent(search *self)
{
    size_t readers = 0;
    double readers_ns = 0;
    double all_ns = 0;
    uint64_t from_ns = 0;
    uint64_t until_ns = UINT64_MAX;
    GPROF_TABLE_EACH (usage, thread, &self->threads) {
        if (thread->reads >= FEWEST_READS) {
            readers++;
            readers_ns += thread->ns;
            from_ns = GPROF_MAX(from_ns, thread->first_read_ns);
            until_ns = GPROF_MIN(until_ns, thread->last_read_ns);
        }
        all_ns += thread->ns;
    }
    return readers > 1 && from_ns < until_ns && readers_ns >= 0.9 * all_ns;
}

static uint32_t busiest_thread(search *self)
{
    const usage *busiest = NULL;
    GPROF_TABLE_EACH (usage, thread, &self->threads) {
        busiest = !busiest || thread->ns > busiest->ns ? thread : busiest;
    }
    return busiest ? busiest->tid : 0;
}

static int by_thread(const void *left, const void *right)
{
    const gprof_beat *a = *(const gprof_beat *const *)left;
    const gprof_beat *b = *(const gprof_beat *const *)right;
    return a->tid != b->tid ? (a->tid > b->tid) - (a->tid < b->tid) : (a > b) - (a < b);
}

static double chance_of_a_match(const gprof_chain *chain)
{
    uint32_t counts[4096] = {0};
    double pairs = 0;
    for (size_t i = 0; i < chain->count; i++) {
        pairs += 2.0 * counts[chain->symbols[i] % GPROF_COUNT(counts)]++ + 1;
    }
    return pairs / fmax((double)chain->count * (double)chain->count, 1);
}

/* Where threads have steps of their own, their rows are laid end to end. */
static gprof_chain chain_for(search *self, const gprof_rule *rule)
{
    const gprof_beat **beats = XNEWVEC(const gprof_beat *, self->count + 1);
    size_t count = 0;
    for (const gprof_beat *beat = self->beats; beat < self->beats + self->count; beat++) {
        beats[count] = beat;
        count += gprof_rule_heeds(rule, beat);
    }
    if (rule->by_thread) {
        qsort((void *)beats, count, sizeof *beats, by_thread);
    }
    gprof_chain chain = {.links = XNEWVEC(gprof_link, self->links + 1),
                         .symbols = XNEWVEC(uint32_t, self->links + 1)};
    gprof_joint joint = {0};
    double weight = 0;
    uint32_t tid = 0;
    for (size_t i = 0; i < count; i++) {
        const gprof_beat *beat = beats[i];
        if (!gprof_rule_counts(rule, beat)) {
            gprof_joint_add(&joint, beat);
            continue;
        }
        const uint64_t resume_ns = joint.resume_ns ? joint.resume_ns : beat->ns;
        chain.links[chain.count] = (gprof_link){
            .ns = beat->ns,
            .pause_ns = resume_ns - GPROF_MIN(joint.edge_ns, resume_ns),
            .weight = weight,
            .name = beat->name,
            .flags = joint.flags,
            .is_first = chain.count == 0 || (rule->by_thread && beat->tid != tid),
        };
        chain.symbols[chain.count++] = gprof_rule_symbol(rule, beat);
        const usage *name = gprof_table_by_key(&self->names, beat->name, 0, 0);
        weight += 1 + (name->count > 1 ? name->ns / (double)(name->count - 1) : 0);
        joint = gprof_joint_after(beat);
        tid = beat->tid;
    }
    chain.links[chain.count] =
        (gprof_link){.ns = UINT64_MAX, .weight = weight, .flags = joint.flags};
    gprof_chain_index(&chain);
    chain.chance = chance_of_a_match(&chain);
    free((void *)beats);
    return chain;
}

/* A host that prepares each step takes about the same time over it. One that waits for requests
 * does not, and that time is no part of a step. */
static void set_pauses(const gprof_chain *chain, const gprof_repeats *loop, gprof_rule *rule)
{
    gprof_octaves octaves = {0};
    gprof_histogram pauses = {0};
    gprof_histogram rests = {0};
    for (size_t last = loop->first, at = last + 1; at < loop->end; at++) {
        if (gprof_chain_is_cut(chain, loop->form, loop->key, at)) {
            const gprof_link *link = &chain->links[at];
            const uint64_t ns = link->ns - chain->links[last].ns;
            gprof_histogram_add(&pauses, &octaves, link->pause_ns, 1);
            gprof_histogram_add(&rests, &octaves, ns - GPROF_MIN(link->pause_ns, ns), 1);
            last = at;
        }
    }
    const double lower_ns = gprof_histogram_at(&pauses, 0.25);
    const double spread_ns = gprof_histogram_at(&pauses, 0.75) - lower_ns;
    const double rest_ns = fmax(gprof_histogram_at(&rests, 0.5), 0);
    rule->has_gaps = rule->by_thread || spread_ns > fmax(lower_ns, rest_ns / 2);
    rule->pause_ns = (uint64_t)fmax(gprof_histogram_at(&pauses, 0.5), 0);
    rule->pace_ns = rule->pause_ns + (uint64_t)rest_ns;
    gprof_octaves_free(&octaves);
}

static void set_bounds(const search *self, const gprof_chain *chain, const gprof_repeats *loop,
                       gprof_rule *rule)
{
    rule->from_ns = UINT64_MAX;
    for (size_t at = gprof_first_step_link(chain, loop); at < loop->end; at++) {
        rule->from_ns = GPROF_MIN(rule->from_ns, chain->links[at].ns);
    }
    const size_t end = gprof_end_step_link(chain, loop);
    rule->until_ns = self->is_whole && !rule->by_thread ? chain->links[end].ns : UINT64_MAX;
    rule->ends_whole = self->is_whole && !rule->by_thread && end == chain->count;
    set_pauses(chain, loop, rule);
}

static gprof_pattern try_rule(search *self, gprof_rule rule)
{
    const gprof_chain chain = chain_for(self, &rule);
    const gprof_repeats loop = gprof_step_level(&chain);
    if (loop.pieces) {
        rule.form = loop.form;
        rule.key = loop.key;
        rule.length = loop.sample_length;
        set_bounds(self, &chain, &loop, &rule);
    }
    free(chain.links);
    free(chain.symbols);
    return (gprof_pattern){rule, loop.pieces, loop.waits || loop.exchanges, loop.cover,
                           loop.length};
}

/* Ranges such as "layer3" show where equal layers begin again. Their names may also change as the
 * run goes on, so they are relied on only where they give other steps than the kernels alone. */
static gprof_pattern try_with_paths(search *self, gprof_rule rule)
{
    const gprof_pattern plain = try_rule(self, rule);
    if (rule.by_range || !self->has_paths) {
        return plain;
    }
    rule.by_path = true;
    const gprof_pattern placed = try_rule(self, rule);
    const bool differs = placed.length >= 1.5 * plain.length || plain.length >= 1.5 * placed.length;
    return placed.steps && differs && placed.cover >= 0.9 * plain.cover ? placed : plain;
}

static gprof_pattern try_threads(search *self, gprof_rule rule)
{
    count_uses(self, &rule);
    const bool has_several = gprof_table_count(&self->threads) > 1;
    gprof_pattern found = {0};
    if (has_several && (threads_do_the_same(self) || threads_are_independent(self))) {
        rule.by_thread = true;
        found = try_with_paths(self, rule);
        rule.by_thread = false;
    }
    if (!found.steps && !(rule.by_range && has_several)) {
        found = try_with_paths(self, rule);
    }
    if (!found.steps && has_several && !threads_do_the_same(self)) {
        rule.tid = busiest_thread(self);
        found = try_with_paths(self, rule);
    }
    return found;
}

gprof_pattern gprof_pattern_find(const gprof_beat *beats, size_t count, bool is_whole,
                                 uint32_t main_tid)
{
    search *self = XCNEW(search);
    self->beats = beats;
    self->count = count;
    self->is_whole = is_whole;
    self->names = GPROF_TABLE(usage, NAME_LIMIT);
    self->threads = GPROF_TABLE(usage, NAME_LIMIT);
    gprof_rule rule = {0};
    gprof_tuners_find(&rule.tuners, beats, count, main_tid);
    gprof_pattern found = try_threads(self, rule);
    const size_t launches = self->links + self->ignored;
    for (rule.by_range = true; !found.steps && rule.depth < DEPTH_LIMIT; rule.depth++) {
        found = try_threads(self, rule);
        found.is_sure = true;
        /* Ranges around launches that never repeat are no steps, whatever their names. */
        found.steps = found.steps > 2 * launches ? found.steps : 0;
    }
    gprof_table_clear(&self->names);
    gprof_table_clear(&self->threads);
    free(self);
    return found;
}
