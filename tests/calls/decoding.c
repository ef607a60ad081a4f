/* The schema, capture and decoder, on a made-up API with every sort of type. */
#include "calls/decoded.h"
#include "core/calls/capture.h"

#include <locale.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    TOY_OK = 0,
    TOY_BROKEN = -3
};
enum {
    TOY_READ = 1,
    TOY_WRITE = 2,
    TOY_BIT_FIRST = 0,
    TOY_BIT_FAR = 0x200
};
enum {
    TOY_LEVEL = 1,
    TOY_NAME,
    TOY_MASK,
    TOY_LINKS,
    TOY_RATIO,
    TOY_OPTIONS,
    TOY_COUNTS,
    TOY_TEXTS
};

typedef struct toy_link {
    uint16_t hops;
    uint32_t access;
    bool coherent;
} toy_link;

static const gprof_type status_type =
    GPROF_TYPE(ENUM, int32_t, GPROF_NAMED(TOY_OK), GPROF_NAMED(TOY_BROKEN));
static const gprof_type access_type =
    GPROF_TYPE(FLAGS, uint32_t, GPROF_NAMED(TOY_READ), GPROF_NAMED(TOY_WRITE));
static const gprof_type mask_type =
    GPROF_TYPE(BITS, uint8_t[128], GPROF_NAMED(TOY_BIT_FIRST), GPROF_NAMED(TOY_BIT_FAR));
static const gprof_type link_type = GPROF_TYPE(
    STRUCT, toy_link, GPROF_FIELD(toy_link, hops, gprof_type_u16),
    GPROF_FIELD(toy_link, access, access_type), GPROF_FIELD(toy_link, coherent, gprof_type_bool));
static const gprof_type links_type = GPROF_ARRAY_TYPE(link_type, 0);
static const gprof_type counts_type = GPROF_ARRAY_TYPE(gprof_type_u64, 0);
static const gprof_type key_type = GPROF_TYPE(ENUM, uint64_t, GPROF_CHOOSES(TOY_MASK, access_type),
                                              GPROF_CHOOSES(TOY_COUNTS, counts_type));
static const gprof_type options_type = {.kind = GPROF_TYPE_PROPERTIES, .element = &key_type};
static const gprof_type attribute_type =
    GPROF_TYPE(ENUM, uint32_t, GPROF_CHOOSES(TOY_LEVEL, gprof_type_u8),
               GPROF_CHOOSES(TOY_NAME, gprof_type_text), GPROF_CHOOSES(TOY_MASK, mask_type),
               GPROF_CHOOSES(TOY_LINKS, links_type), GPROF_CHOOSES(TOY_RATIO, gprof_type_float),
               GPROF_CHOOSES(TOY_OPTIONS, options_type), GPROF_CHOOSES(TOY_COUNTS, counts_type),
               GPROF_CHOOSES(TOY_TEXTS, gprof_type_texts));

static const gprof_parameter parameters[] = {
    {.name = "thing", .type = &gprof_type_address},
    {.name = "attribute", .type = &attribute_type},
    {"value", &gprof_type_bytes, GPROF_PARAMETER_POINTER | GPROF_PARAMETER_CHOSEN, 1},
};
static gprof_function functions[] = {{.name = "toy_get_info",
                                      .status = &status_type,
                                      .parameters = parameters,
                                      .parameter_count = GPROF_COUNT(parameters)}};
static const gprof_schema schema = {
    .backend = "toy", .functions = functions, .function_count = GPROF_COUNT(functions)};

static void (*during_call)(void);

/* The value ends at a guard page, so reading one byte too many crashes. */
static void toy_get_info(uint32_t attribute, const void *bytes, size_t size, int32_t status)
{
    const size_t page = (size_t)getpagesize();
    uint8_t *pages =
        mmap(NULL, 5 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(pages != MAP_FAILED && mprotect(pages + 4 * page, page, PROT_NONE) == 0);
    uint8_t *value = pages + 4 * page - (bytes ? size : 0);
    if (bytes) {
        memcpy(value, bytes, size);
    }

    gprof_thread *thread = gprof_call_enter();
    if (!thread) {
        return;
    }
    GPROF_CAPTURE(call, thread, 3);
    gprof_capture_start(&call);
    if (during_call) {
        during_call();
    }
    gprof_capture_stop(&call);
    gprof_capture_object(&call, 0, 0xabc, 7);
    gprof_capture_word(&call, 1, attribute);
    gprof_capture_bytes(&call, 2, value, size, status == TOY_OK);
    gprof_call_leave(&call, functions, status, status != TOY_OK);
}

static void start(void)
{
    enter_scratch();
    gprof_schema_register(&schema);
    assert_ok(gprof_configure_json("{\"output\": \"t.gprof\"}"));
    cr_assert_geq(gprof_enable_profiling(GPROF_PROFILING_API), GPROF_OK);
}

static call_list *finish(void)
{
    assert_ok(gprof_shutdown());
    return read_calls("t.gprof");
}

TestSuite(decoding, .init = start, .fini = leave_scratch);

static const char *value_of(const call_list *calls, size_t index)
{
    return strstr(find_call(calls, "toy_get_info", index)->arguments, "value=") + strlen("value=");
}

static void make_one_of_each(void)
{
    const uint8_t mask[128] = {[0] = 1 | 8, [64] = 1};
    const toy_link links[] = {{1, TOY_READ | TOY_WRITE, true}, {2, 0x10 | TOY_WRITE, false}};
    const uint64_t options[] = {TOY_MASK, TOY_READ, TOY_COUNTS, 3, 4, 0, 0x99, 5};
    toy_get_info(TOY_LEVEL, &(uint8_t){200}, 1, TOY_OK);
    toy_get_info(TOY_NAME, "no terminator", strlen("no terminator"), TOY_OK);
    toy_get_info(TOY_MASK, mask, sizeof mask, TOY_OK);
    toy_get_info(TOY_LINKS, links, sizeof links, TOY_OK);
    toy_get_info(TOY_RATIO, &(float){1.5f}, sizeof(float), TOY_OK);
    toy_get_info(TOY_OPTIONS, options, sizeof options, TOY_OK);
    toy_get_info(TOY_COUNTS, (uint64_t[]){1, UINT64_MAX, 3}, 3 * sizeof(uint64_t), TOY_OK);
    toy_get_info(TOY_COUNTS, "", 0, TOY_OK);
    toy_get_info(TOY_TEXTS, "a\0\0bc", sizeof "a\0\0bc", TOY_OK);
    toy_get_info(TOY_RATIO, &(float){INFINITY}, sizeof(float), TOY_OK);
    toy_get_info(0x77, "0123456789", 10, TOY_OK);
}

Test(decoding, each_sort_of_type)
{
    static const char *const expected[] = {
        "200",
        "\"no terminator\"",
        "TOY_BIT_FIRST|3|TOY_BIT_FAR",
        ("[{hops=1, access=TOY_READ|TOY_WRITE, coherent=true}, "
         "{hops=2, access=TOY_WRITE|0x10, coherent=false}]"),
        "1.5",
        "{TOY_MASK=TOY_READ, TOY_COUNTS=[3, 4], 0x99=0x5}",
        "[1, 18446744073709551615, 3]",
        "[]",
        "[\"a\", \"\", \"bc\"]",
        "inf",
        "\"30313233343536373839\"",
    };
    make_one_of_each();
    const call_list *calls = finish();
    assert_count(calls->count, GPROF_COUNT(expected));
    for (size_t i = 0; i < GPROF_COUNT(expected); i++) {
        cr_expect_str_eq(value_of(calls, i), expected[i]);
    }
    cr_assert_str_eq(json_at(calls->items[3].json, "thing")->valuestring, "0xabc");
    cr_assert(cJSON_IsTrue(json_at(calls->items[3].json, "value.0.coherent")));
    assert_count(json_at(calls->items[3].objects, "thing")->valueint, 7);
}

Test(decoding, a_failed_call_keeps_the_address_and_reads_nothing)
{
    toy_get_info(TOY_MASK, NULL, 128, TOY_BROKEN);
    toy_get_info(TOY_MASK, NULL, 128, -9999);
    const call_list *calls = finish();
    cr_assert(strncmp(value_of(calls, 0), "0x", 2) == 0);
    cr_assert(calls->items[0].record.flags & GPROF_FLAG_FAILED);
    cr_assert_str_eq(calls->items[0].result, "TOY_BROKEN");
    cr_assert_str_eq(calls->items[1].result, "-9999");
}

Test(decoding, text_stays_text)
{
    const char awkward[] = "\"\\\n\x1b[31m</script>\xff";
    toy_get_info(TOY_NAME, awkward, strlen(awkward), TOY_OK);
    const call_list *calls = finish();
    cr_assert_str_eq(json_at(calls->items[0].json, "value")->valuestring,
                     "\"\\\n\x1b[31m</script>\xef\xbf\xbd");
    cr_assert_null(strpbrk(calls->items[0].arguments, "\n\x1b\xff<"));
}

Test(decoding, long_values_are_cut_at_a_character_and_say_so)
{
    static char text[3 * 2000 + 3];
    static const uint64_t counts[1000];
    for (size_t shift = 0; shift < 3; shift++) {
        memset(text, 'x', shift);
        for (size_t i = 0; i < 2000; i++) {
            memcpy(text + shift + 3 * i, "\xe2\x82\xac", 4);
        }
        toy_get_info(TOY_NAME, text, shift + 6000, TOY_OK);
    }
    toy_get_info(TOY_COUNTS, counts, sizeof counts, TOY_OK);
    const call_list *calls = finish();
    for (size_t i = 0; i < 3; i++) {
        const char *value = json_at(calls->items[i].json, "value")->valuestring;
        cr_assert_gt(strlen(value), 4000);
        cr_assert_str_eq(value + strlen(value) - 6, "\xe2\x82\xac...");
    }
    cr_assert_str_eq(json_at(calls->items[3].json, "value.512")->valuestring, "...");
}

Test(decoding, a_decimal_comma_locale_changes_nothing)
{
    if (run("localedef -i de_DE -f UTF-8 ./de").status != 0) {
        cr_skip_test("localedef cannot make de_DE: install the package locales");
    }
    setenv("LOCPATH", keep(getcwd(NULL, 0)), 1);
    cr_assert(setlocale(LC_ALL, "de"));
    cr_assert_str_eq(text_of("%g", 1.5), "1,5");
    toy_get_info(TOY_RATIO, &(float){1.5f}, sizeof(float), TOY_OK);
    cr_assert_str_eq(value_of(finish(), 0), "1.5");
}

static void call_again(void)
{
    during_call = NULL;
    toy_get_info(TOY_NAME, "inner", 5, TOY_OK);
}

Test(decoding, a_call_that_the_driver_makes_inside_another_is_not_recorded)
{
    during_call = call_again;
    toy_get_info(TOY_NAME, "outer", 5, TOY_OK);
    const call_list *calls = finish();
    assert_count(calls->count, 1);
    cr_assert_str_eq(value_of(calls, 0), "\"outer\"");
}

static const char *shout(const gprof_record *record, void *user)
{
    (void)user;
    return strcmp(gprof_call_function(record), "toy_get_info") == 0 ? "ASK" : NULL;
}

Test(decoding, a_sink_renames_calls_for_itself_alone)
{
    static call_list renamed;
    gprof_sink sink = {.size = sizeof sink, .write = decode_calls, .user = &renamed};
    cr_assert_eq(gprof_sink_rename_calls(&sink, NULL), GPROF_ERROR_ARGUMENT);
    cr_assert_eq(gprof_sink_rename_calls(NULL, shout), GPROF_ERROR_ARGUMENT);
    assert_ok(gprof_sink_rename_calls(&sink, shout));
    assert_ok(gprof_add_sink(&sink, NULL));
    for (int i = 0; i < 100; i++) {
        toy_get_info(TOY_LEVEL, &i, 1, TOY_OK);
    }
    assert_count(count_calls(finish(), "toy_get_info"), 100);
    assert_count(count_calls(&renamed, "ASK"), 100);
    assert_contains(renamed.items[99].arguments, "value=99");
}

static uint64_t next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 24;
}

static void use_every_accessor(const gprof_record *record)
{
    static char text[GPROF_MIB];
    uint64_t numbers[4];
    gprof_stack_frame frame = {.size = sizeof frame};
    for (int index = GPROF_CALL_CPU; index <= gprof_call_argument_count(record); index++) {
        const size_t length = gprof_call_format(record, index, GPROF_CALL_JSON, text, sizeof text);
        cJSON *parsed = cJSON_ParseWithOpts(text, NULL, true);
        if (length >= sizeof text || (length != 0 && !parsed)) {
            cr_assert_fail("not JSON: %.300s", text);
        }
        cJSON_Delete(parsed);
        gprof_call_numbers(record, index, numbers, GPROF_COUNT(numbers));
        gprof_call_find_argument(record, gprof_call_argument_name(record, index));
    }
    gprof_stack_at(record, 0, &frame);
}

/* Each buffer is a heap block of its exact size, so that a sanitizer sees any stray read. */
static void damage_and_decode(const gprof_record *record)
{
    const size_t size = record->tables->size;
    const size_t end =
        8 * (size_t)record->call.definition + offsetof(gprof_signature_entry, parameters[3]) + 4;
    uint8_t *bytes = malloc(size);
    uint64_t *words = malloc(record->call.word_count * sizeof *words);
    uint8_t *data = malloc(record->call.data_size + 1);
    cr_assert(bytes && words && data && end <= size);
    memcpy(bytes, record->tables->bytes, size);
    memcpy(data, record->call.data ? record->call.data : bytes, record->call.data_size);
    for (int round = 0; round < 1500; round++) {
        /* The toy's types lie just before its function. Entry numbers make them hold each other. */
        memcpy(bytes + end - 1600, record->tables->bytes + end - 1600, 1600);
        memcpy(words, record->call.words, record->call.word_count * sizeof *words);
        for (int i = 0; i < 8; i++) {
            const uint32_t noise[] = {(uint32_t)next_random(), (uint32_t)next_random() % 16,
                                      record->call.definition - (uint32_t)next_random() % 200};
            memcpy(bytes + end - 4 * (1 + next_random() % 400), &noise[next_random() % 3], 4);
        }
        words[next_random() % 8] ^= UINT64_C(1) << next_random() % 64;
        gprof_tables tables = {.bytes = bytes, .size = (uint32_t)size};
        gprof_record copy = *record;
        copy.tables = &tables;
        copy.stack = record->call.definition - next_random() % 200;
        copy.call.words = words;
        copy.call.data = data;
        use_every_accessor(&copy);
    }
    free(bytes);
    free(words);
    free(data);
}

Test(decoding, damaged_tables_and_words_still_give_json)
{
    make_one_of_each();
    assert_ok(gprof_shutdown());
    gprof_trace *trace = NULL;
    const gprof_record *const *batch = NULL;
    size_t count = 0;
    size_t damaged = 0;
    assert_ok(gprof_trace_open("t.gprof", &trace));
    while (gprof_trace_next(trace, &batch, &count) == GPROF_OK && count > 0) {
        for (size_t i = 0; i < count; i++) {
            use_every_accessor(batch[i]);
            if (batch[i]->kind == GPROF_RECORD_API) {
                damage_and_decode(batch[i]);
                damaged++;
            }
        }
    }
    gprof_trace_close(trace);
    assert_count(damaged, 11);
}
