/* The DMA engine: runs the SDMA commands that ROCr writes for a copy. */
#include "driver.h"

enum {
    OP_NOP = 0,
    OP_COPY = 1,
    OP_FENCE = 5,
    OP_TRAP = 6,
    OP_POLL = 8,
    OP_ATOMIC = 10,
    OP_FILL = 11,
    OP_TIMESTAMP = 13
};

#define COPY_RECTANGLE 4
#define POLLS_MEMORY (1u << 31)

/* Each command's function returns its length in words, or 0 if the engine must halt. */

static uint64_t wide(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

static uint32_t bits(uint32_t word, unsigned first, unsigned count)
{
    return word >> first & ((1u << count) - 1);
}

/* One side of a rectangle is five words: its base, offsets, and pitches in elements less one. */
static uint64_t row_address(const uint32_t *side, uint64_t y, uint64_t z, unsigned element_shift)
{
    const uint64_t x = bits(side[2], 0, 14);
    const uint64_t rows = (y + bits(side[2], 16, 14)) * (bits(side[3], 13, 19) + 1);
    const uint64_t slices = (z + bits(side[3], 0, 11)) * (bits(side[4], 0, 28) + 1);
    return wide(side) + ((x + rows + slices) << element_shift);
}

static unsigned copy_rectangle(const uint32_t *command)
{
    const unsigned shift = bits(command[0], 29, 3);
    const uint64_t row_bytes = (uint64_t)(bits(command[11], 0, 14) + 1) << shift;
    for (uint32_t z = 0; z <= bits(command[12], 0, 11); z++) {
        for (uint32_t y = 0; y <= bits(command[11], 16, 14); y++) {
            if (!memory_copy(row_address(command + 6, y, z, shift),
                             row_address(command + 1, y, z, shift), row_bytes)) {
                return 0;
            }
        }
    }
    return 13;
}

static unsigned poll_memory(engine *self, const uint32_t *command)
{
    const _Atomic uint32_t *word = (void *)wide(command + 1);
    while (command[0] & POLLS_MEMORY && (*word & command[4]) != command[3]) {
        if (!engine_idle(self)) {
            return 0;
        }
    }
    return 6;
}

/* Signals and stamps lie in host memory, whose addresses are the same for the GPU. */
static unsigned execute(engine *self, const uint32_t *command)
{
    switch (bits(command[0], 0, 8)) {
    case OP_NOP:
        return 1 + bits(command[0], 16, 14);
    case OP_COPY:
        if (bits(command[0], 8, 8) == COPY_RECTANGLE) {
            return copy_rectangle(command);
        }
        return memory_copy(wide(command + 5), wide(command + 3), bits(command[1], 0, 30) + 1) ? 7
                                                                                              : 0;
    case OP_FENCE:
        *(_Atomic uint32_t *)wide(command + 1) = command[3];
        return 4;
    case OP_TRAP:
        event_interrupt(command[1]);
        return 2;
    case OP_POLL:
        return poll_memory(self, command);
    case OP_ATOMIC:
        *(_Atomic uint64_t *)wide(command + 1) += wide(command + 3);
        return 8;
    case OP_FILL:
        return memory_fill(wide(command + 1), command[3], bits(command[4], 0, 22) + 4) ? 5 : 0;
    case OP_TIMESTAMP:
        *(_Atomic uint64_t *)wide(command + 1) = gpu_clock();
        return 3;
    default:
        driver_fail("unknown SDMA command");
    }
}

uint64_t sdma_step(engine *self, uint64_t read)
{
    const uint64_t at = self->queue.ring_base_address + read % self->queue.ring_size;
    const unsigned words = execute(self, (const uint32_t *)at);
    if (words == 0) {
        return ENGINE_HALT;
    }
    read += words * sizeof(uint32_t);
    *(_Atomic uint64_t *)self->queue.read_pointer_address = read;
    return read;
}
