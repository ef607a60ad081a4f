/* What Python has open on each thread. A scope holds no token itself, so one object can be entered
 * by many threads and tasks at once, and by a function that calls itself. */
#ifndef GPROF_PYTHON_STACK_H
#define GPROF_PYTHON_STACK_H

#include "library.h"

/* The library refuses deeper ranges. */
#define GPROF_PY_DEPTH 128

typedef struct gprof_py_frame {
    PyObject *scope; /* a reference of its own */
    uint64_t token;
    uint32_t unseen; /* how often the scope is open again inside, entered while all was off */
} gprof_py_frame;

typedef struct gprof_py_stack {
    uint32_t depth;
    uint32_t too_deep;      /* scopes that are open, and that the library had no room for */
    bool is_outside_tasks;  /* else gprof._tasks hears of each scope that is entered and left */
    PyObject *step;         /* the open step's scope, with a reference; or NULL */
    uint32_t step_serial;   /* tells one entry into that scope from another */
    uint32_t steps_entered; /* the last serial */
    gprof_py_frame frames[GPROF_PY_DEPTH];
} gprof_py_stack;

extern GPROF_HIDDEN _Thread_local gprof_py_stack gprof_py_this_stack;

/* Enter and leave a Scope, with no regard to tasks. The second is false after an exception. */
void gprof_py_scope_begin(const gprof_functions *library, PyObject *object);
bool gprof_py_scope_end(const gprof_functions *library, PyObject *object);

/* The innermost frame of a scope, or NULL. */
gprof_py_frame *gprof_py_frame_of(gprof_py_stack *stack, const PyObject *scope);

/* Ends a scope that may not be the innermost, as when a generator is closed. Those inside it go on.
 * False, with an exception, if memory has run out. */
bool gprof_py_end_out_of_order(const gprof_functions *library, gprof_py_stack *stack,
                               PyObject *scope);

int gprof_py_add_stack(PyObject *module);

#endif
