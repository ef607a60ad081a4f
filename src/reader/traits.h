/* What backends declare of their commands, functions and libraries, read from a trace of any
 * release. Nothing here trusts the trace. */
#ifndef GPROF_READER_TRAITS_H
#define GPROF_READER_TRAITS_H

#include "core/record/registry.h"

/* Never NULL. An entry that is missing, or from an earlier release, is made up in `spare`. */
const gprof_command_entry *gprof_command_entry_of(const gprof_tables *tables, gprof_entry command,
                                                  gprof_command_entry *spare);

/* Whether a record's text lies in its trace's tables, where it stays until the trace is closed. */
GPROF_INLINE bool gprof_text_lasts(const gprof_tables *tables, const char *text)
{
    return tables && (uintptr_t)text - (uintptr_t)tables->bytes < tables->size;
}

bool gprof_module_is_driver(const gprof_tables *tables, gprof_entry module);

/* Whether a failed call is a query that was told "there is none". Programs ask for devices and
 * attributes to learn just that. */
bool gprof_call_found_nothing(const gprof_record *record);

/* The index of the argument that the call hands to a kernel, or GPROF_CALL_NO_ARGUMENT. */
int gprof_call_kernel_argument(const gprof_record *record);

/* gprof_schema explains the members. */
typedef struct gprof_call_successor {
    const char *name;
    const char *since;
    const char *api;
    const char *common_version;
} gprof_call_successor;

/* What replaces the call's function. Either every member is set, or none. */
gprof_call_successor gprof_call_successor_of(const gprof_record *record);

#endif
