#include "modules.h"

#include "switch/window.h"

#include <pthread.h>
#include <string.h>

#ifdef GPROF_WITH_OPENCL
#define WITH_OPENCL(X) X(opencl)
#else
#define WITH_OPENCL(X)
#endif

#ifdef GPROF_WITH_HSA
#define WITH_HSA(X) X(hsa)
#else
#define WITH_HSA(X)
#endif

#ifdef GPROF_WITH_CUDA
#define WITH_CUDA(X) X(cuda)
#else
#define WITH_CUDA(X)
#endif

/* In the order in which they start and hear of events and changes; they stop in reverse. HSA
 * comes before OpenCL, since attaching to AMD's OpenCL starts ROCr, which loads tools only then. */
#define MODULES(X)    \
    X(recording)      \
    X(window)         \
    X(control)        \
    X(task_time)      \
    X(device)         \
    X(memory)         \
    X(api)            \
    X(counters)       \
    X(device_memory)  \
    X(metrics)        \
    X(dumps)          \
    X(lite_exception) \
    X(exception)      \
    X(overflow)       \
    X(data)           \
    X(host_dump)      \
    X(triggers)       \
    X(external)       \
    X(markers)        \
    X(custom)         \
    WITH_CUDA(X)      \
    WITH_HSA(X)       \
    WITH_OPENCL(X)

#define DECLARE_MODULE(name) extern const gprof_module gprof_##name##_module;
MODULES(DECLARE_MODULE)

#define MODULE_ROW(name) &gprof_##name##_module,
static const gprof_module *const modules[] = {MODULES(MODULE_ROW)};
_Static_assert(GPROF_COUNT(modules) <= GPROF_LISTENER_LIMIT, "each module has a bit on the bus");

#define FOR_EACH_MODULE(function, ...)                  \
    for (size_t i = 0; i < GPROF_COUNT(modules); i++) { \
        if (modules[i]->function) {                     \
            modules[i]->function(__VA_ARGS__);          \
        }                                               \
    }

static const gprof_config_section *sections[GPROF_COUNT(modules)];
static size_t section_count;

static void list_sections(void)
{
    for (size_t i = 0; i < GPROF_COUNT(modules); i++) {
        if (modules[i]->config) {
            sections[section_count++] = modules[i]->config;
        }
    }
}

const gprof_config_section *const *gprof_config_sections(size_t *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_sections);
    *count = section_count;
    return sections;
}

static uint32_t set_listeners(uint64_t profiling, uint64_t dump, bool running)
{
    uint32_t all_needs = 0;
    for (unsigned i = 0; i < GPROF_COUNT(modules); i++) {
        const gprof_listener *listener = modules[i]->listener;
        if (!listener) {
            continue;
        }
        uint32_t needs = 0;
        bool on = running && listener->is_on && listener->is_on(&needs);
        if ((listener->profiling & profiling) || (listener->dump & dump)) {
            on = true;
            needs |= listener->needs;
        }
        gprof_bus_set(i, listener, on);
        all_needs |= on ? needs : 0;
    }
    return all_needs;
}

static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    gprof_status result = GPROF_OK;
    for (size_t i = 0; i < GPROF_COUNT(modules); i++) {
        if (modules[i]->change && modules[i]->change(profiling, dump, needs) != GPROF_OK) {
            result = GPROF_PARTIAL;
        }
    }
    return result;
}

static gprof_status settle(void)
{
    gprof_status result = GPROF_OK;
    for (size_t i = 0; i < GPROF_COUNT(modules); i++) {
        if (modules[i]->settle && modules[i]->settle() != GPROF_OK) {
            result = GPROF_PARTIAL;
        }
    }
    return result;
}

gprof_status gprof_modules_admit(const gprof_draft *draft)
{
    gprof_status status = GPROF_OK;
    for (size_t i = 0; status == GPROF_OK && i < GPROF_COUNT(modules); i++) {
        status = modules[i]->admit ? modules[i]->admit(draft) : GPROF_OK;
    }
    return status;
}

void gprof_modules_start(bool from_driver)
{
    static const gprof_switch_followers followers = {gprof_window_is_open, set_listeners, change,
                                                     settle};
    FOR_EACH_MODULE(start, from_driver)
    gprof_switch_start(&followers);
}

void gprof_modules_flush(void)
{
    FOR_EACH_MODULE(flush)
}

void gprof_modules_leave(void)
{
    FOR_EACH_MODULE(leave)
}

void gprof_modules_forked(void)
{
    FOR_EACH_MODULE(forked)
}

void gprof_modules_stop(void)
{
    FOR_EACH_MODULE(finish)
    gprof_switch_stop();
    for (size_t i = GPROF_COUNT(modules); i-- > 0;) {
        if (modules[i]->stop) {
            modules[i]->stop();
        }
    }
}

const void *gprof_modules_entry_points(const char *name)
{
    for (size_t i = 0; i < GPROF_COUNT(modules); i++) {
        if (strcmp(modules[i]->name, name) == 0) {
            return modules[i]->entry_points;
        }
    }
    return NULL;
}
