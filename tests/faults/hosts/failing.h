/* Makes one of gprof's allocations or system calls fail. */
#ifndef GPROF_TESTS_FAULTS_FAILING_H
#define GPROF_TESTS_FAULTS_FAILING_H

/* Fails the call with this number, counted from 1 and from now; 0 fails none. */
void fail_call(long number);

/* The function that was made to fail, or NULL. */
const char *failed_function(void);

#endif
