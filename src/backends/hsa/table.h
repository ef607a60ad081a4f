/* What the rest of the backend needs of the function table. */
#ifndef GPROF_HSA_TABLE_H
#define GPROF_HSA_TABLE_H

#include "backends/hsa/table/newer.h"
#include "backends/hsa/table/rows.h"
#include "core/base/common.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ext_finalize.h>
#include <hsa/hsa_ext_image.h>
#include <hsa/hsa_ven_amd_loader.h>

/* This header defines a constant, which in C would be a global of each file that includes it. */
#define HSA_VEN_AMD_AQLPROFILE_LEGACY_PM4_PACKET_SIZE static gprof_hsa_unused_constant
#include <hsa/hsa_ven_amd_aqlprofile.h>
#undef HSA_VEN_AMD_AQLPROFILE_LEGACY_PM4_PACKET_SIZE

#define GPROF_HSA_RUNTIME "libhsa-runtime64.so.1"

/* ROCr declares these only in a C++ header. */
typedef void (*gprof_hsa_packet_writer)(const void *packets, uint64_t count);
typedef void (*gprof_hsa_packet_handler)(const void *packets, uint64_t count, uint64_t index,
                                         void *data, gprof_hsa_packet_writer writer);

typedef enum gprof_hsa_row {
#define GPROF_HSA_ROW(name, ...) gprof_row_##name,
    GPROF_HSA_FUNCTIONS(GPROF_HSA_ROW)
#undef GPROF_HSA_ROW
    GPROF_HSA_ROW_COUNT
} gprof_hsa_row;

typedef void (*gprof_hsa_function)(void);

/* A pointer for each row, both by name and by number. */
typedef union gprof_hsa_table {
    struct {
#define GPROF_HSA_POINTER(name, returns, traits, ...) \
    GPROF_HSA_RETURN_TYPE returns (*name)(GPROF_HSA_DECLARE(__VA_ARGS__));
        GPROF_HSA_FUNCTIONS(GPROF_HSA_POINTER)
#undef GPROF_HSA_POINTER
    };
    gprof_hsa_function rows[GPROF_HSA_ROW_COUNT];
} gprof_hsa_table;

/* Each records the call while GPROF_NEED_CALLS is set, and passes it to `gprof_hsa_inner`. */
extern GPROF_HIDDEN const gprof_hsa_table gprof_hsa_wrappers;
extern GPROF_HIDDEN gprof_hsa_table gprof_hsa_inner;

/* Registers the functions' descriptions. */
void gprof_hsa_calls_start(void);

/* Static texts. A status that has no name of its own is "HSA_STATUS_ERROR". */
const char *gprof_hsa_function_name(gprof_hsa_row row);
const char *gprof_hsa_status_name(hsa_status_t status);

#endif
