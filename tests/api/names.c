/* Handles for names that are known only at run time. */
#include "core/core.h"

CORE_SUITE(names);

Test(names, one_from_before_init_names_ranges_in_every_session)
{
    char text[] = "blk.7.attn";
    const gprof_name name = gprof_name_register(text);
    assert_count(gprof_name_register("blk.7.attn"), name);
    text[0] = 'x';
    int evaluated = 0;
    assert_count(GPROF_RANGE_BEGIN_NAMED((evaluated++, name)) + gprof_range_begin_named(name), 0);
    assert_count(evaluated, 0);

    for (int session = 0; session < 2; session++) {
        remove(TRACE);
        start_with(GPROF_PROFILING_HOST, NULL);
        for (int i = 0; i < 3; i++) {
            GPROF_SCOPE_NAMED(name);
        }
        const gprof_range_attributes cost = {.size = sizeof cost, .flops = 42};
        gprof_range_end(gprof_range_begin_named_with(name, &cost));
        const records *all = finish();
        assert_count(count_records(all, GPROF_RECORD_RANGE, "blk.7.attn"), 4);
        assert_count(find_record(all, GPROF_RECORD_RANGE, NULL, 3)->range.flops, 42);
    }
}

Test(names, a_bad_handle_gives_a_range_without_a_name)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    assert_count(gprof_name_register(NULL) + gprof_name_register(""), 0);
    const gprof_name bad[] = {0, UINT32_MAX, 1u << 24, 1u << 19, (1u << 19) - 1};
    for (size_t i = 0; i < 5; i++) {
        GPROF_SCOPE_NAMED(bad[i]);
        gprof_mark("inside", NULL);
    }
    const records *all = finish();
    assert_count(count_records(all, GPROF_RECORD_RANGE, "(unnamed)") +
                     count_records(all, GPROF_RECORD_RANGE, "(unknown)"),
                 5);
    cr_assert(end_of(all)->complete);
}
