/* Faults, which ROCr ends the process for. hosts/faults.c plants them. */
#include "checks.h"

#include <signal.h>

HSA_SUITE(faults);

static const records *plant(const char *fault, int status)
{
    assert_count(run(HOST("hsa_faults") " %s", fault).status, status);
    const ran result = run(GPROFCTL " run -o " TRACE " -- " HOST("hsa_faults") " %s", fault);
    cr_assert_eq(result.status, status, "status %d:\n%s", result.status, result.err);
    return read_trace(TRACE);
}

static void assert_in_flight(const records *all, const char *name, bool is_in_flight)
{
    const gprof_record *kernel = find_record(all, GPROF_RECORD_KERNEL, name, 0);
    cr_assert_eq((kernel->flags & GPROF_FLAG_UNFINISHED) != 0, is_in_flight, "%s", name);
}

Test(faults, a_memory_fault_is_written_with_the_work_in_flight_before_the_abort)
{
    const records *all = plant("wild", 128 + SIGABRT);
    const gprof_record *fault = find_record(all, GPROF_RECORD_FAULT, NULL, 0);
    cr_assert_str_eq(fault->name, "HSA_STATUS_ERROR_MEMORY_FAULT");
    assert_count(fault->fault.address, 0x7000);
    assert_in_flight(all, "nothing", false);
    assert_in_flight(all, "scale", true);
    assert_in_flight(all, "spin", true);
    cr_assert_not(end_of(all)->complete);
}

Test(faults, a_queue_error_ends_the_process_as_it_would_have)
{
    const records *all = plant("bad_packet", 128 + SIGABRT);
    const gprof_record *fault = find_record(all, GPROF_RECORD_FAULT, NULL, 0);
    assert_count(fault->fault.queue,
                 find_record(all, GPROF_RECORD_KERNEL, "spin", 0)->command.queue);
    assert_in_flight(all, "spin", true);
}

Test(faults, a_hosts_own_error_callback_is_called)
{
    assert_count(count_records(plant("handled", 5), GPROF_RECORD_FAULT, NULL), 1);
}

Test(faults, after_a_kill_the_work_in_flight_is_named)
{
    const records *all = plant("killed", 128 + SIGKILL);
    assert_in_flight(all, "nothing", false);
    assert_in_flight(all, "spin", true);
}

Test(faults, exit_with_work_that_never_finishes_keeps_its_status)
{
    const records *all = plant("exit", 7);
    assert_in_flight(all, "spin", true);
    cr_assert(end_of(all)->closed);
}
