/* A claim gives one thread at a time some piece of work, such as harvesting a queue.
 *
 * It differs from a lock in two ways. Its holder may call a driver, and so may never come back;
 * therefore everyone who waits for a claim has a deadline, and must be able to do without it. And
 * it has no place in the lock order, so there can be one for each queue. All of this is
 * async-signal-safe. */
#ifndef GPROF_CORE_BASE_CLAIM_H
#define GPROF_CORE_BASE_CLAIM_H

#include "core/base/common.h"

typedef struct gprof_claim {
    _Atomic uintptr_t holder; /* its thread pointer, or 0 */
} gprof_claim;

bool gprof_claim_await(gprof_claim *claim, uint64_t patience_ns);

/* False if another thread still has the claim after `patience_ns`, and at once if this one has. */
GPROF_INLINE bool gprof_claim_take(gprof_claim *claim, uint64_t patience_ns)
{
    return atomic_compare_exchange_strong(&claim->holder, &(uintptr_t){0},
                                          gprof_thread_pointer()) ||
           (patience_ns != 0 && gprof_claim_await(claim, patience_ns));
}

/* Also for a forked child, in which the holder no longer exists. */
GPROF_INLINE void gprof_claim_give_back(gprof_claim *claim)
{
    claim->holder = 0;
}

GPROF_INLINE bool gprof_claim_is_taken(const gprof_claim *claim)
{
    return claim->holder != 0;
}

#endif
