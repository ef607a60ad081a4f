/* What a backend that gprof has never heard of gets by declaring it: numbers for thousands of
 * functions, and advice. */
#include "calls/decoded.h"
#include "calls/toy.h"
#include "core/calls/stack.h"
#include "reader/traits.h"

TestSuite(declared, .init = enter_scratch, .fini = leave_scratch);

static const gprof_parameter value[] = {{.name = "value", .type = &gprof_type_i32}};
static gprof_function functions[GPROF_FUNCTION_LIMIT];
static gprof_schema schema = {.backend = "toy", .functions = functions};

static void declare(size_t count)
{
    schema.function_count = count;
    for (size_t i = 0; i < count; i++) {
        functions[i] = (gprof_function){
            .name = text_of("toyFunction%zu", i), .parameters = value, .parameter_count = 1};
    }
}

static void start(const char *api)
{
    gprof_schema_register(&schema);
    assert_ok(gprof_configure_json(text_of("{\"output\": \"t.gprof\", \"api\": {%s}}", api)));
    cr_assert_geq(gprof_enable_profiling(GPROF_PROFILING_API), GPROF_OK);
}

static void call_each(void)
{
    for (size_t i = 0; i < schema.function_count; i++) {
        toy_call(&functions[i], (int)i);
    }
    assert_ok(gprof_shutdown());
}

static cJSON *report(void)
{
    return parse_json(run(GPROFCTL " report t.gprof --json").out);
}

Test(declared, thousands_of_functions_pass_the_filter_the_trace_and_the_report)
{
    declare(7000);
    start("\"exclude\": [\"toyFunction*7\"]");
    call_each();
    const call_list *calls = read_calls("t.gprof");
    cr_assert_eq(calls->count, 6300);
    for (size_t i = 0, at = 0; i < schema.function_count; i++) {
        if (i % 10 != 7) {
            cr_assert_str_eq(calls->items[at].name, functions[i].name);
            cr_assert_str_eq(calls->items[at++].arguments, text_of("value=%zu", i));
        }
    }
    cr_assert_eq(end_of(read_trace("t.gprof"))->complete, 1);
    cr_assert_eq(cJSON_GetArraySize(json_at(report(), "api")), 6300);
    cr_assert_lt(gprof_registry.size, GPROF_REGISTRY_BYTES / 3);
}

Test(declared, the_trace_says_when_there_are_too_many_functions)
{
    declare(GPROF_FUNCTION_LIMIT);
    start("");
    call_each();
    const call_list *calls = read_calls("t.gprof");
    cr_assert(calls->count > 7000 && calls->count < GPROF_FUNCTION_LIMIT);
    cr_assert_str_eq(calls->items[calls->count - 1].name, functions[calls->count - 1].name);
    cr_assert_eq(count_records(read_trace("t.gprof"), GPROF_RECORD_NOTE, "api_functions_full"), 1);
}

Test(declared, advice_follows_traits_and_not_names)
{
    enum {
        TOY_NONE = -1,
        TOY_BROKEN = -2
    };
    static const gprof_member errors[] = {GPROF_NAMED(TOY_NONE), GPROF_NAMED(TOY_BROKEN)};
    static const gprof_type status = {GPROF_TYPE_ENUM, 4, .members = errors, .member_count = 2};
    static const gprof_type absences = {GPROF_TYPE_ENUM, 4, .members = errors, .member_count = 1};
    static const gprof_replacement replacements[] = {{"toyFunction3", "toyNewer", "9.2"},
                                                     {"toyFunction4", "toyNewest", "10.0"}};
    declare(6);
    schema.absences = &absences;
    schema.api = "Toy";
    schema.common_version = "9.5";
    schema.replacements = replacements;
    schema.replacement_count = GPROF_COUNT(replacements);
    functions[0].status = functions[1].status = functions[2].status = &status;
    functions[0].traits = functions[1].traits = GPROF_CALL_QUERIES;
    functions[3].traits = functions[4].traits = GPROF_CALL_DEPRECATED;
    functions[5].name = "clEnqueueTask";
    start("");
    toy_call(&functions[1], TOY_NONE); /* an expected failure must not hide a later, real one */
    const int results[] = {TOY_NONE, TOY_BROKEN, TOY_NONE, 0, 0, 0};
    for (size_t i = 0; i < GPROF_COUNT(results); i++) {
        toy_call(&functions[i], results[i]);
    }
    assert_ok(gprof_shutdown());

    const char *advice = keep(cJSON_PrintUnformatted(json_at(report(), "advice")));
    cr_assert_null(strstr(advice, "toyFunction0"), "%s", advice);
    cr_assert(strstr(advice, "toyFunction1 failed 1 time, first with TOY_BROKEN"), "%s", advice);
    cr_assert(strstr(advice, "toyFunction2 failed 1 time, first with TOY_NONE"), "%s", advice);
    cr_assert(strstr(advice, "what Toy has deprecated: toyFunction3."), "%s", advice);
    cr_assert(strstr(advice, "Use toyNewer for toyFunction3, unless"), "%s", advice);
}

static uint64_t flags_of(gprof_entry command)
{
    gprof_command_entry spare;
    return gprof_command_entry_of(&gprof_registry, command, &spare)->flags;
}

static gprof_entry old_command(const char *name, gprof_record_kind kind)
{
    const gprof_command_entry entry = {.name = gprof_intern_text(name), .kind = kind};
    return gprof_intern(GPROF_ENTRY_COMMAND, &entry, offsetof(gprof_command_entry, flags));
}

Test(declared, only_the_first_releases_barriers_are_told_by_name)
{
    cr_assert_eq(flags_of(gprof_intern_barrier("toy", "fence", 0)), GPROF_FLAG_NO_WORK);
    cr_assert_eq(flags_of(gprof_intern_command("toy", GPROF_RECORD_COMMAND, "spin_wait", 0, 0)), 0);
    cr_assert_eq(flags_of(old_command("barrier_and", GPROF_RECORD_COMMAND)), GPROF_FLAG_NO_WORK);
    cr_assert_eq(flags_of(old_command("clEnqueueMarker", GPROF_RECORD_COMMAND)),
                 GPROF_FLAG_NO_WORK);
    cr_assert_eq(flags_of(old_command("clEnqueueNativeKernel", GPROF_RECORD_COMMAND)), 0);
    cr_assert_eq(flags_of(old_command("barrier", GPROF_RECORD_KERNEL)), 0);
}

static bool is_driver(const char *path, bool declared, size_t size)
{
    const gprof_module_entry entry = {.path = gprof_intern_text(path), .is_driver = declared};
    return gprof_module_is_driver(&gprof_registry, gprof_intern(GPROF_ENTRY_MODULE, &entry, size));
}

Test(declared, only_the_first_releases_libraries_are_told_by_name)
{
    const size_t old = offsetof(gprof_module_entry, is_driver);
    cr_assert(is_driver("/lib/libtoy.so", true, sizeof(gprof_module_entry)));
    cr_assert_not(is_driver("/lib/libOpenCL.so.1", false, sizeof(gprof_module_entry)));
    cr_assert(is_driver("/lib/libOpenCL.so.1", false, old));
    cr_assert_not(is_driver("/lib/libOpenCL.so.d/host", false, old));
}

/* Without their advice, the backends' entries are what the first release wrote. */
Test(declared, the_first_releases_functions_get_the_traits_that_are_now_declared)
{
    start("");
    size_t compared = 0;
    for (gprof_entry entry = 0; (entry = gprof_tables_next(&gprof_registry, entry));) {
        size_t size = 0;
        const gprof_signature_entry *found =
            gprof_tables_find(&gprof_registry, entry, GPROF_ENTRY_FUNCTION, 0, &size);
        if (!found || size == gprof_signature_size(found)) {
            continue;
        }
        const uint64_t words[GPROF_WIRE_WORDS] = {0};
        gprof_record now = {
            .kind = GPROF_RECORD_API,
            .tables = &gprof_registry,
            .name = gprof_tables_text(&gprof_registry, found->function.name),
            .call = {.definition = entry, .words = words, .word_count = GPROF_CAPTURE_WORDS}};
        gprof_record old = now;
        old.call.definition =
            gprof_intern(GPROF_ENTRY_FUNCTION, found, gprof_signature_size(found));
        cr_assert_eq(gprof_call_kernel_argument(&old), gprof_call_kernel_argument(&now), "%s",
                     now.name);
        const gprof_call_successor was = gprof_call_successor_of(&old);
        const gprof_call_successor is = gprof_call_successor_of(&now);
        cr_assert_str_eq(was.name ? text_of("%s %s", was.name, was.since) : "",
                         is.name ? text_of("%s %s", is.name, is.since) : "");
        const int statuses[] = {-1, -2, -5, -7, -19, -30, -33, -1001, 0x1000, 0x1001};
        for (size_t i = 0; i < GPROF_COUNT(statuses); i++) {
            now.call.status = old.call.status = statuses[i];
            cr_assert_eq(gprof_call_found_nothing(&old), gprof_call_found_nothing(&now), "%s %d",
                         now.name, statuses[i]);
        }
        compared++;
    }
    assert_ok(gprof_shutdown());
    if (compared == 0) {
        cr_skip_test("this build has no backend with functions");
    }
}
