/* Steps, ranges and contexts, which are all one type, Scope; and spans and marks. */
#include "stack.h"

/* Programs that put a number into each name must not fill the memory with their scopes. */
#define KNOWN_LIMIT 4096

typedef enum scope_sort {
    RANGE,
    STEP,
    CONTEXT
} scope_sort;

typedef struct scope {
    PyObject head;
    scope_sort sort;
    bool has_attributes;
    PyObject *name; /* bytes, or NULL; of a step, its kind */
    PyObject *detail;
    const char *text; /* the name's */
    union {
        gprof_range_attributes attributes;
        uint64_t step; /* GPROF_NO_STEP for the one after the last */
        gprof_context context;
    };
} scope;

static const char *const phases[] = {[GPROF_PHASE_DATA] = "data",
                                     [GPROF_PHASE_FORWARD] = "forward",
                                     [GPROF_PHASE_BACKWARD] = "backward",
                                     [GPROF_PHASE_UPDATE] = "update"};

static PyTypeObject *scope_type;
static PyObject *known; /* plain ranges, by name */
static uint64_t next_step;
static uint64_t steps_begun;

static scope *new_scope(scope_sort sort)
{
    scope *made = (scope *)PyType_GenericAlloc(scope_type, 0);
    if (made) {
        made->sort = sort;
    }
    return made;
}

static void free_scope(PyObject *object)
{
    scope *self = (scope *)object;
    Py_XDECREF(self->name);
    Py_XDECREF(self->detail);
    PyObject_Free(self);
    Py_DECREF(scope_type);
}

static void begin_step(const gprof_functions *library, gprof_py_stack *stack, scope *self)
{
    const uint64_t step = self->step == GPROF_NO_STEP ? next_step : self->step;
    next_step = step + 1;
    steps_begun++;
    Py_XDECREF(stack->step);
    stack->step = Py_NewRef((PyObject *)self);
    stack->step_serial = ++stack->steps_entered;
    library->step_begin_kind(step, self->text);
}

/* Leaving it must not end an outer entry into the same scope, as in a function that recurses. */
GPROF_INLINE void begin_while_off(gprof_py_stack *stack, const PyObject *self)
{
    gprof_py_frame *outer = stack->depth != 0 ? gprof_py_frame_of(stack, self) : NULL;
    if (GPROF_UNLIKELY(outer)) {
        outer->unseen++;
    }
}

GPROF_INLINE void begin(const gprof_functions *library, gprof_py_stack *stack, scope *self)
{
    uint64_t token = 0;
    if (self->sort == STEP) {
        begin_step(library, stack, self);
        return;
    }
    if (GPROF_LIKELY(stack->depth < GPROF_PY_DEPTH || self->sort == RANGE)) {
        token = self->sort == CONTEXT
                    ? library->context_adopt(&self->context)
                    : library->range_begin_with(self->text,
                                                self->has_attributes ? &self->attributes : NULL);
    }
    if (GPROF_LIKELY(token != 0 && stack->depth < GPROF_PY_DEPTH)) {
        stack->frames[stack->depth++] = (gprof_py_frame){Py_NewRef((PyObject *)self), token, 0};
    } else if (self->sort == CONTEXT || gprof_py_is_active(library)) {
        library->range_end(token);
        stack->too_deep++;
    } else {
        begin_while_off(stack, (PyObject *)self);
    }
}

GPROF_INLINE bool end(const gprof_functions *library, gprof_py_stack *stack, scope *self)
{
    if (self->sort == STEP) {
        if (stack->step == (PyObject *)self) {
            Py_CLEAR(stack->step);
            library->step_end();
        }
    } else if (GPROF_UNLIKELY(stack->too_deep != 0)) {
        stack->too_deep--;
    } else if (stack->depth > 0 && stack->frames[stack->depth - 1].scope == (PyObject *)self &&
               stack->frames[stack->depth - 1].unseen == 0) {
        library->range_end(stack->frames[--stack->depth].token);
        Py_DECREF(self);
    } else {
        return gprof_py_end_out_of_order(library, stack, (PyObject *)self);
    }
    return true;
}

/* Lets gprof._tasks enter or leave a scope. Gives 1 if it did, 0 if no event loop runs on this
 * thread, and -1 after an exception. */
static int leave_to_tasks(gprof_py_stack *stack, const char *function, PyObject *self)
{
    static PyObject *tasks;
    static _Thread_local bool is_importing;
    /* A signal handler may run amid the import, and a finalizer after the modules have gone. */
    if (is_importing || !Py_IsInitialized()) {
        return 0;
    }
    if (!tasks) {
        is_importing = true;
        tasks = PyImport_ImportModule("gprof._tasks");
        is_importing = false;
    }
    if (!tasks) {
        return -1;
    }
    PyObject *result = PyObject_CallMethod(tasks, function, "O", self);
    const int outcome = result ? result == Py_True : -1;
    Py_XDECREF(result);
    stack->is_outside_tasks = outcome == 0;
    return outcome;
}

static PyObject *scope_enter(PyObject *object, PyObject *Py_UNUSED(nothing))
{
    GPROF_PY_LIBRARY();
    scope *self = (scope *)object;
    gprof_py_stack *stack = &gprof_py_this_stack;
    if (self->sort == RANGE && !gprof_py_is_active(library)) {
        begin_while_off(stack, object);
        Py_RETURN_NONE;
    }
    const int outcome = GPROF_UNLIKELY(!stack->is_outside_tasks) && gprof_py_bound.instance->running
                            ? leave_to_tasks(stack, "enter", object)
                            : 0;
    if (outcome == 0) {
        begin(library, stack, self);
    }
    return outcome < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *scope_exit(PyObject *object, PyObject *const *Py_UNUSED(arguments),
                            Py_ssize_t Py_UNUSED(count))
{
    GPROF_PY_LIBRARY();
    gprof_py_stack *stack = &gprof_py_this_stack;
    const bool may_be_open = stack->depth != 0 || stack->step || stack->too_deep != 0;
    if (!may_be_open && !gprof_py_is_active(library)) {
        Py_RETURN_NONE;
    }
    const int outcome = GPROF_UNLIKELY(!stack->is_outside_tasks) && gprof_py_bound.instance->running
                            ? leave_to_tasks(stack, "leave", object)
                            : 0;
    const bool has_failed = outcome < 0 || (outcome == 0 && !end(library, stack, (scope *)object));
    return has_failed ? NULL : Py_NewRef(Py_None);
}

void gprof_py_scope_begin(const gprof_functions *library, PyObject *object)
{
    begin(library, &gprof_py_this_stack, (scope *)object);
}

bool gprof_py_scope_end(const gprof_functions *library, PyObject *object)
{
    return end(library, &gprof_py_this_stack, (scope *)object);
}

static PyObject *scope_begin(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    GPROF_PY_LIBRARY();
    gprof_py_scope_begin(library, self);
    Py_RETURN_NONE;
}

static PyObject *scope_end(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    GPROF_PY_LIBRARY();
    return gprof_py_scope_end(library, self) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *scope_call(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"", NULL};
    PyObject *function = NULL;
    return PyArg_ParseTupleAndKeywords(arguments, keywords, "O:Scope", names, &function)
               ? gprof_py_call("gprof._decorate", "with_scope", PyTuple_Pack(2, self, function))
               : NULL;
}

/* Libraries that send a decorated function to another process pickle its scope with it. */
static PyObject *scope_reduce(PyObject *object, PyObject *Py_UNUSED(nothing))
{
    const scope *self = (scope *)object;
    const gprof_range_attributes *attributes = &self->attributes;
    if (self->sort == CONTEXT) {
        PyErr_SetString(PyExc_TypeError, "a context means nothing in another process");
        return NULL;
    }
    PyObject *recipe =
        self->sort == RANGE
            ? Py_BuildValue("s(z){szsKsKsz}", "range", self->text, "detail", attributes->detail,
                            "flops", (unsigned long long)attributes->flops, "bytes",
                            (unsigned long long)attributes->bytes, "phase",
                            phases[attributes->phase])
            : Py_BuildValue("s(Kz){}", "step", (unsigned long long)self->step, self->text);
    return gprof_py_call("gprof._decorate", "pickled", recipe);
}

static int convert_phase(PyObject *given, void *phase)
{
    for (uint64_t i = 1; PyUnicode_Check(given) && i < GPROF_COUNT(phases); i++) {
        if (PyUnicode_CompareWithASCIIString(given, phases[i]) == 0) {
            *(uint64_t *)phase = i;
            return 1;
        }
    }
    if (given != Py_None) {
        PyErr_Format(PyExc_ValueError,
                     "%R is no phase: they are 'data', 'forward', 'backward' and 'update'", given);
    }
    return given == Py_None;
}

static PyObject *new_range(PyObject *name)
{
    scope *made = new_scope(RANGE);
    if (made && !gprof_py_text(name, &made->name)) {
        Py_DECREF(made);
        return NULL;
    }
    if (made) {
        made->text = gprof_py_chars(made->name);
        made->attributes.size = sizeof made->attributes;
    }
    return (PyObject *)made;
}

static PyObject *plain_range(PyObject *name)
{
    if (GPROF_UNLIKELY(!PyUnicode_CheckExact(name))) {
        return PyCallable_Check(name)
                   ? gprof_py_call("gprof._decorate", "with_own_name", PyTuple_Pack(1, name))
                   : new_range(name);
    }
    PyObject *found = PyDict_GetItemWithError(known, name);
    if (GPROF_LIKELY(found)) {
        return Py_NewRef(found);
    }
    if (PyDict_Size(known) == KNOWN_LIMIT) {
        PyDict_Clear(known);
    }
    found = new_range(name);
    if (found && PyDict_SetItem(known, name, found) < 0) {
        Py_CLEAR(found);
    }
    return found;
}

static bool set_attribute(scope *self, PyObject *key, PyObject *value)
{
    gprof_range_attributes *attributes = &self->attributes;
    if (PyUnicode_CompareWithASCIIString(key, "flops") == 0) {
        return gprof_py_count(value, &attributes->flops);
    }
    if (PyUnicode_CompareWithASCIIString(key, "bytes") == 0) {
        return gprof_py_count(value, &attributes->bytes);
    }
    if (PyUnicode_CompareWithASCIIString(key, "phase") == 0) {
        return convert_phase(value, &attributes->phase);
    }
    if (PyUnicode_CompareWithASCIIString(key, "detail") != 0) {
        PyErr_Format(PyExc_TypeError, "range() got an unexpected keyword argument %R", key);
        return false;
    }
    const bool is_text = gprof_py_text(value, &self->detail);
    attributes->detail = gprof_py_chars(self->detail);
    return is_text;
}

static PyObject *py_range(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count,
                          PyObject *keys)
{
    if (GPROF_UNLIKELY(count != 1)) {
        PyErr_SetString(PyExc_TypeError, "range() takes a name, and everything else by keyword");
        return NULL;
    }
    if (GPROF_LIKELY(!keys)) {
        return plain_range(arguments[0]);
    }
    scope *made = (scope *)new_range(arguments[0]);
    for (Py_ssize_t i = 0; made && i < PyTuple_Size(keys); i++) {
        made->has_attributes = true;
        if (!set_attribute(made, PyTuple_GetItem(keys, i), arguments[1 + i])) {
            Py_CLEAR(made);
        }
    }
    return (PyObject *)made;
}

static PyObject *py_step(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"number", "kind", NULL};
    PyObject *number = Py_None;
    scope *made = new_scope(STEP);
    if (!made) {
        return NULL;
    }
    made->step = GPROF_NO_STEP;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|OO&:step", names, &number,
                                     gprof_py_text, &made->name) ||
        (number != Py_None && !gprof_py_count(number, &made->step))) {
        Py_DECREF(made);
        return NULL;
    }
    made->text = gprof_py_chars(made->name);
    return (PyObject *)made;
}

static PyObject *py_context(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    GPROF_PY_LIBRARY();
    scope *made = new_scope(CONTEXT);
    if (made) {
        made->context.size = sizeof made->context;
        library->context_capture(&made->context);
    }
    return (PyObject *)made;
}

static PyObject *py_where(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    GPROF_PY_LIBRARY();
    gprof_context context = GPROF_CONTEXT_INIT;
    library->context_capture(&context);
    return Py_BuildValue("NIK", PyBool_FromLong(context.step != GPROF_NO_STEP), context.phase,
                         (unsigned long long)steps_begun);
}

static PyObject *py_open_ranges(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    GPROF_PY_LIBRARY();
    PyObject *list = PyList_New(0);
    gprof_phase phase = GPROF_PHASE_NONE;
    const char *name = NULL;
    for (uint32_t depth = 0;
         list && gprof_py_is_active(library) && (name = library->open_range_name(depth, &phase));
         depth++) {
        PyObject *text = PyUnicode_DecodeUTF8(name, (Py_ssize_t)strlen(name), "backslashreplace");
        PyObject *pair = Py_BuildValue("Nz", text, phases[phase]);
        if (!pair || (*name != '\0' && PyList_Append(list, pair) < 0)) {
            Py_CLEAR(list);
        }
        Py_XDECREF(pair);
    }
    PyObject *tuple = list ? PyList_AsTuple(list) : NULL;
    Py_XDECREF(list);
    return tuple;
}

static PyObject *py_span_begin(PyObject *Py_UNUSED(module), PyObject *given)
{
    GPROF_PY_LIBRARY();
    PyObject *name = NULL;
    if (!gprof_py_text(given, &name)) {
        return NULL;
    }
    const gprof_span span = library->span_begin(gprof_py_chars(name));
    Py_XDECREF(name);
    return PyLong_FromUnsignedLongLong(span);
}

static PyObject *py_span_end(PyObject *Py_UNUSED(module), PyObject *given)
{
    GPROF_PY_LIBRARY();
    gprof_span span = 0;
    if (!gprof_py_count(given, &span)) {
        return NULL;
    }
    library->span_end(span);
    Py_RETURN_NONE;
}

static PyObject *py_mark(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords)
{
    GPROF_PY_LIBRARY();
    static char *names[] = {"name", "detail", NULL};
    PyObject *name = NULL;
    PyObject *detail = NULL;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&|O&:mark", names, gprof_py_text, &name,
                                     gprof_py_text, &detail)) {
        return NULL;
    }
    library->mark(gprof_py_chars(name), gprof_py_chars(detail));
    Py_XDECREF(name);
    Py_XDECREF(detail);
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    {"__enter__", scope_enter, METH_NOARGS, NULL},
    {"__exit__", GPROF_PY_METHOD(scope_exit), METH_FASTCALL, NULL},
    {"begin", scope_enter, METH_NOARGS, "Enters the scope, where a `with` block does not fit."},
    {"end", GPROF_PY_METHOD(scope_exit), METH_FASTCALL, "Leaves it, on the same thread or task."},
    {"__reduce__", scope_reduce, METH_NOARGS, NULL},
    {"_begin", scope_begin, METH_NOARGS, NULL},
    {"_end", scope_end, METH_NOARGS, NULL},
    {0},
};

static PyMethodDef functions[] = {
    {"range", GPROF_PY_METHOD(py_range), METH_FASTCALL | METH_KEYWORDS,
     "range(name, /, *, detail=None, flops=0, bytes=0, phase=None)\n--\n\n"
     "A named part of this thread's or task's work. The innermost is the op of its kernels."},
    {"step", GPROF_PY_METHOD(py_step), METH_VARARGS | METH_KEYWORDS,
     "step(number=None, kind=None)\n--\n\n"
     "One turn of the program's loop. Without a number, it is the one after the last."},
    {"context", py_context, METH_NOARGS,
     "context()\n--\n\nThe op, phase and step of this moment, for another thread to enter."},
    {"mark", GPROF_PY_METHOD(py_mark), METH_VARARGS | METH_KEYWORDS,
     "mark(name, detail=None)\n--\n\nRecords an instant."},
    {"where", py_where, METH_NOARGS, NULL},
    {"open_ranges", py_open_ranges, METH_NOARGS, NULL},
    {"span_begin", py_span_begin, METH_O, NULL},
    {"span_end", py_span_end, METH_O, NULL},
    {0},
};

int gprof_py_add_scopes(PyObject *module)
{
    static PyType_Slot slots[] = {
        {Py_tp_doc, "A step, range or context: a context manager, and a decorator."},
        {Py_tp_dealloc, free_scope},
        {Py_tp_call, scope_call},
        {Py_tp_methods, methods},
        {0},
    };
    static PyType_Spec spec = {
        .name = "gprof.Scope",
        .basicsize = sizeof(scope),
        .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE,
        .slots = slots,
    };
    if (!(known = PyDict_New()) || !(scope_type = (PyTypeObject *)PyType_FromSpec(&spec)) ||
        PyModule_AddType(module, scope_type) < 0 || gprof_py_add_stack(module) < 0) {
        return -1;
    }
    return PyModule_AddFunctions(module, functions);
}
