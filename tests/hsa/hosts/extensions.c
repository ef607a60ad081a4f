/* Stands in for the AQL profiler, which ROCr loads by name and Debian does not have, and as a tool
 * for the finalizer, which AMD no longer ships. It answers with the types that their headers give.
 */
#include <hsa/hsa.h>
#include <hsa/hsa_ext_finalize.h>
#include <hsa/hsa_ven_amd_aqlprofile.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static hsa_status_t get_program_info(hsa_ext_program_t program, hsa_ext_program_info_t attribute,
                                     void *value)
{
    (void)program;
    const uint32_t answers[] = {
        [HSA_EXT_PROGRAM_INFO_MACHINE_MODEL] = HSA_MACHINE_MODEL_LARGE,
        [HSA_EXT_PROGRAM_INFO_PROFILE] = HSA_PROFILE_FULL,
        [HSA_EXT_PROGRAM_INFO_DEFAULT_FLOAT_ROUNDING_MODE] = HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR,
    };
    if (attribute >= sizeof answers / sizeof *answers) {
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    memcpy(value, &answers[attribute], sizeof *answers);
    return HSA_STATUS_SUCCESS;
}

/* Each table has a version of 16 bytes, then its slots. */
EXPORTED bool OnLoad(void ***root)
{
    enum {
        FINALIZER_TABLE = 2 + 2,
        PROGRAM_GET_INFO = 2 + 4
    };
    root[FINALIZER_TABLE][PROGRAM_GET_INFO] = (void *)get_program_info;
    return true;
}

EXPORTED uint32_t hsa_ven_amd_aqlprofile_version_major(void)
{
    return HSA_AQLPROFILE_VERSION_MAJOR;
}

EXPORTED hsa_status_t
hsa_ven_amd_aqlprofile_get_info(const hsa_ven_amd_aqlprofile_profile_t *profile,
                                hsa_ven_amd_aqlprofile_info_type_t attribute, void *value)
{
    (void)profile;
    static const size_t sizes[] = {
        [HSA_VEN_AMD_AQLPROFILE_INFO_COMMAND_BUFFER_SIZE] = sizeof(uint32_t),
        [HSA_VEN_AMD_AQLPROFILE_INFO_PMC_DATA_SIZE] = sizeof(uint32_t),
        [HSA_VEN_AMD_AQLPROFILE_INFO_PMC_DATA] = sizeof(hsa_ven_amd_aqlprofile_info_data_t),
        [HSA_VEN_AMD_AQLPROFILE_INFO_TRACE_DATA] = sizeof(hsa_ven_amd_aqlprofile_info_data_t),
        [HSA_VEN_AMD_AQLPROFILE_INFO_BLOCK_COUNTERS] = sizeof(uint32_t),
        [HSA_VEN_AMD_AQLPROFILE_INFO_BLOCK_ID] = sizeof(hsa_ven_amd_aqlprofile_id_query_t),
        [HSA_VEN_AMD_AQLPROFILE_INFO_ENABLE_CMD] = sizeof(hsa_ven_amd_aqlprofile_descriptor_t),
        [HSA_VEN_AMD_AQLPROFILE_INFO_DISABLE_CMD] = sizeof(hsa_ven_amd_aqlprofile_descriptor_t),
    };
    if (attribute >= sizeof sizes / sizeof *sizes) {
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    memset(value, 0, sizes[attribute]);
    memcpy(value, &(uint32_t){4096}, sizeof(uint32_t));
    return HSA_STATUS_SUCCESS;
}
