/* A shared library's file in memory, and the parts of it that the dynamic linker reads. Changes to
 * it do not reach the file. */
#ifndef GPROF_CLI_OPENCL_IMAGE_H
#define GPROF_CLI_OPENCL_IMAGE_H

#include <gprof/base.h>
#include <libelf.h>
#include <stdbool.h>

typedef struct gprof_image {
    Elf *elf; /* for elf_end() */
    char *bytes;
    size_t size;
} gprof_image;

/* Errors: IO. */
gprof_status gprof_image_open(const char *path, gprof_image *file);

typedef struct gprof_image_section {
    void *start;
    size_t count;
    char *strings; /* that its entries name */
} gprof_image_section;

/* The first section of this type; all zero if there is none. */
gprof_image_section gprof_image_section_of(const gprof_image *file, Elf64_Word type);

/* The first entry of the dynamic section with this tag, and the text that it names; or NULL. */
Elf64_Dyn *gprof_image_entry(const gprof_image *file, Elf64_Sxword tag);
char *gprof_image_text(const gprof_image *file, Elf64_Sxword tag);

bool gprof_image_defines(const gprof_image *file, const char *name);

#endif
