/* Running a function on a stack of our own, since the host's may be a fiber's few kilobytes. */
#ifndef GPROF_CORE_BASE_SPARE_STACK_H
#define GPROF_CORE_BASE_SPARE_STACK_H

/* It runs on the calling thread, and on that thread's stack if there is no memory for another. */
void gprof_on_spare_stack(void (*function)(void *argument), void *argument);

#endif
