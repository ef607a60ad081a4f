#include "backends/cuda/objects/kernel.h"

#include "core/base/handle_map.h"
#include "core/base/text.h"
#include "core/record/recent_commands.h"

/* The map holds no objects, so that it can be emptied while other threads read it. A slot's id is
 * the command, and its object is this. */
typedef union resources {
    struct {
        uint64_t is_known : 1;
        uint64_t registers : 15;
        uint64_t shared_bytes : 24;
        uint64_t local_bytes : 24;
    };
    void *word;
} resources;

static gprof_handle_map kernels;
_Atomic uint32_t gprof_cu_kernels_epoch;

gprof_entry gprof_cu_kernel_command(const char *name)
{
    name = name ? name : "(unnamed)";
    return gprof_intern_command(GPROF_CU_BACKEND, GPROF_RECORD_KERNEL, name, 0,
                                gprof_hash(name, strlen(name), 0));
}

static uint32_t attribute(gprof_cu_handle handle, int which, int ordinal)
{
    int value = 0;
    const bool is_known = GPROF_CU(cuFuncGetAttribute, &value, which, handle) == 0 ||
                          GPROF_CU(cuKernelGetAttribute, &value, which, handle, ordinal) == 0;
    return is_known ? (uint32_t)value : 0;
}

static GPROF_COLD resources ask(gprof_cu_handle handle, int ordinal)
{
    return (resources){
        .is_known = true,
        .registers = attribute(handle, GPROF_CU_KERNEL_REGISTERS, ordinal) & 0x7fff,
        .shared_bytes = attribute(handle, GPROF_CU_KERNEL_SHARED_BYTES, ordinal) & 0xffffff,
        .local_bytes = attribute(handle, GPROF_CU_KERNEL_LOCAL_BYTES, ordinal) & 0xffffff,
    };
}

gprof_cu_kernel gprof_cu_kernel_of(gprof_cu_handle handle, const char *name,
                                   const gprof_cu_context *context)
{
    /* One CUkernel serves all devices, with other code on each. */
    const uint64_t key = (uintptr_t)handle ^ (uint64_t)(context->ordinal + 1) << 56;
    gprof_entry command = (gprof_entry)gprof_handle_map_id(&kernels, key);
    resources has = {.word = gprof_handle_map_find(&kernels, key)};
    const bool must_ask = !has.is_known && (gprof_needs() & GPROF_NEED_RESOURCES);
    if (GPROF_UNLIKELY(command == 0 || must_ask || gprof_command_is_recent(command))) {
        const gprof_entry before = command;
        command = gprof_cu_kernel_command(name);
        /* CUPTI names no kernel for a handle that is none, and the driver is not to be given that.
         */
        has = must_ask && name ? ask(handle, context->ordinal) : has;
        if (name && (must_ask || command != before)) {
            gprof_handle_map_put(&kernels, key, has.word, command, NULL);
        }
    }
    return (gprof_cu_kernel){command, has.registers, has.shared_bytes, has.local_bytes};
}

static bool keep_none(uint64_t handle, void *object, void *context)
{
    (void)handle;
    (void)object;
    (void)context;
    return false;
}

void gprof_cu_kernels_forget(void)
{
    gprof_cu_kernels_epoch++;
    gprof_handle_map_sweep(&kernels, keep_none, NULL);
}
