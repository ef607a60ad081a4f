// Records two ranges.
#include <gprof/gprof.h>

#if defined(GPROF_WITH_OPENCL) || defined(GPROF_WITH_HSA) || defined(CL_TARGET_OPENCL_VERSION)
#error "gprof's own definitions reached its host"
#endif

int main()
{
    const gprof_status status = gprof_enable_profiling(GPROF_PROFILING_HOST);
    GPROF_SCOPE("outer");
    GPROF_SCOPE("inner");
    return status;
}
