/* The function table, as the schema that goes into a trace. */
#include "backends/opencl/calls/table.h"
#include "backends/opencl/calls/types.h"

#define RETURNED {"returned", &gprof_type_address, GPROF_PARAMETER_RETURNED, 0},
#define BUILD_LOG {"build_log", &gprof_type_text, GPROF_PARAMETER_EXTRA, 0},

/* For each form, what follows the parameters and what names its status. */
#define TAIL_STATUS
#define TAIL_BUILT BUILD_LOG
#define TAIL_OBJECT RETURNED
#define TAIL_LINKED RETURNED BUILD_LOG
#define TAIL_MEMORY RETURNED
#define TAIL_ADDRESS RETURNED
#define TAIL_NOTHING
#define ERROR_STATUS (&gprof_cl_error)
#define ERROR_BUILT (&gprof_cl_error)
#define ERROR_OBJECT (&gprof_cl_error)
#define ERROR_LINKED (&gprof_cl_error)
#define ERROR_MEMORY (&gprof_cl_error)
#define ERROR_ADDRESS NULL
#define ERROR_NOTHING NULL

#define PARAMETER(index, c_type, name, type, flags, back, before, after) \
    {#name, &(type), flags, (back) ? (index) - (back) : 0},
#define PARAMETERS(name, returns, traits, object, ...)              \
    static const gprof_parameter name##_parameters[] = {GPROF_EACH( \
        PARAMETER, GPROF_SPACE, __VA_ARGS__) GPROF_PASTE(TAIL_, GPROF_CL_FORM returns)};
#define SECOND_PARAMETERS(name, shown, ...) PARAMETERS(name, __VA_ARGS__)
GPROF_CL_ROWS(PARAMETERS, SECOND_PARAMETERS)

#define SHOWN_AS(name, shown, returns, traits, ...)                                 \
    {#shown, traits, GPROF_PASTE(ERROR_, GPROF_CL_FORM returns), name##_parameters, \
     GPROF_COUNT(name##_parameters)},
#define FUNCTION(name, ...) SHOWN_AS(name, name, __VA_ARGS__)
static const gprof_function functions[] = {GPROF_CL_ROWS(FUNCTION, SHOWN_AS)};

_Static_assert(GPROF_FIRST_OPENCL_FUNCTION + GPROF_COUNT(functions) <= GPROF_FIRST_HSA_FUNCTION,
               "OpenCL's function numbers run into HSA's");

void gprof_cl_calls_start(void)
{
    static const gprof_schema schema = {.backend = "opencl",
                                        .first_function = GPROF_FIRST_OPENCL_FUNCTION,
                                        .functions = functions,
                                        .function_count = GPROF_COUNT(functions)};
    gprof_schema_register(&schema);
}

const char *gprof_cl_error_name(cl_int error)
{
    const gprof_member *member = gprof_type_member(&gprof_cl_error, error);
    return member ? member->name : NULL;
}
