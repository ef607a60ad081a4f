#include "subscribers/peers.h"

#include "core/base/clock.h"
#include "core/base/text.h"

#include <string.h>

#define FEWEST_PEERS 8

/* A kind that has come this often is part of the program's routine. */
#define ROUTINE_COUNT 3

/* A kind may lie in any of so many places. */
#define WAYS 8

/* A scheduler's hiccup makes any very short step many times slower than its peers. */
#define LEAST_EXCESS_NS (5 * GPROF_MS)

void gprof_peers_clear(gprof_peer_table *table)
{
    for (size_t i = 0; GPROF_LOAD(table->count) != 0 && i < GPROF_PEER_KINDS; i++) {
        GPROF_STORE(table->kinds[i].used_at, 0);
        GPROF_STORE(table->kinds[i].count, 0);
    }
}

static gprof_peers *peers_of(gprof_peer_table *table, const gprof_peer_kind *kind)
{
    const uint64_t hash = gprof_hash(kind, sizeof *kind, 0);
    const size_t first = hash % (GPROF_PEER_KINDS / WAYS) * WAYS;
    gprof_peers *oldest = &table->kinds[first];
    for (size_t i = first; i < first + WAYS; i++) {
        gprof_peers *peers = &table->kinds[i];
        if (GPROF_LOAD(peers->hash) == hash) {
            return peers;
        }
        oldest = GPROF_LOAD(peers->used_at) < GPROF_LOAD(oldest->used_at) ? peers : oldest;
    }
    GPROF_STORE(oldest->count, 0);
    GPROF_STORE(oldest->hash, hash);
    GPROF_STORE(oldest->work, kind->work);
    for (size_t i = 0; i < GPROF_NAME_SET_WORDS; i++) {
        GPROF_STORE(oldest->ranges[i], kind->ranges.words[i]);
    }
    return oldest;
}

/* How many ranges the peers open, or -1 if one of them is not in the set. */
static int count_within(const gprof_peers *peers, const gprof_name_set *set)
{
    int count = 0;
    for (size_t i = 0; i < GPROF_NAME_SET_WORDS; i++) {
        const uint64_t word = GPROF_LOAD(peers->ranges[i]);
        if (word & ~set->words[i]) {
            return -1;
        }
        count += __builtin_popcountll(word);
    }
    return count;
}

/* The kind that launches the same, and opens the most of these ranges but no other; or NULL. A step
 * that also collects garbage, say, is a slow one of that kind. */
static const gprof_peers *plainer_kind(const gprof_peer_table *table, const gprof_peer_kind *kind)
{
    const gprof_peers *best = NULL;
    int most = -1;
    for (size_t i = 0; i < GPROF_PEER_KINDS; i++) {
        const gprof_peers *peers = &table->kinds[i];
        if (GPROF_LOAD(peers->work) == kind->work && GPROF_LOAD(peers->count) >= FEWEST_PEERS &&
            count_within(peers, &kind->ranges) > most) {
            best = peers;
            most = count_within(peers, &kind->ranges);
        }
    }
    return best;
}

/* All steps of new kinds that launch the same. A host that puts a request's number in the names of
 * its ranges has no others. */
static gprof_peers *newcomers(gprof_peer_table *table, const gprof_peer_kind *kind)
{
    gprof_peer_kind any = {.work = kind->work};
    memset(&any.ranges, 0xff, sizeof any.ranges);
    return peers_of(table, &any);
}

static uint64_t median_of(const gprof_peers *peers, size_t count)
{
    uint64_t sorted[GPROF_PEER_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        const uint64_t ns = GPROF_LOAD(peers->ns[i]);
        size_t at = i;
        for (; at > 0 && sorted[at - 1] > ns; at--) {
            sorted[at] = sorted[at - 1];
        }
        sorted[at] = ns;
    }
    return GPROF_MAX(sorted[count / 2], 1);
}

/* To outrun the median takes a count and no sorting. Few peers must all be outrun. */
static uint64_t median_if_slow(const gprof_peers *peers, uint64_t ns, double factor)
{
    const uint64_t seen = GPROF_LOAD(peers->count);
    const size_t count = GPROF_MIN(seen, GPROF_PEER_COUNT);
    size_t outrun = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t peer = GPROF_LOAD(peers->ns[i]);
        outrun += (double)ns > (double)peer * factor && ns > peer + LEAST_EXCESS_NS;
    }
    const bool is_slow =
        count >= FEWEST_PEERS ? outrun > count / 2 : count >= ROUTINE_COUNT && outrun == count;
    return is_slow ? median_of(peers, count) : 0;
}

static void add(gprof_peer_table *table, gprof_peers *peers, uint64_t ns)
{
    GPROF_STORE(peers->ns[peers->count++ % GPROF_PEER_COUNT], ns);
    GPROF_STORE(peers->used_at, ++table->count);
}

static uint64_t judge_newcomer(gprof_peer_table *table, const gprof_peer_kind *kind, uint64_t ns,
                               double factor)
{
    const gprof_peers *plainer = ns > LEAST_EXCESS_NS ? plainer_kind(table, kind) : NULL;
    uint64_t median_ns = plainer ? median_if_slow(plainer, ns, factor) : 0;
    gprof_peers *others = newcomers(table, kind);
    if (!plainer && GPROF_LOAD(others->count) >= GPROF_PEER_COUNT) {
        median_ns = median_if_slow(others, ns, factor);
    }
    add(table, others, ns);
    return median_ns;
}

uint64_t gprof_peers_judge(gprof_peer_table *table, const gprof_peer_kind *kind, uint64_t ns,
                           double factor)
{
    gprof_peers *own = peers_of(table, kind);
    const bool is_routine = GPROF_LOAD(own->count) >= ROUTINE_COUNT;
    const uint64_t median_ns =
        is_routine && ns > LEAST_EXCESS_NS ? median_if_slow(own, ns, factor) : 0;
    add(table, own, ns);
    return is_routine ? median_ns : judge_newcomer(table, kind, ns, factor);
}
