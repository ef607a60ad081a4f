#include "core/base/claim.h"

#include "core/base/clock.h"
#include "core/base/lock.h"

/* Most claims are held for less time than the shortest nap really takes. */
#define SPIN_NS (5 * GPROF_US)
#define NAP_NS (20 * GPROF_US)

bool gprof_claim_await(gprof_claim *claim, uint64_t patience_ns)
{
    const uint64_t start = gprof_now_ns();
    while (claim->holder != gprof_thread_pointer() && gprof_now_ns() - start < patience_ns) {
        if (gprof_now_ns() - start > SPIN_NS) {
            gprof_nap(NAP_NS);
        }
        if (!gprof_claim_is_taken(claim) && gprof_claim_take(claim, 0)) {
            return true;
        }
    }
    return false;
}
