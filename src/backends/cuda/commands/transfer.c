/* Copies and fills: how many bytes go which way, and whether the host waits for them. */
#include "backends/cuda/commands/command.h"

/* The driver copies up to so many bytes of pageable memory aside, and returns at once. */
#define STAGED_BYTES (64 * GPROF_KIB)

typedef struct transfer {
    uint64_t bytes;
    uint32_t from; /* a GPROF_CU_MEMORY_* */
    uint32_t to;
} transfer;

static uint32_t memory_at(uint64_t address)
{
    uint32_t type = GPROF_CU_MEMORY_PAGEABLE;
    GPROF_CU(cuPointerGetAttributes, 1, &(int){GPROF_CU_POINTER_MEMORY_TYPE}, &(void *){&type},
             address);
    return type;
}

static uint32_t host_memory_at(uint64_t address)
{
    return memory_at(address) == GPROF_CU_MEMORY_PAGEABLE ? GPROF_CU_MEMORY_PAGEABLE
                                                          : GPROF_CU_MEMORY_HOST;
}

static uint32_t memory_in(const gprof_cu_place *place)
{
    return place->memory_type == GPROF_CU_MEMORY_HOST      ? host_memory_at(place->host)
           : place->memory_type == GPROF_CU_MEMORY_UNIFIED ? memory_at(place->device)
                                                           : GPROF_CU_MEMORY_DEVICE;
}

static transfer of_copy(const gprof_cu_call *call)
{
    const int amount = (int)call->function->amount;
    transfer copy = {gprof_cu_word(call, amount), GPROF_CU_MEMORY_DEVICE, GPROF_CU_MEMORY_DEVICE};
    if (call->function->detail == GPROF_CU_EITHER_WAY) {
        copy.to = memory_at(gprof_cu_word(call, 0));
        copy.from = memory_at(gprof_cu_word(call, 1));
    } else if (call->function->detail == GPROF_CU_UP) {
        copy.from = host_memory_at(gprof_cu_word(call, amount - 1));
    } else if (call->function->detail == GPROF_CU_DOWN) {
        copy.to = host_memory_at(gprof_cu_word(call, 0));
    }
    return copy;
}

/* A batch goes the way of its first copy. */
static transfer of_batch(const gprof_cu_call *call)
{
    const uint64_t *to = gprof_cu_pointer(call, 0);
    const uint64_t *from = gprof_cu_pointer(call, 1);
    const size_t *sizes = gprof_cu_pointer(call, 2);
    const uint64_t count = to && from && sizes ? gprof_cu_word(call, call->function->amount) : 0;
    transfer batch = {0};
    for (uint64_t i = 0; i < count; i++) {
        batch.bytes += sizes[i];
    }
    return count != 0 ? (transfer){batch.bytes, memory_at(*from), memory_at(*to)} : batch;
}

/* The bytes stay unknown if any copy is to or from an array. */
static transfer of_batch_3d(const gprof_cu_call *call)
{
    const bool is_one = call->function->amount < 0;
    const gprof_cu_batched_3d *copies = gprof_cu_pointer(call, is_one ? 0 : 1);
    const uint64_t count = !copies ? 0 : is_one ? 1 : gprof_cu_word(call, 0);
    transfer batch = {0, GPROF_CU_MEMORY_DEVICE, GPROF_CU_MEMORY_DEVICE};
    for (uint64_t i = 0; i < count; i++) {
        const gprof_cu_batched_3d *copy = &copies[i];
        if (copy->from.type != GPROF_CU_OPERAND_POINTER ||
            copy->to.type != GPROF_CU_OPERAND_POINTER) {
            batch.bytes = 0;
            break;
        }
        batch.bytes += copy->extent[0] * copy->extent[1] * copy->extent[2];
        batch.from = i == 0 ? memory_at(copy->from.address) : batch.from;
        batch.to = i == 0 ? memory_at(copy->to.address) : batch.to;
    }
    return batch;
}

static transfer describe_copy(const gprof_cu_call *call)
{
    const gprof_cu_copy_2d *flat = gprof_cu_pointer(call, 0);
    const gprof_cu_copy_3d *deep = gprof_cu_pointer(call, 0);
    switch (call->function->role) {
    case GPROF_CU_COPY_2D:
        return !flat ? (transfer){0}
                     : (transfer){flat->width_bytes * flat->height, memory_in(&flat->from.place),
                                  memory_in(&flat->to.place)};
    case GPROF_CU_COPY_3D:
        return !deep ? (transfer){0}
                     : (transfer){deep->width_bytes * deep->height * deep->depth,
                                  memory_in(&deep->from.place), memory_in(&deep->to.place)};
    case GPROF_CU_BATCH:
        return of_batch(call);
    case GPROF_CU_BATCH_3D:
        return of_batch_3d(call);
    default:
        return of_copy(call);
    }
}

/* Whatever a function's name says, the host waits for a copy to pageable memory, and for a large
 * one from it. It never waits for one between devices. */
static void begin_copy(gprof_cu_call *call)
{
    const transfer copy = describe_copy(call);
    const bool from_host = copy.from <= GPROF_CU_MEMORY_HOST;
    const bool to_host = copy.to <= GPROF_CU_MEMORY_HOST;
    const bool is_synchronous = call->function->stream < 0;
    gprof_command_event *event = &call->event;
    event->bytes = copy.bytes;
    event->direction = from_host ? (to_host ? GPROF_DIRECTION_ON_HOST : GPROF_DIRECTION_TO_DEVICE)
                                 : (to_host ? GPROF_DIRECTION_TO_HOST : GPROF_DIRECTION_ON_DEVICE);
    const bool blocks =
        is_synchronous ? from_host || to_host
                       : copy.to == GPROF_CU_MEMORY_PAGEABLE ||
                             (copy.from == GPROF_CU_MEMORY_PAGEABLE && copy.bytes > STAGED_BYTES);
    if (blocks && copy.bytes != 0) {
        event->flags |= GPROF_FLAG_BLOCKING;
        gprof_cu_stalls(call, GPROF_STALL_TRANSFER);
        call->stall_queue = event->queue;
        call->outlasts_command = is_synchronous && event->direction == GPROF_DIRECTION_TO_HOST;
    }
}

void gprof_cu_transfer_begins(gprof_cu_call *call)
{
    gprof_cu_function *function = call->function;
    const bool is_fill = function->role == GPROF_CU_FILL || function->role == GPROF_CU_FILL_2D;
    /* The driver does nothing for these, and CUPTI has no record of them. */
    if ((is_fill || function->role == GPROF_CU_COPY) &&
        gprof_cu_word(call, function->amount) == 0) {
        return;
    }
    if (GPROF_UNLIKELY(GPROF_LOAD(function->command) == 0)) {
        function->command = gprof_intern_command(GPROF_CU_BACKEND, GPROF_RECORD_COPY,
                                                 function->name.text, function->id, 0);
    }
    if (!gprof_cu_command_begin(call, gprof_cu_stream_argument(call), GPROF_RECORD_COPY)) {
        return;
    }
    if (is_fill) {
        const uint64_t rows =
            function->role == GPROF_CU_FILL_2D ? gprof_cu_word(call, function->amount + 1) : 1;
        call->event.bytes = gprof_cu_word(call, function->amount) * function->detail * rows;
    } else {
        begin_copy(call);
    }
    gprof_cu_command_submit(call, NULL);
}
