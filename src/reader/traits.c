#include "reader/traits.h"

#include "core/calls/schema.h"
#include "core/calls/stack.h"
#include "core/record/recent_commands.h"
#include "reader/version1.h"

#include <gprof/call.h>

const gprof_command_entry *gprof_command_entry_of(const gprof_tables *tables, gprof_entry command,
                                                  gprof_command_entry *spare)
{
    const size_t least = offsetof(gprof_command_entry, flags);
    size_t size = 0;
    const void *entry = gprof_tables_find(tables, command, GPROF_ENTRY_COMMAND, least, &size);
    if (size >= sizeof *spare) {
        return entry;
    }
    *spare = (gprof_command_entry){.kind = gprof_command_is_recent(command)
                                               ? gprof_recent_command_kind(command)
                                               : GPROF_RECORD_KERNEL};
    if (entry) {
        memcpy(spare, entry, least);
        const char *name = gprof_tables_text(tables, spare->name);
        if (spare->kind == GPROF_RECORD_COMMAND && name && gprof_version1_is_barrier(name)) {
            spare->flags = GPROF_FLAG_NO_WORK;
        } else if (spare->kind == GPROF_RECORD_COPY && name && gprof_version1_may_not_move(name)) {
            spare->flags = GPROF_FLAG_MAY_NOT_MOVE;
        }
    }
    return spare;
}

bool gprof_module_is_driver(const gprof_tables *tables, gprof_entry module)
{
    size_t size = 0;
    const gprof_module_entry *entry =
        gprof_tables_find(tables, module, GPROF_ENTRY_MODULE, sizeof entry->path, &size);
    if (!entry) {
        return false;
    }
    const char *path = gprof_tables_text(tables, entry->path);
    return size >= sizeof *entry ? entry->is_driver : path && gprof_version1_is_driver(path);
}

/* The call's signature and what follows it; NULL if its release declared nothing. */
static const gprof_signature_entry *declaration_of(const gprof_record *record,
                                                   gprof_advice_entry *advice)
{
    size_t size = 0;
    const gprof_signature_entry *signature =
        record->tables
            ? gprof_tables_find(record->tables, record->call.definition, GPROF_ENTRY_FUNCTION,
                                offsetof(gprof_signature_entry, parameters), &size)
            : NULL;
    if (!signature || signature->parameter_count > GPROF_PARAMETER_LIMIT ||
        size < gprof_signature_size(signature) + sizeof *advice) {
        return NULL;
    }
    memcpy(advice, (const uint8_t *)signature + gprof_signature_size(signature), sizeof *advice);
    return signature;
}

bool gprof_call_found_nothing(const gprof_record *record)
{
    gprof_advice_entry advice;
    if (!declaration_of(record, &advice)) {
        return gprof_version1_found_nothing(record);
    }
    size_t size = 0;
    const gprof_type_entry *absences = gprof_tables_find(record->tables, advice.absences,
                                                         GPROF_ENTRY_TYPE, sizeof *absences, &size);
    for (size_t i = 0; absences && i < (size - sizeof *absences) / sizeof absences->members[0];
         i++) {
        if (absences->members[i].value == record->call.status) {
            return true;
        }
    }
    return false;
}

int gprof_call_kernel_argument(const gprof_record *record)
{
    gprof_advice_entry advice;
    const gprof_signature_entry *signature = declaration_of(record, &advice);
    if (!signature) {
        return gprof_version1_kernel_argument(record);
    }
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        if (signature->parameters[i].flags & GPROF_PARAMETER_FOR_KERNEL) {
            return (int)i;
        }
    }
    return GPROF_CALL_NO_ARGUMENT;
}

gprof_call_successor gprof_call_successor_of(const gprof_record *record)
{
    gprof_advice_entry advice;
    gprof_call_successor found = {0};
    if (declaration_of(record, &advice)) {
        found.name = gprof_tables_text(record->tables, advice.replacement);
        found.since = gprof_tables_text(record->tables, advice.since);
        found.api = gprof_tables_text(record->tables, advice.api);
        found.common_version = gprof_tables_text(record->tables, advice.common_version);
    } else {
        found.name =
            gprof_version1_successor(record->name, &found.since, &found.api, &found.common_version);
    }
    return found.name && found.since && found.api && found.common_version
               ? found
               : (gprof_call_successor){0};
}
