#include "subscribers/dump/tensors/running.h"

#include "core/base/lock.h"

#include <unistd.h>

static gprof_launch *_Atomic slots[GPROF_RUNNING_LIMIT];

/* Odd while they are borrowed. A fork's child can inherit that, so the borrower's pid is kept. */
static _Atomic uint32_t borrowings;
static _Atomic pid_t borrower;

bool gprof_running_add(gprof_launch *launch)
{
    for (size_t i = 0; i < GPROF_RUNNING_LIMIT; i++) {
        gprof_launch *none = NULL;
        if (atomic_compare_exchange_strong(&slots[i], &none, launch)) {
            return true;
        }
    }
    return false;
}

void gprof_running_remove(const gprof_launch *launch)
{
    for (size_t i = 0; i < GPROF_RUNNING_LIMIT; i++) {
        if (slots[i] == launch) {
            slots[i] = NULL;
            const uint32_t seen = borrowings;
            while (seen % 2 == 1 && borrowings == seen && borrower == getpid()) {
                gprof_await(&borrowings, seen, GPROF_NEVER);
            }
            return;
        }
    }
}

size_t gprof_running_borrow(const gprof_launch *launches[GPROF_RUNNING_LIMIT])
{
    borrower = getpid();
    borrowings++;
    size_t count = 0;
    for (size_t i = 0; i < GPROF_RUNNING_LIMIT; i++) {
        launches[count] = slots[i];
        count += launches[count] != NULL;
    }
    return count;
}

void gprof_running_return(void)
{
    gprof_signal(&borrowings);
}

void gprof_running_forked(void)
{
    borrowings = 0;
    for (size_t i = 0; i < GPROF_RUNNING_LIMIT; i++) {
        slots[i] = NULL;
    }
}
