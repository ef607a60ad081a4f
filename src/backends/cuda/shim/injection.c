/* libgprof_cuda.so, the library that NVIDIA's driver calls inside cuInit(). */
#include "backends/cuda/attach/injection.h"
#include "core/base/environment.h"
#include "core/base/instance.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static const char *join(void)
{
    const bool starts = gprof_operator_wants_gprof();
    const gprof_instance *instance = starts ? gprof_load_instance() : gprof_find_instance();
    const gprof_cu_entry_points *backend = instance ? instance->entry_points("cuda") : NULL;
    if (instance && !backend) {
        return "The program has its own copy of gprof, built without CUDA. Build that with "
               "-DGPROF_CUDA=ON.";
    }
    if (backend) {
        backend->arrive();
    }
    const bool runs =
        backend && (instance->running || (starts && instance->start_from_driver() >= GPROF_OK));
    const char *problem = backend ? backend->attach() : NULL;
    if (!runs) {
        return "The driver loaded " GPROF_CU_COMPANION
               ", but gprof did not start. With GPROF_LOG=1 it says why.";
    }
    return problem ? problem
                   : "gprof was attached to CUDA, but the program did nothing there that the "
                     "switches record, inside the window if you set one.";
}

GPROF_API int InitializeInjection(void)
{
    GPROF_KEEP_ERRNO;
    const char *outcome = join();
    const char *path = gprof_getenv(GPROF_CU_LOAD_LOG);
    const int fd = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (fd >= 0) {
        dprintf(fd, "%s\n", outcome);
        close(fd);
    }
    return 1;
}
