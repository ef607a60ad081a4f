/* A call's API line, the start of its timestamp line, and its stack line. */
#include "export/atp/state.h"

#include <inttypes.h>

#define TEXT_SHOWN 60

/* The parser splits at these even inside quotes, or takes them for a comment. */
#define RESERVED ";()/*"

static bool has_type(const gprof_typed *value, const char *name)
{
    const char *own = gprof_tables_text(value->tables, value->type->name);
    return own && strcmp(own, name) == 0;
}

static const char *agent_name(const gprof_atp *atp, uint64_t handle)
{
    for (size_t i = 0; i < atp->agent_count; i++) {
        if (atp->agents[i].handle == handle) {
            return atp->agents[i].name;
        }
    }
    return NULL;
}

static bool print_hsa_handle(gprof_printer *printer, const gprof_typed *value)
{
    const char *type = gprof_tables_text(value->tables, value->type->name);
    if (value->type->kind != GPROF_TYPE_ADDRESS || !type || strncmp(type, "hsa_", 4) != 0 ||
        strchr(type, '*')) {
        return false;
    }
    const uint64_t handle = gprof_typed_number(value);
    if (has_type(value, "hsa_agent_t")) {
        const char *name = agent_name(printer->context, handle);
        gprof_atp_printf(printer, "{handle=%" PRIu64 ",name=", handle);
        gprof_print_name(printer, name ? name : "unknown");
        gprof_print(printer, "}");
    } else {
        gprof_atp_printf(printer, "{%" PRIu64 "}", handle);
    }
    return true;
}

static const gprof_dialect dialects[GPROF_ATP_API_COUNT] = {
    [GPROF_ATP_OPENCL] = {.quote = "",
                          .null = "NULL",
                          .comma = ",",
                          .array = {"[", "]"},
                          .after_key = ",",
                          .item_limit = 64,
                          .api_bools = true,
                          .reserved = RESERVED},
    [GPROF_ATP_HSA] = {.quote = "",
                       .null = "NULL",
                       .comma = ",",
                       .array = {"{", "}"},
                       .after_key = ",",
                       .item_limit = 3,
                       .reserved = RESERVED,
                       .special = print_hsa_handle},
};

static uint64_t number_of(const gprof_record *record, const char *argument)
{
    uint64_t number = 0;
    gprof_call_numbers(record, gprof_call_find_argument(record, argument), &number, 1);
    return number;
}

/* An agent's name is known only from the host's own query, and a queue's agent from its making. */
static void learn_from_hsa(gprof_atp *atp, gprof_atp_thread *thread, const gprof_record *record,
                           const char *function)
{
    gprof_call_argument value;
    if (strcmp(function, "hsa_queue_create") == 0) {
        gprof_index_set(&atp->by_object, thread->newest_queue, number_of(record, "agent"));
        thread->newest_queue = 0;
    } else if (strcmp(function, "hsa_agent_get_info") == 0 && number_of(record, "attribute") == 0 &&
               atp->agent_count < GPROF_ATP_DEVICE_LIMIT &&
               !agent_name(atp, number_of(record, "agent")) &&
               gprof_call_argument_at(record, gprof_call_find_argument(record, "value"), &value) &&
               value.captured) {
        atp->agents[atp->agent_count].handle = number_of(record, "agent");
        snprintf(atp->agents[atp->agent_count++].name, sizeof atp->agents[0].name, "%.*s",
                 (int)value.value.size, (const char *)value.value.bytes);
    }
}

static void print_argument(gprof_printer *line, gprof_atp_api api,
                           const gprof_call_argument *argument)
{
    const uint32_t kind = argument->value.type->kind;
    const bool is_answer = argument->flags & GPROF_PARAMETER_CHOSEN;
    const bool is_pointer = argument->flags & GPROF_PARAMETER_POINTER;
    bool bracketed = is_pointer && argument->captured && (is_answer || kind != GPROF_TYPE_TEXT);
    if (api == GPROF_ATP_HSA) {
        gprof_print_name(line, argument->name);
        gprof_print(line, "=");
        if (is_answer && !argument->captured && gprof_typed_number(&argument->value) != 0) {
            gprof_print(line, "[]");
            return;
        }
    } else if (kind == GPROF_TYPE_ARRAY || kind == GPROF_TYPE_PROPERTIES) {
        bracketed = false;
    }
    line->text_limit = is_answer && api == GPROF_ATP_HSA ? 1024 : TEXT_SHOWN;
    gprof_print(line, bracketed ? "[" : "");
    gprof_print_value(line, &argument->value);
    gprof_print(line, bracketed ? "]" : "");
}

static void print_api_line(gprof_printer *line, gprof_atp_api api, const char *function,
                           const gprof_record *record)
{
    gprof_call_argument argument;
    if (gprof_call_argument_at(record, GPROF_CALL_RETURNED, &argument) ||
        gprof_call_argument_at(record, GPROF_CALL_RESULT, &argument)) {
        gprof_print_value(line, &argument.value);
        gprof_print(line, " = ");
    } else if (api == GPROF_ATP_OPENCL) {
        gprof_print(line, " = ");
    }
    gprof_atp_field(line, function, "_");
    gprof_print(line, " ( ");
    for (int i = 0;
         gprof_call_argument_at(record, i, &argument) && !(argument.flags & GPROF_PARAMETER_EXTRA);
         i++) {
        gprof_print(line, i > 0 ? ";" : "");
        const size_t start = line->length;
        print_argument(line, api, &argument);
        if (line->length + 256 > line->capacity) {
            line->length = start;
            gprof_print(line, "...");
        }
    }
    if (record->count > 1) {
        gprof_atp_printf(line, " /*%" PRIu64 " consecutive calls*/", record->count);
    }
    gprof_print(line, " )");
}

static void print_stack_line(gprof_printer *line, gprof_symbols *symbols, const char *function,
                             const gprof_record *record)
{
    gprof_stack_frame frame = {.size = sizeof frame};
    gprof_atp_field(line, function, "_");
    if (!gprof_stack_call_site(record, &frame)) {
        return;
    }
    const gprof_symbol symbol = gprof_symbols_find(symbols, &frame);
    if (!symbol.function && !symbol.file) {
        gprof_atp_printf(line, "\t0x0+0x%" PRIx64, frame.offset);
        return;
    }
    gprof_print(line, "\t");
    gprof_atp_field(line, symbol.function ? symbol.function : "NA", "&nbsp;");
    gprof_atp_printf(line, "\t%d", symbol.line);
    if (symbol.file) {
        gprof_print(line, "\t");
        gprof_atp_field(line, symbol.file, "&nbsp;");
    }
}

static void print_sizes(gprof_printer *line, const gprof_record *record, const char *argument)
{
    const int index = gprof_call_find_argument(record, argument);
    uint64_t sizes[3] = {1};
    /* clEnqueueTask() has none: it runs one item. */
    const size_t count = index < 0 ? 1 : gprof_call_numbers(record, index, sizes, 3);
    gprof_print(line, count == 0 ? " {NULL" : " {");
    for (size_t i = 0; i < GPROF_MIN(count, 3); i++) {
        gprof_atp_printf(line, "%s%" PRIu64, i > 0 ? "," : "", sizes[i]);
    }
    gprof_print(line, "}");
}

void gprof_atp_take_call(gprof_atp *atp, gprof_atp_thread *thread, gprof_atp_api api,
                         const gprof_record *record)
{
    const char *function = gprof_call_function(record);
    if (!function) {
        return;
    }
    function = gprof_atp_name(function);
    uint32_t *known_id = &atp->ids[record->call.function % GPROF_FUNCTION_LIMIT];
    *known_id = *known_id != 0 ? *known_id : gprof_atp_id(api, function) + 1;
    const uint32_t id = *known_id - 1;
    if (api == GPROF_ATP_HSA && !(record->flags & GPROF_FLAG_FAILED)) {
        learn_from_hsa(atp, thread, record, function);
    }

    char texts[GPROF_ITEM_TEXTS][GPROF_ITEM_TEXT_MAX];
    gprof_printer lines[GPROF_ITEM_TEXTS];
    for (size_t i = 0; i < GPROF_ITEM_TEXTS; i++) {
        lines[i] = (gprof_printer){.dialect = &dialects[api],
                                   .text = texts[i],
                                   .capacity = sizeof texts[i],
                                   .context = atp};
    }
    print_api_line(&lines[GPROF_ATP_API_LINE], api, function, record);
    print_stack_line(&lines[GPROF_ATP_STACK_LINE], atp->symbols, function, record);
    gprof_atp_printf(&lines[GPROF_ATP_TIMES], "%" PRIu32 " ", id);
    gprof_atp_field(&lines[GPROF_ATP_TIMES], function, "_");
    gprof_atp_printf(&lines[GPROF_ATP_TIMES], " %" PRIu64 " %" PRIu64, record->start_ns,
                     record->end_ns);

    gprof_atp_item item = {0};
    if (gprof_atp_has_command(api, id) && !(record->flags & GPROF_FLAG_FAILED)) {
        item.numbers[GPROF_ATP_COMMAND_KEY] =
            gprof_index_key(&atp->by_correlation, record->correlation);
        item.numbers[GPROF_ATP_QUEUE_HANDLE] = number_of(record, "command_queue");
        item.numbers[GPROF_ATP_KERNEL_HANDLE] =
            number_of(record, "kernel") | number_of(record, "user_func");
        print_sizes(&lines[GPROF_ATP_WORK_SIZES], record, "global_work_size");
        print_sizes(&lines[GPROF_ATP_WORK_SIZES], record, "local_work_size");
    }
    for (size_t i = 0; i < GPROF_ITEM_TEXTS; i++) {
        item.texts[i] = gprof_atp_text(&lines[i]);
    }
    gprof_atp_append(atp, &thread->calls[api], item);
    atp->has_calls[api] = true;
    atp->has_stacks[api] |= record->stack != 0;
}
