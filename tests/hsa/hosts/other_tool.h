#ifndef GPROF_TESTS_HSA_HOSTS_OTHER_TOOL_H
#define GPROF_TESTS_HSA_HOSTS_OTHER_TOOL_H

/* What the tool exports as `other_tool_saw`. All but the first are of the last queue that it made.
 */
typedef struct other_tool_counts {
    unsigned queues;
    unsigned kernels;
    unsigned priorities;
    unsigned destroyed;
} other_tool_counts;

#endif
