#include "backends/hsa/commands/fault.h"

#include "backends/hsa/commands/harvest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* ROCm 6 added these events. Each begins with an agent. */
#define HARDWARE_EXCEPTION_EVENT 1
#define MEMORY_ERROR_EVENT 2

static _Atomic bool host_handles_events;

static const struct {
    uint32_t bit;
    const char *words;
} fault_reasons[] = {
    {HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT, "the page is not present"},
    {HSA_AMD_MEMORY_FAULT_READ_ONLY, "a write to a read-only page"},
    {HSA_AMD_MEMORY_FAULT_NX, "the page is not executable"},
    {HSA_AMD_MEMORY_FAULT_HOST_ONLY, "only the host may reach the page"},
    {HSA_AMD_MEMORY_FAULT_DRAMECC, "an ECC error in DRAM"},
    {HSA_AMD_MEMORY_FAULT_SRAMECC, "an ECC error in SRAM"},
    {HSA_AMD_MEMORY_FAULT_HANG, "the GPU was reset after a hang"},
};

/* What has finished is reported first, so that the rest is what was in flight. */
static void raise_fault(gprof_fault_event event)
{
    gprof_hsa_harvest();
    gprof_thread *thread = gprof_unmuted_thread();
    if (thread) {
        event.backend = GPROF_LITERAL_ENTRY("hsa");
        thread->stream.may_not_wait++;
        gprof_raise_fault(thread, event, gprof_hsa_status_name((hsa_status_t)event.status), "%s",
                          event.detail);
        thread->stream.may_not_wait--;
    }
}

static bool runtime_aborts_on_queue_error(void)
{
    const char *setting = getenv("HSA_ENABLE_QUEUE_FAULT_MESSAGE");
    return !setting || strcmp(setting, "0") != 0;
}

void gprof_hsa_on_queue_error(hsa_status_t status, hsa_queue_t *source, void *data)
{
    const gprof_hsa_queue *queue = data;
    source = queue->handle ? queue->handle : source; /* the host knows a relay by its front */
    const char *words = "unknown error";
    GPROF_HSA_DRIVER(hsa_status_string)(status, &words);
    const bool fatal = !queue->on_error && runtime_aborts_on_queue_error();
    raise_fault((gprof_fault_event){
        .detail = words, .status = status, .queue = queue->lane->id, .fatal = fatal});

    /* Our callback took the place of ROCr's default one, so the process must end as by that. */
    if (fatal) {
        fprintf(stderr, "Queue at %p inactivated due to async error:\n\t%s\n", (void *)source,
                words);
        abort();
    }
    queue->lane->failure = (int32_t)status;
    if (queue->on_error) {
        queue->on_error(status, source, queue->error_data);
    }
}

static void describe_memory_fault(const hsa_amd_gpu_memory_fault_info_t *fault, char *text,
                                  size_t capacity)
{
    const char *reason = "the driver gave no reason";
    for (size_t i = GPROF_COUNT(fault_reasons); i-- > 0;) {
        if (fault->fault_reason_mask & fault_reasons[i].bit) {
            reason = fault_reasons[i].words;
        }
    }
    const bool is_imprecise = fault->fault_reason_mask & HSA_AMD_MEMORY_FAULT_IMPRECISE;
    snprintf(text, capacity, "A GPU memory fault %s 0x%" PRIx64 ": %s.",
             is_imprecise ? "near" : "in the page at", fault->virtual_address, reason);
}

/* It never claims the event, so ROCr goes on as if we were not there. */
static hsa_status_t on_system_event(const hsa_amd_event_t *event, void *data)
{
    (void)data;
    char text[160];
    gprof_fault_event fault = {.status = HSA_STATUS_ERROR_EXCEPTION, .fatal = !host_handles_events};
    switch ((int)event->event_type) {
    case HSA_AMD_GPU_MEMORY_FAULT_EVENT:
        describe_memory_fault(&event->memory_fault, text, sizeof text);
        fault.detail = text;
        fault.status = HSA_STATUS_ERROR_MEMORY_FAULT;
        fault.address = event->memory_fault.virtual_address;
        break;
    case HARDWARE_EXCEPTION_EVENT:
        fault.detail = "The GPU was reset, after a hang or an ECC error.";
        break;
    case MEMORY_ERROR_EVENT:
        fault.detail = "Memory was freed while the GPU was using it.";
        fault.address = event->memory_fault.virtual_address;
        break;
    default:
        return HSA_STATUS_ERROR;
    }
    raise_fault(fault);
    if (!fault.fatal) {
        gprof_hsa_fail_all((hsa_status_t)fault.status);
    }
    return HSA_STATUS_ERROR;
}

static hsa_status_t register_handler(hsa_amd_system_event_callback_t callback, void *data)
{
    host_handles_events = true;
    return GPROF_HSA_NEXT(hsa_amd_register_system_event_handler)(callback, data);
}

void gprof_hsa_fault_hooks(gprof_hsa_table *hooks)
{
    hooks->hsa_amd_register_system_event_handler = register_handler;
}

void gprof_hsa_faults_open(void)
{
    host_handles_events = false;
    GPROF_HSA_DRIVER(hsa_amd_register_system_event_handler)(on_system_event, NULL);
}
