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
        const uint8_t *record;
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

/* Adds the brief records from `at` on to the row, up to a time, and returns where they end. Ranges
 * that come flat out spend the drain's time here. The page is this process's own, so a record's
 * kind alone tells its layout. */
static const uint8_t *add_briefs(briefs *row, const uint8_t *at, const uint8_t *end,
                                 uint64_t *ticks, uint64_t until_ticks)
{
    uint64_t now = *ticks;
    uint64_t open = row->open;
    uint64_t touched = 0;
    while (at < end) {
        const uint64_t next = now + gprof_brief_elapsed(at);
        if (next > until_ticks) {
            break;
        }
        if (at[0] == (uint8_t)GPROF_ENTER_FRAME) {
            const unsigned depth = at[GPROF_ENTER_BYTES - 1] / 4;
            const uint64_t bit = UINT64_C(1) << depth;
            row->entered[depth].record = at;
            row->entered[depth].ticks = next;
            open = (open & (bit - 1)) | bit;
            touched |= bit;
            at += GPROF_ENTER_BYTES;
        } else if (at[0] == (uint8_t)GPROF_LEAVE_FRAME) {
            const uint64_t bit = UINT64_C(1) << at[GPROF_LEAVE_BYTES - 1] / 4;
            open &= bit - 1;
            touched |= bit;
            at += GPROF_LEAVE_BYTES;
        } else {
            break;
        }
        now = next;
    }
    *ticks = now;
    row->open = open;
    if (touched != 0) {
        row->outermost = GPROF_MIN(row->outermost, (uint64_t)__builtin_ctzll(touched));
    }
    return at;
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
        gprof_brief brief = {0};
        gprof_wire_read_brief(row->entered[depth].record, &brief);
        const gprof_wire_range_enter enter = {.name = brief.name, .depth = depth};
        const gprof_wire_record record = {.kind = gprof_kind_range_enter,
                                          .ticks = row->entered[depth].ticks,
                                          .words = (const uint64_t *)&enter};
        take(user, &record, base);
    }
    row->outermost = GPROF_BRIEF_DEPTH;
}

/* Decoding reads a little past the end, where a writer may be at work or the page may stop. */
static const uint8_t *bytes_to_read(gprof_skim_scratch *scratch, const gprof_page_view *view)
{
    return view->sealed && view->committed + GPROF_WIRE_RECORD_MAX <= GPROF_PAGE_ROOM
               ? view->page->bytes
               : memcpy(scratch->bytes, view->page->bytes, view->committed);
}

/* A page is read from its start each time, which saves keeping a delta base for each thread. */
void gprof_skim_page(gprof_skim_scratch *scratch, const gprof_page_view *view,
                     gprof_skim_place *place, uint64_t until_ticks, gprof_skim_taker *take,
                     void *user)
{
    gprof_delta_base *base = &scratch->base;
    const uint8_t *bytes = bytes_to_read(scratch, view);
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
            if (at >= news && ticks + brief.elapsed <= until_ticks) {
                next = add_briefs(&row, at, end, &ticks, until_ticks);
                continue;
            }
            ticks += brief.elapsed;
            if (at < news) {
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
