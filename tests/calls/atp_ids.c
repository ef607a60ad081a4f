/* The ids of `.atp`, for every function that a backend wraps, whether or not a driver here has it.
 * The two backends' tables cannot meet in one file, so their names are read from the source. */
#include "calls/atp_parser.h"
#include "core/calls/capture.h"
#include "export/atp/state.h"

SCRATCH_SUITE(atp_ids);

/* Returns how many of the table's functions have an id that the original's readers act on. */
static size_t check_table(gprof_atp_api api, const char *table)
{
    char *names =
        run("grep -oP '^ +(X\\(|FORM\\(X, )\\K(cl|hsa_)\\w+' " GPROF_SOURCE_DIR "/src/backends/%s",
            table)
            .out;
    const uint32_t unknown = gprof_atp_id(api, "no such function");
    cr_assert_not(gprof_atp_has_command(api, unknown));
    const char *owners[256] = {0};
    size_t known = 0;
    for (const char *function; *(function = strsep(&names, "\n"));) {
        const char *written = gprof_atp_name(function);
        const uint32_t id = gprof_atp_id(api, written);
        if (id == unknown) {
            continue;
        }
        cr_assert_lt(id, GPROF_COUNT(owners));
        cr_assert(!owners[id] || strcmp(owners[id], written) == 0, "%s has the id of %s", written,
                  owners[id]);
        owners[id] = written;
        known++;
        if (gprof_atp_has_command(api, id)) {
            cr_assert(strstr(written, api == GPROF_ATP_HSA ? "_async_copy" : "clEnqueue"), "%s",
                      written);
        }
    }
    return known;
}

Test(atp_ids, no_name_has_the_id_of_another)
{
    cr_assert_geq(check_table(GPROF_ATP_OPENCL, "opencl/calls/functions.h"), 120);
    cr_assert_geq(check_table(GPROF_ATP_HSA, "hsa/table/rows.h"), 32);
}

Test(atp_ids, a_copy_on_an_engine_is_written_as_the_plain_copy_and_newer_ones_as_unknown)
{
    static const gprof_parameter size[] = {{"size", &gprof_type_u64, 0, 0}};
    static gprof_function copies[] = {
        {.name = "hsa_amd_memory_async_copy_on_engine",
         .traits = GPROF_CALL_ENQUEUES,
         .parameters = size,
         .parameter_count = 1},
        {.name = "hsa_amd_memory_async_batch_copy",
         .traits = GPROF_CALL_ENQUEUES,
         .parameters = size,
         .parameter_count = 1},
    };
    static const gprof_schema schema = {
        .backend = "hsa", .functions = copies, .function_count = GPROF_COUNT(copies)};
    gprof_schema_register(&schema);
    assert_ok(gprof_configure_json("{\"output\": \"t.gprof\", \"api\": {\"stacks\": true}}"));
    cr_assert_geq(gprof_enable_profiling(GPROF_PROFILING_API), GPROF_OK);
    for (uint32_t i = 0; i < GPROF_COUNT(copies); i++) {
        gprof_thread *thread = gprof_call_enter();
        GPROF_CAPTURE(call, thread, 1);
        gprof_capture_start(&call);
        gprof_capture_stop(&call);
        gprof_capture_word(&call, 0, 4096);
        gprof_call_leave(&call, &copies[i], 0, false);
    }
    assert_ok(gprof_shutdown());
    const atp_file file = parse_atp(run(GPROFCTL " export t.gprof --format atp").out);
    cr_assert_str_eq(find_atp_call(&file, "hsa_amd_memory_async_copy", 0)->times.items[0], "128");
    cr_assert_str_eq(find_atp_call(&file, copies[1].name, 0)->times.items[0], "0");
}
