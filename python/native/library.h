/* The copy of libgprof that Python calls. It is chosen at the first use, not at the import, so that
 * a host's own copy is taken if one is loaded by then. The GIL guards everything in this folder. */
#ifndef GPROF_PYTHON_LIBRARY_H
#define GPROF_PYTHON_LIBRARY_H

#include <Python.h>

#include "core/base/instance.h"
#include "functions.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

typedef struct gprof_py_binding {
    gprof_instance *instance;
    const gprof_functions *functions;
    uint32_t others_started; /* the instance's, when it was chosen */
} gprof_py_binding;

extern GPROF_HIDDEN gprof_py_binding gprof_py_bound;

const gprof_functions *gprof_py_bind(void);

/* NULL, with an exception, if no copy can be used. */
GPROF_INLINE const gprof_functions *gprof_py_library(void)
{
    const gprof_py_binding *bound = &gprof_py_bound;
    return GPROF_LIKELY(GPROF_LOAD(bound->instance->others_started) == bound->others_started)
               ? bound->functions
               : gprof_py_bind();
}

/* Declares `library`, or returns from a function that Python has called. */
#define GPROF_PY_LIBRARY()                                     \
    const gprof_functions *const library = gprof_py_library(); \
    if (GPROF_UNLIKELY(!library)) {                            \
        return NULL;                                           \
    }

GPROF_INLINE bool gprof_py_is_active(const gprof_functions *library)
{
    return __atomic_load_n(library->active, __ATOMIC_RELAXED) != 0;
}

/* Calls a function of one of the package's Python modules. It takes `arguments` over. */
PyObject *gprof_py_call(const char *module, const char *function, PyObject *arguments);

/* None for GPROF_OK, and after a warning for GPROF_PARTIAL; else NULL, with the exception. */
PyObject *gprof_py_result(const gprof_functions *library, gprof_status status);

/* A converter for "O&": a str as new bytes that C can hold, or NULL for None. */
int gprof_py_text(PyObject *given, void *bytes);

GPROF_INLINE const char *gprof_py_chars(PyObject *bytes)
{
    return bytes ? PyBytes_AsString(bytes) : NULL;
}

/* A converter for "O&" to a uint64_t. Unlike "K", it refuses what does not fit. */
int gprof_py_count(PyObject *given, void *count);

/* A function that takes keywords or a vector, for a table of methods. */
#define GPROF_PY_METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* For the end of a trace: the tensors that a Python program still holds then are no leaks. */
void gprof_py_empty_torch_pools(void);

/* Each file's part of the module. They return -1 after a failure. */
int gprof_py_add_control(PyObject *module);
int gprof_py_add_scopes(PyObject *module);
int gprof_py_add_meters(PyObject *module);
int gprof_py_add_tensors(PyObject *module);
int gprof_py_add_torch_allocator(PyObject *module);
int gprof_py_add_torch_backward(PyObject *module);

#endif
