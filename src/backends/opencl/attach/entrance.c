#include "backends/opencl/attach/entrance.h"

#define SET_COUNT (1 + GPROF_CL_TABLE_LIMIT)

_Thread_local const gprof_cl_driver *gprof_cl_entered;

/* Whose each set is. The first is the ICDs', and stays NULL. */
static const gprof_cl_driver *_Atomic owners[SET_COUNT];

/* These two are out of line to keep the entrances small. This returns the value to put back. */
__attribute__((noinline)) static const gprof_cl_driver *enter(size_t set)
{
    const gprof_cl_driver *outer = gprof_cl_entered;
    gprof_cl_entered = GPROF_LOAD(owners[set]);
    return outer;
}

__attribute__((noinline)) static void leave(const gprof_cl_driver *const *outer)
{
    gprof_cl_entered = *outer;
}

/* clang-format off */
#define ENTRANCE(set, name, returns, ...) \
    static GPROF_CL_RETURN_TYPE returns CL_API_CALL \
    enter_##set##_##name(GPROF_CL_DECLARE(__VA_ARGS__)) \
    { \
        __attribute__((cleanup(leave), unused)) const gprof_cl_driver *const outer = enter(set); \
        return gprof_cl_wrappers.name(GPROF_CL_NAMES(__VA_ARGS__)); \
    }
#define ENTRANCES(name, returns, traits, object, ...) \
    ENTRANCE(0, name, returns, __VA_ARGS__) \
    ENTRANCE(1, name, returns, __VA_ARGS__) \
    ENTRANCE(2, name, returns, __VA_ARGS__) \
    ENTRANCE(3, name, returns, __VA_ARGS__)
#define SECOND_ENTRANCES(name, shown, ...) ENTRANCES(name, __VA_ARGS__)
GPROF_CL_ROWS(ENTRANCES, SECOND_ENTRANCES) /* NOLINT: the rows fix the signatures */

#define SETS(name, ...) \
    {(gprof_cl_function)enter_0_##name, (gprof_cl_function)enter_1_##name, \
     (gprof_cl_function)enter_2_##name, (gprof_cl_function)enter_3_##name},
static const gprof_cl_function entrances[][SET_COUNT] = {GPROF_CL_ROWS(SETS, SETS)};
_Static_assert(SET_COUNT == 4, "ENTRANCES and SETS list every set");
/* clang-format on */

/* The set that this driver owns, or for NULL the first free one. 0 if there is none. */
static size_t set_of(const gprof_cl_driver *driver)
{
    for (size_t set = 1; set < SET_COUNT; set++) {
        if (owners[set] == driver) {
            return set;
        }
    }
    return 0;
}

bool gprof_cl_entrances_open(gprof_cl_driver *driver)
{
    const size_t set = set_of(NULL);
    if (set != 0) {
        owners[set] = driver;
    }
    return set != 0;
}

gprof_cl_function gprof_cl_entrance(const gprof_cl_driver *driver, size_t index,
                                    gprof_cl_function entry)
{
    return owners[1] ? entrances[index][set_of(driver)] : entry;
}

bool gprof_cl_is_entrance(size_t index, gprof_cl_function function)
{
    bool is_ours = function == GPROF_CL_ARRAY(&gprof_cl_wrappers)[index];
    for (size_t set = 0; set < SET_COUNT; set++) {
        is_ours |= function == entrances[index][set];
    }
    return is_ours;
}
