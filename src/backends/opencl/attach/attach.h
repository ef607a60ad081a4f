/* The routes by which the hooks get in. All but a host's own table end the same way: with entries
 * swapped in the table that a platform's objects point at. */
#ifndef GPROF_OPENCL_ATTACH_ATTACH_H
#define GPROF_OPENCL_ATTACH_ATTACH_H

#include "backends/opencl/attach/driver.h"
#include "backends/opencl/attach/loader.h"

typedef GPROF_CL_TYPE(clGetPlatformIDs) gprof_cl_list_platforms;
typedef GPROF_CL_TYPE(clGetPlatformInfo) gprof_cl_ask_platform;

#define GPROF_CL_PLATFORM_LIMIT 64

/* Loads the loader with this name or path, if there is one, and attaches to its platforms. */
void gprof_cl_attach_inside(const char *library);

/* Attaches to the platforms of a loader, and proves each with a probe. */
void gprof_cl_attach_loader(gprof_cl_list_platforms list, gprof_cl_ask_platform ask);

/* Attaches to the vendors that a loader, which cannot be called yet, is about to load. */
void gprof_cl_attach_vendors(const gprof_cl_loader *loader);

/* The same for one that was left dormant. It is a gprof_cl_waker. */
void gprof_cl_attach_woken(const char *library, const void *inside_loader);

/* Both load a vendor's library. The first gives an extension function of it, or NULL. The second
 * starts it, and counts its platforms that do not use cl_khr_icd 2.0. */
void *gprof_cl_vendors_function(const char *library, const char *name);
size_t gprof_cl_count_plain_platforms(const char *library);

/* Attaches to the tables that a loader has since made for cl_khr_icd 2.0 platforms that we know. */
void gprof_cl_attach_new_tables(void);

/* Says so in the trace if a loader has since gone past a table that we hooked. Calls no driver. */
void gprof_cl_check_attached(void);

/* What the host gets for a function that a loader found by its vendor's suffix. */
void *gprof_cl_wrap_function(const char *name, void *function);

/* Whether a query of the platform, made through `ask`, reaches the hooks. */
bool gprof_cl_probe(gprof_cl_ask_platform ask, cl_platform_id platform);

/* Fills in what a draft needs to know of its platform, and keeps its library loaded. Returns the
 * platform's OpenCL version, as 12 for 1.2. */
unsigned gprof_cl_study_platform(gprof_cl_driver *draft, gprof_cl_ask_platform ask);

#endif
