#include "cli/dump/pairing.h"

#include "core/base/error.h"

#include <math.h>
#include <stdlib.h>

/* Inputs that are not bit-identical are sought among this many launches, and must be this near. */
#define NEAR_WINDOW 64
#define NEAR_DISTANCE 1e-2

/* One run's launches of one identity. */
typedef struct group {
    gprof_run_entry **entries;
    size_t count;
} group;

typedef enum likeness {
    SAME_WHOLE,
    SAME_READ,
    ANY
} likeness;

static uint64_t key_of(const gprof_run_entry *entry, likeness like)
{
    return like == SAME_WHOLE ? entry->inputs.whole : like == SAME_READ ? entry->inputs.read : 0;
}

static int by_key(const void *left, const void *right, void *like)
{
    const gprof_run_entry *a = *(gprof_run_entry *const *)left;
    const gprof_run_entry *b = *(gprof_run_entry *const *)right;
    const uint64_t x = key_of(a, *(const likeness *)like);
    const uint64_t y = key_of(b, *(const likeness *)like);
    return x != y ? GPROF_ORDER(x, y) : GPROF_ORDER(a->number, b->number);
}

static void sort_group(group launches, likeness like)
{
    qsort_r(launches.entries, launches.count, sizeof *launches.entries, by_key, &like);
}

static void join(gprof_run_entry *a, gprof_run_entry *b)
{
    a->partner = b;
    b->partner = a;
}

/* Pairs those that are left and alike, each with the other run's earliest. */
static void pair_alike(group a, group b, likeness like)
{
    sort_group(a, like);
    sort_group(b, like);
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        gprof_run_entry *left = a.entries[i];
        gprof_run_entry *right = b.entries[j];
        const int order = left->partner    ? -1
                          : right->partner ? 1
                                           : GPROF_ORDER(key_of(left, like), key_of(right, like));
        if (order == 0) {
            join(left, right);
        }
        i += order <= 0;
        j += order >= 0;
    }
    sort_group(a, ANY);
    sort_group(b, ANY);
}

static double distance(const gprof_run_entry *a, const gprof_run_entry *b)
{
    double most = 0;
    for (size_t i = 0; i < GPROF_COUNT(a->inputs.profile); i++) {
        const double x = a->inputs.profile[i];
        const double y = b->inputs.profile[i];
        most = x == y ? most : fmax(most, fabs(x - y) / fmax(x, y));
    }
    return most;
}

/* Runs on two devices have few inputs with the same bits. A launch keeps its place unless another
 * is much nearer, since the inputs of neighbouring launches are often alike. */
static void pair_near(group a, group b)
{
    size_t first = 0;
    for (size_t i = 0; i < a.count; i++) {
        while (first < b.count && b.entries[first]->partner) {
            first++;
        }
        if (a.entries[i]->partner || first == b.count) {
            continue;
        }
        gprof_run_entry *best = b.entries[first];
        double least = fmin(distance(a.entries[i], best) / 16, NEAR_DISTANCE);
        for (size_t j = first + 1; j < GPROF_MIN(b.count, first + NEAR_WINDOW); j++) {
            const double found = distance(a.entries[i], b.entries[j]);
            if (!b.entries[j]->partner && found < least) {
                best = b.entries[j];
                least = found;
            }
        }
        join(a.entries[i], best);
    }
}

static void pair_groups(group a, group b)
{
    /* Launches that match where they stand come first, or one that differs would be paired with a
     * later one that happens to match it, and the difference be named too late. */
    const size_t common = GPROF_MIN(a.count, b.count);
    for (likeness like = SAME_WHOLE; like < ANY; like++) {
        for (size_t i = 0; i < common; i++) {
            if (!a.entries[i]->partner && !b.entries[i]->partner &&
                key_of(a.entries[i], like) == key_of(b.entries[i], like)) {
                join(a.entries[i], b.entries[i]);
            }
        }
        pair_alike(a, b, like);
    }
    pair_near(a, b);
    for (size_t i = 0; a.count == b.count && i < common; i++) {
        a.entries[i]->has_moved = a.entries[i]->partner != b.entries[i];
    }
}

static int by_identity(const void *left, const void *right)
{
    const gprof_run_entry *a = *(gprof_run_entry *const *)left;
    const gprof_run_entry *b = *(gprof_run_entry *const *)right;
    return a->identity != b->identity ? GPROF_ORDER(a->identity, b->identity)
                                      : GPROF_ORDER(a->number, b->number);
}

static gprof_run_entry **sorted_by_identity(gprof_dump_run *run)
{
    gprof_run_entry **sorted = calloc(run->count + 1, sizeof *sorted);
    if (sorted) {
        for (size_t i = 0; i < run->count; i++) {
            sorted[i] = &run->entries[i];
        }
        qsort(sorted, run->count, sizeof *sorted, by_identity);
    }
    return sorted;
}

/* The list ends with NULL. */
static group take_group(gprof_run_entry ***list)
{
    group taken = {*list, 0};
    while (taken.entries[taken.count] &&
           taken.entries[taken.count]->identity == taken.entries[0]->identity) {
        taken.count++;
    }
    *list += taken.count;
    return taken;
}

gprof_status gprof_dump_runs_pair(gprof_dump_run *a, gprof_dump_run *b)
{
    gprof_run_entry **const sorted[] = {sorted_by_identity(a), sorted_by_identity(b)};
    gprof_run_entry **left = sorted[0];
    gprof_run_entry **right = sorted[1];
    const bool has_memory = left && right;
    while (has_memory && *left && *right) {
        const int order = GPROF_ORDER((*left)->identity, (*right)->identity);
        if (order == 0) {
            pair_groups(take_group(&left), take_group(&right));
        } else {
            take_group(order < 0 ? &left : &right);
        }
    }
    free(sorted[0]);
    free(sorted[1]);
    return has_memory ? GPROF_OK : gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
}
