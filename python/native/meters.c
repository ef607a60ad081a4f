/* Counters and pools, by handles that gprof/_meters.py keeps. */
#include "library.h"

/* A handle belongs to the copy of the library that made it. This tells one copy from another. */
static PyObject *py_copy(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    GPROF_PY_LIBRARY();
    return PyLong_FromVoidPtr((void *)library);
}

static PyObject *py_counter_register(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    GPROF_PY_LIBRARY();
    gprof_counter_info info = {.size = sizeof info};
    gprof_counter *counter = NULL;
    if (!PyArg_ParseTuple(arguments, "sszzO&O&", &info.category, &info.name, &info.description,
                          &info.unit, gprof_py_count, &info.kind, gprof_py_count,
                          &info.stream_scale)) {
        return NULL;
    }
    const gprof_status status = library->counter_register(&info, &counter);
    return status == GPROF_OK ? PyLong_FromVoidPtr(counter) : gprof_py_result(library, status);
}

static PyObject *py_counter_change(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    GPROF_PY_LIBRARY();
    uint64_t counter = 0;
    long long value = 0;
    int adds = 0;
    if (!PyArg_ParseTuple(arguments, "O&Lp", gprof_py_count, &counter, &value, &adds)) {
        return NULL;
    }
    (adds ? library->counter_add : library->counter_set)((gprof_counter *)counter, value);
    Py_RETURN_NONE;
}

static PyObject *py_counter_value(PyObject *Py_UNUSED(module), PyObject *counter)
{
    GPROF_PY_LIBRARY();
    return PyLong_FromLongLong(library->counter_value(PyLong_AsVoidPtr(counter)));
}

static PyObject *py_pool_create(PyObject *Py_UNUSED(module), PyObject *given)
{
    GPROF_PY_LIBRARY();
    PyObject *name = NULL;
    if (!gprof_py_text(given, &name)) {
        return NULL;
    }
    const gprof_pool pool = library->pool_create(gprof_py_chars(name));
    Py_XDECREF(name);
    return PyLong_FromUnsignedLongLong(pool);
}

/* In the order of their names in gprof/_meters.py. */
enum {
    RESERVE,
    RELEASE,
    ALLOC,
    FREE,
    RESET
};

static PyObject *py_pool_event(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    GPROF_PY_LIBRARY();
    int event = 0;
    gprof_pool pool = 0;
    uint64_t address = 0;
    uint64_t offset = 0;
    uint64_t bytes = 0;
    PyObject *name = NULL;
    if (!PyArg_ParseTuple(arguments, "iO&|O&O&O&O&", &event, gprof_py_count, &pool, gprof_py_count,
                          &address, gprof_py_count, &offset, gprof_py_count, &bytes, gprof_py_text,
                          &name)) {
        return NULL;
    }
    const void *block = (const void *)address;
    if (event == RESERVE) {
        library->pool_reserve(pool, block, bytes);
    } else if (event == RELEASE) {
        library->pool_release(pool, block);
    } else if (event == ALLOC) {
        library->pool_alloc(pool, block, offset, bytes, gprof_py_chars(name));
    } else if (event == FREE) {
        library->pool_free(pool, block, offset);
    } else if (event == RESET) {
        library->pool_reset(pool);
    }
    Py_XDECREF(name);
    Py_RETURN_NONE;
}

int gprof_py_add_meters(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"copy", py_copy, METH_NOARGS, NULL},
        {"counter_register", py_counter_register, METH_VARARGS, NULL},
        {"counter_change", py_counter_change, METH_VARARGS, NULL},
        {"counter_value", py_counter_value, METH_O, NULL},
        {"pool_create", py_pool_create, METH_O, NULL},
        {"pool_event", py_pool_event, METH_VARARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
