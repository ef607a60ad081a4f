#include "backends/opencl/calls/follow.h"

#include "backends/opencl/calls/dispatch.h"
#include "backends/opencl/calls/ids.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <stdlib.h>

#define SOURCE_BYTES 1024
#define DEVICE_LIMIT 64

void gprof_cl_follow(gprof_capture *call, unsigned index, const void *pointer, size_t size)
{
    gprof_capture_bytes(call, index, pointer, size, true);
}

void gprof_cl_capture_text(gprof_capture *call, unsigned index, const char *text, bool valid)
{
    gprof_capture_text(call, index, text, valid);
}

void gprof_cl_capture_texts(gprof_capture *call, unsigned index, const char **texts,
                            const size_t *lengths, size_t count, bool valid)
{
    if (!texts || !valid) {
        gprof_capture_word(call, index, (uintptr_t)texts);
        return;
    }
    char *to = (char *)call->data + call->data_size;
    const size_t room = gprof_capture_room(call);
    size_t size = 0;
    size_t i = 0;
    for (; i < count && size + SOURCE_BYTES + sizeof "..." <= room; i++) {
        const char *text = texts[i] ? texts[i] : "";
        const size_t stated = lengths && lengths[i] != 0 ? lengths[i] : SIZE_MAX;
        size_t length = strnlen(text, GPROF_MIN(stated, SOURCE_BYTES + 1));
        memcpy(to + size, text, length);
        to[size + length] = '\0';
        if (length > SOURCE_BYTES) {
            length = gprof_text_length(to + size, SOURCE_BYTES);
            memcpy(to + size + length, "...", sizeof "...");
            length += strlen("...");
        }
        size += length + 1;
    }
    gprof_capture_written(call, index, size, i < count);
}

static uint64_t item_at(const void *list, size_t index)
{
    uint64_t item;
    memcpy(&item, (const uint8_t *)list + index * sizeof item, sizeof item);
    return item;
}

void gprof_cl_capture_properties(gprof_capture *call, unsigned index, const void *list,
                                 const gprof_type *type, bool valid)
{
    const size_t limit = GPROF_CAPTURE_VALUE_MAX / sizeof(uint64_t);
    size_t count = 0;
    /* Intel's lists of compute units end with -1, and may leave no pair's worth after it. */
    while (list && valid && count <= limit && item_at(list, count) + 1 > 1) {
        const gprof_member *key = gprof_type_member(type->element, (int64_t)item_at(list, count++));
        while (key && key->type && key->type->kind == GPROF_TYPE_ARRAY && count <= limit &&
               item_at(list, count) != 0) {
            count++;
        }
        count++;
    }
    gprof_cl_capture_bytes(call, index, list, count * sizeof(uint64_t), valid);
}

bool gprof_cl_compiler_failed(cl_int status)
{
    return status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
           status == CL_LINK_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS ||
           status == CL_INVALID_COMPILER_OPTIONS || status == CL_INVALID_LINKER_OPTIONS;
}

/* NULL unless the device has a log with something in it. The caller frees it. */
static char *read_log(const gprof_cl_table *driver, cl_program program, cl_device_id device)
{
    size_t size = 0;
    if (driver->clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) !=
        CL_SUCCESS) {
        return NULL;
    }
    char *log = calloc(size + 1, 1);
    if (log && (driver->clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log,
                                              NULL) != CL_SUCCESS ||
                log[strspn(log, " \n")] == '\0')) {
        free(log);
        return NULL;
    }
    return log;
}

void gprof_cl_capture_log(gprof_capture *call, unsigned index, cl_program program, cl_int status,
                          bool notified)
{
    gprof_capture_word(call, index, 0);
    if (!gprof_cl_compiler_failed(status) || !program ||
        (notified && GPROF_CL_OBJECT_ID(program) == 0)) {
        return;
    }
    GPROF_KEEP_ERRNO;
    const gprof_cl_table *driver = gprof_cl_inner(program);
    cl_device_id devices[DEVICE_LIMIT];
    size_t size = 0;
    if (!driver->clGetProgramInfo || !driver->clGetProgramBuildInfo ||
        driver->clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &size) !=
            CL_SUCCESS) {
        return;
    }
    char *log = NULL;
    for (size_t i = 0; !log && i < GPROF_MIN(size, sizeof devices) / sizeof(cl_device_id); i++) {
        log = read_log(driver, program, devices[i]);
    }
    if (log) {
        const size_t length = strlen(log);
        const size_t kept = GPROF_MIN(length, GPROF_CAPTURE_DATA_MAX - call->data_size);
        memcpy(call->data + call->data_size, log, kept);
        gprof_capture_written(call, index, kept, kept < length);
        free(log);
    }
}
