#include "core/record/skim.h"

/* Bytes that hold only calls. */
typedef struct jump {
    uint32_t from;
    uint32_t to;
    uint64_t ticks;
} jump;

/* What a row of brief records comes to. */
typedef struct briefs {
    uint64_t outermost; /* the least depth among them; GPROF_BRIEF_DEPTH while there are none */
    uint64_t open;      /* a bit for each depth */
    struct {
        uint64_t name;
        uint64_t ticks;
    } entered[GPROF_BRIEF_DEPTH];
} briefs;

/* The list ends with a jump from nowhere. The time of a run that may still grow cannot be read, so
 * that one serves only if nothing follows it. */
static void find_jumps(const gprof_page_view *view, jump jumps[GPROF_CALL_RUN_LIMIT + 1])
{
    const gprof_call_runs *noted = gprof_page_call_runs(view->page);
    const uint32_t origin = (uint32_t)(uintptr_t)view->page->bytes;
    const uint32_t closed = noted->closed;
    for (uint32_t i = 0; i <= closed; i++) {
        /* The end comes first: should the writer begin the run anew in between, it reads as empty.
         */
        const uint32_t to = noted->runs[i].end - origin;
        const uint32_t from = noted->runs[i].begin - origin;
        if (from < to && to >= view->committed) {
            *jumps++ = (jump){from, view->committed, 0};
        } else if (from < to && (i < closed || view->sealed)) {
            *jumps++ = (jump){from, to, noted->runs[i].ticks};
        }
    }
    *jumps = (jump){.from = UINT32_MAX};
}

GPROF_INLINE void add_brief(briefs *row, const gprof_brief *brief, uint64_t ticks)
{
    const uint64_t bit = UINT64_C(1) << brief->depth;
    row->outermost = GPROF_MIN(row->outermost, brief->depth);
    row->open &= bit - 1;
    if (brief->enters) {
        row->open |= bit;
        row->entered[brief->depth].name = brief->name;
        row->entered[brief->depth].ticks = ticks;
    }
}

static void give_briefs(briefs *row, const gprof_delta_base *base, gprof_skim_taker *take,
                        void *user)
{
    if (row->outermost == GPROF_BRIEF_DEPTH) {
        return;
    }
    take(user, &(gprof_wire_record){.kind = gprof_kind_range_leave, .words = &row->outermost},
         base);
    for (; row->open != 0; row->open &= row->open - 1) {
        const unsigned depth = (unsigned)__builtin_ctzll(row->open);
        const gprof_wire_range_enter enter = {.name = row->entered[depth].name, .depth = depth};
        const gprof_wire_record record = {.kind = gprof_kind_range_enter,
                                          .ticks = row->entered[depth].ticks,
                                          .words = (const uint64_t *)&enter};
        take(user, &record, base);
    }
    row->outermost = GPROF_BRIEF_DEPTH;
}

/* A page is read from its start each time, which saves keeping a delta base for each thread. It is
 * copied first, since decoding reads a little past the end, where the writer may be at work. */
void gprof_skim_page(gprof_skim_scratch *scratch, const gprof_page_view *view,
                     gprof_skim_place *place, uint64_t until_ticks, gprof_skim_taker *take,
                     void *user)
{
    gprof_delta_base *base = &scratch->base;
    const uint8_t *bytes = memcpy(scratch->bytes, view->page->bytes, view->committed);
    const uint8_t *news = bytes + place->offset;
    const uint8_t *end = bytes + view->committed;
    memset(base->kinds, 0, sizeof base->kinds);
    place->offset = view->committed;
    jump jumps[GPROF_CALL_RUN_LIMIT + 1] = {0};
    find_jumps(view, jumps);

    const jump *run = jumps;
    briefs row;
    row.outermost = GPROF_BRIEF_DEPTH;
    row.open = 0;
    uint64_t ticks = 0;
    for (const uint8_t *at = bytes, *next = NULL; at && at < end; at = next) {
        gprof_brief brief;
        if ((next = gprof_wire_read_brief(at, &brief))) {
            ticks += brief.elapsed;
            if (at < news) {
                continue;
            }
            if (ticks <= until_ticks) {
                add_brief(&row, &brief, ticks);
                continue;
            }
        } else if ((uint32_t)(at - bytes) == run->from) {
            next = bytes + run->to;
            ticks = run++->ticks;
            continue;
        } else if ((next = gprof_wire_skip_call(at, end, &ticks))) {
            continue;
        } else {
            give_briefs(&row, base, take, user);
            gprof_wire_record record;
            base->ticks = ticks;
            next = gprof_wire_decode(at, end, base, &record);
            ticks = base->ticks;
            if (!next || record.kind >= GPROF_KIND_COUNT ||
                (at < news && record.kind != gprof_kind_thread)) {
                continue;
            }
            if (ticks <= until_ticks) {
                take(user, &record, base);
                continue;
            }
        }
        *place = (gprof_skim_place){ticks, (uint32_t)(at - bytes)};
        break;
    }
    give_briefs(&row, base, take, user);
}
