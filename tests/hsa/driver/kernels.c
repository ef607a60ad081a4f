/* What kernels do, in C: ROCr's own copy and fill kernels, and the models of models.h. */
#include "driver.h"
#include "models.h"

#include <string.h>
#include <time.h>

#define ENTRY_OFFSET_WORD 2
#define BLIT_ENTRY_OFFSET 256
#define SEARCHED_WORDS 48

/* ROCr's kernels take the bounds of each phase of the work. A fill has the smaller grid. */
static bool run_blit(const hsa_kernel_dispatch_packet_t *packet)
{
    const uint64_t *args = packet->kernarg_address;
    if (packet->grid_size_x == 64 * COMPUTE_UNITS) {
        return memory_fill(args[0], (uint32_t)args[3], args[2] - args[0]);
    }
    const bool aligned = args[0] % 4 == args[1] % 4;
    return memory_copy(args[1], args[0], args[aligned ? 8 : 4] - args[0]);
}

static bool run_spin(engine *self, uint32_t microseconds)
{
    const uint64_t end = gpu_clock() + (uint64_t)microseconds * GPU_CLOCK_KHZ / 1000;
    while (gpu_clock() < end && !self->stopping) {
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    }
    return !self->stopping;
}

static bool run_poll(engine *self, uint64_t address)
{
    const _Atomic uint32_t *flag = memory_at(address, sizeof *flag);
    while (flag && *flag == 0 && engine_idle(self)) {
    }
    return flag && !self->stopping;
}

static bool run_arithmetic(uint32_t model, const uint64_t *args, uint64_t count)
{
    const uint64_t bytes = count * sizeof(float);
    const float *a = memory_at(args[1], bytes);
    const float *b = a && model == MODEL_ADD ? memory_at(args[2], bytes) : a;
    float *out = b ? memory_at(args[0], bytes) : NULL;
    float factor;
    memcpy(&factor, &args[2], sizeof factor);
    for (uint64_t i = 0; out && i < count; i++) {
        out[i] = model == MODEL_ADD ? a[i] + b[i] : a[i] * factor;
    }
    return out != NULL;
}

/* The first tag in a kernel's code, up to its end instruction, or 0. */
static uint32_t model_of(uint64_t code)
{
    const uint32_t end_of_program = 0xbf810000;
    const uint32_t *words = memory_at(code, sizeof *words);
    for (unsigned i = 0; words && i < SEARCHED_WORDS && words[i] != end_of_program; i++) {
        if (words[i] >= MODEL_SPIN && words[i] <= MODEL_POLL) {
            return words[i];
        }
    }
    return 0;
}

bool kernel_run(engine *self, const hsa_kernel_dispatch_packet_t *packet)
{
    const uint64_t *descriptor = memory_at(packet->kernel_object, 64);
    if (!descriptor) {
        return false;
    }
    if (descriptor[ENTRY_OFFSET_WORD] == BLIT_ENTRY_OFFSET) {
        return run_blit(packet);
    }
    const uint32_t model = model_of(packet->kernel_object + descriptor[ENTRY_OFFSET_WORD]);
    if (model == 0) {
        return rocclr_run(self, packet);
    }
    const uint64_t *args = memory_at((uintptr_t)packet->kernarg_address, sizeof *args);
    if (!args) {
        return false;
    }
    if (model == MODEL_POLL) {
        return run_poll(self, args[0]);
    }
    return model == MODEL_SPIN ? run_spin(self, (uint32_t)args[0])
                               : run_arithmetic(model, args, packet->grid_size_x);
}
