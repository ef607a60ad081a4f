/* A call's parts in the two public styles. */
#include "core/calls/capture.h"
#include "reader/call/value.h"

static const gprof_dialect dialects[] = {
    [GPROF_CALL_JSON] = {.quote = "\"",
                         .null = "null",
                         .comma = ",",
                         .array = {"[", "]"},
                         .after_field = ":",
                         .after_key = ":"},
    [GPROF_CALL_TEXT] = {.quote = "",
                         .null = "NULL",
                         .comma = ", ",
                         .array = {"[", "]"},
                         .after_field = "=",
                         .after_key = "=",
                         .api_bools = true},
};

static bool is_json(const gprof_printer *printer)
{
    return printer->dialect == &dialects[GPROF_CALL_JSON];
}

static void begin_item(gprof_printer *printer, const char *name)
{
    if (printer->length > 0) {
        gprof_print(printer, printer->dialect->comma);
    } else if (is_json(printer)) {
        gprof_print(printer, "{");
    }
    gprof_print_name(printer, name);
    gprof_print(printer, printer->dialect->after_field);
}

static void end_items(gprof_printer *printer)
{
    if (printer->length > 0 && is_json(printer)) {
        gprof_print(printer, "}");
    }
}

static void print_arguments(gprof_printer *printer, const gprof_record *record)
{
    gprof_call_argument argument;
    for (int i = 0; gprof_call_argument_at(record, i, &argument); i++) {
        begin_item(printer, argument.name);
        gprof_print_value(printer, &argument.value);
    }
    if (printer->length == 0 && is_json(printer) && gprof_call_function(record)) {
        gprof_print(printer, "{");
    }
    end_items(printer);
}

static void print_object(gprof_printer *printer, const gprof_call_argument *argument)
{
    if (argument->object != 0) {
        begin_item(printer, argument->name);
        gprof_print_number(printer, argument->object, 10);
    }
}

static void print_objects(gprof_printer *printer, const gprof_record *record)
{
    gprof_call_argument argument;
    for (int i = 0; gprof_call_argument_at(record, i, &argument); i++) {
        print_object(printer, &argument);
    }
    if (gprof_call_argument_at(record, GPROF_CALL_RETURNED, &argument)) {
        print_object(printer, &argument);
    }
    end_items(printer);
}

static void print_cpu(gprof_printer *printer, const gprof_record *record)
{
    static const char *const names[][2] = {
        [GPROF_CPU_HARDWARE] = {"cycles", "instructions"},
        [GPROF_CPU_SOFTWARE] = {"context_switches", "page_faults"},
    };
    uint64_t values[2];
    const unsigned counters = gprof_call_cpu(record, values);
    for (size_t i = 0; counters != GPROF_CPU_NONE && i < GPROF_COUNT(values); i++) {
        begin_item(printer, names[counters][i]);
        gprof_print_number(printer, values[i], 10);
    }
    end_items(printer);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the printer writes it */
size_t gprof_call_format(const gprof_record *record, int index, gprof_call_style style, char *text,
                         size_t capacity)
{
    gprof_printer printer = {
        .dialect = &dialects[style == GPROF_CALL_TEXT ? GPROF_CALL_TEXT : GPROF_CALL_JSON],
        .text = text,
        .capacity = text ? capacity : 0};
    gprof_call_argument argument;
    if (index == GPROF_CALL_ARGUMENTS) {
        print_arguments(&printer, record);
    } else if (index == GPROF_CALL_OBJECTS) {
        print_objects(&printer, record);
    } else if (index == GPROF_CALL_CPU) {
        print_cpu(&printer, record);
    } else if (gprof_call_argument_at(record, index, &argument)) {
        gprof_print_value(&printer, &argument.value);
    }
    return gprof_print_end(&printer);
}
