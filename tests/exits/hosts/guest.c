/* A shared library that uses gprof. Each call is the last thing in its function, where an optimizer
 * would rather jump. */
#include "guest.h"

#include <gprof/gprof.h>

void guest_open(void)
{
    gprof_init(NULL);
}

void guest_enable(void)
{
    gprof_enable_profiling(GPROF_PROFILING_HOST);
}

void guest_close(void)
{
    gprof_shutdown();
}
