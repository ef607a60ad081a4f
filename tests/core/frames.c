/* A thread's stack of ranges, against a plain list of what is open. */
#include "core.h"
#include "core/record/shortcut.h"
#include "subscribers/annotations/ranges.h"

CORE_SUITE(frames);

enum {
    MOVES = 6000
};

typedef struct open_range {
    gprof_range token;
    const char *name;
    uint32_t sets; /* a phase, or none */
    uint32_t phase;
    unsigned flips; /* of the switches, before it began */
} open_range;

typedef struct ended_range {
    open_range range;
    uint32_t depth;
    bool is_cut;
} ended_range;

static uint64_t random_state;
static open_range open_ones[GPROF_RANGE_DEPTH];
static uint32_t depth;
static unsigned flips;
static ended_range ended[MOVES];
static size_t ended_count;

static uint32_t draw(uint32_t limit)
{
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(random_state >> 33) % limit;
}

static void begin(void)
{
    open_range *range = &open_ones[depth];
    range->name = text_of("range %u", draw(7));
    range->sets = draw(8) == 0 ? 1 + draw(GPROF_PHASE_UPDATE) : GPROF_PHASE_NONE;
    range->phase = range->sets != 0 || depth == 0 ? range->sets : range[-1].phase;
    range->flips = flips;
    const gprof_range_attributes attributes = {sizeof attributes, .phase = range->sets};
    range->token = range->sets != 0 ? gprof_range_begin_with(range->name, &attributes)
                                    : GPROF_RANGE_BEGIN_NAMED(gprof_name_register(range->name));
    depth++;
}

static void end(void)
{
    const open_range *range = &open_ones[--depth];
    gprof_range_end(range->token);
    gprof_range_end(range->token);
    gprof_range_end(0);
    ended[ended_count++] = (ended_range){*range, depth, range->flips != flips};
}

static void check_what_is_open(void)
{
    gprof_phase phase = GPROF_PHASE_NONE;
    bool agrees = !gprof_open_range_name(depth, &phase);
    for (uint32_t i = 0; agrees && i < depth; i++) {
        const char *name = gprof_open_range_name(i, &phase);
        agrees = name && strcmp(name, open_ones[i].name) == 0 && phase == open_ones[i].sets;
    }
    cr_assert(agrees);
}

Test(frames, give_each_range_its_depth_and_phase_and_cut_only_those_that_span_a_flip)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    for (int move = 0; move < MOVES; move++) {
        const bool climbs = move / 500 % 2 == 0;
        if (draw(300) == 0) {
            assert_ok(flips++ % 2 == 0 ? gprof_enable_profiling(GPROF_PROFILING_MEMORY)
                                       : gprof_disable_profiling(GPROF_PROFILING_MEMORY));
        } else if (draw(50) == 0) {
            gprof_step_begin((uint64_t)move);
        } else if (depth == 0 || (depth < GPROF_RANGE_DEPTH && draw(10) < (climbs ? 7 : 3))) {
            begin();
        } else {
            end();
        }
        check_what_is_open();
    }
    while (depth > 0) {
        end();
    }

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, NULL), ended_count);
    const ended_range *one = ended;
    for (const gprof_record *range = all->items; range < all->items + all->count; range++) {
        if (range->kind == GPROF_RECORD_RANGE) {
            cr_assert(strcmp(range->name, one->range.name) == 0 &&
                          range->range.depth == one->depth && range->phase == one->range.phase &&
                          !!(range->flags & GPROF_FLAG_CUT) == one->is_cut,
                      "range %td", one - ended);
            one++;
        }
    }
}

Test(frames, a_range_that_resumes_deeper_than_brief_records_reach_ends_only_itself)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    gprof_suspension suspension;
    gprof_range_suspend(GPROF_RANGE_BEGIN("moved"), &suspension);
    gprof_range outer[GPROF_BRIEF_DEPTH + 1];
    for (size_t i = 0; i < GPROF_COUNT(outer); i++) {
        outer[i] = GPROF_RANGE_BEGIN("outer");
    }
    gprof_range_end(gprof_range_resume(&suspension));
    for (size_t i = GPROF_COUNT(outer); i-- > 0;) {
        gprof_range_end(outer[i]);
    }

    const records *all = finish();
    const gprof_record *moved = find_record(all, GPROF_RECORD_RANGE, "moved", 0);
    assert_count(moved->flags & GPROF_FLAG_CUT, 0);
    for (size_t i = 0; i < GPROF_COUNT(outer); i++) {
        const gprof_record *range = find_record(all, GPROF_RECORD_RANGE, "outer", i);
        cr_assert(range > moved && range->flags == 0, "outer range %zu", i);
    }
}

static void *open_and_leave_a_range(void *token)
{
    make_ranges(3);
    *(gprof_range *)token = GPROF_RANGE_BEGIN("left open");
    return NULL;
}

/* A later thread gets an ended one's state and, as a rule, its thread pointer too. */
Test(frames, the_shortcut_passes_on_when_its_thread_ends)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    gprof_range foreign = 0;
    for (int i = 0; i < 3; i++) {
        in_threads(1, open_and_leave_a_range, &foreign);
        cr_assert_eq(gprof_the_shortcut.owner, 0);
    }
    const gprof_range own = GPROF_RANGE_BEGIN("own");
    in_threads(1, open_and_leave_a_range, &foreign);
    gprof_thread *thread = NULL;
    cr_assert(gprof_shortcut_follow(&thread) && thread == gprof_thread_self());
    gprof_range_end(foreign);
    assert_count(thread->depth, 1);
    gprof_range_end(own);

    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, "work"), 12);
    for (size_t i = 0; i < 12; i++) {
        const gprof_record *work = find_record(all, GPROF_RECORD_RANGE, "work", i);
        cr_assert(work->range.depth == 0 && work->tid != (uint32_t)gettid());
    }
}
