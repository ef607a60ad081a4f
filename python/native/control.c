/* Config, switches and the life of a recording. What may wait lets go of the GIL, since a driver or
 * a sink may need another Python thread to go on. */
#include "library.h"

#include "core/base/environment.h"
#include "core/record/launcher.h"

#define WITHOUT_GIL(call)                                 \
    __extension__({                                       \
        PyThreadState *const saved = PyEval_SaveThread(); \
        const gprof_status outcome = library->call;       \
        PyEval_RestoreThread(saved);                      \
        gprof_py_result(library, outcome);                \
    })

#define FUNCTION(name) \
    static PyObject *py_##name(PyObject *Py_UNUSED(module), __attribute__((unused)) PyObject *given)

FUNCTION(configure_json)
{
    GPROF_PY_LIBRARY();
    const char *text = PyBytes_AsString(given);
    return text ? WITHOUT_GIL(configure_json(text)) : NULL;
}

FUNCTION(configure_file)
{
    GPROF_PY_LIBRARY();
    const char *path = NULL;
    return PyArg_Parse(given, "y", &path) ? WITHOUT_GIL(configure_file(path)) : NULL;
}

FUNCTION(flush)
{
    GPROF_PY_LIBRARY();
    return WITHOUT_GIL(flush());
}

FUNCTION(shutdown)
{
    GPROF_PY_LIBRARY();
    gprof_py_empty_torch_pools();
    return WITHOUT_GIL(shutdown());
}

/* Under `gprofctl run`, a driver may have started gprof in a process whose Python has not used it.
 * No other process searches, since that takes a lock which a fork can leave held. */
FUNCTION(finish_before_exit)
{
    const gprof_instance *found = !gprof_py_bound.functions && gprof_getenv(GPROF_TRACE_LIST)
                                      ? gprof_find_instance()
                                      : gprof_py_bound.instance;
    if (found && found->running && found->size >= sizeof *found) {
        gprof_py_empty_torch_pools();
        PyThreadState *const saved = PyEval_SaveThread();
        found->functions->finish_before_exit();
        PyEval_RestoreThread(saved);
    }
    Py_RETURN_NONE;
}

FUNCTION(output_path)
{
    GPROF_PY_LIBRARY();
    char path[PATH_MAX];
    const gprof_status status = library->output_path(path, sizeof path);
    if (status == GPROF_ERROR_STATE) {
        Py_RETURN_NONE;
    }
    return status == GPROF_OK ? PyUnicode_DecodeFSDefault(path) : gprof_py_result(library, status);
}

FUNCTION(version)
{
    GPROF_PY_LIBRARY();
    return PyUnicode_FromString(library->version());
}

FUNCTION(active)
{
    GPROF_PY_LIBRARY();
    return PyBool_FromLong(gprof_py_is_active(library));
}

FUNCTION(is_running)
{
    GPROF_PY_LIBRARY();
    return PyBool_FromLong(gprof_py_bound.instance->running);
}

FUNCTION(is_set)
{
    GPROF_PY_LIBRARY();
    const char *key = NULL;
    if (!PyArg_Parse(given, "s", &key)) {
        return NULL;
    }
    PyThreadState *const saved = PyEval_SaveThread();
    const bool is_set = library->config_is_set(key);
    PyEval_RestoreThread(saved);
    return PyBool_FromLong(is_set);
}

FUNCTION(profiling_flags)
{
    GPROF_PY_LIBRARY();
    return PyLong_FromUnsignedLongLong(library->profiling_flags());
}

FUNCTION(dump_flags)
{
    GPROF_PY_LIBRARY();
    return PyLong_FromUnsignedLongLong(library->dump_flags());
}

FUNCTION(set_paused)
{
    GPROF_PY_LIBRARY();
    PyThreadState *const saved = PyEval_SaveThread();
    (given == Py_True ? library->pause : library->resume)();
    PyEval_RestoreThread(saved);
    Py_RETURN_NONE;
}

FUNCTION(trigger)
{
    GPROF_PY_LIBRARY();
    PyObject *reason = NULL;
    if (!gprof_py_text(given, &reason)) {
        return NULL;
    }
    library->trigger(gprof_py_chars(reason));
    Py_XDECREF(reason);
    Py_RETURN_NONE;
}

FUNCTION(note)
{
    GPROF_PY_LIBRARY();
    const char *code = NULL;
    const char *text = NULL;
    if (!PyArg_ParseTuple(given, "ss", &code, &text)) {
        return NULL;
    }
    library->note_info(code, "%s", text);
    Py_RETURN_NONE;
}

#define ROW(name, flags, doc)        \
    {                                \
#name, py_##name, flags, doc \
    }

int gprof_py_add_control(PyObject *module)
{
    static PyMethodDef functions[] = {
        ROW(configure_json, METH_O, NULL),
        ROW(configure_file, METH_O, NULL),
        ROW(flush, METH_NOARGS,
            "flush()\n--\n\nWrites out what was recorded. It does not wait for the device."),
        ROW(shutdown, METH_NOARGS, NULL),
        ROW(finish_before_exit, METH_NOARGS, NULL),
        ROW(output_path, METH_NOARGS,
            "output_path()\n--\n\nThe path of the current or the last trace, or None."),
        ROW(version, METH_NOARGS, "version()\n--\n\nThe version of the library that is in use."),
        ROW(active, METH_NOARGS, "active()\n--\n\nWhether any switch is in force."),
        ROW(is_running, METH_NOARGS, NULL),
        ROW(is_set, METH_O, NULL),
        ROW(profiling_flags, METH_NOARGS, NULL),
        ROW(dump_flags, METH_NOARGS, NULL),
        ROW(set_paused, METH_O, NULL),
        ROW(trigger, METH_O, NULL),
        ROW(note, METH_VARARGS, NULL),
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
