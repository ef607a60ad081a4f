/* What the backend does for subscribers. */
#include "backends/cuda/objects/stream.h"

static void probe(uint64_t id)
{
    gprof_thread *thread = gprof_unmuted_thread();
    GPROF_CU_EACH_STREAM (queue) {
        if (thread && queue->id == id) {
            gprof_cu_stream_probe(thread, queue->native);
        }
    }
}

const gprof_services gprof_cu_services = {.backend = GPROF_CU_BACKEND, .probe = probe};
