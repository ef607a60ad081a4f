#include "subscribers/dump/tensors/coverage.h"

#include "core/record/note.h"
#include "subscribers/dump/format/scan.h"

#include <stdio.h>

static bool is_merely_declared_whole(const gprof_operand *operand)
{
    const gprof_dtype dtype = operand->layout.dtype;
    return !operand->unread && !operand->is_view && !operand->is_typed &&
           dtype != GPROF_DTYPE_OPAQUE && !gprof_dtype_is_float(dtype);
}

/* Wide integers are mostly indices, so they are doubted only if, read as floats, some are bad. */
static bool would_be_bad(const gprof_operand *operand, const void *data, const void *other)
{
    const uint32_t bytes = gprof_dtypes[operand->layout.dtype].bytes;
    if (!data || !is_merely_declared_whole(operand) || bytes < sizeof(float)) {
        return false;
    }
    const gprof_dtype as = bytes == sizeof(float) ? GPROF_DTYPE_FLOAT32 : GPROF_DTYPE_FLOAT64;
    const gprof_bad_values bad = gprof_scan(as, data, other, operand->layout.count);
    return gprof_bad_kinds(&bad) != 0;
}

const gprof_operand *gprof_unchecked_input(const gprof_launch *launch)
{
    for (size_t i = 0; i < launch->operand_count; i++) {
        const gprof_operand *operand = &launch->operands[i];
        /* The host's tensors come only as they are afterwards. */
        const bool lacks_before = !operand->before && gprof_operand_is_checked(operand);
        if (operand->role != GPROF_TENSOR_OUTPUT &&
            (lacks_before || gprof_operand_unchecked(operand) ||
             would_be_bad(operand, operand->before, NULL))) {
            return operand;
        }
    }
    return NULL;
}

const gprof_argument_info *gprof_bad_argument(const gprof_launch *launch, unsigned kinds)
{
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        const gprof_argument *argument = &launch->arguments[i];
        uint32_t lanes = 0;
        const gprof_dtype dtype = gprof_dtype_parse(launch->infos[i].type, &lanes);
        if (argument->kind == GPROF_ARGUMENT_VALUE &&
            argument->value_size == gprof_dtypes[dtype].bytes &&
            gprof_bad_kind_at(dtype, argument->value, 0) & kinds) {
            return &launch->infos[i];
        }
    }
    return NULL;
}

/* Small negative integers look like NaN, so signed ones are believed beside floats. */
static bool may_hold_floats(const gprof_operand *operand, bool launch_has_floats)
{
    const gprof_dtype dtype = operand->layout.dtype;
    const bool is_signed = dtype == GPROF_DTYPE_INT32 || dtype == GPROF_DTYPE_INT64;
    return is_merely_declared_whole(operand) && dtype != GPROF_DTYPE_BOOL &&
           (!launch_has_floats || gprof_operand_unchecked(operand) ||
            (!is_signed && would_be_bad(operand, operand->after, operand->before)));
}

static gprof_entry gap_of(const gprof_launch *launch, const gprof_operand *operand, bool has_floats)
{
    static const char *const floats[] = {[1] = "e4m3", [2] = "fp16", [4] = "fp32", [8] = "fp64"};
    const gprof_dtype_info *type = &gprof_dtypes[operand->layout.dtype];
    const bool is_integer = may_hold_floats(operand, has_floats);
    char text[256];
    if (is_integer) {
        snprintf(text, sizeof text,
                 "a buffer is declared as %s: say what it holds, with dumps.types such as %s=%s "
                 "or %s=%s",
                 type->declared, type->declared, floats[type->bytes], type->declared, type->name);
    } else if (gprof_operand_unchecked(operand)) {
        snprintf(text, sizeof text, "a buffer was passed over: %s",
                 gprof_operand_unchecked(operand));
    } else {
        return 0;
    }
    (is_integer ? gprof_note_info : gprof_note_gap)(
        "overflow_unchecked", "%s of %s was not checked for NaN or Inf: %s", operand->name,
        launch->subject.kernel, is_integer ? text : gprof_operand_unchecked(operand));
    return gprof_intern_text(text);
}

gprof_entry gprof_launch_gap(const gprof_launch *launch)
{
    if (launch->operand_count == 0) {
        return gprof_intern_text("none of its arguments is known to be a buffer");
    }
    bool has_floats = false;
    for (size_t i = 0; i < launch->operand_count; i++) {
        has_floats |= gprof_dtype_is_float(launch->operands[i].layout.dtype);
    }
    gprof_entry first = 0;
    for (size_t i = 0; i < launch->operand_count; i++) {
        const gprof_entry gap = gap_of(launch, &launch->operands[i], has_floats);
        first = first ? first : gap;
    }
    return first;
}

void gprof_check_skipped(gprof_thread *thread, const gprof_subject *subject, const char *reason)
{
    GPROF_WRITE(thread, check, gprof_ticks(), .correlation = subject->correlation,
                .name = subject->name, .verdict = GPROF_VERDICT_UNCHECKED,
                .unchecked = gprof_intern_text(reason), .step = subject->step + 1);
}
