/* The function table, as the schema that goes into a trace. */
#include "backends/hsa/calls/types.h"

/* clang-format off */

/* For each form, what follows the parameters and what names its status. */
#define TAIL(form, c_type, type) TAIL_##form(type)
#define TAIL_STATUS(type)
#define TAIL_NOTHING(type)
#define TAIL_VALUE(type) {"returned", &(type), GPROF_PARAMETER_RETURNED, 0},
#define STATUS(form, c_type, type) STATUS_##form
#define STATUS_STATUS (&gprof_hsa_type_status)
#define STATUS_NOTHING NULL
#define STATUS_VALUE NULL

#define PARAMETER(index, c_type, name, type, flags, before, after) \
    {#name, &(type), (flags) & 0xffff, (flags) >> 16 ? (index) - ((flags) >> 16) : 0},
#define PARAMETERS(name, returns, traits, ...) \
    static const gprof_parameter name##_parameters[] = { \
        GPROF_EACH(PARAMETER, GPROF_SPACE, __VA_ARGS__) TAIL returns};
#define FUNCTION(name, returns, traits, ...) \
    {#name, traits, STATUS returns, name##_parameters, GPROF_COUNT(name##_parameters)},

GPROF_HSA_FUNCTIONS(PARAMETERS)

/* clang-format on */

static const gprof_function functions[] = {GPROF_HSA_FUNCTIONS(FUNCTION)};

void gprof_hsa_calls_start(void)
{
    static const gprof_schema schema = {.backend = "hsa",
                                        .first_function = GPROF_FIRST_HSA_FUNCTION,
                                        .functions = functions,
                                        .function_count = GPROF_COUNT(functions)};
    gprof_schema_register(&schema);
}

const char *gprof_hsa_function_name(gprof_hsa_row row)
{
    return functions[row].name;
}

const char *gprof_hsa_status_name(hsa_status_t status)
{
    const gprof_member *member = gprof_type_member(&gprof_hsa_type_status, status);
    return member ? member->name : "HSA_STATUS_ERROR";
}
