#include "backends/opencl/attach/loader.h"

#include "core/base/environment.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define FOLDER_ENDING "/OpenCL/vendors"

/* A library that was built with AddressSanitizer has forbidden zones between its texts. memmem()
 * would be caught reading those, and the host would abort. */
#define READS_WHOLE_SEGMENT __attribute__((no_sanitize_address))

/* The search includes the text's NUL, so that a longer name does not match. */
READS_WHOLE_SEGMENT static const char *find_text(const char *bytes, size_t size, const char *text)
{
    const size_t length = strlen(text);
    bool is_in_text[UCHAR_MAX + 1] = {false};
    for (size_t i = 0; i < length; i++) {
        is_in_text[(unsigned char)text[i]] = true;
    }
    for (size_t at = 0; at + length < size;) {
        size_t same = 0;
        while (same <= length && bytes[at + same] == text[same]) {
            same++;
        }
        if (same > length) {
            return bytes + at;
        }
        at += is_in_text[(unsigned char)bytes[at + length]] ? 1 : length + 1;
    }
    return NULL;
}

READS_WHOLE_SEGMENT static void read_texts(gprof_cl_loader *loader, const char *bytes, size_t size)
{
    loader->reads_layers |= find_text(bytes, size, GPROF_CL_LAYERS) != NULL;
    loader->reads_filenames |= find_text(bytes, size, GPROF_CL_FILENAMES) != NULL;
    loader->reads_vendors |= find_text(bytes, size, GPROF_CL_VENDORS) != NULL;
    loader->is_ocl_icd |= find_text(bytes, size, "OCL_ICD_PLATFORM_SORT") != NULL;
    loader->has_opencl_3_1 |= find_text(bytes, size, "clGetKernelSuggestedLocalWorkSize") != NULL;

    /* A loader from conda has its environment's path in front of the usual folder. */
    const char *folder = find_text(bytes, size, FOLDER_ENDING);
    folder = folder ? folder : find_text(bytes, size, FOLDER_ENDING "/");
    while (folder && folder > bytes && folder[-1] != '\0') {
        folder--;
    }
    if (folder && *folder == '/') {
        loader->folder = folder;
    }
}

typedef struct study {
    uintptr_t address;
    gprof_cl_loader loader;
} study;

static int study_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    study *work = context;
    const ElfW(Phdr) *const end = library->dlpi_phdr + library->dlpi_phnum;
    bool holds_address = false;
    for (const ElfW(Phdr) *segment = library->dlpi_phdr; segment < end; segment++) {
        holds_address |= segment->p_type == PT_LOAD &&
                         work->address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz;
    }
    for (const ElfW(Phdr) *segment = library->dlpi_phdr; holds_address && segment < end;
         segment++) {
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R) {
            read_texts(&work->loader, (const char *)(library->dlpi_addr + segment->p_vaddr),
                       segment->p_filesz);
        }
    }
    return holds_address;
}

gprof_cl_loader gprof_cl_loader_at(const void *address)
{
    study work = {.address = (uintptr_t)address, .loader.folder = "/etc" FOLDER_ENDING};
    dl_iterate_phdr(study_library, &work);
    return work.loader;
}

int gprof_cl_protection_at(uintptr_t address)
{
    FILE *maps = fopen("/proc/thread-self/maps", "re");
    char *line = NULL;
    size_t capacity = 0;
    int protection = 0;
    while (maps && !protection && getline(&line, &capacity, maps) > 0) {
        char *rest = line;
        const uintptr_t start = strtoull(rest, &rest, 16);
        const uintptr_t end = strtoull(rest + 1, &rest, 16);
        if (address >= start && address < end) {
            protection = (rest[1] == 'r' ? PROT_READ : 0) | (rest[2] == 'w' ? PROT_WRITE : 0) |
                         (rest[3] == 'x' ? PROT_EXEC : 0);
        }
    }
    free(line);
    if (maps) {
        fclose(maps);
    }
    return protection;
}

void gprof_cl_pin_library(const void *address)
{
    Dl_info found;
    if (dladdr(address, &found)) {
        dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

bool gprof_cl_chooses_by_path(void)
{
    const char *chosen = gprof_getenv(GPROF_CL_VENDORS);
    struct stat file;
    return chosen && fnmatch("*.icd", chosen, 0) == 0 && stat(chosen, &file) == 0 &&
           S_ISREG(file.st_mode);
}

/* False if the file names no library. */
static bool visit_file(const char *folder, const char *name, gprof_cl_vendor_visitor visit,
                       void *context)
{
    char path[PATH_MAX];
    char library[PATH_MAX] = "";
    snprintf(path, sizeof path, "%s%s%s", folder ? folder : "", folder ? "/" : "", name);
    FILE *file = fopen(path, "re");
    if (file) {
        /* Loaders drop the newline alone, so a carriage return stays part of the name. */
        library[fgets(library, sizeof library, file) ? strcspn(library, "\n") : 0] = '\0';
        fclose(file);
    }
    if (*library) {
        visit(library, path, context);
    }
    return *library;
}

static int is_icd_file(const struct dirent *entry)
{
    return fnmatch("*.icd", entry->d_name, 0) == 0;
}

/* In the folder's own order, as loaders read it. False if it is no folder. */
static bool visit_folder(const char *folder, gprof_cl_vendor_visitor visit, void *context)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_icd_file, NULL);
    for (int i = 0; i < count; i++) {
        visit_file(folder, entries[i]->d_name, visit, context);
        free(entries[i]);
    }
    free(entries);
    return count >= 0;
}

void gprof_cl_each_listed_vendor(const gprof_cl_loader *loader, gprof_cl_vendor_visitor visit,
                                 void *context)
{
    const char *listed = loader->reads_filenames ? gprof_getenv(GPROF_CL_FILENAMES) : NULL;
    char *names = listed ? strdup(listed) : NULL;
    for (char *rest = names, *name; (name = strsep(&rest, ":"));) {
        if (*name && fnmatch("*/" GPROF_CL_ICD_FILE, name, 0) != 0) {
            visit(name, NULL, context);
        }
    }
    free(names);
}

void gprof_cl_each_chosen_vendor(const gprof_cl_loader *loader, gprof_cl_vendor_visitor visit,
                                 void *context)
{
    const char *chosen = loader->reads_vendors ? gprof_getenv(GPROF_CL_VENDORS) : NULL;
    if (!loader->is_ocl_icd) {
        visit_folder(chosen ? chosen : loader->folder, visit, context);
        return;
    }
    /* ocl-icd also takes one .icd file, or one library, in place of the folder. */
    const char *moved = gprof_getenv("OPENCL_VENDOR_PATH");
    const char *folder = moved && *moved ? moved : loader->folder;
    if (!chosen || !*chosen) {
        visit_folder(folder, visit, context);
    } else if (visit_folder(chosen, visit, context) || fnmatch("*/", chosen, 0) == 0) {
        return;
    } else if (fnmatch("*.icd", chosen, 0) != 0) {
        visit(chosen, NULL, context);
    } else if (strchr(chosen, '/') || !visit_file(folder, chosen, visit, context)) {
        visit_file(NULL, chosen, visit, context);
    }
}

void gprof_cl_each_vendor(const gprof_cl_loader *loader, gprof_cl_vendor_visitor visit,
                          void *context)
{
    gprof_cl_each_listed_vendor(loader, visit, context);
    gprof_cl_each_chosen_vendor(loader, visit, context);
}
