#include "backends/cuda/memory.h"

#include "core/device/allocations.h"
#include "core/record/note.h"

/* Keeps handles apart from addresses of equal value. */
#define HANDLE_SPACE UINT32_MAX

/* What kernels reach by address. */
typedef struct range {
    gprof_memory_event memory;
    uint64_t physical; /* the handle that is mapped here, which is what counts; or 0 */
    bool outlasts_context;
} range;

/* An array, or physical memory, which lasts until it has been released and unmapped. */
typedef struct held {
    uint64_t handle;
    uint64_t one; /* its size in the table */
    gprof_memory_event memory;
    uint64_t holders;
    bool outlasts_context;
} held;

static gprof_allocations ranges = {.record_size = sizeof(range)};
static gprof_allocations handles = {.record_size = sizeof(held)};

static gprof_memory_event describe(gprof_cu_call *call, uint64_t address, uint64_t bytes,
                                   gprof_entry name)
{
    const gprof_cu_context *context = gprof_cu_context_of(call->thread, call->data->context);
    return (gprof_memory_event){.address = address,
                                .bytes = bytes,
                                .context = context ? context->id : 0,
                                .backend = gprof_cu_backend(),
                                .name = name,
                                .device = context ? context->device : 0};
}

static void add_range(gprof_thread *thread, const range *fresh)
{
    if (gprof_allocations_put(&ranges, fresh) && fresh->physical == 0) {
        gprof_raise_alloc(thread, &fresh->memory);
    }
}

static void allocated(gprof_cu_call *call)
{
    static gprof_lazy_name names[] = {[GPROF_CU_PLAIN] = {.text = "device"},
                                      [GPROF_CU_MANAGED] = {.text = "managed"},
                                      [GPROF_CU_PINNED] = {.text = "pinned"},
                                      [GPROF_CU_POOLED] = {.text = "stream-ordered"}};
    const gprof_cu_function *function = call->function;
    uint64_t bytes = gprof_cu_word(call, function->amount);
    if (function->role == GPROF_CU_ALLOCATE_PITCHED) {
        bytes *= *(const size_t *)gprof_cu_pointer(call, 1);
    }
    const uint64_t address = *(const uint64_t *)gprof_cu_pointer(call, 0);
    range fresh = {describe(call, address, bytes, gprof_lazy_entry(&names[function->detail])), 0,
                   function->detail == GPROF_CU_POOLED};
    fresh.memory.is_pointer = true;
    if (function->detail == GPROF_CU_PINNED) {
        fresh.memory.flags = GPROF_FLAG_HOST_MEMORY;
        fresh.memory.device = 0;
    } else if (function->detail == GPROF_CU_POOLED) {
        int ordinal = -1; /* a pool may belong to any device */
        GPROF_CU(cuPointerGetAttributes, 1, &(int){GPROF_CU_POINTER_DEVICE}, &(void *){&ordinal},
                 address);
        fresh.memory.device = ordinal >= 0 ? gprof_cu_device(ordinal) : fresh.memory.device;
    }
    add_range(call->thread, &fresh);
}

static void add_handle(gprof_cu_call *call, gprof_memory_event memory, bool outlasts_context)
{
    memory.space = HANDLE_SPACE;
    if (gprof_allocations_put(&handles, &(held){memory.address, 1, memory, 1, outlasts_context})) {
        gprof_raise_alloc(call->thread, &memory);
    }
}

/* The plain formats of one, two or four bytes. The size of a compressed array stays unknown. */
static uint64_t channel_bytes(uint32_t format)
{
    return format == 1 || format == 8                    ? 1
           : format == 2 || format == 9 || format == 16  ? 2
           : format == 3 || format == 10 || format == 32 ? 4
                                                         : 0;
}

static void made_array(gprof_cu_call *call)
{
    const gprof_cu_array_2d *flat = gprof_cu_pointer(call, 1);
    const gprof_cu_array_3d size =
        call->function->detail == 3
            ? *(const gprof_cu_array_3d *)gprof_cu_pointer(call, 1)
            : (gprof_cu_array_3d){flat->width, flat->height, 0, flat->format, flat->channels};
    const uint64_t bytes = size.width * GPROF_MAX(size.height, 1) * GPROF_MAX(size.depth, 1) *
                           size.channels * channel_bytes(size.format);
    const uint64_t handle = *(const uint64_t *)gprof_cu_pointer(call, 0);
    add_handle(call, describe(call, handle, bytes, GPROF_LITERAL_ENTRY("array")), false);
}

static void made_physical(gprof_cu_call *call)
{
    const gprof_cu_physical *wish = gprof_cu_pointer(call, 2);
    gprof_memory_event memory = describe(call, *(const uint64_t *)gprof_cu_pointer(call, 0),
                                         gprof_cu_word(call, 1), GPROF_LITERAL_ENTRY("virtual"));
    const bool is_on_device = wish->location_type == GPROF_CU_LOCATION_DEVICE;
    memory.device = is_on_device ? gprof_cu_device(wish->location) : 0;
    memory.flags = is_on_device ? 0 : GPROF_FLAG_HOST_MEMORY;
    add_handle(call, memory, true);
}

/* False for a handle that is unknown, such as one from another process. */
static bool change_holders(gprof_thread *thread, uint64_t handle, int change)
{
    held its;
    gprof_lock(gprof_cu_lock);
    const bool is_known = gprof_allocations_find(&handles, handle, 1, &its);
    if (is_known && (its.holders += (uint64_t)change) != 0) {
        gprof_allocations_put(&handles, &its);
    } else if (is_known) {
        gprof_allocations_take(&handles, handle, NULL);
    }
    gprof_unlock(gprof_cu_lock);
    if (is_known && its.holders == 0) {
        gprof_raise_free(thread, &its.memory);
    }
    return is_known;
}

static void mapped(gprof_cu_call *call)
{
    range fresh = {describe(call, gprof_cu_word(call, 0), gprof_cu_word(call, 1),
                            GPROF_LITERAL_ENTRY("virtual")),
                   gprof_cu_word(call, 3), true};
    fresh.memory.is_pointer = true;
    if (change_holders(call->thread, fresh.physical, 1)) {
        add_range(call->thread, &fresh);
    }
}

/* One call may end several mappings. */
static void unmap(gprof_cu_call *call)
{
    const uint64_t end = gprof_cu_word(call, 0) + gprof_cu_word(call, 1);
    range found;
    for (uint64_t at = gprof_cu_word(call, 0);
         at < end && gprof_allocations_find(&ranges, at, end - at, &found);
         at = found.memory.address + found.memory.bytes) {
        const bool is_whole =
            found.memory.address >= at && found.memory.bytes <= end - found.memory.address;
        if (is_whole && found.physical != 0 &&
            gprof_allocations_take(&ranges, found.memory.address, NULL)) {
            change_holders(call->thread, found.physical, -1);
        }
    }
}

static void begin_free(gprof_cu_call *call)
{
    range found;
    const uint64_t address = gprof_cu_word(call, 0);
    if (gprof_allocations_find(&ranges, address, 1, &found) && found.physical == 0 &&
        gprof_allocations_take(&ranges, address, NULL)) {
        call->has_freed = true;
        call->freed = found.memory;
        call->freed_outlasts_context = found.outlasts_context;
        gprof_raise_free(call->thread, &found.memory);
    }
}

static void end_free(gprof_cu_call *call, int status)
{
    const uint64_t address = gprof_cu_word(call, 0);
    if (call->has_freed && status != 0) {
        add_range(call->thread, &(range){call->freed, 0, call->freed_outlasts_context});
    } else if (!call->has_freed && status == 0 && address != 0 &&
               !gprof_allocations_find(&ranges, address, 1, NULL)) {
        gprof_raise_free(call->thread,
                         &(gprof_memory_event){.address = address, .backend = gprof_cu_backend()});
    }
}

/* What ends an allocation is reported before the call, since another thread may get the same
 * address or handle before it returns. */
void gprof_cu_memory_begins(gprof_cu_call *call)
{
    const gprof_cu_role role = call->function->role;
    const bool is_ordered = call->function->stream >= 0;
    call->has_freed = false;
    call->is_captured = is_ordered && gprof_cu_is_capturing(gprof_cu_stream_argument(call));
    if (call->is_captured) {
        if (gprof_needs() & GPROF_NEED_ALLOCATIONS) {
            gprof_note_gap("memory_partial", "some CUDA graphs allocate memory as they run, which "
                                             "the peak and the leaks leave out");
        }
        return;
    }
    if (!is_ordered && role != GPROF_CU_RETAIN) {
        gprof_cu_stalls(call, GPROF_STALL_ALLOCATION);
    }
    const gprof_cu_context *context = gprof_cu_context_find(call->data->context);
    if (context && context->has_faulted) {
        return; /* the driver refuses every call now, so the memory stays */
    }
    if (role == GPROF_CU_FREE) {
        begin_free(call);
    } else if (role == GPROF_CU_RELEASE) {
        change_holders(call->thread, gprof_cu_word(call, 0), -1);
    } else if (role == GPROF_CU_UNMAP) {
        unmap(call);
    }
}

void gprof_cu_memory_ends(gprof_cu_call *call, int status)
{
    const gprof_cu_role role = call->function->role;
    if (call->is_captured || (status != 0 && role != GPROF_CU_FREE)) {
        return;
    }
    if (role == GPROF_CU_FREE) {
        end_free(call, status);
    } else if (role == GPROF_CU_ALLOCATE || role == GPROF_CU_ALLOCATE_PITCHED) {
        allocated(call);
    } else if (role == GPROF_CU_MAKE_ARRAY) {
        made_array(call);
    } else if (role == GPROF_CU_MAKE_PHYSICAL) {
        made_physical(call);
    } else if (role == GPROF_CU_RETAIN) {
        change_holders(call->thread, *(const uint64_t *)gprof_cu_pointer(call, 0), 1);
    } else if (role == GPROF_CU_MAP) {
        mapped(call);
    }
}

void gprof_cu_memory_context_ends(gprof_thread *thread, uint64_t context)
{
    range found;
    for (uint64_t at = 1; gprof_allocations_find(&ranges, at, -at, &found);
         at = found.memory.address + found.memory.bytes) {
        if (found.memory.context == context && !found.outlasts_context &&
            gprof_allocations_take(&ranges, found.memory.address, NULL)) {
            gprof_raise_free(thread, &found.memory);
        }
    }
    held its;
    for (uint64_t at = 1; gprof_allocations_find(&handles, at, -at, &its); at = its.handle + 1) {
        if (its.memory.context == context && !its.outlasts_context) {
            change_holders(thread, its.handle, -1);
        }
    }
}

bool gprof_cu_memory_forget(void)
{
    const bool had_any = ranges.root || handles.root;
    gprof_allocations_clear(&ranges);
    gprof_allocations_clear(&handles);
    return had_any;
}
