/* An HSA host: sends a buffer to the GPU and back, and leaves copies.gprof. Dispatches need nothing
 * more of the host than these copies do. */
#include <gprof/gprof.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BYTES = 1 << 20,
    TRIPS = 10
};

/* An agent, and a buffer in its memory. */
typedef struct place {
    hsa_agent_t agent;
    unsigned char *buffer;
} place;

static place places[HSA_DEVICE_TYPE_GPU + 1];

static void check(hsa_status_t status, const char *what)
{
    if (status != HSA_STATUS_SUCCESS && status != HSA_STATUS_INFO_BREAK) {
        fprintf(stderr, "hsa_copies: cannot %s (0x%x); is there an AMD GPU?\n", what, status);
        exit(EXIT_FAILURE);
    }
}

static hsa_status_t try_pool(hsa_amd_memory_pool_t pool, void *buffer)
{
    const hsa_status_t status = hsa_amd_memory_pool_allocate(pool, BYTES, 0, buffer);
    return status == HSA_STATUS_SUCCESS ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

static hsa_status_t take_agent(hsa_agent_t agent, void *unused)
{
    (void)unused;
    hsa_device_type_t type;
    check(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type), "query an agent");
    if (type <= HSA_DEVICE_TYPE_GPU && !places[type].buffer) {
        places[type].agent = agent;
        check(hsa_amd_agent_iterate_memory_pools(agent, try_pool, &places[type].buffer),
              "allocate");
    }
    return HSA_STATUS_SUCCESS;
}

static void copy(const char *op, const place *to, const place *from, hsa_signal_t done)
{
    const gprof_range range = gprof_range_begin(op);
    hsa_signal_store_relaxed(done, 1);
    check(hsa_amd_memory_async_copy(to->buffer, to->agent, from->buffer, from->agent, BYTES, 0,
                                    NULL, done),
          "copy");
    while (hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
                                     HSA_WAIT_STATE_BLOCKED) != 0) {
    }
    gprof_range_end(range);
}

int main(void)
{
    /* Before hsa_init(), which is the only time that ROCr loads tools. */
    const gprof_options options = {
        .size = sizeof options,
        .output = "copies.gprof",
        .profiling = GPROF_PROFILING_TRAINING_TRACE | GPROF_PROFILING_HOST |
                     GPROF_PROFILING_DEVICE | GPROF_PROFILING_MEMORY,
    };
    if (gprof_init(&options) != GPROF_OK) {
        fprintf(stderr, "hsa_copies: gprof: %s\n", gprof_last_error());
    }
    check(hsa_init(), "start HSA");
    check(hsa_iterate_agents(take_agent, NULL), "list the agents");
    const place *cpu = &places[HSA_DEVICE_TYPE_CPU];
    const place *gpu = &places[HSA_DEVICE_TYPE_GPU];
    check(hsa_amd_agents_allow_access(1, &gpu->agent, NULL, cpu->buffer), "share the buffer");
    hsa_signal_t done;
    check(hsa_signal_create(0, 0, NULL, &done), "make a signal");

    int intact = 0;
    for (int trip = 1; trip <= TRIPS; trip++) {
        gprof_step_begin(trip);
        memset(cpu->buffer, trip, BYTES);
        copy("upload", gpu, cpu, done);
        memset(cpu->buffer, 0, BYTES);
        copy("download", cpu, gpu, done);
        intact += cpu->buffer[BYTES - 1] == trip;
        gprof_step_end();
    }
    printf("%d round trips came back intact\n", intact);

    hsa_signal_destroy(done);
    hsa_amd_memory_pool_free(cpu->buffer);
    hsa_amd_memory_pool_free(gpu->buffer);
    hsa_shut_down();
    gprof_shutdown();
    return EXIT_SUCCESS;
}
