/* A plugin that embeds gprof. */
#include <gprof/gprof.h>

__attribute__((visibility("default"))) int plugin_run(const char *name)
{
    const gprof_options options = {
        .size = sizeof options, .output = "t.gprof", .profiling = GPROF_PROFILING_HOST};
    const gprof_status status = gprof_init(&options);
    gprof_range_end(gprof_range_begin(name));
    GPROF_SCOPE("a literal of the plugin's");
    return status;
}
