/* Code that the runtime refuses. */
#include "checks.h"

HSA_SUITE(loads);

Test(loads, that_fail_say_why)
{
    start_with(WORK, NULL);
    gpu *device = gpu_open();
    const hsa_status_t status = hsa_executable_load_agent_code_object(
        device->executable, device->agent, device->reader, NULL, NULL);
    cr_assert_eq(status, HSA_STATUS_ERROR_FROZEN_EXECUTABLE);

    const records *all = finish();
    const char *name = "hsa_executable_load_agent_code_object";
    const size_t count = count_records(all, GPROF_RECORD_STALL, name);
    assert_count(find_record(all, GPROF_RECORD_STALL, name, 0)->flags, 0);
    const gprof_record *failed = find_record(all, GPROF_RECORD_STALL, name, count - 1);
    assert_count(failed->flags, GPROF_FLAG_FAILED);
    assert_count(failed->stall.cause, GPROF_STALL_BUILD);
    cr_assert_eq(failed->stall.status, status);
    assert_contains(failed->detail, "FROZEN");
}
