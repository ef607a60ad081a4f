#include "backends/opencl/objects/callback.h"

#include "backends/opencl/objects/build.h"
#include "core/base/error.h"

#include <stdlib.h>

typedef struct closure {
    gprof_cl_function callback;
    void *user;
    _Atomic uint32_t owners;
    _Atomic bool was_called;
    _Atomic bool has_failed; /* and the call said so */
} closure;

static closure *new_closure(gprof_cl_function callback, void *user, uint32_t owners)
{
    GPROF_KEEP_ERRNO;
    closure *made = callback ? malloc(sizeof *made) : NULL;
    if (made) {
        *made = (closure){callback, user, owners, false, false};
    }
    return made;
}

static void drop(closure *wrapped)
{
    if (--wrapped->owners == 0) {
        free(wrapped);
    }
}

typedef struct outside {
    gprof_thread *thread;
    uint32_t in_call;
    uint32_t in_hook;
    uint64_t correlation;
} outside;

static outside step_outside(void)
{
    gprof_thread *thread = gprof_thread_self();
    if (!thread) {
        return (outside){0};
    }
    const outside saved = {thread, thread->in_call, thread->in_hook, thread->correlation};
    thread->in_call = thread->in_hook = 0;
    thread->correlation = 0;
    thread->stream.may_not_wait++;
    return saved;
}

static void step_back(const outside *saved)
{
    if (saved->thread) {
        saved->thread->stream.may_not_wait--;
        saved->thread->in_call = saved->in_call;
        saved->thread->in_hook = saved->in_hook;
        saved->thread->correlation = saved->correlation;
    }
}

static void CL_CALLBACK on_build(cl_program program, void *data)
{
    closure *wrapped = data;
    wrapped->was_called = true;
    if (wrapped->owners == 1 && !wrapped->has_failed) {
        gprof_cl_build_ended_late(program);
    }
    const outside saved = step_outside();
    ((gprof_cl_program_callback)wrapped->callback)(program, wrapped->user);
    step_back(&saved);
    drop(wrapped);
}

void *gprof_cl_wrap_build_callback(gprof_cl_program_callback *callback, void **user)
{
    closure *wrapped = new_closure((gprof_cl_function)*callback, *user, 2);
    if (wrapped) {
        *callback = on_build;
        *user = wrapped;
    }
    return wrapped;
}

void gprof_cl_build_returned(void *data, cl_int status, bool may_call)
{
    closure *wrapped = data;
    if (wrapped) {
        wrapped->has_failed = status != CL_SUCCESS;
    }
    if (wrapped && !may_call && !wrapped->was_called) {
        free(wrapped);
    } else if (wrapped) {
        drop(wrapped);
    }
}

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *data)
{
    closure *wrapped = data;
    const outside saved = step_outside();
    ((gprof_cl_event_callback)wrapped->callback)(event, status, wrapped->user);
    step_back(&saved);
    drop(wrapped);
}

static cl_int set_event_callback(cl_event event, cl_int type, gprof_cl_event_callback callback,
                                 void *user)
{
    closure *wrapped = new_closure((gprof_cl_function)callback, user, 1);
    const cl_int status = gprof_cl_real(event)->clSetEventCallback(
        event, type, wrapped ? on_event : callback, wrapped ? wrapped : user);
    if (status != CL_SUCCESS) {
        free(wrapped);
    }
    return status;
}

static void CL_CALLBACK on_destruction(cl_mem memory, void *data)
{
    closure *wrapped = data;
    const outside saved = step_outside();
    ((gprof_cl_memory_destructor)wrapped->callback)(memory, wrapped->user);
    step_back(&saved);
    drop(wrapped);
}

static cl_int set_destructor(cl_mem memory, gprof_cl_memory_destructor callback, void *user)
{
    closure *wrapped = new_closure((gprof_cl_function)callback, user, 1);
    const cl_int status = gprof_cl_real(memory)->clSetMemObjectDestructorCallback(
        memory, wrapped ? on_destruction : callback, wrapped ? wrapped : user);
    if (status != CL_SUCCESS) {
        free(wrapped);
    }
    return status;
}

const gprof_cl_hook gprof_cl_callback_hooks[] = {
    GPROF_CL_HOOK(clSetEventCallback, set_event_callback, GPROF_NEED_CALLS | GPROF_NEED_COMMANDS),
    GPROF_CL_HOOK(clSetMemObjectDestructorCallback, set_destructor, GPROF_CL_ALWAYS),
    {0},
};
