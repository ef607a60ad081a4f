/* The routes by which the hooks get in. All but a host's own table end the same way: with entries
 * swapped in the table that a platform's objects point at. */
#ifndef GPROF_OPENCL_ATTACH_H
#define GPROF_OPENCL_ATTACH_H

#include "backends/opencl/driver.h"

typedef GPROF_CL_TYPE(clGetPlatformIDs) gprof_cl_list_platforms;
typedef GPROF_CL_TYPE(clGetPlatformInfo) gprof_cl_ask_platform;

#define GPROF_CL_PLATFORM_LIMIT 64

/* Loads the loader with this name or path, if there is one, and attaches to its platforms. */
void gprof_cl_attach_inside(const char *library);

/* Attaches to the platforms of a loader, and proves each with a probe. */
void gprof_cl_attach_loader(gprof_cl_list_platforms list, gprof_cl_ask_platform ask);

/* Attaches to the vendors that a loader, which cannot be called yet, is about to load. */
void gprof_cl_attach_vendors(void);

/* Says so in the trace if a loader has since gone past a table that we hooked. Calls no driver. */
void gprof_cl_check_attached(void);

/* Whether a query of the platform, made through `ask`, reaches the hooks. */
bool gprof_cl_probe(gprof_cl_ask_platform ask, cl_platform_id platform);

/* Fills in what a draft needs to know of its platform, and keeps its library loaded. Returns the
 * platform's OpenCL version, as 12 for 1.2. */
unsigned gprof_cl_study_platform(gprof_cl_driver *draft, gprof_cl_ask_platform ask);

/* Calls `visit` with each vendor library's name, found as the Khronos loader finds them, and with
 * the file that named it or NULL. */
void gprof_cl_each_vendor(void (*visit)(const char *library, const char *file, void *context),
                          void *context);

/* The CUDA toolkit's loader cuts OCL_ICD_FILENAMES at its colons, in the environment itself. So
 * `run`, which puts our ICD first there, keeps a copy in this variable. */
#define GPROF_CL_WHOLE_LIST "GPROF_ICD_FILENAMES"

/* Undoes such a cut, which would hide the real vendors from us and from the host's children. */
void gprof_cl_mend_vendor_list(void);

#endif
