#include "backends/hsa/commands/launch.h"

#include "backends/hsa/memory.h"
#include "core/record/note.h"

/* An image is always the device's. */
static gprof_direction direction_between(const gprof_hsa_transfer *ends)
{
    return gprof_hsa_direction(ends->from == 0 || gprof_hsa_memory_is_on_device(ends->from),
                               ends->to == 0 || gprof_hsa_memory_is_on_device(ends->to));
}

static void describe_transfer(const hsa_kernel_dispatch_packet_t *packet, gprof_hsa_kernel *kernel,
                              const gprof_hsa_signature *signature, gprof_command_event *event)
{
    const gprof_hsa_blit *blit = signature->blit;
    uint64_t words[GPROF_HSA_BLIT_WORDS] = {0};
    const size_t size = GPROF_MIN(gprof_hsa_signature_bytes(signature), sizeof words);
    if (!blit->read ||
        gprof_hsa_memory_peek((uintptr_t)packet->kernarg_address, size, words) != size) {
        if (!atomic_exchange(&kernel->is_noted, true)) {
            gprof_note_gap(
                "hsa_transfer_size",
                "The arguments of %.*s, a kernel of HIP's own, do not give its size in a "
                "form that gprof knows, so those transfers show no bytes.",
                (int)strcspn(kernel->symbol, "."), kernel->symbol);
        }
        return;
    }
    const gprof_hsa_transfer transfer = blit->read(words);
    event->bytes = transfer.bytes;
    if (blit->job == GPROF_HSA_BLIT_COPY) {
        event->direction = direction_between(&transfer);
    }
}

bool gprof_hsa_describe_launch(const hsa_kernel_dispatch_packet_t *packet, gprof_hsa_kernel *kernel,
                               gprof_launch_shape *shape, gprof_command_event *event)
{
    const gprof_hsa_signature *signature = kernel ? gprof_hsa_kernel_signature(kernel) : NULL;
    if (!signature) {
        return false;
    }
    if (GPROF_LIKELY(!signature->blit)) {
        shape->vector_registers = signature->registers.vector;
        shape->scalar_registers = signature->registers.scalar;
        shape->vector_spills = signature->registers.vector_spills;
        shape->scalar_spills = signature->registers.scalar_spills;
        return false;
    }
    event->kind = gprof_hsa_signature_kind(signature);
    event->shape = NULL;
    if (event->kind == GPROF_RECORD_COPY) {
        describe_transfer(packet, kernel, signature, event);
    }
    return signature->blit->job == GPROF_HSA_BLIT_WAIT;
}
