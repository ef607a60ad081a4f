#include "backends/opencl/attach/driver.h"

#include "backends/opencl/attach/entrance.h"
#include "core/base/error.h"
#include "core/base/lock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

const char *const gprof_cl_function_names[GPROF_CL_FUNCTION_COUNT] = {
#define NAME(name, ...) [GPROF_CL_INDEX(name)] = #name,
    GPROF_CL_CORE_FUNCTIONS(NAME) GPROF_CL_EXTENSION_FUNCTIONS(NAME)
#undef NAME
};

const gprof_cl_table *_Atomic gprof_cl_sole_inner;

static gprof_cl_driver *_Atomic drivers[GPROF_CL_DRIVER_LIMIT + 1];
static uint32_t installed_needs;

size_t gprof_cl_function_index(const char *name)
{
    size_t index = 0;
    while (index < GPROF_CL_FUNCTION_COUNT && strcmp(name, gprof_cl_function_names[index]) != 0) {
        index++;
    }
    return index;
}

const gprof_cl_driver *gprof_cl_driver_at(size_t index)
{
    return drivers[GPROF_MIN(index, GPROF_CL_DRIVER_LIMIT)];
}

const gprof_cl_driver *gprof_cl_driver_find(const void *table)
{
    size_t index = 0;
    while (drivers[index] && drivers[index]->table != table) {
        index++;
    }
    return drivers[index];
}

const gprof_cl_table *gprof_cl_find_inner(const void *object)
{
    const void *const *words = object;
    const gprof_cl_driver *entered = gprof_cl_entered;
    if (entered && (entered->is_table || !words)) {
        return &entered->inner;
    }
    /* The last match counts: a loader's copy of a table is attached after the vendor's own. */
    const gprof_cl_driver *found = NULL;
    const gprof_cl_driver *driver;
    for (size_t index = 0; words && (driver = drivers[index]); index++) {
        if (!driver->is_table && driver->first_word == words[0] &&
            (!driver->second_word || driver->second_word == words[1])) {
            found = driver;
        }
    }
    return &(found ? found : drivers[0])->inner;
}

/* A loader picks the platform for clCreateContextFromType(NULL, ...) and does not say which, so
 * each driver has an entry of its own for it. */
#define CONTEXT_PARAMETERS                                        \
    const cl_context_properties *properties, cl_device_type type, \
        gprof_cl_context_callback notify, void *user, cl_int *error

static cl_context enter_from_type(size_t index, CONTEXT_PARAMETERS)
{
    const gprof_cl_driver *outer = gprof_cl_entered;
    gprof_cl_entered = drivers[index];
    const gprof_cl_table *next =
        gprof_needs() & GPROF_NEED_CALLS ? &gprof_cl_wrappers : &drivers[index]->inner;
    cl_context context = next->clCreateContextFromType(properties, type, notify, user, error);
    gprof_cl_entered = outer;
    return context;
}

#define EACH_DRIVER(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DEFINE_ENTRY(index)                                                   \
    static cl_context from_type_##index(CONTEXT_PARAMETERS)                   \
    {                                                                         \
        return enter_from_type(index, properties, type, notify, user, error); \
    }
#define LIST_ENTRY(index) (gprof_cl_function) from_type_##index,
EACH_DRIVER(DEFINE_ENTRY)
static const gprof_cl_function from_type_entries[GPROF_CL_DRIVER_LIMIT] = {EACH_DRIVER(LIST_ENTRY)};

/* Leaves a slot alone if another tool has put its own function there since. */
static void swap_slot(gprof_cl_driver *driver, size_t index, gprof_cl_function entry)
{
    gprof_cl_function expected = driver->installed[index];
    if (__atomic_compare_exchange_n(driver->slots[index], &expected, entry, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED)) {
        driver->installed[index] = entry;
    }
}

static void swap_slots(gprof_cl_driver *driver, const gprof_cl_function *entries)
{
    if (memcmp(entries, driver->installed, sizeof driver->installed) == 0) {
        return;
    }
    /* Newer loaders free their own tables in a destructor, which may have run by now. Hooks that
     * stay behind only pass calls on. */
    if (driver->second_word && gprof_cl_is_exiting()) {
        return;
    }
    const int protection = driver->pages.protection;
    if (driver->pages.start &&
        mprotect(driver->pages.start, driver->pages.size, protection | PROT_WRITE) != 0) {
        return;
    }
    for (size_t index = 0; index < GPROF_CL_FUNCTION_COUNT; index++) {
        if (entries[index] != driver->installed[index]) {
            swap_slot(driver, index, entries[index]);
        }
    }
    if (driver->pages.start) {
        mprotect(driver->pages.start, driver->pages.size, protection);
    }
}

static void install_driver(size_t place, const gprof_cl_function *hooks)
{
    gprof_cl_driver *driver = drivers[place];
    gprof_cl_function entries[GPROF_CL_FUNCTION_COUNT] = {0};
    for (size_t index = 0; index < GPROF_CL_FUNCTION_COUNT; index++) {
        const gprof_cl_function real = GPROF_CL_ARRAY(&driver->real)[index];
        gprof_cl_function entry = real && hooks[index] ? hooks[index] : real;
        if (GPROF_CL_ARRAY(&driver->inner)[index] != entry) {
            __atomic_store_n(&GPROF_CL_ARRAY(&driver->inner)[index], entry, __ATOMIC_RELEASE);
        }
        if (installed_needs & GPROF_NEED_CALLS) {
            entry = GPROF_CL_ARRAY(&gprof_cl_wrappers)[index];
        }
        if (entry != real) {
            entry = index == GPROF_CL_INDEX(clCreateContextFromType)
                        ? from_type_entries[place]
                        : gprof_cl_entrance(driver, index, entry);
        }
        entries[index] = driver->slots[index] ? entry : NULL;
    }
    swap_slots(driver, entries);
}

static void install_locked(void)
{
    static const gprof_cl_hook *const lists[] = {
#define LIST(list) gprof_cl_##list##_hooks,
        GPROF_CL_HOOK_LISTS(LIST)
#undef LIST
    };
    GPROF_KEEP_ERRNO;
    uint32_t wanted = installed_needs;
    if (gprof_cl.running || gprof_cl_objects.count != 0) {
        wanted |= GPROF_CL_ALWAYS;
    }
    if (gprof_cl.draining) {
        wanted |= GPROF_CL_DRAINING;
    }
    if (gprof_cl.recordable_queues != 0) {
        wanted |= GPROF_CL_RECORDING;
    }
    gprof_cl_function hooks[GPROF_CL_FUNCTION_COUNT] = {0};
    for (size_t list = 0; list < GPROF_COUNT(lists); list++) {
        for (const gprof_cl_hook *hook = lists[list]; hook->function; hook++) {
            hooks[hook->index] = hook->when & wanted ? hook->function : NULL;
        }
    }
    for (size_t place = 0; drivers[place]; place++) {
        install_driver(place, hooks);
    }
}

void gprof_cl_install_for(uint32_t needs)
{
    gprof_lock(gprof_cl_lock);
    installed_needs = needs;
    install_locked();
    gprof_unlock(gprof_cl_lock);
}

void gprof_cl_install(void)
{
    gprof_lock(gprof_cl_lock);
    install_locked();
    gprof_unlock(gprof_cl_lock);
}

static gprof_cl_driver *new_driver(const gprof_cl_driver *draft)
{
    size_t place = 0;
    while (drivers[place]) {
        place++;
    }
    gprof_cl_driver *driver = place < GPROF_CL_DRIVER_LIMIT ? malloc(sizeof *driver) : NULL;
    if (driver && draft->is_table && !gprof_cl_entrances_open(driver)) {
        free(driver);
        return NULL;
    }
    if (driver) {
        *driver = *draft;
        driver->inner = driver->real;
        memset(driver->slots, 0, sizeof driver->slots);
        drivers[place] = driver;
        gprof_cl_sole_inner = place == 0 ? &driver->inner : NULL;
    }
    return driver;
}

/* Two tables may serve the same objects, as a vendor's and its loader's do. Either may then be
 * found for a call that came through the other, so each must have all of the other's functions. */
static void share_functions(gprof_cl_driver *driver)
{
    for (size_t place = 0; drivers[place]; place++) {
        gprof_cl_function *ours = GPROF_CL_ARRAY(&driver->real);
        gprof_cl_function *theirs = GPROF_CL_ARRAY(&drivers[place]->real);
        const bool is_twin = !driver->is_table && drivers[place]->first_word == driver->first_word;
        for (size_t index = 0; is_twin && index < GPROF_CL_FUNCTION_COUNT; index++) {
            if (!ours[index]) {
                ours[index] = theirs[index];
            } else if (!theirs[index]) {
                theirs[index] = ours[index];
            }
        }
    }
}

gprof_status gprof_cl_driver_add(const gprof_cl_driver *draft)
{
    gprof_lock(gprof_cl_lock);
    gprof_cl_driver *driver = (gprof_cl_driver *)gprof_cl_driver_find(draft->table);
    driver = driver ? driver : new_driver(draft);
    for (size_t index = 0; driver && index < GPROF_CL_FUNCTION_COUNT; index++) {
        if (draft->slots[index] && !driver->slots[index]) {
            driver->slots[index] = draft->slots[index];
            driver->installed[index] = GPROF_CL_ARRAY(&draft->real)[index];
            GPROF_CL_ARRAY(&driver->real)[index] = driver->installed[index];
        }
    }
    if (driver) {
        share_functions(driver);
    }
    install_locked();
    gprof_unlock(gprof_cl_lock);
    return driver ? GPROF_OK
                  : gprof_fail(GPROF_ERROR_LIMIT, "there is no room for another OpenCL driver");
}

void gprof_cl_release_slot(gprof_cl_function *slot)
{
    gprof_lock(gprof_cl_lock);
    for (size_t place = 0; slot && drivers[place]; place++) {
        gprof_cl_driver *driver = drivers[place];
        for (size_t index = 0; index < GPROF_CL_FUNCTION_COUNT; index++) {
            if (driver->slots[index] == slot && !driver->pages.start) {
                swap_slot(driver, index, GPROF_CL_ARRAY(&driver->real)[index]);
                driver->slots[index] = NULL;
                driver->installed[index] = NULL;
            }
        }
    }
    gprof_unlock(gprof_cl_lock);
}

/* The other drivers borrow the function until they have their own, so that a call with a NULL or
 * foreign object ends where it would without us. */
bool gprof_cl_driver_extend(const gprof_cl_driver *owner, size_t index, gprof_cl_function function)
{
    gprof_lock(gprof_cl_lock);
    for (size_t place = 0; drivers[place]; place++) {
        gprof_cl_driver *driver = drivers[place];
        gprof_cl_function *real = &GPROF_CL_ARRAY(&driver->real)[index];
        if (!*real || (driver == owner && driver->borrowed[index])) {
            *real = function;
            driver->borrowed[index] = driver != owner;
        }
    }
    /* A vendor's library may export a function at another address than it hands out. */
    const bool extended = GPROF_CL_ARRAY(&owner->real)[index] == function || owner->slots[index];
    install_locked();
    gprof_unlock(gprof_cl_lock);
    return extended;
}

cl_int gprof_cl_answer(const void *answer, size_t size, size_t capacity, void *value,
                       size_t *size_ret)
{
    if (value && capacity < size) {
        return CL_INVALID_VALUE;
    }
    if (value) {
        memcpy(value, answer, size);
    }
    if (size_ret) {
        *size_ret = size;
    }
    return CL_SUCCESS;
}
