#include "backends/hsa/driver.h"

#include "core/base/error.h"

#include <dlfcn.h>
#include <string.h>

#define CORE_ROWS gprof_row_hsa_amd_coherency_get_type
#define AMD_ROWS (gprof_row_hsa_ext_program_create - CORE_ROWS)

/* `size` is the table's, in bytes. ROCr calls it the minor version. */
typedef struct table_version {
    uint32_t major;
    uint32_t size;
    uint32_t step;
    uint32_t reserved;
} table_version;

typedef struct api_table {
    table_version version;
    gprof_hsa_function slots[];
} api_table;

typedef struct root_table {
    table_version version;
    api_table *core;
    api_table *amd;
    api_table *finalizer;
    api_table *image;
} root_table;

typedef struct row_state {
    gprof_hsa_function *slot; /* in ROCr's table; NULL if it has none */
    gprof_hsa_function hook;  /* while it is in the chain */
    bool wrapped;
} row_state;

GPROF_BACKEND_LOCK(gprof_hsa_lock);

gprof_hsa_table gprof_hsa_driver;
gprof_hsa_table gprof_hsa_next;

static row_state states[GPROF_HSA_ROW_COUNT];
static uint32_t root_major;
static size_t amd_slots;
static size_t known_amd_slots;
static const void *runtime_base;

static size_t slot_count(const api_table *table)
{
    return (table->version.size - sizeof(table_version)) / sizeof(gprof_hsa_function);
}

static bool is_readable(const api_table *table, size_t least_slots)
{
    return table && table->version.major >= 1 && table->version.major <= 2 &&
           table->version.size >= sizeof(table_version) && slot_count(table) >= least_slots;
}

/* ROCm 5.5 and 5.6 inserted functions with no change of version, so the length tells them apart. */
static bool runtime_has(gprof_hsa_row row)
{
    switch (row) {
    case gprof_row_hsa_amd_spm_acquire:
    case gprof_row_hsa_amd_spm_release:
    case gprof_row_hsa_amd_spm_set_dest_buffer:
        return amd_slots >= 51;
    case gprof_row_hsa_amd_memory_async_copy_on_engine:
    case gprof_row_hsa_amd_memory_copy_engine_status:
        return amd_slots >= 55;
    default:
        return true;
    }
}

/* An extension that ROCr has not loaded, as it never does the finalizer, has a table of functions
 * that fail, with neither version nor size. It is as long as ROCm 5.2's, at least. */
static size_t extension_slots(const api_table *table, size_t least)
{
    if (table && table->version.major == 0) {
        return least;
    }
    return is_readable(table, 0) ? slot_count(table) : 0;
}

static void bind(api_table *table, size_t slots, gprof_hsa_row first, gprof_hsa_row end)
{
    size_t slot = 0;
    for (gprof_hsa_row row = first; row < end && slot < slots; row++) {
        if (runtime_has(row)) {
            gprof_hsa_driver.rows[row] = table->slots[slot];
            states[row].slot = table->slots[slot] ? &table->slots[slot] : NULL;
            slot++;
        }
    }
}

static const void *library_of(const void *address)
{
    Dl_info library;
    return dladdr(address, &library) ? library.dli_fbase : NULL;
}

/* Builds exist that took a later function without those before it, and so have it in another slot.
 * Past ROCm 7.2's slots, a row is believed only while the library exports each name in turn. */
static size_t count_known_slots(const api_table *amd)
{
    size_t slots = GPROF_MIN(amd_slots, GPROF_HSA_SLOTS_7_2);
    Dl_info found;
    void *library = slots < amd_slots && dladdr(amd, &found)
                        ? dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                        : NULL;
    if (library) {
        while (slots < GPROF_MIN(amd_slots, AMD_ROWS) &&
               dlsym(library, gprof_hsa_function_name(CORE_ROWS + slots))) {
            slots++;
        }
        dlclose(library);
    }
    return slots;
}

gprof_status gprof_hsa_runtime_open(void *table)
{
    const root_table *root = table;
    if (root->version.major < 1 || root->version.major > 3 || root->version.size < sizeof *root) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED,
                          "its API table has major version %u, and this gprof knows 1 to 3",
                          root->version.major);
    }
    if (!is_readable(root->core, CORE_ROWS) || !is_readable(root->amd, 48)) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED,
                          "its function tables are older than ROCm 5.2's, or of an unknown major "
                          "version");
    }
    amd_slots = slot_count(root->amd);
    if (amd_slots < 55 && amd_slots != 48 && amd_slots != 51) {
        return gprof_fail(GPROF_ERROR_UNSUPPORTED, "no release has an AMD table of %zu functions",
                          amd_slots);
    }
    root_major = root->version.major;
    known_amd_slots = count_known_slots(root->amd);
    runtime_base = library_of(root->core);
    memset(&gprof_hsa_driver, 0, sizeof gprof_hsa_driver);
    bind(root->core, slot_count(root->core), 0, CORE_ROWS);
    bind(root->amd, known_amd_slots, CORE_ROWS, CORE_ROWS + AMD_ROWS);
    bind(root->finalizer, extension_slots(root->finalizer, 6), gprof_row_hsa_ext_program_create,
         gprof_row_hsa_ext_image_get_capability);
    bind(root->image, extension_slots(root->image, 13), gprof_row_hsa_ext_image_get_capability,
         gprof_row_hsa_ven_amd_loader_query_host_address);
    return GPROF_OK;
}

size_t gprof_hsa_runtime_amd_slots(void)
{
    return amd_slots;
}

bool gprof_hsa_runtime_is_rocm_5(void)
{
    return root_major == 1;
}

bool gprof_hsa_runtime_is_known(void)
{
    return known_amd_slots == amd_slots;
}

bool gprof_hsa_was_hooked(gprof_hsa_row row)
{
    return library_of((const void *)gprof_hsa_driver.rows[row]) != runtime_base;
}

static void put_in(gprof_hsa_function *place, gprof_hsa_function ours, gprof_hsa_function *beneath)
{
    __atomic_store_n(beneath, *place, __ATOMIC_RELAXED);
    __atomic_store_n(place, ours, __ATOMIC_RELEASE);
}

/* Fails if a later tool has put its own function above ours, which then stays and passes calls on.
 */
static bool take_out(gprof_hsa_function *place, gprof_hsa_function ours, gprof_hsa_function beneath)
{
    return __atomic_compare_exchange_n(place, &ours, beneath, false, __ATOMIC_RELEASE,
                                       __ATOMIC_RELAXED);
}

static void update(gprof_hsa_row row, gprof_hsa_function hook, bool wrap)
{
    row_state *state = &states[row];
    gprof_hsa_function *inner = &gprof_hsa_inner.rows[row];
    gprof_hsa_function *hook_place = state->wrapped ? inner : state->slot;

    if (hook && !state->hook) {
        put_in(hook_place, hook, &gprof_hsa_next.rows[row]);
        state->hook = hook;
    } else if (!hook && state->hook &&
               take_out(hook_place, state->hook, gprof_hsa_next.rows[row])) {
        state->hook = NULL;
    }

    if (wrap && !state->wrapped) {
        put_in(state->slot, gprof_hsa_wrappers.rows[row], inner);
        state->wrapped = true;
    } else if (!wrap && state->wrapped) {
        state->wrapped = !take_out(state->slot, gprof_hsa_wrappers.rows[row], *inner);
    }
}

void gprof_hsa_runtime_hook(uint32_t needs)
{
    gprof_hsa_table hooks = {.rows = {NULL}};
    gprof_hsa_transfer_hooks(&hooks, needs);
    gprof_hsa_doorbell_hooks(&hooks);
    gprof_hsa_extension_hooks(&hooks);
    gprof_hsa_fault_hooks(&hooks);
    gprof_hsa_intercept_hooks(&hooks);
    gprof_hsa_memory_hooks(&hooks);
    gprof_hsa_producer_hooks(&hooks, needs);
    gprof_hsa_program_hooks(&hooks);
    gprof_hsa_queue_hooks(&hooks);
    gprof_hsa_ring_hooks(&hooks);
    gprof_hsa_signal_hooks(&hooks);
    gprof_hsa_wait_hooks(&hooks, needs);
    for (gprof_hsa_row row = 0; row < GPROF_HSA_ROW_COUNT; row++) {
        if (states[row].slot) {
            update(row, hooks.rows[row], needs & GPROF_NEED_CALLS);
        }
    }
}

/* ROCr resets its own table once its tools are unloaded. */
void gprof_hsa_runtime_close(void)
{
    memset(states, 0, sizeof states);
}

static void raise_stall(gprof_hsa_row function, gprof_stall_event *stall)
{
    static _Atomic gprof_entry names[GPROF_HSA_ROW_COUNT];
    if (GPROF_UNLIKELY(!names[function])) {
        GPROF_KEEP_ERRNO;
        names[function] = gprof_intern_text(gprof_hsa_function_name(function));
    }
    stall->backend = GPROF_LITERAL_ENTRY("hsa");
    stall->name = names[function];
    gprof_raise_stall(gprof_unmuted_thread(), stall);
}

void gprof_hsa_stall_end(uint64_t start_ticks, gprof_hsa_row function, gprof_stall_cause cause,
                         uint64_t queue, uint64_t correlation)
{
    if (start_ticks != 0) {
        raise_stall(function, &(gprof_stall_event){.cause = cause,
                                                   .start_ticks = start_ticks,
                                                   .queue = queue,
                                                   .correlation = correlation});
    }
}

void gprof_hsa_load_end(uint64_t start_ticks, gprof_hsa_row function, hsa_status_t status)
{
    if (start_ticks == 0) {
        return;
    }
    gprof_stall_event stall = {
        .cause = GPROF_STALL_BUILD, .start_ticks = start_ticks, .status = status};
    if (status != HSA_STATUS_SUCCESS) {
        GPROF_HSA_DRIVER(hsa_status_string)(status, &stall.log);
    }
    raise_stall(function, &stall);
}
