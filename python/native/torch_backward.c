/* The two loops of the PyTorch adapter that run for each node of a backward pass. They are here
 * only for their speed: gprof/adapters/torch/_backward.py tells what they are for. */
#include "stack.h"

#include <stdlib.h>

typedef struct numbered {
    uint64_t number;
    PyObject *node;
} numbered;

static struct {
    PyObject *next_functions;
    PyObject *sequence_nr;
    PyObject *variable;
    PyObject *get_device;
} names;

static bool add_device(PyObject *devices, PyObject *leaf)
{
    PyObject *tensor = PyObject_GetAttr(leaf, names.variable);
    PyObject *device = tensor ? PyObject_CallMethodObjArgs(tensor, names.get_device, NULL) : NULL;
    const bool is_added = device && PySet_Add(devices, device) == 0;
    Py_XDECREF(device);
    Py_XDECREF(tensor);
    return is_added;
}

/* Appends to `nodes` all that they lead to, but for the leaves. */
static bool walk(PyObject *nodes, PyObject *leaf_type, PyObject *devices)
{
    PyObject *seen = PySet_New(nodes);
    bool is_fine = seen != NULL;
    for (Py_ssize_t i = 0; is_fine && i < PyList_Size(nodes); i++) {
        PyObject *edges = PyObject_GetAttr(PyList_GetItem(nodes, i), names.next_functions);
        const Py_ssize_t count = edges ? PyTuple_Size(edges) : -1;
        is_fine = count >= 0;
        for (Py_ssize_t edge = 0; is_fine && edge < count; edge++) {
            PyObject *later = PyTuple_GetItem(PyTuple_GetItem(edges, edge), 0);
            const Py_ssize_t known = PySet_Size(seen);
            if (later && (PyObject *)Py_TYPE(later) == leaf_type) {
                is_fine = add_device(devices, later);
            } else if (later != Py_None) {
                is_fine = later && PySet_Add(seen, later) == 0 &&
                          (PySet_Size(seen) == known || PyList_Append(nodes, later) == 0);
            }
        }
        Py_XDECREF(edges);
    }
    Py_XDECREF(seen);
    return is_fine;
}

static int latest_first(const void *one, const void *other)
{
    const uint64_t a = ((const numbered *)one)->number;
    const uint64_t b = ((const numbered *)other)->number;
    return (a < b) - (a > b);
}

static uint64_t number_at(PyObject *numbers, Py_ssize_t place)
{
    return PyLong_AsUnsignedLongLong(PyList_GetItem(numbers, place));
}

/* The last place up to `last` whose number is at most this one. The first number is 0. */
static Py_ssize_t place_of(PyObject *numbers, Py_ssize_t last, uint64_t number)
{
    Py_ssize_t first = 0;
    while (first < last) {
        const Py_ssize_t middle = last - (last - first) / 2;
        if (number_at(numbers, middle) <= number) {
            first = middle;
        } else {
            last = middle - 1;
        }
    }
    return first;
}

static PyObject *choose(const numbered *all, size_t count, PyObject *numbers, bool takes_all)
{
    PyObject *chosen = PyList_New(0);
    Py_ssize_t place = PyList_Size(numbers) - 1;
    uint64_t start = 0;
    for (size_t i = 0; chosen && i < count; i++) {
        if (i == 0 || all[i].number < start || takes_all) {
            place = place_of(numbers, place, all[i].number);
            start = number_at(numbers, place);
            PyObject *pair = Py_BuildValue("On", all[i].node, place);
            if (!pair || PyList_Append(chosen, pair) < 0) {
                Py_CLEAR(chosen);
            }
            Py_XDECREF(pair);
        }
    }
    return chosen;
}

static PyObject *py_nodes_to_hook(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *nodes = NULL;
    PyObject *leaf_type = NULL;
    PyObject *devices = NULL;
    PyObject *numbers = NULL;
    int takes_all = 0;
    if (!PyArg_ParseTuple(arguments, "O!OO!O!p", &PyList_Type, &nodes, &leaf_type, &PySet_Type,
                          &devices, &PyList_Type, &numbers, &takes_all) ||
        !walk(nodes, leaf_type, devices)) {
        return NULL;
    }
    const size_t count = (size_t)PyList_Size(nodes);
    numbered *all = PyMem_Calloc(count + 1, sizeof *all);
    if (!all) {
        return PyErr_NoMemory();
    }
    bool is_fine = true;
    for (size_t i = 0; is_fine && i < count; i++) {
        all[i].node = PyList_GetItem(nodes, (Py_ssize_t)i);
        PyObject *number = PyObject_CallMethodObjArgs(all[i].node, names.sequence_nr, NULL);
        is_fine = number && gprof_py_count(number, &all[i].number);
        Py_XDECREF(number);
    }
    qsort(all, count, sizeof *all, latest_first);
    PyObject *chosen =
        is_fine ? choose(all, count, numbers, takes_all || PySet_Size(devices) > 1) : NULL;
    PyMem_Free(all);
    return chosen;
}

/* A call is (a tuple that begins with its scope, the call that it is in, its depth). */
static PyObject *scope_of(PyObject *call)
{
    return PyTuple_GetItem(PyTuple_GetItem(call, 0), 0);
}

static long depth_of(PyObject *call)
{
    return PyLong_AsLong(PyTuple_GetItem(call, 2));
}

static bool move(const gprof_functions *library, PyObject *now, PyObject *target)
{
    while (now != target && depth_of(now) >= depth_of(target)) {
        if (!gprof_py_scope_end(library, scope_of(now))) {
            return false;
        }
        now = PyTuple_GetItem(now, 1);
    }
    if (now == target) {
        return true;
    }
    const bool has_moved = move(library, now, PyTuple_GetItem(target, 1));
    if (has_moved) {
        gprof_py_scope_begin(library, scope_of(target));
    }
    return has_moved;
}

static PyObject *py_move_to_call(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                 Py_ssize_t count)
{
    GPROF_PY_LIBRARY();
    if (count < 3 || !PyDict_Check(arguments[0])) {
        return PyErr_Format(PyExc_TypeError, "move_to_call() takes calls, join and target");
    }
    PyObject *calls = arguments[0];
    PyObject *target = arguments[2];
    PyObject *thread = PyLong_FromUnsignedLong(PyThread_get_thread_ident());
    if (!thread) {
        return NULL;
    }
    PyObject *now = PyDict_GetItem(calls, thread);
    now = now ? Py_NewRef(now) : PyObject_CallNoArgs(arguments[1]);
    const bool is_fine = now && (now == Py_None || (PyDict_SetItem(calls, thread, target) == 0 &&
                                                    move(library, now, target)));
    Py_XDECREF(now);
    Py_DECREF(thread);
    return is_fine ? Py_NewRef(Py_None) : NULL;
}

int gprof_py_add_torch_backward(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"nodes_to_hook", py_nodes_to_hook, METH_VARARGS, NULL},
        {"move_to_call", GPROF_PY_METHOD(py_move_to_call), METH_FASTCALL, NULL},
        {0},
    };
    const bool has_names = (names.next_functions = PyUnicode_InternFromString("next_functions")) &&
                           (names.sequence_nr = PyUnicode_InternFromString("_sequence_nr")) &&
                           (names.variable = PyUnicode_InternFromString("variable")) &&
                           (names.get_device = PyUnicode_InternFromString("get_device"));
    return has_names ? PyModule_AddFunctions(module, functions) : -1;
}
