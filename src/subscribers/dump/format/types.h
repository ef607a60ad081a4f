/* The rules of dumps.types, such as "ushort=fp16", "weights=e4m3" or "matmul*.arg2=bf16". */
#ifndef GPROF_DUMP_TYPES_H
#define GPROF_DUMP_TYPES_H

#include "core/device/services.h"
#include "subscribers/dump/format/layout.h"
#include "switch/config/keys.h"

/* A later one here is more particular, and wins. */
typedef enum gprof_type_match {
    GPROF_TYPE_NO_MATCH,
    GPROF_TYPE_BY_TYPE,
    GPROF_TYPE_BY_NAME,
    GPROF_TYPE_BY_KERNEL
} gprof_type_match;

/* Errors: CONFIG. */
gprof_status gprof_types_check(const gprof_text_list *rules);

/* How a rule applies to a kernel's argument, and the type that it gives. */
gprof_type_match gprof_type_rule_match(const char *rule, const char *kernel, uint32_t index,
                                       const gprof_argument_info *info, gprof_dtype *dtype);

#endif
