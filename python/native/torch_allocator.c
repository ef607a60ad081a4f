/* PyTorch's allocators as pools. PyTorch tells Python nothing of single allocations, so the few
 * plain functions that its own libraries call for each are redirected here. That needs none of its
 * C++ types, and runs no Python: these hooks are called on any thread, without the GIL. */
#include "library.h"

#include "core/base/relocations.h"

#include <dlfcn.h>

#define DEVICE_LIMIT 128

/* c10::Device */
typedef struct device {
    int8_t type;
    int8_t index;
} device;

static const gprof_functions *pools_library;
static _Atomic bool is_over;
static _Atomic gprof_pool host_pool;
static _Atomic gprof_pool device_pools[DEVICE_LIMIT];

static void *(*real_alloc_cpu)(size_t bytes);
static void (*real_free_cpu)(void *data);
static void (*real_report)(void *data, int64_t bytes, size_t allocated, size_t reserved, device on);
static int (*real_malloc)(void **block, size_t bytes);
static int (*real_free)(void *block);

/* The block that this thread has just taken from the driver, whose device the next report tells. */
static _Thread_local struct {
    void *address;
    size_t bytes;
} fresh;

/* Made at its first tensor, since emptying a pool at exit is a record. A launcher that merely
 * imports PyTorch would get a trace for that. */
static gprof_pool pool_of_host(void)
{
    if (GPROF_UNLIKELY(GPROF_LOAD(host_pool) == 0)) {
        gprof_pool none = 0;
        atomic_compare_exchange_strong(&host_pool, &none, pools_library->pool_create("torch cpu"));
    }
    return GPROF_LOAD(host_pool);
}

/* The host's allocator caches nothing, so each tensor is a block of its own. */
static void *alloc_cpu(size_t bytes)
{
    void *data = real_alloc_cpu(bytes);
    if (data && !is_over) {
        const gprof_pool pool = pool_of_host();
        pools_library->pool_reserve(pool, data, bytes);
        pools_library->pool_alloc(pool, data, 0, bytes, NULL);
    }
    return data;
}

static void free_cpu(void *data)
{
    if (data && !is_over) {
        pools_library->pool_free(host_pool, data, 0);
        pools_library->pool_release(host_pool, data);
    }
    real_free_cpu(data);
}

/* PyTorch holds the device's lock, so no two threads make one pool. */
static gprof_pool pool_of(device on)
{
    _Atomic gprof_pool *pool = &device_pools[(uint8_t)on.index % DEVICE_LIMIT];
    if (GPROF_UNLIKELY(GPROF_LOAD(*pool) == 0)) {
        char name[32];
        snprintf(name, sizeof name, "torch cuda:%d", on.index);
        GPROF_STORE(*pool, pools_library->pool_create(name));
    }
    return GPROF_LOAD(*pool);
}

static void report(void *data, int64_t bytes, size_t allocated, size_t reserved, device on)
{
    const gprof_pool pool = is_over ? 0 : pool_of(on);
    if (fresh.address) {
        pools_library->pool_reserve(pool, fresh.address, fresh.bytes);
        fresh.address = NULL;
    }
    if (bytes > 0) {
        pools_library->pool_alloc(pool, data, 0, (uint64_t)bytes, NULL);
    } else if (bytes < 0) {
        pools_library->pool_free(pool, data, 0);
    }
    real_report(data, bytes, allocated, reserved, on);
}

static int device_malloc(void **block, size_t bytes)
{
    const int status = real_malloc(block, bytes);
    fresh.address = status == 0 ? *block : NULL;
    fresh.bytes = bytes;
    return status;
}

static int device_free(void *block)
{
    /* Its device is not known here, and a pool ignores a block that it does not have. */
    for (size_t i = 0; i < DEVICE_LIMIT; i++) {
        pools_library->pool_release(GPROF_LOAD(device_pools[i]), block);
    }
    return real_free(block);
}

typedef struct hook {
    const char *library;
    const char *symbol;
    void *function;
    void *real; /* where the original's address goes */
    bool is_in;
} hook;

#define REPORT "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"

/* Each row needs the one before it in its library, or a pool would only ever grow. */
static hook hooks[] = {
    {"libc10.so", "_ZN3c108free_cpuEPv", free_cpu, &real_free_cpu, false},
    {"libc10.so", "_ZN3c109alloc_cpuEm", alloc_cpu, &real_alloc_cpu, false},
    {"libc10_cuda.so", REPORT, report, &real_report, false},
    {"libc10_cuda.so", "cudaFree", device_free, &real_free, false},
    {"libc10_cuda.so", "cudaMalloc", device_malloc, &real_malloc, false},
    {"libc10_hip.so", REPORT, report, &real_report, false},
    {"libc10_hip.so", "hipFree", device_free, &real_free, false},
    {"libc10_hip.so", "hipMalloc", device_malloc, &real_malloc, false},
};

typedef struct search {
    hook *wanted;
    struct dl_phdr_info library;
} search;

static int find_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    search *state = context;
    if (strcmp(basename(library->dlpi_name), state->wanted->library) != 0) {
        return 0;
    }
    state->library = *library;
    return 1;
}

/* Looks where the dynamic linker would, so that another tool's preloaded function is still called.
 */
static void *resolve(const search *state)
{
    void *found = dlsym(RTLD_DEFAULT, state->wanted->symbol);
    void *handle = found ? NULL : dlopen(state->library.dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
    if (handle) {
        found = dlsym(handle, state->wanted->symbol);
        dlclose(handle);
    }
    return found;
}

static void *choose(const char *name, void *current, void *context)
{
    const search *state = context;
    hook *wanted = state->wanted;
    if (strcmp(name, wanted->symbol) != 0) {
        return NULL;
    }
    void *real =
        gprof_library_holds(&state->library, (uintptr_t)current) ? resolve(state) : current;
    if (real && !wanted->is_in) {
        __atomic_store_n((void **)wanted->real, real, __ATOMIC_SEQ_CST);
        wanted->is_in = true;
    }
    return real ? wanted->function : NULL;
}

static PyObject *py_watch_torch_allocators(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    GPROF_PY_LIBRARY();
    pools_library = library;
    PyObject *missed = PyList_New(0);
    const char *failed = "";
    for (size_t i = 0; missed && i < GPROF_COUNT(hooks); i++) {
        search state = {.wanted = &hooks[i]};
        if (hooks[i].is_in || strcmp(hooks[i].library, failed) == 0 ||
            !dl_iterate_phdr(find_library, &state)) {
            continue;
        }
        gprof_library_rebind(&state.library, choose, &state);
        if (!hooks[i].is_in) {
            failed = hooks[i].library;
            PyObject *text = PyUnicode_FromFormat("%s does not import %s", failed, hooks[i].symbol);
            if (!text || PyList_Append(missed, text) < 0) {
                Py_CLEAR(missed);
            }
            Py_XDECREF(text);
        }
    }
    return missed;
}

void gprof_py_empty_torch_pools(void)
{
    for (size_t i = 0; pools_library && !is_over && i <= DEVICE_LIMIT; i++) {
        pools_library->pool_reset(i < DEVICE_LIMIT ? device_pools[i] : host_pool);
    }
}

static PyObject *py_leave_torch_allocators(PyObject *Py_UNUSED(module), PyObject *empties)
{
    if (empties == Py_True) {
        gprof_py_empty_torch_pools();
    }
    is_over = true;
    Py_RETURN_NONE;
}

int gprof_py_add_torch_allocator(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"watch_torch_allocators", py_watch_torch_allocators, METH_NOARGS, NULL},
        {"leave_torch_allocators", py_leave_torch_allocators, METH_O, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
