#include "library.h"

#include "core/base/environment.h"
#include "core/record/launcher.h"

#include <dlfcn.h>

/* Its count differs from the binding's, so the first use takes the slow way. */
static gprof_instance nobody = {.others_started = 1};

gprof_py_binding gprof_py_bound = {.instance = &nobody};

PyObject *gprof_py_call(const char *module, const char *function, PyObject *arguments)
{
    PyObject *imported = arguments ? PyImport_ImportModule(module) : NULL;
    PyObject *found = imported ? PyObject_GetAttrString(imported, function) : NULL;
    PyObject *result = found ? PyObject_CallObject(found, arguments) : NULL;
    Py_XDECREF(found);
    Py_XDECREF(imported);
    Py_XDECREF(arguments);
    return result;
}

static PyObject *complain(gprof_status status, const char *message)
{
    return gprof_py_call("gprof._errors", "complain", Py_BuildValue("iy", status, message));
}

PyObject *gprof_py_result(const gprof_functions *library, gprof_status status)
{
    return status == GPROF_OK ? Py_NewRef(Py_None) : complain(status, library->last_error());
}

static gprof_instance *load_packaged(void)
{
    Dl_info self;
    char path[PATH_MAX] = "";
    if (dladdr(&nobody, &self)) {
        snprintf(path, sizeof path, "%.*slib/libgprof.so.%d",
                 (int)(basename(self.dli_fname) - self.dli_fname), self.dli_fname,
                 GPROF_VERSION_MAJOR);
    }
    return dlopen(path, RTLD_NOW | RTLD_LOCAL) ? gprof_find_instance() : NULL;
}

static bool is_set(const char *variable)
{
    const char *value = gprof_getenv(variable);
    return value && *value;
}

/* Waiting for a driver to start gprof would lose the ranges that open before its first call. A bad
 * variable is the operator's mistake, and must not stop the program. */
static bool start_if_the_operator_asks(gprof_instance *instance)
{
    gprof_status status = GPROF_OK;
    if (is_set(GPROF_TRACE_LIST)) {
        status = instance->start_from_driver();
    } else if (is_set("GPROF_PROFILING") || is_set("GPROF_DUMP") || is_set("GPROF_CONFIG") ||
               is_set("GPROF_CONFIG_JSON")) {
        status = instance->running ? GPROF_OK : instance->functions->configure_json("{}");
    } else {
        return false;
    }
    if (status < GPROF_OK) {
        PySys_FormatStderr("gprof: cannot start: %s\n", instance->functions->last_error());
    }
    return status >= GPROF_OK;
}

const gprof_functions *gprof_py_bind(void)
{
    gprof_py_binding *bound = &gprof_py_bound;
    const bool is_first = bound->instance == &nobody;
    const uint32_t others_started = bound->instance->others_started;
    gprof_instance *found = gprof_find_instance();
    if (!found && !(found = load_packaged())) {
        const char *why = dlerror();
        Py_XDECREF(complain(GPROF_ERROR_IO, why ? why : "libgprof could not be loaded"));
        return NULL;
    }
    const bool is_usable =
        found->size >= sizeof *found && found->functions->size >= sizeof *found->functions;
    if (!is_first && (!is_usable || !found->running)) {
        bound->others_started = others_started;
        return bound->functions;
    }
    if (!is_usable) {
        Py_XDECREF(complain(GPROF_ERROR_CONFLICT,
                            "this process holds a libgprof that is older than the Python package"));
        return NULL;
    }
    *bound = (gprof_py_binding){found, found->functions, found->others_started};
    if (is_first && start_if_the_operator_asks(found)) {
        PyObject *result = gprof_py_call("gprof.adapters", "load", PyTuple_New(0));
        Py_XDECREF(result);
        return result ? bound->functions : NULL;
    }
    return bound->functions;
}

int gprof_py_text(PyObject *given, void *bytes)
{
    PyObject **out = bytes;
    if (!given) { /* a later argument was refused */
        Py_CLEAR(*out);
        return 1;
    }
    if (given == Py_None) {
        *out = NULL;
        return 1;
    }
    if (!PyUnicode_Check(given)) {
        PyErr_Format(PyExc_TypeError, "a name or detail must be a str, not %R", Py_TYPE(given));
        return 0;
    }
    *out = PyUnicode_AsEncodedString(given, "utf-8", "backslashreplace");
    if (*out && strlen(PyBytes_AsString(*out)) != (size_t)PyBytes_Size(*out)) {
        PyObject *cut_short = *out;
        *out = PyObject_CallMethod(cut_short, "replace", "cy", '\0', "\\x00");
        Py_DECREF(cut_short);
    }
    return *out ? Py_CLEANUP_SUPPORTED : 0;
}

int gprof_py_count(PyObject *given, void *count)
{
    /* FLOPs are often written as 2e9. */
    PyObject *whole = PyFloat_Check(given) ? PyNumber_Long(given) : PyNumber_Index(given);
    const uint64_t value = whole ? PyLong_AsUnsignedLongLong(whole) : UINT64_MAX;
    Py_XDECREF(whole);
    if (value == UINT64_MAX && PyErr_Occurred()) {
        if (PyErr_ExceptionMatches(PyExc_OverflowError)) {
            PyErr_Clear();
            PyErr_Format(PyExc_ValueError, "%R is not between 0 and 2**64 - 1", given);
        }
        return 0;
    }
    *(uint64_t *)count = value;
    return 1;
}
