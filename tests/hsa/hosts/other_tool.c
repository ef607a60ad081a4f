/* Another tool for HSA_TOOLS_LIB, which counts the queues that are made. */
#include <hsa/hsa.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))

enum {
    VERSION_WORDS = 2,
    QUEUE_CREATE_SLOT = 7
};

static __typeof__(&hsa_queue_create) next;
static int queues;

static hsa_status_t create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                           void (*callback)(hsa_status_t, hsa_queue_t *, void *), void *data,
                           uint32_t private_bytes, uint32_t group_bytes, hsa_queue_t **queue)
{
    queues++;
    return next(agent, size, type, callback, data, private_bytes, group_bytes, queue);
}

EXPORTED bool OnLoad(void *const *root, uint64_t version, uint64_t failed, const char *const *names)
{
    (void)version;
    (void)failed;
    (void)names;
    __typeof__(next) *core = root[VERSION_WORDS];
    next = core[VERSION_WORDS + QUEUE_CREATE_SLOT];
    core[VERSION_WORDS + QUEUE_CREATE_SLOT] = create;
    return true;
}

EXPORTED void OnUnload(void)
{
    printf("the other tool saw %d queue\n", queues);
}
