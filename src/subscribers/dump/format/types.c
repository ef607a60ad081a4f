#include "subscribers/dump/format/types.h"

#include "core/base/error.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define GLOB_BYTES 256

static bool parse(const char *rule, char glob[GLOB_BYTES], gprof_dtype *dtype)
{
    char name[32];
    char more = 0;
    return sscanf(rule, " %255[^= ] = %31s %c", glob, name, &more) == 2 &&
           gprof_dtype_named(name, dtype);
}

gprof_status gprof_types_check(const gprof_text_list *rules)
{
    for (const char *rule = NULL; (rule = gprof_text_list_next(rules, rule));) {
        char glob[GLOB_BYTES];
        gprof_dtype dtype = GPROF_DTYPE_OPAQUE;
        if (!parse(rule, glob, &dtype)) {
            return gprof_fail(GPROF_ERROR_CONFIG,
                              "\"dumps.types\": \"%.100s\" is no rule such as \"ushort=fp16\". The "
                              "types are fp16, bf16, fp32, fp64, e4m3, e5m2, e4m3fnuz, e5m2fnuz, "
                              "int8 to uint64, bool and opaque",
                              rule);
        }
    }
    return GPROF_OK;
}

static bool names_argument(const char *glob, uint32_t index, const gprof_argument_info *info)
{
    char numbered[16];
    snprintf(numbered, sizeof numbered, "arg%u", index);
    return fnmatch(glob, info->name, 0) == 0 || strcmp(glob, numbered) == 0;
}

/* "ushort" and "ushort*" both name "ushort*" and "ushort4*". */
static bool names_type(const char *glob, const char *declared)
{
    uint32_t lanes = 0;
    const char *scalar = gprof_dtypes[gprof_dtype_parse(declared, &lanes)].declared;
    char whole[sizeof(((gprof_argument_info *)0)->type)];
    snprintf(whole, sizeof whole, "%.*s", (int)strcspn(declared, "*"), declared);
    return fnmatch(glob, whole, 0) == 0 || (scalar && fnmatch(glob, scalar, 0) == 0);
}

gprof_type_match gprof_type_rule_match(const char *rule, const char *kernel, uint32_t index,
                                       const gprof_argument_info *info, gprof_dtype *dtype)
{
    char glob[GLOB_BYTES];
    if (!parse(rule, glob, dtype)) {
        return GPROF_TYPE_NO_MATCH;
    }
    char *dot = strrchr(glob, '.');
    if (dot) {
        *dot = '\0';
        const bool matches =
            fnmatch(glob, kernel, 0) == 0 &&
            (names_argument(dot + 1, index, info) || names_type(dot + 1, info->type));
        return matches ? GPROF_TYPE_BY_KERNEL : GPROF_TYPE_NO_MATCH;
    }
    if (names_type(glob, info->type)) {
        return GPROF_TYPE_BY_TYPE;
    }
    return names_argument(glob, index, info) ? GPROF_TYPE_BY_NAME : GPROF_TYPE_NO_MATCH;
}
