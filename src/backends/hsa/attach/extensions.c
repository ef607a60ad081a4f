/* The loader's and the AQL profiler's functions, which the host fetches as tables of its own. It
 * keeps those for good, so their wrappers go in whether or not calls are being recorded. */
#include "backends/hsa/driver.h"

#define LOADER_FIRST gprof_row_hsa_ven_amd_loader_query_host_address
#define AQLPROFILE_FIRST gprof_row_hsa_ven_amd_aqlprofile_version_major

/* The same table as the runtime fills it in, since it may know fewer functions than the host. */
static void wrap(uint16_t extension, gprof_hsa_function *hosts, const gprof_hsa_function *filled)
{
    const bool is_loader = extension == HSA_EXTENSION_AMD_LOADER;
    const gprof_hsa_row first = is_loader ? LOADER_FIRST : AQLPROFILE_FIRST;
    const gprof_hsa_row end = is_loader ? AQLPROFILE_FIRST : GPROF_HSA_ROW_COUNT;
    for (gprof_hsa_row row = first; row < end; row++) {
        if (filled[row - first]) {
            __atomic_store_n(&gprof_hsa_driver.rows[row], filled[row - first], __ATOMIC_RELAXED);
            __atomic_store_n(&gprof_hsa_inner.rows[row], hosts[row - first], __ATOMIC_RELAXED);
            hosts[row - first] = gprof_hsa_wrappers.rows[row];
        }
    }
}

static bool has_wrappers(uint16_t extension)
{
    return extension == HSA_EXTENSION_AMD_LOADER || extension == HSA_EXTENSION_AMD_AQLPROFILE;
}

static hsa_status_t get_major_table(uint16_t extension, uint16_t major, size_t size, void *table)
{
    const hsa_status_t status =
        GPROF_HSA_NEXT(hsa_system_get_major_extension_table)(extension, major, size, table);
    if (status == HSA_STATUS_SUCCESS && has_wrappers(extension)) {
        gprof_hsa_table filled = {.rows = {NULL}};
        GPROF_HSA_DRIVER(hsa_system_get_major_extension_table)
        (extension, major, GPROF_MIN(size, sizeof filled) & ~(sizeof(void *) - 1), filled.rows);
        wrap(extension, table, filled.rows);
    }
    return status;
}

static hsa_status_t get_table(uint16_t extension, uint16_t major, uint16_t minor, void *table)
{
    const hsa_status_t status =
        GPROF_HSA_NEXT(hsa_system_get_extension_table)(extension, major, minor, table);
    if (status == HSA_STATUS_SUCCESS && has_wrappers(extension)) {
        gprof_hsa_table filled = {.rows = {NULL}};
        GPROF_HSA_DRIVER(hsa_system_get_extension_table)(extension, major, minor, filled.rows);
        wrap(extension, table, filled.rows);
    }
    return status;
}

void gprof_hsa_extension_hooks(gprof_hsa_table *hooks)
{
    hooks->hsa_system_get_major_extension_table = get_major_table;
    hooks->hsa_system_get_extension_table = get_table;
}
