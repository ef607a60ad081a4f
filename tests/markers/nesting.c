/* Pushes and pops stay paired, whatever the switches and other domains do. */
#include "core/core.h"
#include "markers/event.h"

#include <wchar.h>

CORE_SUITE(nesting);

enum {
    DOMAINS = 3,
    MOVES = 4000
};

/* The truth: the pushes that are open, oldest first. */
typedef struct model {
    struct {
        size_t domain;
        size_t move;
        bool is_range;
    } open[MOVES];
    size_t count;
} model;

static void pop_model(model *truth, size_t domain)
{
    for (size_t i = truth->count; i-- > 0;) {
        if (truth->open[i].domain == domain) {
            memmove(&truth->open[i], &truth->open[i + 1],
                    (--truth->count - i) * sizeof *truth->open);
            return;
        }
    }
}

static const char *innermost(const model *truth)
{
    for (size_t i = truth->count; i-- > 0;) {
        if (truth->open[i].is_range) {
            return text_of("%zu", truth->open[i].move);
        }
    }
    return "";
}

/* After each move that is made while on, a mark carries the op that it should have. */
static size_t play(unsigned seed, bool crosses)
{
    const nvtxDomainHandle_t domains[DOMAINS] = {NULL, nvtxDomainCreateA("a"),
                                                 nvtxDomainCreateA("b")};
    model *truth = keep(calloc(1, sizeof *truth));
    bool is_on = true;
    size_t marks = 0;
    for (size_t move = 0; move < MOVES; move++) {
        const int choice = rand_r(&seed) % 20;
        size_t domain = (size_t)rand_r(&seed) % DOMAINS;
        if (choice == 0 && !crosses) {
            is_on = !is_on;
            assert_ok(
                (is_on ? gprof_enable_profiling : gprof_disable_profiling)(GPROF_PROFILING_HOST));
        } else if (choice < 10 && truth->count < 40) {
            nvtxDomainRangePushEx(domains[domain], TEXT(text_of("%zu", move)));
            truth->open[truth->count].domain = domain;
            truth->open[truth->count].move = move;
            truth->open[truth->count++].is_range = is_on;
        } else {
            domain = crosses || truth->count == 0 ? domain : truth->open[truth->count - 1].domain;
            nvtxDomainRangePop(domains[domain]);
            pop_model(truth, domain);
        }
        gprof_mark("probe", innermost(truth));
        marks += is_on;
    }
    return marks;
}

static const records *check_play(unsigned seed, bool crosses)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    const size_t marks = play(seed, crosses);
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_MARK, "probe"), marks);
    for (const gprof_record *mark = all->items; mark < all->items + all->count; mark++) {
        if (mark->kind == GPROF_RECORD_MARK) {
            cr_assert_str_eq(mark->op ? mark->op : "", mark->detail ? mark->detail : "");
        }
    }
    return all;
}

Test(nesting, the_op_is_right_across_flips_of_the_switch)
{
    assert_count(count_records(check_play(1, false), GPROF_RECORD_NOTE, "markers_cross"), 0);
}

Test(nesting, the_op_is_right_when_domains_cross)
{
    assert_count(count_records(check_play(2, true), GPROF_RECORD_NOTE, "markers_cross"), 1);
}

Test(nesting, a_pop_never_ends_a_range_of_the_hosts)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    const gprof_range outer = gprof_range_begin("outer");
    const gprof_range inner = gprof_range_begin("inner");
    nvtxRangePushA("cut short");
    gprof_range_end(inner);
    const gprof_range later = gprof_range_begin("later");
    nvtxRangePop();
    nvtxRangePop();
    gprof_mark("probe", NULL);
    gprof_range_end(later);
    gprof_range_end(outer);

    const records *all = finish();
    cr_assert_str_eq(find_record(all, GPROF_RECORD_MARK, "probe", 0)->op, "later");
    assert_count(find_record(all, GPROF_RECORD_RANGE, "cut short", 0)->flags, GPROF_FLAG_CUT);
}

Test(nesting, pushes_past_the_limit_take_their_own_pops)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    nvtxRangePushA("outer");
    for (int i = 0; i < 300; i++) {
        nvtxRangePushA("deep");
    }
    for (int i = 0; i < 300; i++) {
        nvtxRangePop();
    }
    nvtxMarkA("probe");
    nvtxRangePop();

    const records *all = finish();
    cr_assert_str_eq(find_record(all, GPROF_RECORD_MARK, "probe", 0)->op, "outer");
    assert_count(count_records(all, GPROF_RECORD_NOTE, "ranges_too_deep"), 1);
}

static void *leave_open(void *unused)
{
    for (int i = 0; i < 100; i++) {
        nvtxRangePushA("left open");
    }
    return unused;
}

Test(nesting, a_thread_inherits_no_pushes_of_one_that_has_ended)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    for (int i = 0; i < 3; i++) {
        in_threads(1, leave_open, NULL);
    }
    assert_count(count_records(finish(), GPROF_RECORD_NOTE, "ranges_too_deep"), 0);
}

static void pop_in_child(void)
{
    nvtxRangePop();
    gprof_context context = GPROF_CONTEXT_INIT;
    gprof_context_capture(&context);
    _exit(context.op != 0);
}

Test(nesting, a_forked_child_can_pop_what_its_parent_pushed)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    nvtxRangePushA("forking");
    assert_count(run_forked(pop_in_child), 0);
    nvtxRangePop();
    assert_count(count_records(finish(), GPROF_RECORD_RANGE, "forking"), 1);
}

Test(nesting, strings_that_were_registered_while_off_keep_their_text_however_many)
{
    start_with(0, NULL);
    nvtxStringHandle_t last = NULL;
    char text[1000];
    for (int i = 0; i < 2000; i++) {
        snprintf(text, sizeof text, "%0900d", i);
        last = nvtxDomainRegisterStringA(NULL, text);
    }
    cr_assert_eq(nvtxDomainRegisterStringA(NULL, text), last);
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_HOST));
    nvtxRangePushEx(REGISTERED(last));
    nvtxRangePop();
    assert_count(count_records(finish(), GPROF_RECORD_RANGE, text), 1);
}

Test(nesting, a_wide_text_is_cut_between_characters_and_its_bad_ones_replaced)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    wchar_t wide[600] = {0xd800, -1};
    wmemset(wide + 2, 0x1f600, 597);
    nvtxRangePushW(wide);
    nvtxRangePop();
    const char *name = find_record(finish(), GPROF_RECORD_RANGE, NULL, 0)->name;
    assert_count(strlen(name), 6 + (1023 - 6) / 4 * 4);
    cr_assert_eq(strncmp(name, "\ufffd\ufffd\U0001f600", 10), 0);
}
