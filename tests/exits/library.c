/* Whose recording a shared library's gprof_shutdown() ends. */
#include "exits.h"
#include "hosts/guest.h"

CORE_SUITE(library);

static void begin(const char *operators_switches)
{
    setenv("GPROF_OUTPUT", TRACE, 1);
    setenv("GPROF_CONFIG_JSON", "{\"opencl\": {\"attach\": false}}", 1);
    if (operators_switches) {
        setenv("GPROF_PROFILING", operators_switches, 1);
    }
    guest_open();
}

static void assert_goes_on(void)
{
    make_ranges(1);
    guest_close();
    guest_open();
    guest_close();
    make_ranges(2);
    assert_count(count_records(finish(), GPROF_RECORD_RANGE, NULL), 3);
    assert_count(count_files("*"), 1);
}

static void assert_has_ended(void)
{
    assert_count(gprof_profiling_flags(), 0);
    cr_assert(end_of(read_trace(TRACE))->complete);
}

Test(library, not_the_operators)
{
    begin("host");
    assert_goes_on();
}

Test(library, not_one_that_the_application_began_later)
{
    begin(NULL);
    const records *live = collect(NULL);
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_HOST));
    assert_goes_on();
    assert_count(count_records(live, GPROF_RECORD_RANGE, NULL), 3);
}

Test(library, its_own)
{
    begin(NULL);
    guest_enable();
    make_ranges(1);
    guest_close();
    assert_has_ended();
}

Test(library, one_that_the_application_has_let_go_of)
{
    begin("host");
    assert_ok(gprof_init(NULL));
    make_ranges(1);
    assert_ok(gprof_shutdown());
    guest_close();
    assert_has_ended();
}

Test(library, the_applications_pair_ends_the_operators)
{
    begin("host");
    guest_close();
    assert_ok(gprof_init(NULL));
    make_ranges(1);
    assert_ok(gprof_shutdown());
    assert_has_ended();
}
