#include "exits.h"

#include <signal.h>

CORE_SUITE(overflow);

Test(overflow, it_gets_its_dump_on_any_thread)
{
    const char *const threads[] = {"main", "old", "new", "child"};
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++) {
        const ran host = run(
            "ASAN_OPTIONS=handle_segv=0:use_sigaltstack=0 " BOUNDED HOST("exits_overflow") " %s",
            threads[i]);
        assert_count(host.status, 128 + SIGSEGV);
        cr_assert_eq(count_files("gprof-dumps/*/manifest.json"), 1, "on %s", threads[i]);
        const cJSON *manifest = parse_json(run("cat gprof-dumps/*/manifest.json").out);
        cr_assert_str_eq(json_at(manifest, "error.name")->valuestring, "SIGSEGV");
        run("rm -r gprof-dumps");
    }
}

static void *current_stack(void)
{
    stack_t now;
    cr_assert_eq(sigaltstack(NULL, &now), 0);
    return now.ss_flags & SS_DISABLE ? NULL : now.ss_sp;
}

Test(overflow, our_stack_comes_and_goes_with_the_switch_and_never_displaces_the_hosts)
{
    static char own[1 << 18];
    stack_t original;
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &original);
    start_with(GPROF_PROFILING_HOST, NULL);
    make_ranges(1);
    cr_assert_null(current_stack());
    assert_ok(gprof_enable_dump(GPROF_DUMP_LITE_EXCEPTION));
    cr_assert_not_null(current_stack());
    assert_ok(gprof_disable_dump(GPROF_DUMP_ALL));
    cr_assert_null(current_stack());

    sigaltstack(&(stack_t){.ss_sp = own, .ss_size = sizeof own}, NULL);
    assert_ok(gprof_enable_dump(GPROF_DUMP_LITE_EXCEPTION));
    cr_assert_eq(current_stack(), own);
    assert_ok(gprof_shutdown());
    cr_assert_eq(current_stack(), own);
    sigaltstack(&original, NULL);
}
