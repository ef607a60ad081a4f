/* gprof._core, the package's compiled part. gprof/_core.pyi says what it offers. */
#include "library.h"

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "gprof._core", .m_size = -1};

PyMODINIT_FUNC PyInit__core(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module &&
        (gprof_py_add_control(module) < 0 || gprof_py_add_scopes(module) < 0 ||
         gprof_py_add_meters(module) < 0 || gprof_py_add_tensors(module) < 0 ||
         gprof_py_add_torch_allocator(module) < 0 || gprof_py_add_torch_backward(module) < 0)) {
        Py_CLEAR(module);
    }
    return module;
}
