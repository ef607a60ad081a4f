/* Agents, described as devices, and the pools that each owns. */
#include "backends/hsa/clients.h"
#include "backends/hsa/objects/object.h"

#include <stdio.h>

#define AGENT_LIMIT 256
#define NAME_BYTES 64

static gprof_hsa_agent agents[AGENT_LIMIT];
static size_t agent_count;
static gprof_handle_map pools;

/* An agent keeps its device's id when the runtime is shut down and started again. */
static uint32_t device_ids[AGENT_LIMIT];

static uint32_t number_of(hsa_agent_t agent, int attribute)
{
    uint32_t value = 0;
    GPROF_HSA_DRIVER(hsa_agent_get_info)(agent, attribute, &value);
    return value;
}

static gprof_entry text_of(hsa_agent_t agent, int attribute)
{
    char text[NAME_BYTES + 1] = "";
    GPROF_HSA_DRIVER(hsa_agent_get_info)(agent, attribute, text);
    return text[0] ? gprof_intern_text(text) : 0;
}

static hsa_status_t add_pool(hsa_amd_memory_pool_t pool, void *context)
{
    gprof_device_entry *device = context;
    hsa_amd_segment_t segment = HSA_AMD_SEGMENT_PRIVATE;
    size_t bytes = 0;
    GPROF_HSA_DRIVER(hsa_amd_memory_pool_get_info)
    (pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment);
    GPROF_HSA_DRIVER(hsa_amd_memory_pool_get_info)(pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &bytes);

    /* An agent's global pools are views of the same memory. */
    if (segment == HSA_AMD_SEGMENT_GLOBAL) {
        device->memory_bytes = GPROF_MAX(device->memory_bytes, bytes);
    } else if (segment == HSA_AMD_SEGMENT_GROUP) {
        device->local_bytes = bytes;
    }
    gprof_handle_map_put(&pools, pool.handle, &agents[agent_count], 0, NULL);
    return HSA_STATUS_SUCCESS;
}

static gprof_entry runtime_version(void)
{
    uint16_t major = 0;
    uint16_t minor = 0;
    char text[32];
    GPROF_HSA_DRIVER(hsa_system_get_info)(HSA_SYSTEM_INFO_VERSION_MAJOR, &major);
    GPROF_HSA_DRIVER(hsa_system_get_info)(HSA_SYSTEM_INFO_VERSION_MINOR, &minor);
    snprintf(text, sizeof text, "HSA %u.%u", major, minor);
    return gprof_intern_text(text);
}

static hsa_status_t add_agent(hsa_agent_t handle, void *context)
{
    (void)context;
    if (device_ids[agent_count] == 0) {
        device_ids[agent_count] = gprof_new_device_id();
    }
    const uint32_t type = number_of(handle, HSA_AGENT_INFO_DEVICE);
    const bool is_cpu = type == HSA_DEVICE_TYPE_CPU;
    const gprof_entry product = text_of(handle, HSA_AMD_AGENT_INFO_PRODUCT_NAME);
    const gprof_entry name = text_of(handle, HSA_AGENT_INFO_NAME);
    const char *sort = type == HSA_DEVICE_TYPE_GPU ? "gpu" : "accelerator";
    gprof_device_entry device = {
        .id = device_ids[agent_count],
        .backend = GPROF_LITERAL_ENTRY("hsa"),
        .name = product ? product : name,
        .type = gprof_intern_text(is_cpu ? "cpu" : sort),
        .vendor = text_of(handle, HSA_AGENT_INFO_VENDOR_NAME),
        .platform = gprof_intern_text("ROCm"),
        .version = name,
        .driver = runtime_version(),
        .compute_units = number_of(handle, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT),
        .clock_mhz = number_of(handle, HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY),
        .max_group_size = number_of(handle, HSA_AGENT_INFO_WORKGROUP_MAX_SIZE),
        .wave_size = number_of(handle, HSA_AGENT_INFO_WAVEFRONT_SIZE),
        .unified_memory = number_of(handle, HSA_AGENT_INFO_PROFILE) == HSA_PROFILE_FULL,
    };
    GPROF_HSA_DRIVER(hsa_amd_agent_iterate_memory_pools)(handle, add_pool, &device);
    agents[agent_count++] =
        (gprof_hsa_agent){.handle = handle,
                          .is_cpu = is_cpu,
                          .device = gprof_intern(GPROF_ENTRY_DEVICE, &device, sizeof device)};
    return agent_count < AGENT_LIMIT ? HSA_STATUS_SUCCESS : HSA_STATUS_INFO_BREAK;
}

void gprof_hsa_agents_open(void)
{
    gprof_hsa_note_start();
    GPROF_HSA_DRIVER(hsa_iterate_agents)(add_agent, NULL);
}

void gprof_hsa_agents_close(void)
{
    gprof_handle_map_sweep(&pools, gprof_hsa_forget_record, NULL);
    agent_count = 0;
}

gprof_hsa_agent *gprof_hsa_agent_of(hsa_agent_t handle)
{
    for (size_t i = 0; i < agent_count; i++) {
        if (agents[i].handle.handle == handle.handle) {
            return &agents[i];
        }
    }
    return NULL;
}

/* In ROCr a region and its pool have one handle. */
gprof_hsa_agent *gprof_hsa_owner_of(uint64_t pool)
{
    return gprof_handle_map_find(&pools, pool);
}

/* ROCr lists its CPUs first. */
gprof_hsa_agent *gprof_hsa_first_cpu(void)
{
    return agent_count > 0 && agents[0].is_cpu ? &agents[0] : NULL;
}
