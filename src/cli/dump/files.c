/* A dump's files. A dump may come from anywhere, so each must be a plain file in its folder. */
#include "cli/dump/saved.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "subscribers/dump/format/folder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The magic, the version, and the length of the text that follows. */
#define NPY_PREFIX_BYTES 10

static gprof_status find_file(const char *folder, const char *name, char path[PATH_MAX],
                              uint64_t *size)
{
    struct stat file;
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX) {
        return gprof_fail(GPROF_ERROR_LIMIT, "a path in %s is too long", folder);
    }
    if (lstat(path, &file) != 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot read %s: %m", path);
    }
    if (!S_ISREG(file.st_mode)) {
        return gprof_fail(GPROF_ERROR_IO, "%s is not a plain file", path);
    }
    *size = (uint64_t)file.st_size;
    return GPROF_OK;
}

gprof_status gprof_saved_open(const char *folder, gprof_saved_dump *dump)
{
    char path[PATH_MAX];
    char *text = NULL;
    uint64_t size = 0;
    *dump = (gprof_saved_dump){0};
    gprof_status status = find_file(folder, GPROF_MANIFEST_NAME, path, &size);
    if (status == GPROF_OK) {
        status = gprof_read_text(path, GPROF_MANIFEST_BYTES_MAX, &text);
    }
    if (status == GPROF_OK && (status = gprof_saved_parse(text, dump)) != GPROF_OK) {
        gprof_fail(status, "%s is not a usable manifest: %s", path, gprof_last_error());
    }
    free(text);
    dump->path = folder;
    return status;
}

gprof_status gprof_saved_read_file(const gprof_saved_dump *dump, const char *name, uint64_t limit,
                                   char **bytes, size_t *size)
{
    char path[PATH_MAX];
    *bytes = NULL;
    gprof_status status = find_file(dump->path, name, path, size);
    if (status != GPROF_OK) {
        return status;
    }
    if (*size > limit) {
        return gprof_fail(GPROF_ERROR_LIMIT, "%s is larger than the %" PRIu64 " bytes it can have",
                          path, limit);
    }
    FILE *file = fopen(path, "re");
    *bytes = file ? calloc(*size + 1, 1) : NULL;
    if (!*bytes || fread(*bytes, 1, *size, file) != *size) {
        status = gprof_fail(GPROF_ERROR_IO, "cannot read %s: %m", path);
        free(*bytes);
        *bytes = NULL;
    }
    if (file) {
        fclose(file);
    }
    return status;
}

/* Where the values start, or 0. NumPy pads the header's text differently, so only that text counts:
 * a file that was edited and saved again still reads. */
static size_t values_start(const gprof_layout *layout, const char *file, size_t size)
{
    char header[GPROF_NPY_HEADER_MAX];
    const size_t header_size = gprof_npy_header(layout, header);
    const char *text = header + NPY_PREFIX_BYTES;
    const char *last = memchr(text, '}', header_size - NPY_PREFIX_BYTES);
    uint16_t length = 0;
    if (!file || size <= (size_t)(last - header) ||
        memcmp(file, header, NPY_PREFIX_BYTES - sizeof length) != 0 ||
        memcmp(file + NPY_PREFIX_BYTES, text, (size_t)(last - text)) != 0) {
        return 0;
    }
    memcpy(&length, file + NPY_PREFIX_BYTES - sizeof length, sizeof length);
    return NPY_PREFIX_BYTES + (size_t)length;
}

gprof_status gprof_saved_read_values(const gprof_saved_dump *dump, const gprof_saved_tensor *tensor,
                                     const gprof_saved_state *state, void **values)
{
    *values = NULL;
    if (!state->file) {
        return GPROF_OK;
    }
    const gprof_layout *layout = &tensor->layout;
    const bool is_widened = layout->dtype == GPROF_DTYPE_BFLOAT16;
    const uint64_t bytes = layout->bytes * (is_widened ? 2 : 1);
    char *file = NULL;
    size_t size = 0;
    const gprof_status status = gprof_saved_read_file(
        dump, state->file, NPY_PREFIX_BYTES + UINT16_MAX + bytes, &file, &size);
    if (status != GPROF_OK) {
        return status;
    }
    const size_t start = values_start(layout, file, size);
    if (start == 0 || start + bytes != size) {
        free(file);
        return gprof_fail(GPROF_ERROR_FORMAT, "%s/%s %s", dump->path, state->file,
                          start == 0 ? "is not a .npy file of the manifest's dtype and shape"
                                     : "is cut short, or longer than its shape");
    }
    memmove(file, file + start, bytes);
    for (uint64_t index = 0; is_widened && index < layout->count; index++) {
        memmove(file + 2 * index, file + 4 * index + 2, 2);
    }
    *values = file;
    return GPROF_OK;
}
