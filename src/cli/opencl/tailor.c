/* A program tells what a driver can do from which names dlsym() finds, and no fixed library can
 * export just what every vendor's does. So the copy's dynamic symbols and entries are edited. Only
 * values and strings that have room in the template change, and nothing in it moves. */
#include "cli/opencl/tailor.h"

#include "backends/opencl/shim/forwarder/settings.h"
#include "cli/opencl/image.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEMPLATE "libgprof_opencl_forwarder.so"

/* Renames the copy's symbol versions after the vendor's, whose names go into the spare text at
 * `room`. False if they do not fit. */
static bool take_versions(const gprof_image *copy, const gprof_image *vendor, char *room)
{
    const gprof_image_section theirs = gprof_image_section_of(vendor, SHT_GNU_verdef);
    const gprof_image_section ours = gprof_image_section_of(copy, SHT_GNU_verdef);
    const Elf64_Verdef *from = theirs.start;
    Elf64_Verdef *to = ours.start;
    /* The first of each stands for the library itself. */
    for (size_t i = 1; i < theirs.count; i++) {
        from = (const void *)((const char *)from + from->vd_next);
        to = (void *)((char *)to + to->vd_next);
        const Elf64_Verdaux *named = (const void *)((const char *)from + from->vd_aux);
        const char *name = theirs.strings + named->vda_name;
        if (i >= ours.count || strlen(name) >= strlen(room)) {
            return false;
        }
        to->vd_hash = from->vd_hash;
        ((Elf64_Verdaux *)((char *)to + to->vd_aux))->vda_name = (Elf64_Word)(room - ours.strings);
        room = mempcpy(room, name, strlen(name) + 1);
    }
    return true;
}

/* Withdraws the functions that the vendor lacks. Returns where the settings are, or NULL. */
static gprof_forwarder_settings *edit_symbols(const gprof_image *copy, void *vendor)
{
    gprof_forwarder_settings *settings = NULL;
    const gprof_image_section table = gprof_image_section_of(copy, SHT_DYNSYM);
    Elf64_Sym *symbols = table.start;
    for (size_t i = 0; i < table.count; i++) {
        Elf64_Sym *symbol = &symbols[i];
        const char *name = table.strings + symbol->st_name;
        if (strcmp(name, GPROF_FORWARDER_SETTINGS) == 0) {
            const Elf64_Shdr *home = elf64_getshdr(elf_getscn(copy->elf, symbol->st_shndx));
            settings = (void *)(copy->bytes + home->sh_offset + (symbol->st_value - home->sh_addr));
        } else if (strncmp(name, "cl", 2) == 0 && symbol->st_value != 0 && !dlsym(vendor, name)) {
            *symbol = (Elf64_Sym){.st_name = symbol->st_name,
                                  .st_info = ELF64_ST_INFO(STB_WEAK, STT_NOTYPE)};
        }
    }
    return settings;
}

typedef struct vendor_library {
    void *handle;
    char path[PATH_MAX];
    gprof_image file;
    char soname[NAME_MAX + 1];
} vendor_library;

static gprof_status load_vendor(const char *name, vendor_library *vendor)
{
    /* A file in this folder is named as one would name it to any other program. */
    char local[PATH_MAX];
    snprintf(local, sizeof local, "./%s", name);
    vendor->handle =
        dlopen(!strchr(name, '/') && access(name, F_OK) == 0 ? local : name, RTLD_LAZY);
    /* Inside another `run`, the name may lead to that one's forwarder. */
    const gprof_forwarder_settings *outer =
        vendor->handle ? dlsym(vendor->handle, GPROF_FORWARDER_SETTINGS) : NULL;
    if (outer) {
        vendor->handle = dlopen(outer->vendor, RTLD_LAZY);
    }
    struct link_map *map = NULL;
    if (!vendor->handle || dlinfo(vendor->handle, RTLD_DI_LINKMAP, &map) != 0) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "%s", dlerror());
    }
    if (!dlsym(vendor->handle, "clGetPlatformIDs")) {
        return gprof_fail(GPROF_ERROR_ARGUMENT,
                          "%s has no clGetPlatformIDs. Name the library that the program opens; a "
                          "driver that is reached through a loader needs no such option",
                          name);
    }
    /* Links are not followed, so that $ORIGIN means to the library what it did without us. */
    char folder[PATH_MAX];
    if (dlinfo(vendor->handle, RTLD_DI_ORIGIN, folder) != 0 ||
        snprintf(vendor->path, PATH_MAX, "%s" GPROF_FORWARDER_MARK "%s", folder,
                 basename(map->l_name)) >= PATH_MAX) {
        return gprof_fail(GPROF_ERROR_IO, "cannot tell where %s is", name);
    }
    if (gprof_image_open(vendor->path, &vendor->file) != GPROF_OK) {
        return GPROF_ERROR_IO;
    }
    const char *soname = gprof_image_text(&vendor->file, DT_SONAME);
    gprof_text_copy(vendor->soname, sizeof vendor->soname,
                    soname ? soname : basename(vendor->path));
    return GPROF_OK;
}

static gprof_status edit(const gprof_image *copy, const vendor_library *vendor, const char *shims)
{
    gprof_forwarder_settings *settings = edit_symbols(copy, vendor->handle);
    char *soname = gprof_image_text(copy, DT_SONAME);
    char *needed = gprof_image_text(copy, DT_AUXILIARY);
    Elf64_Dyn *versions = gprof_image_entry(copy, DT_VERDEF);
    if (!settings || !soname || !needed || !versions) {
        return gprof_fail(GPROF_ERROR_IO, "%s/" TEMPLATE " is damaged: install gprof again", shims);
    }
    gprof_text_copy(settings->vendor, sizeof settings->vendor, vendor->path);
    snprintf(settings->gprof, sizeof settings->gprof, "%s/../libgprof.so.%d", shims,
             GPROF_VERSION_MAJOR);
    if (access(settings->gprof, R_OK) != 0) {
        return gprof_fail(GPROF_ERROR_IO, "%s is missing: install gprof again", settings->gprof);
    }
    /* With the vendor's soname, and loaded before it, the copy is found first under that name. */
    gprof_text_copy(soname, strlen(soname) + 1, vendor->soname);
    gprof_text_copy(needed, strlen(needed) + 1, vendor->path);
    gprof_image_entry(copy, DT_AUXILIARY)->d_tag = DT_NEEDED;
    /* The dynamic linker refuses a library that lacks a version which the program asks for, but
     * only warns of one that has none. It ignores the tag that takes the place. */
    if (!take_versions(copy, &vendor->file, needed + strlen(needed) + 1)) {
        versions->d_tag = DT_CHECKSUM;
    }
    return GPROF_OK;
}

static gprof_status write_folder(const char *folder, const gprof_image *copy,
                                 const vendor_library *vendor)
{
    const char *const names[] = {GPROF_FORWARDER_NAME ".1", basename(vendor->path),
                                 basename(vendor->soname)};
    const int home = open(folder, O_DIRECTORY | O_CLOEXEC);
    const int fd =
        openat(home, GPROF_FORWARDER_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0755);
    bool written = fd >= 0 && gprof_write_all(fd, copy->bytes, copy->size) && close(fd) == 0;
    for (size_t i = 0; written && i < GPROF_COUNT(names); i++) {
        written = symlinkat(GPROF_FORWARDER_NAME, home, names[i]) == 0 || errno == EEXIST;
    }
    if (!written) {
        return gprof_fail(GPROF_ERROR_IO, "cannot write in %s: %m; set TMPDIR", folder);
    }
    /* Better to fail here than in the program, as on a disk that is mounted noexec. */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" GPROF_FORWARDER_NAME, folder);
    return dlopen(path, RTLD_LAZY) ? GPROF_OK
                                   : gprof_fail(GPROF_ERROR_IO, "%s; set TMPDIR", dlerror());
}

gprof_status gprof_tailor_forwarder(const char *name, const char *shims, const char *folder,
                                    char path[PATH_MAX])
{
    char template[PATH_MAX];
    snprintf(template, sizeof template, "%s/" TEMPLATE, shims);
    vendor_library vendor = {0};
    gprof_image copy = {0};
    gprof_status status = load_vendor(name, &vendor);
    gprof_text_copy(path, PATH_MAX, vendor.path);
    status = status != GPROF_OK ? status : gprof_image_open(template, &copy);
    status = status != GPROF_OK ? status : edit(&copy, &vendor, shims);
    return status != GPROF_OK ? status : write_folder(folder, &copy, &vendor);
}
