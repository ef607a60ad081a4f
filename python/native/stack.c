/* Taking a task's open scopes off its thread, and putting them back. */
#include "stack.h"

_Thread_local gprof_py_stack gprof_py_this_stack;

typedef struct suspended {
    uint32_t count; /* of ranges and adoptions */
    bool has_step;  /* it is the item after those */
    struct {
        PyObject *scope;
        uint32_t unseen;
        gprof_suspension suspension;
    } items[];
} suspended;

static suspended *suspend(const gprof_functions *library, gprof_py_stack *stack, uint32_t depth,
                          bool with_step)
{
    const uint32_t count = stack->depth - depth;
    suspended *all = PyMem_Malloc(sizeof *all + (count + with_step) * sizeof all->items[0]);
    if (!all) {
        PyErr_NoMemory();
        return NULL;
    }
    *all = (suspended){count, with_step};
    for (uint32_t i = count; i-- > 0;) {
        const gprof_py_frame *frame = &stack->frames[--stack->depth];
        all->items[i].scope = frame->scope;
        all->items[i].unseen = frame->unseen;
        library->range_suspend(frame->token, &all->items[i].suspension);
    }
    if (with_step) {
        all->items[count].scope = stack->step;
        stack->step = NULL;
        library->step_suspend(&all->items[count].suspension);
    }
    return all;
}

/* Leaves `all` empty. */
static void resume(const gprof_functions *library, gprof_py_stack *stack, suspended *all)
{
    if (all->has_step) {
        library->step_resume(&all->items[all->count].suspension);
        Py_XDECREF(stack->step);
        stack->step = all->items[all->count].scope;
        stack->step_serial = ++stack->steps_entered;
    }
    for (uint32_t i = 0; i < all->count; i++) {
        const uint64_t token =
            stack->depth < GPROF_PY_DEPTH ? library->range_resume(&all->items[i].suspension) : 0;
        if (token != 0) {
            stack->frames[stack->depth++] =
                (gprof_py_frame){all->items[i].scope, token, all->items[i].unseen};
        } else {
            Py_DECREF(all->items[i].scope);
        }
    }
    *all = (suspended){0};
}

static void end_innermost(const gprof_functions *library, gprof_py_stack *stack)
{
    const gprof_py_frame *frame = &stack->frames[--stack->depth];
    library->range_end(frame->token);
    Py_DECREF(frame->scope);
}

gprof_py_frame *gprof_py_frame_of(gprof_py_stack *stack, const PyObject *scope)
{
    for (uint32_t depth = stack->depth; depth-- > 0;) {
        if (stack->frames[depth].scope == scope) {
            return &stack->frames[depth];
        }
    }
    return NULL;
}

bool gprof_py_end_out_of_order(const gprof_functions *library, gprof_py_stack *stack,
                               PyObject *scope)
{
    gprof_py_frame *frame = gprof_py_frame_of(stack, scope);
    if (!frame) {
        return true; /* it was entered while all was off */
    }
    if (frame->unseen != 0) {
        frame->unseen--;
        return true;
    }
    const uint32_t depth = (uint32_t)(frame - stack->frames) + 1;
    suspended *inside = suspend(library, stack, depth, false);
    if (inside) {
        end_innermost(library, stack);
        resume(library, stack, inside);
        PyMem_Free(inside);
    }
    return inside != NULL;
}

static void release(PyObject *capsule)
{
    suspended *all = PyCapsule_GetPointer(capsule, NULL);
    for (uint32_t i = 0; i < all->count + all->has_step; i++) {
        Py_DECREF(all->items[i].scope);
    }
    PyMem_Free(all);
}

/* A position is the serial of the open step, or 0, << 32 | the depth. */
static PyObject *py_position(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    const gprof_py_stack *stack = &gprof_py_this_stack;
    return PyLong_FromUnsignedLongLong((uint64_t)(stack->step ? stack->step_serial : 0) << 32 |
                                       stack->depth);
}

static bool has_step_since(const gprof_py_stack *stack, uint64_t position)
{
    return stack->step && stack->step_serial != position >> 32;
}

static PyObject *py_suspend(PyObject *Py_UNUSED(module), PyObject *given)
{
    GPROF_PY_LIBRARY();
    gprof_py_stack *stack = &gprof_py_this_stack;
    uint64_t position = 0;
    if (!gprof_py_count(given, &position)) {
        return NULL;
    }
    const uint32_t depth = GPROF_MIN((uint32_t)position, stack->depth);
    if (depth == stack->depth && !has_step_since(stack, position)) {
        Py_RETURN_NONE;
    }
    suspended *all = suspend(library, stack, depth, has_step_since(stack, position));
    PyObject *capsule = all ? PyCapsule_New(all, NULL, release) : NULL;
    if (all && !capsule) {
        resume(library, stack, all);
        PyMem_Free(all);
    }
    return capsule;
}

static PyObject *py_resume(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    GPROF_PY_LIBRARY();
    suspended *all = PyCapsule_GetPointer(capsule, NULL);
    if (!all) {
        return NULL;
    }
    resume(library, &gprof_py_this_stack, all);
    Py_RETURN_NONE;
}

static PyObject *py_unwind(PyObject *Py_UNUSED(module), PyObject *given)
{
    GPROF_PY_LIBRARY();
    gprof_py_stack *stack = &gprof_py_this_stack;
    uint64_t position = 0;
    if (!gprof_py_count(given, &position)) {
        return NULL;
    }
    while (stack->depth > (uint32_t)position) {
        end_innermost(library, stack);
    }
    Py_RETURN_NONE;
}

static PyObject *py_expect_tasks(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    gprof_py_this_stack.is_outside_tasks = false;
    Py_RETURN_NONE;
}

int gprof_py_add_stack(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"position", py_position, METH_NOARGS, NULL},
        {"suspend", py_suspend, METH_O, NULL},
        {"resume", py_resume, METH_O, NULL},
        {"unwind", py_unwind, METH_O, NULL},
        {"expect_tasks", py_expect_tasks, METH_NOARGS, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}
