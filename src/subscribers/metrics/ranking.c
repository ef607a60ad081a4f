#include "subscribers/metrics/ranking.h"

#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

#define PROBES 16

/* A name displaces a listed one only if it is so many times heavier, which keeps the list still. */
#define DISPLACING_FACTOR 2

/* The part of a score that the latest sweep makes up. */
#define LATEST_SHARE 0.125

typedef struct swept {
    uint64_t id; /* its name's hash; 0 if it has no name */
    gprof_entry key;
    gprof_takings takings;
} swept;

gprof_account *gprof_ranking_account(gprof_ranking *ranking, gprof_entry key)
{
    if (key == 0) {
        return &ranking->nameless;
    }
    gprof_keyed_account *table = ranking->tables[ranking->active];
    const size_t home = key * UINT64_C(0x9e3779b97f4a7c15) >> 40;
    for (size_t probe = 0; probe < PROBES; probe++) {
        gprof_keyed_account *place = &table[(home + probe) % GPROF_RANKING_ACCOUNTS];
        gprof_entry held = GPROF_LOAD(place->key);
        if ((held == 0 && atomic_compare_exchange_strong(&place->key, &held, key)) || held == key) {
            return &place->account;
        }
    }
    GPROF_STORE(ranking->is_crowded, true);
    return &ranking->nameless;
}

static uint64_t id_of(const char *name)
{
    return *name ? gprof_hash(name, strlen(name), 0) | 1 : 0;
}

/* Returns the end of what it added to `to`. */
static swept *empty_table(gprof_keyed_account *table, gprof_namer *name_of, bool frees, swept *to)
{
    for (gprof_keyed_account *place = table; place < table + GPROF_RANKING_ACCOUNTS; place++) {
        const gprof_entry key = place->key;
        if (key != 0) {
            char name[GPROF_NAME_MAX + 1];
            name_of(key, name, sizeof name);
            *to = (swept){.id = id_of(name), .key = key};
            gprof_account_take(&place->account, &to->takings);
            place->key = frees ? 0 : key;
            to++;
        }
    }
    return to;
}

/* Launches count for a little, so that work which nobody could time is ranked too. */
static double score_of(const swept *item)
{
    const uint64_t *figures = item->takings.figures;
    return (double)(figures[GPROF_FIGURE_MEASURED_NS] + figures[GPROF_FIGURE_STOOD_NS] +
                    figures[GPROF_FIGURE_COUNT]);
}

static int by_name(const void *left, const void *right)
{
    const uint64_t a = ((const swept *)left)->id;
    const uint64_t b = ((const swept *)right)->id;
    return (a > b) - (a < b);
}

static int heaviest_first(const void *left, const void *right)
{
    const double a = score_of(left);
    const double b = score_of(right);
    return (a < b) - (a > b);
}

/* Sums the items that share a name, and returns how many are left. */
static size_t merge_names(swept *items, size_t count)
{
    qsort(items, count, sizeof *items, by_name);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && items[kept - 1].id == items[i].id) {
            gprof_takings_add(&items[kept - 1].takings, &items[i].takings);
        } else {
            items[kept++] = items[i];
        }
    }
    return kept;
}

static gprof_ranked *find_row(gprof_ranking *ranking, uint64_t id)
{
    for (size_t i = 0; id != 0 && i < GPROF_RANKING_KNOWN; i++) {
        if (ranking->rows[i].id == id) {
            return &ranking->rows[i];
        }
    }
    return NULL;
}

/* The lightest of the rows that are listed, or of those that are not; and how many there are. */
static gprof_ranked *lightest(gprof_ranking *ranking, bool is_listed, size_t *count)
{
    gprof_ranked *found = NULL;
    *count = 0;
    for (gprof_ranked *row = ranking->rows; row < ranking->rows + GPROF_RANKING_KNOWN; row++) {
        if (row->is_listed == is_listed) {
            found = !found || row->score < found->score || row->id == 0 ? row : found;
            ++*count;
        }
    }
    return found;
}

/* Lists the name if it deserves a place, and says whether it did. */
static bool try_to_list(gprof_ranking *ranking, const swept *item, gprof_namer *name_of)
{
    size_t count = 0;
    gprof_ranked *weakest = lightest(ranking, true, &count);
    const bool is_full = count == GPROF_RANKING_LISTED;
    if (score_of(item) <= (is_full ? DISPLACING_FACTOR * weakest->score : 0)) {
        return false;
    }
    gprof_ranked *row = find_row(ranking, item->id);
    if (!row) {
        gprof_ranked fresh = {.id = item->id};
        name_of(item->key, fresh.name, sizeof fresh.name);
        if (id_of(fresh.name) != item->id) {
            return false;
        }
        row = lightest(ranking, false, &count);
        *row = fresh;
    }
    if (is_full) {
        weakest->is_listed = false;
    }
    row->is_listed = true;
    row->score = score_of(item);
    return true;
}

/* `items` are in order of weight. */
static void choose_listed(gprof_ranking *ranking, const swept *items, size_t count,
                          gprof_namer *name_of)
{
    for (size_t i = 0; i < GPROF_RANKING_KNOWN; i++) {
        if (ranking->rows[i].id != 0) {
            ranking->rows[i].score *= 1 - LATEST_SHARE;
        }
    }
    for (size_t i = 0; i < count; i++) {
        gprof_ranked *row = find_row(ranking, items[i].id);
        if (row) {
            row->score += LATEST_SHARE * score_of(&items[i]);
        }
    }
    for (size_t i = 0; i < GPROF_MIN(count, GPROF_RANKING_LISTED); i++) {
        const gprof_ranked *row = find_row(ranking, items[i].id);
        if (items[i].id != 0 && !(row && row->is_listed) &&
            !try_to_list(ranking, &items[i], name_of)) {
            break;
        }
    }
}

/* A thread may still add to a table just after the switch. So a table keeps its keys until the next
 * sweep, which collects such late additions before it frees them. */
void gprof_ranking_sweep(gprof_ranking *ranking, gprof_namer *name_of)
{
    static swept items[2 * GPROF_RANKING_ACCOUNTS];
    const uint32_t active = ranking->active;
    swept *end = empty_table(ranking->tables[!active], name_of, true, items);
    ranking->active = !active;
    ranking->is_crowded = false;
    end = empty_table(ranking->tables[active], name_of, false, end);

    const size_t count = merge_names(items, (size_t)(end - items));
    qsort(items, count, sizeof *items, heaviest_first);
    choose_listed(ranking, items, count, name_of);

    gprof_takings other = {0};
    gprof_account_take(&ranking->nameless, &other);
    for (size_t i = 0; i < count; i++) {
        gprof_ranked *row = find_row(ranking, items[i].id);
        if (row && row->is_listed) {
            gprof_balance_add(&row->balance, &items[i].takings);
        } else {
            gprof_takings_add(&other, &items[i].takings);
        }
    }
    gprof_balance_add(&ranking->other, &other);
}

/* It writes only to what was in use, so that a child which goes on to exec() copies few pages. */
void gprof_ranking_clear(gprof_ranking *ranking)
{
    for (size_t i = 0; i < GPROF_COUNT(ranking->tables); i++) {
        for (size_t place = 0; place < GPROF_RANKING_ACCOUNTS; place++) {
            if (GPROF_LOAD(ranking->tables[i][place].key) != 0) {
                memset(&ranking->tables[i][place], 0, sizeof(gprof_keyed_account));
            }
        }
    }
    memset(&ranking->nameless, 0, sizeof ranking->nameless);
    for (size_t i = 0; i < GPROF_RANKING_KNOWN; i++) {
        if (ranking->rows[i].id != 0) {
            ranking->rows[i] = (gprof_ranked){0};
        }
    }
    ranking->other = (gprof_balance){0};
}
