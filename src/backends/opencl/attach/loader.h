/* What an ICD loader can do, and which vendors it will load. Asking a loader would start its
 * drivers, so all of this is read from the texts in its loaded image. The small libraries compile
 * loader.c in, so it needs nothing else of the library. */
#ifndef GPROF_OPENCL_ATTACH_LOADER_H
#define GPROF_OPENCL_ATTACH_LOADER_H

#include "core/base/common.h"

#define GPROF_CL_LAYERS "OPENCL_LAYERS"
#define GPROF_CL_FILENAMES "OCL_ICD_FILENAMES"
#define GPROF_CL_VENDORS "OCL_ICD_VENDORS"

#define GPROF_CL_LAYER_FILE "libgprof_opencl_layer.so"
#define GPROF_CL_ICD_FILE "libgprof_opencl_icd.so"

/* All false for a library that is no loader. */
typedef struct gprof_cl_loader {
    bool reads_layers;
    bool reads_filenames;
    bool reads_vendors;
    bool is_ocl_icd;     /* and not the Khronos loader, or one made from it */
    bool has_opencl_3_1; /* its tables have that version's entry */
    const char *folder;  /* of its .icd files, when no variable names another */
} gprof_cl_loader;

/* Studies the library that holds this address. The result lasts as long as the library. */
gprof_cl_loader gprof_cl_loader_at(const void *address);

/* Keeps the library that holds this address loaded for good. */
void gprof_cl_pin_library(const void *address);

/* Whether OCL_ICD_VENDORS is the path of an .icd file, which only ocl-icd takes. */
bool gprof_cl_chooses_by_path(void);

/* `file` is the .icd file that named the library, or NULL. */
typedef void (*gprof_cl_vendor_visitor)(const char *library, const char *file, void *context);

/* The vendors in OCL_ICD_FILENAMES, if this loader reads that. Our own ICD is left out. */
void gprof_cl_each_listed_vendor(const gprof_cl_loader *loader, gprof_cl_vendor_visitor visit,
                                 void *context);

/* The vendors that OCL_ICD_VENDORS chooses, or else those in the loader's own folder. */
void gprof_cl_each_chosen_vendor(const gprof_cl_loader *loader, gprof_cl_vendor_visitor visit,
                                 void *context);

/* Both, in the loader's order. */
void gprof_cl_each_vendor(const gprof_cl_loader *loader, gprof_cl_vendor_visitor visit,
                          void *context);

/* The protection of the page at this address, or 0 if it is not mapped. */
int gprof_cl_protection_at(uintptr_t address);

#endif
