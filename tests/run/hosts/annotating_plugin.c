/* A plugin with a copy of gprof to itself. It annotates as it is loaded, and starts nothing. */
#include <gprof/gprof.h>

__attribute__((constructor)) static void set_up(void)
{
    GPROF_SCOPE("plugin");
}
