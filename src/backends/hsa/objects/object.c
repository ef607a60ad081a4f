#include "backends/hsa/objects/object.h"

#include "backends/hsa/clients.h"

#include <stdlib.h>

gprof_handle_map gprof_hsa_signals;
gprof_handle_map gprof_hsa_queues;
gprof_handle_map gprof_hsa_executables;

void gprof_hsa_announce(const char *type, const char *name, uint64_t id, uint64_t handle,
                        gprof_entry device, bool destroyed)
{
    gprof_thread *thread = gprof_unmuted_thread();
    const gprof_hsa_client client = thread ? gprof_hsa_caller() : GPROF_HSA_CLIENT_HOST;
    /* An object without a handle is one that gprof made up, such as the queue of copies. */
    const bool is_internal = client != GPROF_HSA_CLIENT_HOST || handle == 0;
    if (thread && gprof_hsa_reports(client)) {
        const gprof_object_event event = {.id = id,
                                          .handle = handle,
                                          .backend = GPROF_LITERAL_ENTRY("hsa"),
                                          .type = gprof_intern_text(type),
                                          .name = gprof_intern_kernel_name(name),
                                          .device = device,
                                          .destroyed = destroyed,
                                          .is_internal = is_internal};
        gprof_raise_object(thread, &event);
    }
}

bool gprof_hsa_forget_record(uint64_t handle, void *record, void *context)
{
    (void)handle;
    (void)record;
    (void)context;
    return false;
}

bool gprof_hsa_free_record(uint64_t handle, void *record, void *context)
{
    const bool keep = gprof_hsa_forget_record(handle, record, context);
    free(record);
    return keep;
}
