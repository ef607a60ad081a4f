#include "backends/hsa/launch.h"

static void add_registers(gprof_hsa_kernel *kernel, gprof_launch_shape *shape)
{
    const gprof_hsa_signature *signature = gprof_hsa_kernel_signature(kernel);
    if (signature) {
        shape->vector_registers = signature->registers.vector;
        shape->scalar_registers = signature->registers.scalar;
        shape->vector_spills = signature->registers.vector_spills;
        shape->scalar_spills = signature->registers.scalar_spills;
    }
}

bool gprof_hsa_describe_launch(const hsa_kernel_dispatch_packet_t *packet, gprof_hsa_kernel *kernel,
                               gprof_launch_shape *shape, gprof_command_event *event)
{
    (void)packet;
    (void)event;
    if (kernel && gprof_needs() & GPROF_NEED_RESOURCES) {
        add_registers(kernel, shape);
    }
    return false;
}
