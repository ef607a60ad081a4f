#include "run.h"

SCRATCH_SUITE(doctor);

Test(doctor, a_bad_config_in_the_environment_is_a_finding)
{
    write_file("c.json", "{\"outptu\": \"t.gprof\"}");
    const ran result = run_for(1, "GPROF_CONFIG=c.json " GPROFCTL " doctor");
    assert_contains(result.out, "c.json");
    assert_contains(result.out, "output");
    assert_contains(result.out, "Mend the config");
}

Test(doctor, it_names_an_unwritable_trace_and_leaves_no_file)
{
    const ran result = run("TMPDIR=. GPROF_OUTPUT=/proc/t.gprof " GPROFCTL " doctor");
    assert_contains(result.out, "cannot write the trace '/proc/t.gprof'");
    assert_count(count_files("*"), 0);
}

Test(doctor, it_takes_no_arguments)
{
    run_for(2, GPROFCTL " doctor opencl");
}
