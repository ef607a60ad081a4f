/* The function table, as the schema that goes into a trace. */
#include "backends/hsa/calls/types.h"
#include "core/calls/wrapper.h"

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

#define PARAMETERS(name, returns, traits, ...) \
    static const gprof_parameter name##_parameters[] = { \
        GPROF_EACH(GPROF_PARAMETER_OF, GPROF_SPACE, __VA_ARGS__) TAIL returns};
#define FUNCTION(row, returns, call_traits, ...) \
    {.name = #row, .traits = (call_traits), .status = STATUS returns, \
     .parameters = row##_parameters, .parameter_count = GPROF_COUNT(row##_parameters)},

GPROF_HSA_FUNCTIONS(PARAMETERS)

/* clang-format on */

gprof_function gprof_hsa_functions[] = {GPROF_HSA_FUNCTIONS(FUNCTION)};

static const gprof_type absences =
    GPROF_TYPE(ENUM, hsa_status_t, GPROF_NAMED(HSA_STATUS_ERROR_INVALID_ARGUMENT));

void gprof_hsa_calls_start(void)
{
    static const gprof_schema schema = {.backend = "hsa",
                                        .functions = gprof_hsa_functions,
                                        .function_count = GPROF_COUNT(gprof_hsa_functions),
                                        .library = "libhsa-runtime64.so",
                                        .absences = &absences};
    gprof_schema_register(&schema);
}

const char *gprof_hsa_function_name(gprof_hsa_row row)
{
    return gprof_hsa_functions[row].name;
}

const char *gprof_hsa_status_name(hsa_status_t status)
{
    const gprof_member *member = gprof_type_member(&gprof_hsa_type_status, status);
    return member ? member->name : "HSA_STATUS_ERROR";
}
