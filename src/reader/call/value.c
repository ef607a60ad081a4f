/* Finds a call's arguments in the words and data that core/calls/capture.h left. */
#include "reader/call/value.h"

#include "core/calls/capture.h"

/* Far more than any real type has. It bounds the work that a damaged one can cause. */
#define MEMBER_LIMIT 4096

static const gprof_type_entry opaque_type = {.kind = GPROF_TYPE_BYTES};
static const gprof_type_entry address_type = {.kind = GPROF_TYPE_ADDRESS, .size = 8};

gprof_typed gprof_typed_of(const gprof_tables *tables, gprof_entry type, const void *bytes,
                           size_t size)
{
    gprof_typed value = {.tables = tables, .type = &opaque_type, .bytes = bytes, .size = size};
    size_t entry_size = 0;
    const gprof_type_entry *entry =
        gprof_tables_find(tables, type, GPROF_ENTRY_TYPE, sizeof *entry, &entry_size);
    if (entry) {
        const size_t count = (entry_size - sizeof *entry) / sizeof entry->members[0];
        value.type = entry;
        value.member_count = GPROF_MIN(count, MEMBER_LIMIT);
        value.size = entry->size != 0 ? GPROF_MIN(size, entry->size) : size;
    }
    return value;
}

bool gprof_typed_is_scalar(const gprof_typed *value)
{
    switch (value->type->kind) {
    case GPROF_TYPE_UNSIGNED:
    case GPROF_TYPE_SIGNED:
    case GPROF_TYPE_BOOL:
    case GPROF_TYPE_ADDRESS:
    case GPROF_TYPE_ENUM:
    case GPROF_TYPE_FLAGS:
    case GPROF_TYPE_BYTES:
        return value->size > 0 && value->size <= sizeof(uint64_t);
    default:
        return false;
    }
}

uint64_t gprof_typed_number(const gprof_typed *value)
{
    const size_t size = GPROF_MIN(value->size, sizeof(uint64_t));
    uint64_t number = 0;
    if (size == 0) {
        return 0;
    }
    memcpy(&number, value->bytes, size);
    if (value->type->kind == GPROF_TYPE_SIGNED || value->type->kind == GPROF_TYPE_ENUM) {
        const uint64_t sign = UINT64_C(1) << (8 * size - 1);
        return (number ^ sign) - sign;
    }
    return number;
}

/* Tables give a member of 32 bits as signed or as unsigned, so only the value's own bits count. */
const gprof_member_entry *gprof_typed_member(const gprof_typed *value)
{
    if (value->size == 0 || value->size > sizeof(uint64_t)) {
        return NULL;
    }
    const uint64_t number = gprof_typed_number(value);
    const uint64_t mask = UINT64_MAX >> (64 - 8 * value->size);
    for (size_t i = 0; i < value->member_count; i++) {
        if ((((uint64_t)value->type->members[i].value ^ number) & mask) == 0) {
            return &value->type->members[i];
        }
    }
    return NULL;
}

static const gprof_signature_entry *signature_of(const gprof_record *record)
{
    if (!record || record->kind != GPROF_RECORD_API || !record->tables) {
        return NULL;
    }
    const size_t least = offsetof(gprof_signature_entry, parameters);
    size_t size = 0;
    const gprof_signature_entry *signature = gprof_tables_find(
        record->tables, record->call.definition, GPROF_ENTRY_FUNCTION, least, &size);
    if (!signature || signature->parameter_count > GPROF_PARAMETER_LIMIT ||
        size < gprof_signature_size(signature) ||
        record->call.word_count <= signature->parameter_count) {
        return NULL;
    }
    return signature;
}

static const char *name_of(const gprof_record *record, gprof_entry entry)
{
    const char *name = gprof_tables_text(record->tables, entry);
    return name ? name : "?";
}

/* Points `argument` at a parameter's bytes. Where the place is damaged, they are the raw word. */
static void locate(const gprof_record_call *call, unsigned parameter, gprof_call_argument *argument)
{
    const uint64_t held = call->words[0] >> 4 * parameter & 15;
    const uint64_t word = call->words[1 + parameter];
    const size_t spilled = word & 31;
    const size_t spill_room = spilled <= call->word_count ? 8 * (call->word_count - spilled) : 0;
    const uint64_t data_offset = word >> 15;
    const size_t data_size = word >> 1 & 0x3fff;

    gprof_typed *value = &argument->value;
    *value = (gprof_typed){.bytes = (const uint8_t *)&call->words[1 + parameter], .size = 8};
    argument->captured = true;
    if (held >= 1 && held <= 8) {
        value->size = held;
    } else if (held == GPROF_HELD_SPILLED && spilled <= call->word_count &&
               word >> 5 <= spill_room) {
        value->bytes = (const uint8_t *)&call->words[spilled];
        value->size = word >> 5;
    } else if (held == GPROF_HELD_OBJECT && spill_room != 0) {
        value->bytes = (const uint8_t *)&call->words[spilled];
        argument->object = word >> 5;
    } else if (held == GPROF_HELD_DATA && data_offset + data_size <= call->data_size) {
        value->bytes = data_size != 0 ? call->data + data_offset : value->bytes;
        value->size = data_size;
        value->cut = word & 1;
    } else {
        argument->captured = false;
    }
}

static gprof_entry chosen_type(const gprof_record *record, const gprof_signature_entry *signature,
                               const gprof_parameter_entry *parameter)
{
    if (!(parameter->flags & GPROF_PARAMETER_CHOSEN) ||
        parameter->chooser >= signature->parameter_count) {
        return parameter->type;
    }
    const gprof_typed chooser =
        gprof_typed_of(record->tables, signature->parameters[parameter->chooser].type,
                       &record->call.words[1 + parameter->chooser], sizeof(uint64_t));
    const gprof_member_entry *member = gprof_typed_member(&chooser);
    return member && member->type ? member->type : parameter->type;
}

static void decode(const gprof_record *record, const gprof_signature_entry *signature,
                   unsigned index, gprof_call_argument *argument)
{
    const gprof_parameter_entry *parameter = &signature->parameters[index];
    *argument =
        (gprof_call_argument){.name = name_of(record, parameter->name), .flags = parameter->flags};
    locate(&record->call, index, argument);
    const gprof_typed place = argument->value;
    if ((parameter->flags & GPROF_PARAMETER_POINTER) && !argument->captured) {
        argument->value.tables = record->tables;
        argument->value.type = &address_type;
        return;
    }
    argument->value = gprof_typed_of(record->tables, chosen_type(record, signature, parameter),
                                     place.bytes, place.size);
    argument->value.cut = place.cut;
}

static bool is_argument(const gprof_record *record, const gprof_signature_entry *signature,
                        unsigned parameter)
{
    const uint16_t flags = signature->parameters[parameter].flags;
    if (flags & GPROF_PARAMETER_EXTRA) {
        return (record->call.words[0] >> 4 * parameter & 15) != GPROF_HELD_RAW ||
               record->call.words[1 + parameter] != 0;
    }
    return !(flags & GPROF_PARAMETER_RETURNED);
}

bool gprof_call_argument_at(const gprof_record *record, int index, gprof_call_argument *argument)
{
    const gprof_signature_entry *signature = signature_of(record);
    if (!signature) {
        return false;
    }
    if (index == GPROF_CALL_RESULT && signature->status) {
        *argument = (gprof_call_argument){.name = "result",
                                          .value = gprof_typed_of(record->tables, signature->status,
                                                                  &record->call.status,
                                                                  sizeof record->call.status)};
        return true;
    }
    const bool wants_returned = index == GPROF_CALL_RESULT || index == GPROF_CALL_RETURNED;
    int seen = 0;
    for (unsigned i = 0; i < signature->parameter_count; i++) {
        if (wants_returned ? signature->parameters[i].flags & GPROF_PARAMETER_RETURNED
                           : is_argument(record, signature, i) && seen++ == index) {
            decode(record, signature, i, argument);
            return true;
        }
    }
    return false;
}

unsigned gprof_call_cpu(const gprof_record *record, uint64_t values[2])
{
    if (!signature_of(record) || record->call.data_size < GPROF_CPU_BYTES) {
        return GPROF_CPU_NONE;
    }
    const unsigned counters = (unsigned)(record->call.words[0] >> GPROF_CPU_SHIFT);
    memcpy(values, record->call.data + record->call.data_size - GPROF_CPU_BYTES, GPROF_CPU_BYTES);
    return counters <= GPROF_CPU_SOFTWARE ? counters : GPROF_CPU_NONE;
}

const char *gprof_call_function(const gprof_record *record)
{
    const gprof_signature_entry *signature = signature_of(record);
    return signature ? name_of(record, signature->function.name) : NULL;
}

int gprof_call_argument_count(const gprof_record *record)
{
    const gprof_signature_entry *signature = signature_of(record);
    int count = 0;
    for (unsigned i = 0; signature && i < signature->parameter_count; i++) {
        count += is_argument(record, signature, i);
    }
    return count;
}

const char *gprof_call_argument_name(const gprof_record *record, int index)
{
    gprof_call_argument argument;
    return index >= 0 && gprof_call_argument_at(record, index, &argument) ? argument.name : NULL;
}

int gprof_call_find_argument(const gprof_record *record, const char *name)
{
    const gprof_signature_entry *signature = name ? signature_of(record) : NULL;
    int index = 0;
    for (unsigned i = 0; signature && i < signature->parameter_count; i++) {
        if (is_argument(record, signature, i)) {
            if (strcmp(name_of(record, signature->parameters[i].name), name) == 0) {
                return index;
            }
            index++;
        }
    }
    return GPROF_CALL_NO_ARGUMENT;
}

size_t gprof_call_numbers(const gprof_record *record, int index, uint64_t *numbers, size_t capacity)
{
    gprof_call_argument argument;
    if (!gprof_call_argument_at(record, index, &argument) ||
        ((argument.flags & GPROF_PARAMETER_POINTER) && !argument.captured)) {
        return 0;
    }
    const gprof_typed *whole = &argument.value;
    gprof_typed item = *whole;
    if (whole->type->kind == GPROF_TYPE_ARRAY) {
        item = gprof_typed_of(whole->tables, whole->type->element, whole->bytes, whole->size);
    }
    if (!gprof_typed_is_scalar(&item)) {
        return 0;
    }
    const size_t count = whole->size / item.size;
    for (size_t i = 0; numbers && i < GPROF_MIN(count, capacity); i++) {
        item.bytes = whole->bytes + i * item.size;
        numbers[i] = gprof_typed_number(&item);
    }
    return count;
}

uint64_t gprof_call_object(const gprof_record *record, int index)
{
    gprof_call_argument argument;
    return gprof_call_argument_at(record, index, &argument) ? argument.object : 0;
}
