#include "core/calls/schema.h"

#include "core/base/lock.h"
#include "core/record/note.h"

#include <assert.h>
#include <stdlib.h>

#define KNOWN_TYPE_SLOTS 251

/* A record's kind takes one byte if it is below 128. */
#define SHORT_NUMBERS (128 - GPROF_KIND_FIRST_CALL)

const gprof_type gprof_type_u8 = GPROF_PLAIN_TYPE(UNSIGNED, uint8_t);
const gprof_type gprof_type_u16 = GPROF_PLAIN_TYPE(UNSIGNED, uint16_t);
const gprof_type gprof_type_u32 = GPROF_PLAIN_TYPE(UNSIGNED, uint32_t);
const gprof_type gprof_type_u64 = GPROF_PLAIN_TYPE(UNSIGNED, uint64_t);
const gprof_type gprof_type_i32 = GPROF_PLAIN_TYPE(SIGNED, int32_t);
const gprof_type gprof_type_i64 = GPROF_PLAIN_TYPE(SIGNED, int64_t);
const gprof_type gprof_type_float = GPROF_PLAIN_TYPE(FLOAT, float);
const gprof_type gprof_type_bool = GPROF_PLAIN_TYPE(BOOL, bool);
const gprof_type gprof_type_address = GPROF_PLAIN_TYPE(ADDRESS, void *);
const gprof_type gprof_type_text = {.kind = GPROF_TYPE_TEXT};
const gprof_type gprof_type_texts = GPROF_ARRAY_TYPE(gprof_type_text, 0);
const gprof_type gprof_type_bytes = {.kind = GPROF_TYPE_BYTES};

static const gprof_schema *_Atomic schemas[GPROF_BACKEND_LIMIT];

/* Most types are used many times over, and some have hundreds of members. */
static struct known_type {
    const gprof_type *type;
    gprof_entry entry;
} known[KNOWN_TYPE_SLOTS];

const gprof_member *gprof_type_member(const gprof_type *type, int64_t value)
{
    for (size_t i = 0; i < type->member_count; i++) {
        if (type->members[i].value == value) {
            return &type->members[i];
        }
    }
    return NULL;
}

static void number_function(const gprof_schema *schema, gprof_function *function, bool is_busy)
{
    static uint32_t next_short;
    static uint32_t next_long = SHORT_NUMBERS;
    uint32_t *next = is_busy && next_short < SHORT_NUMBERS ? &next_short : &next_long;
    function->schema = schema;
    function->backend = schema->backend;
    function->number = *next < GPROF_NO_FUNCTION ? (*next)++ : GPROF_NO_FUNCTION;
}

void gprof_schema_register(const gprof_schema *schema)
{
    gprof_lock(GPROF_LOCK_CALLS);
    size_t place = 0;
    while (gprof_schema_at(place) && schemas[place] != schema) {
        place++;
    }
    assert(place < GPROF_COUNT(schemas));
    if (!schemas[place]) {
        for (size_t i = 0; i < schema->function_count; i++) {
            number_function(schema, &schema->functions[i], i < schema->busy_count);
        }
        schemas[place] = schema;
    }
    gprof_unlock(GPROF_LOCK_CALLS);
}

void gprof_schema_add(const gprof_schema *schema, gprof_function *function)
{
    gprof_lock(GPROF_LOCK_CALLS);
    number_function(schema, function, false);
    gprof_unlock(GPROF_LOCK_CALLS);
}

const gprof_schema *gprof_schema_at(size_t index)
{
    return index < GPROF_COUNT(schemas) ? schemas[index] : NULL;
}

static gprof_entry publish_name(const char *name)
{
    return name ? gprof_intern_text(name) : 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the static tables nest */
static gprof_entry publish_type(const gprof_type *type)
{
    if (!type) {
        return 0;
    }
    struct known_type *slot = &known[(uintptr_t)type % KNOWN_TYPE_SLOTS];
    if (slot->type == type) {
        return slot->entry;
    }
    const size_t size = sizeof(gprof_type_entry) + type->member_count * sizeof(gprof_member_entry);
    gprof_type_entry *entry = malloc(size);
    if (!entry) {
        gprof_note_gap("api_types_lost", "Memory ran out, so some arguments are left undecoded.");
        return 0;
    }
    entry->kind = type->kind;
    entry->size = type->size;
    entry->name = publish_name(type->name);
    entry->element = publish_type(type->element);
    for (size_t i = 0; i < type->member_count; i++) {
        const gprof_member *member = &type->members[i];
        entry->members[i].value = member->value;
        entry->members[i].name = publish_name(member->name);
        entry->members[i].type = publish_type(member->type);
    }
    *slot = (struct known_type){type, gprof_intern(GPROF_ENTRY_TYPE, entry, size)};
    free(entry);
    return slot->entry;
}

static gprof_advice_entry publish_advice(const gprof_schema *schema, const gprof_function *function)
{
    gprof_advice_entry advice = {
        .absences = function->traits & GPROF_CALL_QUERIES ? publish_type(schema->absences) : 0};
    for (size_t i = 0; function->traits & GPROF_CALL_DEPRECATED && i < schema->replacement_count;
         i++) {
        if (strcmp(schema->replacements[i].function, function->name) == 0) {
            advice.replacement = publish_name(schema->replacements[i].replacement);
            advice.since = publish_name(schema->replacements[i].since);
            advice.api = publish_name(schema->api);
            advice.common_version = publish_name(schema->common_version);
        }
    }
    return advice;
}

void gprof_schema_publish(gprof_function *function)
{
    const gprof_schema *schema = function->schema;
    if (function->is_published) {
        return;
    }
    if (function->number == GPROF_NO_FUNCTION) {
        gprof_note_gap(
            "api_functions_full",
            "The drivers have more functions than gprof can number, so calls to some are missing.");
        return;
    }
    gprof_signature_entry entry = {
        .function = {.function = function->number,
                     .traits = function->traits & ~GPROF_CALL_QUERIES,
                     .name = publish_name(function->name),
                     .backend = publish_name(schema->backend)},
        .status = publish_type(function->status),
        .parameter_count = (uint32_t)GPROF_MIN(function->parameter_count, GPROF_PARAMETER_LIMIT),
    };
    for (size_t i = 0; i < entry.parameter_count; i++) {
        const gprof_parameter *parameter = &function->parameters[i];
        entry.parameters[i] = (gprof_parameter_entry){.name = publish_name(parameter->name),
                                                      .type = publish_type(parameter->type),
                                                      .flags = parameter->flags,
                                                      .chooser = parameter->chooser};
    }
    const gprof_advice_entry advice = publish_advice(schema, function);
    const size_t size = gprof_signature_size(&entry);
    uint8_t bytes[sizeof entry + sizeof advice];
    memcpy(bytes, &entry, size);
    memcpy(bytes + size, &advice, sizeof advice);
    function->is_published = gprof_intern(GPROF_ENTRY_FUNCTION, bytes, size + sizeof advice) != 0;
}
