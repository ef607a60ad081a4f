#include "backends/opencl/attach.h"

#include "core/file.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void (*visitor)(const char *library, const char *file, void *context);

#define DEFAULT_FOLDER "/etc/OpenCL/vendors"

static int is_icd_file(const struct dirent *entry)
{
    return fnmatch("*.icd", entry->d_name, 0) == 0;
}

static void visit_file(const char *path, visitor visit, void *context)
{
    char *library = NULL;
    if (gprof_read_text(path, PATH_MAX, &library) == GPROF_OK) {
        library[strcspn(library, "\r\n")] = '\0';
        visit(library, path, context);
        free(library);
    }
}

static bool visit_folder(const char *folder, visitor visit, void *context)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_icd_file, alphasort);
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name) < PATH_MAX) {
            visit_file(path, visit, context);
        }
        free(entries[i]);
    }
    free(entries);
    return count >= 0;
}

void gprof_cl_mend_vendor_list(void)
{
    const char *listed = secure_getenv("OCL_ICD_FILENAMES");
    const char *whole = secure_getenv(GPROF_CL_WHOLE_LIST);
    if (listed && whole && strncmp(whole, listed, strlen(listed)) == 0 &&
        whole[strlen(listed)] == ':') {
        setenv("OCL_ICD_FILENAMES", whole, 1);
    }
}

void gprof_cl_each_vendor(visitor visit, void *context)
{
    const char *listed = secure_getenv("OCL_ICD_FILENAMES");
    char *names = listed ? strdup(listed) : NULL;
    for (char *rest = names, *name; (name = strsep(&rest, ":"));) {
        if (*name) {
            visit(name, NULL, context);
        }
    }
    free(names);

    /* ocl-icd also takes one .icd file, or one library, in place of the folder. */
    const char *chosen = secure_getenv("OCL_ICD_VENDORS");
    if (!chosen || !*chosen) {
        visit_folder(DEFAULT_FOLDER, visit, context);
    } else if (fnmatch("*.icd", chosen, 0) == 0) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", strchr(chosen, '/') ? "" : DEFAULT_FOLDER "/", chosen);
        visit_file(path, visit, context);
    } else if (!visit_folder(chosen, visit, context) && fnmatch("*/", chosen, 0) != 0) {
        visit(chosen, NULL, context);
    }
}
