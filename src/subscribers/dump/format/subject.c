#include "subscribers/dump/format/subject.h"

#include "core/record/recent_commands.h"

void gprof_subject_name(gprof_subject *subject, gprof_entry command, gprof_entry device)
{
    const gprof_tables *tables = &gprof_registry;
    const gprof_command_names what = gprof_command_names_of(command);
    const gprof_device_entry *where =
        gprof_tables_find(tables, device, GPROF_ENTRY_DEVICE, sizeof *where, NULL);
    subject->kernel = what.name ? what.name : "unknown";
    subject->name = what.entry;
    subject->kernel_id = what.kernel_id;
    subject->backend = what.backend;
    subject->device = where ? gprof_tables_text(tables, where->name) : NULL;
}

const char *gprof_operand_unchecked(const gprof_operand *operand)
{
    const gprof_dtype dtype = operand->layout.dtype;
    if (operand->unread) {
        return operand->unread;
    }
    if (dtype == GPROF_DTYPE_OPAQUE) {
        return operand->is_view || operand->is_typed
                   ? "its dtype is opaque"
                   : "its type is not known: give it with dumps.types or gprof_tensor_view()";
    }
    if (!operand->is_view && !operand->is_typed && dtype != GPROF_DTYPE_BOOL &&
        !gprof_dtype_is_float(dtype) && gprof_dtypes[dtype].bytes <= 2) {
        return "it is declared as small integers: if those hold floats, say so with dumps.types or "
               "gprof_tensor_view()";
    }
    return NULL;
}
