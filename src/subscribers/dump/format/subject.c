#include "subscribers/dump/format/subject.h"

void gprof_subject_name(gprof_subject *subject, gprof_entry command, gprof_entry device)
{
    const gprof_tables *tables = &gprof_registry;
    const gprof_command_entry *what =
        gprof_tables_find(tables, command, GPROF_ENTRY_COMMAND, sizeof *what, NULL);
    const gprof_device_entry *where =
        gprof_tables_find(tables, device, GPROF_ENTRY_DEVICE, sizeof *where, NULL);
    const char *name = what ? gprof_tables_text(tables, what->name) : NULL;
    subject->kernel = name ? name : "unknown";
    subject->name = what ? what->name : 0;
    subject->kernel_id = what ? what->kernel_id : 0;
    subject->backend = what ? gprof_tables_text(tables, what->backend) : NULL;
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
