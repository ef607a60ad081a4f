#include "core/calls/schema.h"

#include "core/record/note.h"

#include <stdlib.h>

#define SCHEMA_LIMIT 4
#define KNOWN_TYPE_SLOTS 251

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

static const gprof_schema *_Atomic schemas[SCHEMA_LIMIT];
static bool published[SCHEMA_LIMIT];

/* Most types are used many times over, and some have hundreds of members. */
typedef struct known_type {
    const gprof_type *type;
    gprof_entry entry;
} known_type;

const gprof_member *gprof_type_member(const gprof_type *type, int64_t value)
{
    for (size_t i = 0; i < type->member_count; i++) {
        if (type->members[i].value == value) {
            return &type->members[i];
        }
    }
    return NULL;
}

void gprof_schema_register(const gprof_schema *schema)
{
    for (size_t i = 0; i < SCHEMA_LIMIT; i++) {
        const gprof_schema *present = NULL;
        if (atomic_compare_exchange_strong(&schemas[i], &present, schema) || present == schema) {
            return;
        }
    }
}

const gprof_function *gprof_schema_function(uint32_t number)
{
    for (size_t i = 0; i < SCHEMA_LIMIT; i++) {
        const gprof_schema *schema = atomic_load(&schemas[i]);
        if (schema && number - schema->first_function < schema->function_count) {
            return &schema->functions[number - schema->first_function];
        }
    }
    return NULL;
}

static gprof_entry publish_name(const char *name)
{
    return name ? gprof_intern_text(name) : 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the static tables nest */
static gprof_entry publish_type(const gprof_type *type, known_type *known)
{
    if (!type) {
        return 0;
    }
    known_type *slot = &known[(uintptr_t)type % KNOWN_TYPE_SLOTS];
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
    entry->element = publish_type(type->element, known);
    for (size_t i = 0; i < type->member_count; i++) {
        const gprof_member *member = &type->members[i];
        entry->members[i].value = member->value;
        entry->members[i].name = publish_name(member->name);
        entry->members[i].type = publish_type(member->type, known);
    }
    *slot = (known_type){type, gprof_intern(GPROF_ENTRY_TYPE, entry, size)};
    free(entry);
    return slot->entry;
}

static void publish_function(const gprof_schema *schema, size_t index, known_type *known)
{
    const gprof_function *function = &schema->functions[index];
    gprof_signature_entry entry = {
        .function = {.function = schema->first_function + (uint32_t)index,
                     .traits = function->traits,
                     .name = publish_name(function->name),
                     .backend = publish_name(schema->backend)},
        .status = publish_type(function->status, known),
        .parameter_count = (uint32_t)GPROF_MIN(function->parameter_count, GPROF_PARAMETER_LIMIT),
    };
    for (size_t i = 0; i < entry.parameter_count; i++) {
        const gprof_parameter *parameter = &function->parameters[i];
        entry.parameters[i] = (gprof_parameter_entry){.name = publish_name(parameter->name),
                                                      .type = publish_type(parameter->type, known),
                                                      .flags = parameter->flags,
                                                      .chooser = parameter->chooser};
    }
    gprof_intern(GPROF_ENTRY_FUNCTION, &entry,
                 offsetof(gprof_signature_entry, parameters) +
                     entry.parameter_count * sizeof entry.parameters[0]);
}

void gprof_schema_publish(void)
{
    known_type known[KNOWN_TYPE_SLOTS] = {0};
    for (size_t i = 0; i < SCHEMA_LIMIT; i++) {
        const gprof_schema *schema = atomic_load(&schemas[i]);
        if (!schema || published[i]) {
            continue;
        }
        for (size_t function = 0; function < schema->function_count; function++) {
            publish_function(schema, function, known);
        }
        published[i] = true;
    }
}
