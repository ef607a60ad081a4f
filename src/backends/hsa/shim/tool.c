/* libgprof_hsa.so, which ROCr loads from HSA_TOOLS_LIB inside hsa_init(). */
#include "backends/hsa/companion.h"
#include "core/instance.h"

#include <string.h>
#include <unistd.h>

static const gprof_hsa_entry_points *backend;

/* A child of a host that embeds gprof inherits HSA_TOOLS_LIB, but is not to be profiled for that.
 */
static bool operator_wants_gprof(void)
{
    for (char **variable = environ; variable && *variable; variable++) {
        if (strncmp(*variable, "GPROF_", strlen("GPROF_")) == 0) {
            return true;
        }
    }
    return false;
}

GPROF_API bool OnLoad(void *api_table, uint64_t runtime_version, uint64_t failed_count,
                      const char *const *failed_names)
{
    (void)runtime_version;
    (void)failed_count;
    (void)failed_names;
    gprof_instance *instance = gprof_find_instance();
    if (!instance || !instance->running) {
        instance = operator_wants_gprof() ? gprof_load_instance() : NULL;
        if (!instance || instance->start_from_driver() < GPROF_OK) {
            return true;
        }
    }
    backend = instance->entry_points("hsa");
    if (backend) {
        backend->load(api_table);
    }
    return true;
}

GPROF_API void OnUnload(void)
{
    if (backend) {
        backend->unload();
    }
    backend = NULL;
}
