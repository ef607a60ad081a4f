/* libgprof_hsa.so, the tool that ROCr calls inside hsa_init(). */
#include "backends/hsa/attach/companion.h"
#include "core/base/environment.h"
#include "core/base/instance.h"

#include <fcntl.h>
#include <unistd.h>

/* With this, ROCm 6 and later take a library that is already loaded for a tool. Lowest is first. */
GPROF_API const uint32_t HSA_AMD_TOOL_PRIORITY = 0;

static const gprof_hsa_entry_points *backend;

static void tell_run(char outcome)
{
    const char *path = gprof_getenv(GPROF_HSA_LOAD_LOG);
    const int fd = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (fd >= 0) {
        const ssize_t written = write(fd, &outcome, 1);
        (void)written;
        close(fd);
    }
}

GPROF_API bool OnLoad(void *api_table, uint64_t runtime_version, uint64_t failed_count,
                      const char *const *failed_names)
{
    (void)runtime_version;
    (void)failed_count;
    (void)failed_names;
    gprof_instance *instance = gprof_find_instance();
    if (!instance || !instance->running) {
        instance = gprof_operator_wants_gprof() ? gprof_load_instance() : NULL;
        if (!instance || instance->start_from_driver() < GPROF_OK) {
            tell_run(GPROF_HSA_NOT_STARTED);
            return true;
        }
    }
    backend = instance->entry_points("hsa");
    tell_run(backend ? GPROF_HSA_JOINED : GPROF_HSA_NO_BACKEND);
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
