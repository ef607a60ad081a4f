#include "backends/opencl/dispatch.h"
__attribute__((weak)) const gprof_cl_table *_Atomic gprof_cl_sole_inner;
__attribute__((weak)) gprof_handle_map gprof_cl_objects;
__attribute__((weak)) const gprof_cl_table *gprof_cl_find_inner(const void *object)
{
    return object;
}
