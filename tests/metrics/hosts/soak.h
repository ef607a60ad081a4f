/* soak.c drives a server's life, and one of the other two files gives it a device. */
#ifndef GPROF_TESTS_METRICS_SOAK_H
#define GPROF_TESTS_METRICS_SOAK_H

#include <stdint.h>

/* How many launches a step has. */
#define SOAK_STEP 50

void soak_open(void);
void soak_close(void);

/* A worker has a queue, memory and a kernel of its own. */
typedef struct soak_worker soak_worker;

soak_worker *soak_hire(void);
void soak_dismiss(soak_worker *worker);

/* Replaces the worker's kernel with a new one. */
void soak_compile(soak_worker *worker);

/* Launches the kernel SOAK_STEP times, and waits for them. */
void soak_step(soak_worker *worker);

#endif
