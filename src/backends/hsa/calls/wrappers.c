/* The function table, as the wrappers that record each call. */
#include "backends/hsa/calls/types.h"
#include "backends/hsa/objects/object.h"
#include "core/calls/wrapper.h"

gprof_hsa_table gprof_hsa_inner;

GPROF_INLINE bool is_success(hsa_status_t status)
{
    return status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK ||
           (int)status == HSA_STATUS_CU_MASK_REDUCED;
}

GPROF_INLINE void capture_object(gprof_capture *call, unsigned slot, const gprof_handle_map *map,
                                 uint64_t handle)
{
    gprof_capture_object(call, slot, handle, gprof_handle_map_id(map, handle));
}

GPROF_INLINE void capture_new_object(gprof_capture *call, unsigned slot,
                                     const gprof_handle_map *map, const void *output, bool ok)
{
    if (ok && output) {
        uint64_t handle;
        memcpy(&handle, output, sizeof handle);
        capture_object(call, slot, map, handle);
    } else {
        gprof_capture_word(call, slot, (uintptr_t)output);
    }
}

static void capture_text_at(gprof_capture *call, unsigned slot, const char *const *output, bool ok)
{
    if (ok && output) {
        gprof_capture_text(call, slot, *output, true);
    } else {
        gprof_capture_word(call, slot, (uintptr_t)output);
    }
}

/* The caller's struct begins with its size, and may be an older, shorter one. */
static void capture_pointer_info(gprof_capture *call, unsigned slot,
                                 const hsa_amd_pointer_info_t *info, bool ok)
{
    gprof_capture_bytes(call, slot, info, ok ? GPROF_MIN(info->size, sizeof *info) : 0, ok);
}

/* Reads no more than the runtime wrote, and nothing of an attribute that we do not know. */
static void capture_info(gprof_capture *call, unsigned slot, const gprof_member *attribute,
                         const void *value, size_t length)
{
    if (!attribute || !value ||
        (attribute->hint & GPROF_HSA_INFO_MAY_CHANGE &&
         gprof_hsa_runtime_amd_slots() > GPROF_HSA_SLOTS_7_2)) {
        gprof_capture_word(call, slot, (uintptr_t)value);
        return;
    }
    if (attribute->hint & GPROF_HSA_INFO_INDIRECT) {
        const char *text;
        memcpy(&text, value, sizeof text);
        gprof_capture_text(call, slot, text, true);
        return;
    }
    const gprof_type *type = attribute->type;
    const uint32_t zero = 0;
    size_t size = type->size;
    if (attribute->hint & GPROF_HSA_INFO_SIZED) {
        size = type->element ? length * type->element->size : length;
    } else if (attribute->hint & GPROF_HSA_INFO_ONE_IF_ZERO && !memcmp(value, &zero, sizeof zero)) {
        size = sizeof zero;
    }
    gprof_capture_bytes(call, slot, value,
                        type->kind == GPROF_TYPE_TEXT ? strnlen(value, size) : size, true);
}

/* clang-format off */

#define WRAPPER_STATUS outcome
#define WRAPPER_LOCALS hsa_status_t outcome = HSA_STATUS_SUCCESS

#define WORDS_STATUS 0
#define CALL_STATUS(call) const hsa_status_t returned = outcome = call
#define TAIL_STATUS(slot)
#define FAILED_STATUS (!is_success(outcome))

#define WORDS_NOTHING 0
#define CALL_NOTHING(call) call; const int returned = 0
#define TAIL_NOTHING(slot)
#define FAILED_NOTHING false

#define WORDS_VALUE 1
#define CALL_VALUE(call) const uint64_t returned = (uint64_t)call
#define TAIL_VALUE(slot) gprof_capture_word(&call, slot, returned)
#define FAILED_VALUE false

#define WRAP(name, returns, traits, ...) \
    static GPROF_HSA_RETURN_TYPE returns wrap_##name(GPROF_HSA_DECLARE(__VA_ARGS__)) \
    { \
        GPROF_WRAPPER_BODY(&gprof_hsa_functions[gprof_row_##name], GPROF_HSA_FORM returns, \
                           GPROF_HSA_RETURN_TYPE returns, gprof_hsa_inner.name, __VA_ARGS__); \
    }

/* clang-format on */

GPROF_HSA_FUNCTIONS(WRAP) /* NOLINT: the rows fix the signatures */

#define WRAPPER(name, ...) .name = wrap_##name,
const gprof_hsa_table gprof_hsa_wrappers = {GPROF_HSA_FUNCTIONS(WRAPPER)};
