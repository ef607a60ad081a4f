/* What of the host's memory reaches a trace, its rings, a dump and the outputs. */
#include "secrets/outputs.h"

#include <signal.h>

SCRATCH_SUITE(memory);

/* The host's secret, as text and in hex. */
#define SECRET "SECRET|534543524554"

static void record(const char *mode, const char *settings)
{
    const ran host = run("GPROF_OUTPUT=t.gprof GPROF_PROFILING=all GPROF_CONFIG_JSON='{%s}' " HOST(
                             "secrets_kernel") " %s",
                         settings, mode);
    cr_assert_eq(host.status, 128 + SIGKILL, "%s", host.err);
    assert_count(count_files("t.gprof.rings"), 1);
}

static const char *files_with_the_secret(const char *paths)
{
    const ran found = run("grep -rlaE '" SECRET "' %s", paths);
    cr_assert_str_eq(found.err, "");
    return found.out;
}

Test(memory, of_what_calls_are_given_only_scalars_are_recorded)
{
    record("values", "");
    cr_assert_str_eq(files_with_the_secret("t.gprof*"), "");
    cr_assert_str_eq(outputs_with(SECRET), "");
    assert_contains(outputs_with("0x1234567"), "jsonl");
}

Test(memory, the_config_keeps_longer_values)
{
    record("values", "\"recording\": {\"arguments\": true}");
    assert_contains(files_with_the_secret("t.gprof*"), "t.gprof.rings");
    assert_contains(outputs_with(SECRET), "jsonl");
}

Test(memory, nothing_stale_is_written)
{
    record("leftovers", "\"recording\": {\"arguments\": true}, \"api\": {\"stacks\": true}, "
                        "\"dump\": \"data,lite_exception\", \"dumps\": {\"directory\": \"dumps\"}");
    assert_count(count_files("dumps/*/manifest.json"), 1);
    cr_assert_str_eq(files_with_the_secret("t.gprof* dumps"), "");
    cr_assert_str_eq(outputs_with(SECRET), "");
    cr_assert_str_eq(output_of("find t.gprof* dumps -perm /077"), "");
}
