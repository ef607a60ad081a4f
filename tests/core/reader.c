#include "core.h"

CORE_SUITE(reader);

static void write_bytes(const char *path, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "we");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

/* Ten flushes' worth of ranges, each lot on pages of its own. */
static char *make_trace(size_t *size)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    for (int i = 0; i < 10; i++) {
        make_ranges(5000);
        assert_ok(gprof_flush());
    }
    assert_ok(gprof_shutdown());
    return read_file(TRACE, size);
}

Test(reader, a_file_that_is_no_trace_gets_a_reason)
{
    size_t size = 0;
    char *bytes = make_trace(&size);
    gprof_trace *trace = NULL;
    cr_assert_eq(gprof_trace_open("absent", &trace), GPROF_ERROR_IO);
    cr_assert_eq(gprof_trace_open(".", &trace), GPROF_ERROR_IO);
    cr_assert_eq(gprof_trace_open(NULL, &trace), GPROF_ERROR_ARGUMENT);

    write_file("empty", "");
    cr_assert_eq(gprof_trace_open("empty", &trace), GPROF_ERROR_FORMAT);
    cr_assert_str_eq(gprof_last_error(), "empty is empty");
    write_file("text", "{\"traceEvents\": []}");
    cr_assert_eq(gprof_trace_open("text", &trace), GPROF_ERROR_FORMAT);
    cr_assert_str_eq(gprof_last_error(), "text is not a gprof trace");

    bytes[8] = 99;
    write_bytes("later", bytes, size);
    cr_assert_eq(gprof_trace_open("later", &trace), GPROF_ERROR_UNSUPPORTED);
    assert_contains(gprof_last_error(), "format version 99");
    cr_assert_null(trace);
}

Test(reader, a_cut_trace_gives_what_is_there_and_never_looks_complete)
{
    size_t size = 0;
    const char *bytes = make_trace(&size);
    size_t most = 0;
    for (size_t part = 1; part <= 8; part++) {
        write_bytes("cut", bytes, 4096 + (size - 4097) * part / 8);
        const records *all = read_trace("cut");
        cr_assert_not(end_of(all)->complete);
        cr_assert_geq(count_records(all, GPROF_RECORD_RANGE, NULL), most);
        most = count_records(all, GPROF_RECORD_RANGE, NULL);
    }
    assert_count(most, 50000);
}

Test(reader, damage_costs_only_the_records_near_it)
{
    size_t size = 0;
    char *bytes = make_trace(&size);
    bytes[size / 2] ^= 1;
    write_bytes("damaged", bytes, size);
    const records *all = read_trace("damaged");
    cr_assert_geq(count_records(all, GPROF_RECORD_RANGE, "work"), 40000);
    assert_count(count_records(all, GPROF_RECORD_NOTE, "damaged"), 1);
    cr_assert(end_of(all)->closed);
    cr_assert_not(end_of(all)->complete);
}

Test(reader, batches_begin_with_the_process_and_stop_after_the_end)
{
    make_trace(NULL);
    gprof_trace *trace = NULL;
    assert_ok(gprof_trace_open(TRACE, &trace));
    const gprof_record *const *batch = NULL;
    size_t count = 0;
    assert_ok(gprof_trace_next(trace, &batch, &count));
    assert_count(batch[0]->kind, GPROF_RECORD_PROCESS);
    assert_count(batch[0]->pid, getpid());
    cr_assert_lt(gprof_trace_progress(trace), 1.0);

    uint32_t last_kind = 0;
    while (count > 0) {
        last_kind = batch[count - 1]->kind;
        assert_ok(gprof_trace_next(trace, &batch, &count));
    }
    assert_count(last_kind, GPROF_RECORD_END);
    cr_assert_eq(gprof_trace_progress(trace), 1.0);
    gprof_trace_close(trace);
}
