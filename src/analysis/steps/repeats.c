#include "analysis/steps/repeats.h"

#include <libiberty/libiberty.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* A piece is compared with the latest of so many sorts. */
#define REMEMBERED 12

/* No layer has more launches. */
#define LAYER_LIMIT 128

#define SPLINTER_FACTOR 16

typedef struct piece {
    size_t first;
    size_t length;
} piece;

typedef struct sort {
    piece latest;
    piece usual; /* the latest that was as long as the one before it, or else the first */
    size_t first_piece;
    size_t last_piece;
    size_t count;
    size_t links;
    double weight;
} sort;

typedef struct cutting {
    const gprof_chain *chain;
    size_t *starts; /* of each piece, and the end of the last */
    size_t *sort_of;
    size_t pieces;
    sort *sorts;
    size_t sort_count;
    size_t remembered[REMEMBERED]; /* the latest first */
} cutting;

void gprof_chain_index(gprof_chain *chain)
{
    uint32_t waits = 0;
    uint32_t exchanges = 0;
    for (gprof_link *link = chain->links; link <= chain->links + chain->count; link++) {
        link->waits = waits += (link->flags & GPROF_JOINT_WAITS) != 0;
        link->exchanges = exchanges +=
            (link->flags & (GPROF_JOINT_READS | GPROF_JOINT_UPLOADS)) != 0;
    }
    for (size_t end = chain->count, at = end; at-- > 0;) {
        chain->links[at].row_end = (uint32_t)end;
        end = chain->links[at].is_first ? at : end;
    }
}

double gprof_edge_score(const gprof_link *link)
{
    return link->flags + (double)(64 - __builtin_clzll(link->pause_ns | 1)) / 64;
}

/* Two pieces are alike if they agree in half of the places that chance does not explain. Each is
 * laid against the other from both ends, so that something put in between does not hide the rest.
 */
static bool are_alike(const gprof_chain *chain, piece one, piece other)
{
    const size_t shorter = GPROF_MIN(one.length, other.length);
    const size_t longer = GPROF_MAX(one.length, other.length);
    const double needed = (1 + chain->chance) / 2 * (double)longer;
    const uint32_t *a = &chain->symbols[one.first];
    const uint32_t *b = &chain->symbols[other.first];
    if ((double)shorter < needed) {
        /* With next to only one kernel, nothing but their lengths can differ. */
        return chain->chance > 0.9 && *a == *b;
    }
    const size_t enough = (size_t)ceil(needed);
    if (memcmp(a, b, enough * sizeof *a) == 0) {
        return true;
    }
    const uint32_t *a_tail = a + (one.length - shorter);
    const uint32_t *b_tail = b + (other.length - shorter);
    size_t from_front = 0;
    size_t best = 0;
    for (size_t i = 0; best < enough && best + (shorter - i) >= enough; i++) {
        from_front += a[i] == b[i];
        best += a_tail[i] == b_tail[i];
        best = GPROF_MAX(best, from_front);
    }
    return best >= enough;
}

static size_t sort_for(cutting *self, piece next)
{
    const size_t count = GPROF_MIN(self->sort_count, REMEMBERED);
    size_t at = 0;
    while (at < count && !are_alike(self->chain, self->sorts[self->remembered[at]].latest, next)) {
        at++;
    }
    const size_t found = at < count ? self->remembered[at] : self->sort_count++;
    if (at == count) {
        self->sorts[found] = (sort){.first_piece = self->pieces};
    }
    for (at = GPROF_MIN(at, REMEMBERED - 1); at > 0; at--) {
        self->remembered[at] = self->remembered[at - 1];
    }
    return self->remembered[0] = found;
}

static void add_piece(cutting *self, size_t first, size_t end)
{
    const piece next = {first, end - first};
    const size_t index = sort_for(self, next);
    sort *own = &self->sorts[index];
    own->usual = own->count == 0 || own->latest.length == next.length ? next : own->usual;
    own->latest = next;
    own->last_piece = self->pieces;
    own->count++;
    own->links += next.length;
    own->weight += self->chain->links[end].weight - self->chain->links[first].weight;
    self->sort_of[self->pieces] = index;
    self->starts[self->pieces++] = first;
    self->starts[self->pieces] = end;
}

static size_t length_of(const cutting *self, size_t index)
{
    return self->starts[index + 1] - self->starts[index];
}

static void describe_loop(const cutting *self, size_t first, size_t end, gprof_repeats *out)
{
    const gprof_link *links = self->chain->links;
    size_t same = 0;
    size_t same_links = 0;
    size_t waiting = 0;
    size_t exchanging = 0;
    size_t waits = 0;
    const sort *usual = &self->sorts[self->sort_of[first]];
    for (size_t i = first; i < end; i++) {
        const sort *own = &self->sorts[self->sort_of[i]];
        usual = own->links > usual->links ? own : usual;
        out->sorts += own->first_piece == i || i == first;
        if (i > first) {
            const bool is_same = self->sort_of[i] == self->sort_of[i - 1];
            same += is_same;
            same_links += is_same ? length_of(self, i) : 0;
            out->uneven += length_of(self, i) != length_of(self, i - 1);
            out->edge += gprof_edge_score(&links[self->starts[i]]);
        }
        const gprof_link *from = &links[self->starts[i]];
        const gprof_link *to = &links[self->starts[i + 1]];
        waits += to->waits - from->waits;
        waiting += to->waits != from->waits;
        exchanging += to->exchanges != from->exchanges;
    }
    out->first = self->starts[first];
    out->end = self->starts[end];
    out->pieces = end - first;
    const double pieces = (double)out->pieces;
    const double count = (double)(out->end - out->first);
    out->length = (double)usual->usual.length;
    for (size_t i = first; i < end; i++) {
        out->splinters += SPLINTER_FACTOR * length_of(self, i) < usual->usual.length;
    }
    out->edge /= pieces - 1;
    out->sameness = fmin((double)same / pieces, (double)same_links / count);
    const bool waits_throughout = out->length >= 3 && (double)waits >= 0.9 * count;
    out->waits = (double)waiting >= 0.75 * pieces && !waits_throughout;
    out->exchanges = (double)exchanging >= 0.75 * pieces;
    out->sample = usual->usual.first;
    out->sample_length = usual->usual.length;
}

/* What repeats only before the main piece's first turn, such as the loading of weights, is no part
 * of the loop. */
static void find_loop(const cutting *self, gprof_repeats *out)
{
    const sort *main_sort = NULL;
    size_t end = 0;
    for (const sort *each = self->sorts; each < self->sorts + self->sort_count; each++) {
        if (each->count > 1) {
            out->cover += each->weight / self->chain->links[self->chain->count].weight;
            out->count_cover += (double)each->links / (double)self->chain->count;
            main_sort = !main_sort || each->weight > main_sort->weight ? each : main_sort;
            end = GPROF_MAX(end, each->last_piece + 1);
        }
    }
    if (main_sort) {
        size_t first = main_sort->first_piece;
        for (size_t i = first; i-- > 0;) {
            first = self->sorts[self->sort_of[i]].last_piece > main_sort->first_piece ? i : first;
        }
        describe_loop(self, first, end, out);
    }
}

/* The first link from this one on that has the symbol, or `end`. */
static size_t find_symbol(const gprof_chain *chain, uint32_t symbol, size_t at, size_t end)
{
    _Static_assert(sizeof(wchar_t) == sizeof symbol, "wmemchr() is to search for symbols");
    const wchar_t *symbols = (const wchar_t *)chain->symbols;
    const wchar_t *found = wmemchr(symbols + at, (wchar_t)symbol, end - at);
    return found ? (size_t)(found - symbols) : end;
}

/* The first cut after this link, or the chain's end. Most of the search for steps would be spent
 * here, so it jumps to the joints beside the launch that the key names. */
static size_t next_cut(const gprof_chain *chain, gprof_rule_form form, uint64_t key, size_t at)
{
    const size_t end = chain->links[at].row_end;
    do {
        if (form == GPROF_RULE_BEFORE || form == GPROF_RULE_BETWEEN) {
            at = find_symbol(chain, (uint32_t)key, at + 1, end);
        } else if (gprof_rule_is_general(form)) {
            while (++at < end && !gprof_rule_key(form, 0, chain->links[at].flags, 0)) {
            }
        } else {
            const uint64_t before = form == GPROF_RULE_AFTER ? key : key >> 32;
            at = find_symbol(chain, (uint32_t)before, at, end - 1) + 1;
        }
    } while (at < end && !gprof_chain_is_cut(chain, form, key, at));
    return at;
}

gprof_repeats gprof_repeats_measure(const gprof_chain *chain, gprof_rule_form form, uint64_t key)
{
    cutting self = {
        .chain = chain,
        .starts = XNEWVEC(size_t, chain->count + 1),
        .sort_of = XNEWVEC(size_t, chain->count),
        .sorts = XNEWVEC(sort, chain->count),
    };
    for (size_t first = 0, end = 0; first < chain->count; first = end) {
        end = next_cut(chain, form, key, first);
        add_piece(&self, first, end);
    }
    gprof_repeats repeats = {.form = form, .key = key};
    find_loop(&self, &repeats);
    free(self.starts);
    free(self.sort_of);
    free(self.sorts);
    return repeats;
}

bool gprof_is_a_stack(const gprof_chain *chain, const gprof_repeats *repeats)
{
    const gprof_link *links = &chain->links[repeats->sample];
    const size_t length = repeats->sample_length;
    if (length > LAYER_LIMIT) {
        return true;
    }
    bool is_in_run[LAYER_LIMIT] = {0};
    for (size_t period = 2; period <= length / 2; period++) {
        size_t agreed = 0;
        for (size_t i = period; i < length; i++) {
            agreed = links[i].name == links[i - period].name ? agreed + 1 : 0;
            for (size_t back = agreed == period ? 2 * period : agreed > period; back-- > 0;) {
                is_in_run[i - back] = true;
            }
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        count += is_in_run[i];
    }
    return 3 * count >= 2 * length;
}

/* The first link of the piece that ends here. */
static size_t piece_before(const gprof_chain *chain, const gprof_repeats *repeats, size_t end)
{
    size_t first = end - 1;
    while (!gprof_chain_is_cut(chain, repeats->form, repeats->key, first)) {
        first--;
    }
    return first;
}

size_t gprof_end_step_link(const gprof_chain *chain, const gprof_repeats *repeats)
{
    if (repeats->end < chain->count || !gprof_rule_needs_next(repeats->form)) {
        return repeats->end;
    }
    const size_t first = piece_before(chain, repeats, repeats->end);
    const size_t usual = repeats->sample_length;
    const bool has_more = repeats->end - first > usual &&
                          memcmp(&chain->symbols[first], &chain->symbols[repeats->sample],
                                 usual * sizeof *chain->symbols) == 0;
    return has_more ? first + usual : repeats->end;
}

size_t gprof_first_step_link(const gprof_chain *chain, const gprof_repeats *repeats)
{
    const size_t end = repeats->first;
    const size_t usual = repeats->sample_length;
    if (end == 0) {
        return 0;
    }
    const size_t first = piece_before(chain, repeats, end);
    const size_t length = end - first;
    if (length >= usual &&
        are_alike(chain, (piece){end - usual, usual}, (piece){repeats->sample, usual})) {
        return end - usual;
    }
    /* As much work as a step, with its result read back: a prompt's prefill, say. */
    const bool is_a_step = chain->links[end].flags & GPROF_JOINT_READS && usual >= 8 &&
                           2 * length >= usual && length <= 2 * usual;
    return is_a_step ? first : end;
}
