/* Prints a typed value in a dialect. */
#include "core/base/escape.h"
#include "core/base/text.h"
#include "core/record/wire.h"
#include "reader/call/value.h"

#include <locale.h>
#include <math.h>

/* A damaged trace's types may hold themselves, many times over. */
#define DEPTH_LIMIT 8
#define LENGTH_LIMIT (256 * GPROF_KIB)

#define BYTES_SHOWN 256

void gprof_print_bytes(gprof_printer *printer, const char *bytes, size_t size)
{
    if (printer->length < printer->capacity) {
        memcpy(printer->text + printer->length, bytes,
               GPROF_MIN(size, printer->capacity - printer->length));
    }
    printer->length += size;
}

void gprof_print(gprof_printer *printer, const char *text)
{
    gprof_print_bytes(printer, text, strlen(text));
}

size_t gprof_print_end(gprof_printer *printer)
{
    if (printer->capacity > 0) {
        printer->text[GPROF_MIN(printer->length, printer->capacity - 1)] = '\0';
    }
    return printer->length;
}

/* Exports print millions of these, and snprintf() would take most of their time. */
void gprof_print_number(gprof_printer *printer, uint64_t number, unsigned base)
{
    char digits[20];
    size_t at = sizeof digits;
    do {
        digits[--at] = "0123456789abcdef"[base == 16 ? number % 16 : number % 10];
        number = base == 16 ? number / 16 : number / 10;
    } while (number != 0);
    gprof_print(printer, base == 16 ? "0x" : "");
    gprof_print_bytes(printer, digits + at, sizeof digits - at);
}

static void print_signed(gprof_printer *printer, uint64_t number)
{
    const bool negative = (int64_t)number < 0;
    gprof_print(printer, negative ? "-" : "");
    gprof_print_number(printer, negative ? 0 - number : number, 10);
}

static void print_byte(gprof_printer *printer, uint8_t byte)
{
    const char digits[] = {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    gprof_print_bytes(printer, digits, sizeof digits);
}

static void print_escaped(gprof_printer *printer, const char *text)
{
    enum {
        PIECE = 128
    };
    const char *reserved = printer->dialect->reserved ? printer->dialect->reserved : "";
    while (*text) {
        if (strchr("\n\r\t", *text)) {
            gprof_print(printer, *text == '\n' ? "\\n" : *text == '\r' ? "\\r" : "\\t");
            text++;
            continue;
        }
        if (strchr(reserved, *text)) {
            gprof_print(printer, "\\x");
            print_byte(printer, (uint8_t)*text++);
            continue;
        }
        char escaped[GPROF_ESCAPED_MAX(PIECE)];
        const size_t line = *reserved ? GPROF_MIN(strcspn(text, "\n\r\t"), strcspn(text, reserved))
                                      : strcspn(text, "\n\r\t");
        const size_t size = line <= PIECE ? line : GPROF_MAX(gprof_text_length(text, PIECE), 1);
        gprof_print_bytes(printer, escaped,
                          (size_t)(gprof_escape_json(escaped, text, size) - escaped));
        text += size;
    }
}

void gprof_print_name(gprof_printer *printer, const char *name)
{
    gprof_print(printer, printer->dialect->quote);
    print_escaped(printer, name);
    gprof_print(printer, printer->dialect->quote);
}

static bool is_full(const gprof_printer *printer)
{
    return printer->length > LENGTH_LIMIT;
}

static const char *member_name(const gprof_typed *value, const gprof_member_entry *member)
{
    const char *name = gprof_tables_text(value->tables, member->name);
    return name ? name : "?";
}

static void print_hex(gprof_printer *printer, uint64_t number)
{
    gprof_print(printer, printer->dialect->quote);
    gprof_print_number(printer, number, 16);
    gprof_print(printer, printer->dialect->quote);
}

static void print_float(gprof_printer *printer, const gprof_typed *value)
{
    float single = NAN;
    double number = NAN;
    if (value->size == sizeof single) {
        memcpy(&single, value->bytes, sizeof single);
        number = single;
    } else if (value->size == sizeof number) {
        memcpy(&number, value->bytes, sizeof number);
    }
    char text[32];
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const locale_t hosts = uselocale(plain);
    snprintf(text, sizeof text, "%.*g", value->size == sizeof single ? 9 : 17, number);
    uselocale(hosts);
    freelocale(plain);
    (isfinite(number) ? gprof_print : gprof_print_name)(printer, text);
}

static void print_enum(gprof_printer *printer, const gprof_typed *value)
{
    const gprof_member_entry *member = gprof_typed_member(value);
    const uint64_t number = gprof_typed_number(value);
    if (member) {
        gprof_print_name(printer, member_name(value, member));
    } else if ((int64_t)number < 0) {
        gprof_print(printer, printer->dialect->quote);
        print_signed(printer, number);
        gprof_print(printer, printer->dialect->quote);
    } else {
        print_hex(printer, number);
    }
}

static void print_flags(gprof_printer *printer, const gprof_typed *value)
{
    if (gprof_typed_member(value)) {
        print_enum(printer, value);
        return;
    }
    uint64_t left = gprof_typed_number(value);
    const char *bar = "";
    gprof_print(printer, printer->dialect->quote);
    gprof_print(printer, left == 0 ? "0" : "");
    for (size_t i = 0; i < value->member_count; i++) {
        const uint64_t mask = (uint64_t)value->type->members[i].value;
        if (mask != 0 && (left & mask) == mask) {
            gprof_print(printer, bar);
            print_escaped(printer, member_name(value, &value->type->members[i]));
            left &= ~mask;
            bar = "|";
        }
    }
    if (left != 0) {
        gprof_print(printer, bar);
        gprof_print_number(printer, left, 16);
    }
    gprof_print(printer, printer->dialect->quote);
}

static void print_bits(gprof_printer *printer, const gprof_typed *value)
{
    const char *bar = "";
    gprof_print(printer, printer->dialect->quote);
    for (uint64_t bit = 0; bit < 8 * value->size && !is_full(printer); bit++) {
        if (!(value->bytes[bit / 8] >> bit % 8 & 1)) {
            continue;
        }
        gprof_typed number = *value;
        number.bytes = (const uint8_t *)&bit;
        number.size = sizeof bit;
        const gprof_member_entry *member = gprof_typed_member(&number);
        gprof_print(printer, bar);
        if (member) {
            print_escaped(printer, member_name(value, member));
        } else {
            gprof_print_number(printer, bit, 10);
        }
        bar = "|";
    }
    gprof_print(printer, *bar ? "" : "none");
    gprof_print(printer, printer->dialect->quote);
}

/* Not inlined, so that its buffer is on the stack once rather than at each level. */
__attribute__((noinline)) static void print_text(gprof_printer *printer, const gprof_typed *value)
{
    char text[GPROF_WIRE_DATA_MAX + 1];
    const size_t size =
        strnlen((const char *)value->bytes, GPROF_MIN(value->size, GPROF_WIRE_DATA_MAX));
    bool cut = value->cut && size == value->size;
    memcpy(text, value->bytes, size);
    text[size] = '\0';
    if (cut && size > 0) {
        /* The last character may lack its end. */
        text[gprof_text_length(text, size - 1)] = '\0';
    }
    if (printer->text_limit != 0 && size > printer->text_limit) {
        text[gprof_text_length(text, printer->text_limit)] = '\0';
        cut = true;
    }
    gprof_print(printer, "\"");
    print_escaped(printer, text);
    gprof_print(printer, cut ? "...\"" : "\"");
}

static void print_opaque(gprof_printer *printer, const gprof_typed *value)
{
    if (value->size > 0 && value->size <= sizeof(uint64_t) && !value->cut) {
        uint64_t number = 0;
        memcpy(&number, value->bytes, value->size);
        print_hex(printer, number);
        return;
    }
    gprof_print(printer, "\"");
    for (size_t i = 0; i < GPROF_MIN(value->size, BYTES_SHOWN); i++) {
        print_byte(printer, value->bytes[i]);
    }
    gprof_print(printer, value->cut || value->size > BYTES_SHOWN ? "...\"" : "\"");
}

/* NOLINTBEGIN(misc-no-recursion): DEPTH_LIMIT bounds it */

static void print_array(gprof_printer *printer, const gprof_typed *value)
{
    const gprof_dialect *dialect = printer->dialect;
    const size_t limit = dialect->item_limit != 0 ? dialect->item_limit : SIZE_MAX;
    const char *comma = "";
    size_t at = 0;
    gprof_print(printer, dialect->array[0]);
    for (size_t count = 0; at < value->size && count < limit && !is_full(printer); count++) {
        gprof_typed item = gprof_typed_of(value->tables, value->type->element, value->bytes + at,
                                          value->size - at);
        if (item.size < item.type->size) {
            break;
        }
        if (item.type->kind == GPROF_TYPE_TEXT && item.type->size == 0) {
            item.size = GPROF_MIN(strnlen((const char *)item.bytes, item.size) + 1, item.size);
            item.cut = value->cut;
        }
        gprof_print(printer, comma);
        gprof_print_value(printer, &item);
        comma = dialect->comma;
        at += item.size;
    }
    if (at < value->size || value->cut) {
        gprof_print(printer, comma);
        gprof_print_name(printer, "...");
    }
    gprof_print(printer, dialect->array[1]);
}

static void print_struct(gprof_printer *printer, const gprof_typed *value)
{
    const char *comma = "";
    gprof_print(printer, "{");
    for (size_t i = 0; i < value->member_count && !is_full(printer); i++) {
        const gprof_member_entry *member = &value->type->members[i];
        const uint64_t offset = (uint64_t)member->value;
        if (offset >= value->size) {
            continue;
        }
        const gprof_typed field = gprof_typed_of(value->tables, member->type, value->bytes + offset,
                                                 value->size - offset);
        gprof_print(printer, comma);
        if (printer->dialect->after_field) {
            gprof_print_name(printer, member_name(value, member));
            gprof_print(printer, printer->dialect->after_field);
        }
        gprof_print_value(printer, &field);
        comma = printer->dialect->comma;
    }
    gprof_print(printer, "}");
}

static bool has_item(const gprof_typed *list, size_t at)
{
    static const uint64_t end = 0;
    return at + sizeof end <= list->size && memcmp(list->bytes + at, &end, sizeof end) != 0;
}

static void print_properties(gprof_printer *printer, const gprof_typed *value)
{
    const size_t word = sizeof(uint64_t);
    const char *comma = "";
    gprof_print(printer, "{");
    for (size_t at = 0; has_item(value, at) && at + 2 * word <= value->size && !is_full(printer);) {
        const gprof_typed key =
            gprof_typed_of(value->tables, value->type->element, value->bytes + at, word);
        const gprof_member_entry *member = gprof_typed_member(&key);
        at += word;
        gprof_typed item =
            gprof_typed_of(value->tables, member ? member->type : 0, value->bytes + at, word);
        if (item.type->kind == GPROF_TYPE_ARRAY) {
            for (item.size = 0; has_item(value, at); at += word) {
                item.size += word;
            }
        }
        at += word;
        gprof_print(printer, comma);
        print_enum(printer, &key);
        gprof_print(printer, printer->dialect->after_key);
        gprof_print_value(printer, &item);
        comma = printer->dialect->comma;
    }
    if (value->cut) {
        gprof_print(printer, comma);
        gprof_print_name(printer, "...");
        gprof_print(printer, printer->dialect->after_key);
        gprof_print(printer, printer->dialect->null);
    }
    gprof_print(printer, "}");
}

static void print_scalar(gprof_printer *printer, const gprof_typed *value)
{
    const uint64_t number = gprof_typed_number(value);
    switch (value->type->kind) {
    case GPROF_TYPE_UNSIGNED:
        gprof_print_number(printer, number, 10);
        break;
    case GPROF_TYPE_SIGNED:
        print_signed(printer, number);
        break;
    case GPROF_TYPE_BOOL:
        if (printer->dialect->api_bools && value->member_count > 0) {
            print_enum(printer, value);
        } else {
            gprof_print(printer, number != 0 ? "true" : "false");
        }
        break;
    case GPROF_TYPE_ADDRESS:
        if (number != 0) {
            print_hex(printer, number);
        } else {
            gprof_print(printer, printer->dialect->null);
        }
        break;
    case GPROF_TYPE_ENUM:
        print_enum(printer, value);
        break;
    case GPROF_TYPE_FLAGS:
        print_flags(printer, value);
        break;
    default:
        print_opaque(printer, value);
        break;
    }
}

void gprof_print_value(gprof_printer *printer, const gprof_typed *value)
{
    static void (*const by_kind[])(gprof_printer *, const gprof_typed *) = {
        [GPROF_TYPE_FLOAT] = print_float,   [GPROF_TYPE_BITS] = print_bits,
        [GPROF_TYPE_TEXT] = print_text,     [GPROF_TYPE_ARRAY] = print_array,
        [GPROF_TYPE_STRUCT] = print_struct, [GPROF_TYPE_PROPERTIES] = print_properties,
    };
    const uint32_t kind = value->type->kind;
    if (printer->dialect->special && printer->dialect->special(printer, value)) {
        return;
    }
    if (gprof_typed_is_scalar(value)) {
        print_scalar(printer, value);
    } else if (kind < GPROF_COUNT(by_kind) && by_kind[kind] && printer->depth < DEPTH_LIMIT) {
        printer->depth++;
        by_kind[kind](printer, value);
        printer->depth--;
    } else {
        print_opaque(printer, value);
    }
}

/* NOLINTEND(misc-no-recursion) */
