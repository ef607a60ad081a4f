#include "dump_diff/runs.h"

void begin_run(const char *directory)
{
    assert_ok(gprof_configure_json(text_of("{\"dumps\": {\"directory\": \"%s\"}}", directory)));
    assert_ok(gprof_enable_dump(GPROF_DUMP_DATA));
}

void end_run(void)
{
    CL_OK(clFinish(cl.queue));
    assert_ok(gprof_disable_dump(GPROF_DUMP_DATA));
}
