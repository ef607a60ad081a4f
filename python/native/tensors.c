/* Tensors for the dumps, and the two things about an array that Python cannot see for itself: the
 * address of a buffer, and the contents of a DLPack capsule. */
#include "library.h"

/* What both kinds of DLPack capsule hold. */
typedef struct dlpack_tensor {
    void *data;
    int32_t device_type;
    int32_t device_id;
    int32_t rank;
    uint8_t code;
    uint8_t bits;
    uint16_t lanes;
    const int64_t *shape;
    const int64_t *strides; /* in elements; NULL if it is packed */
    uint64_t byte_offset;
} dlpack_tensor;

typedef struct dlpack_versioned {
    uint32_t major;
    uint32_t minor;
    void *manager;
    void *deleter;
    uint64_t flags;
    dlpack_tensor tensor;
} dlpack_versioned;

static PyObject *tuple_of(const int64_t *numbers, int32_t count)
{
    PyObject *tuple = PyTuple_New(numbers ? count : 0);
    for (int32_t i = 0; tuple && numbers && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        if (!number || PyTuple_SetItem(tuple, i, number) < 0) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

static PyObject *py_open_dlpack(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const dlpack_tensor *tensor = NULL;
    if (PyCapsule_IsValid(capsule, "dltensor_versioned")) {
        const dlpack_versioned *managed = PyCapsule_GetPointer(capsule, "dltensor_versioned");
        if (managed->major != 1) {
            return PyErr_Format(PyExc_ValueError, "DLPack %u is not known", managed->major);
        }
        tensor = &managed->tensor;
    } else if (!(tensor = PyCapsule_GetPointer(capsule, "dltensor"))) {
        return NULL;
    }
    return Py_BuildValue("NKi(iii)NN", PyLong_FromVoidPtr(tensor->data),
                         (unsigned long long)tensor->byte_offset, tensor->device_type, tensor->code,
                         tensor->bits, tensor->lanes, tuple_of(tensor->shape, tensor->rank),
                         tuple_of(tensor->strides, tensor->rank));
}

static PyObject *py_buffer_address(PyObject *Py_UNUSED(module), PyObject *view)
{
    Py_buffer buffer;
    if (PyObject_GetBuffer(view, &buffer, PyBUF_STRIDED_RO) < 0) {
        return NULL;
    }
    PyObject *address = PyLong_FromVoidPtr(buffer.buf);
    PyBuffer_Release(&buffer);
    return address;
}

static bool copy_axes(PyObject *tuple, uint64_t axes[GPROF_TENSOR_RANK_MAX])
{
    if (PyTuple_Size(tuple) > GPROF_TENSOR_RANK_MAX) {
        PyErr_Format(PyExc_ValueError, "a tensor may have %d dimensions, not %zd",
                     GPROF_TENSOR_RANK_MAX, PyTuple_Size(tuple));
        return false;
    }
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) {
        if (!gprof_py_count(PyTuple_GetItem(tuple, i), &axes[i])) {
            return false;
        }
    }
    return true;
}

/* The name stays the tuple's. */
static bool describe(PyObject *tuple, gprof_tensor *tensor)
{
    uint64_t handle = 0;
    PyObject *shape = NULL;
    PyObject *strides = NULL;
    *tensor = (gprof_tensor){.size = sizeof *tensor};
    if (!PyArg_ParseTuple(tuple, "zO&O&O&IIO!O!", &tensor->name, gprof_py_count, &handle,
                          gprof_py_count, &tensor->offset, gprof_py_count, &tensor->bytes,
                          &tensor->dtype, &tensor->role, &PyTuple_Type, &shape, &PyTuple_Type,
                          &strides)) {
        return false;
    }
    tensor->handle = (const void *)handle;
    tensor->rank = (uint64_t)PyTuple_Size(shape);
    return copy_axes(shape, tensor->shape) && copy_axes(strides, tensor->strides);
}

static PyObject *py_tensor_view(PyObject *Py_UNUSED(module), PyObject *tuple)
{
    GPROF_PY_LIBRARY();
    gprof_tensor tensor;
    return describe(tuple, &tensor) ? gprof_py_result(library, library->tensor_view(&tensor))
                                    : NULL;
}

static PyObject *py_host_tensors(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    GPROF_PY_LIBRARY();
    PyObject *name = NULL;
    PyObject *all = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O!", gprof_py_text, &name, &PyTuple_Type, &all)) {
        return NULL;
    }
    const size_t count = (size_t)PyTuple_Size(all);
    gprof_tensor *tensors = PyMem_Calloc(count + 1, sizeof *tensors);
    if (!tensors) {
        Py_XDECREF(name);
        return PyErr_NoMemory();
    }
    bool is_valid = true;
    for (size_t i = 0; is_valid && i < count; i++) {
        is_valid = describe(PyTuple_GetItem(all, (Py_ssize_t)i), &tensors[i]);
    }
    PyObject *result = NULL;
    if (is_valid) {
        const char *text = gprof_py_chars(name);
        PyThreadState *const saved = PyEval_SaveThread();
        const gprof_status status = library->host_tensors(text, tensors, count);
        PyEval_RestoreThread(saved);
        result = gprof_py_result(library, status);
    }
    PyMem_Free(tensors);
    Py_XDECREF(name);
    return result;
}

int gprof_py_add_tensors(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"open_dlpack", py_open_dlpack, METH_O, NULL},
        {"buffer_address", py_buffer_address, METH_O, NULL},
        {"tensor_view", py_tensor_view, METH_O, NULL},
        {"host_tensors", py_host_tensors, METH_VARARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
