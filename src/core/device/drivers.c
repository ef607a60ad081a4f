#include "core/device/drivers.h"

/* More than the backends can attach to. */
#define CLAIM_LIMIT 64

static _Atomic uintptr_t claims[CLAIM_LIMIT];

void gprof_driver_claim(const void *address)
{
    for (size_t i = 0; i < CLAIM_LIMIT; i++) {
        uintptr_t known = 0;
        if (atomic_compare_exchange_strong(&claims[i], &known, (uintptr_t)address) ||
            known == (uintptr_t)address) {
            return;
        }
    }
}

bool gprof_driver_is_claimed(uintptr_t start, uintptr_t end)
{
    for (size_t i = 0; i < CLAIM_LIMIT && claims[i] != 0; i++) {
        if (claims[i] >= start && claims[i] < end) {
            return true;
        }
    }
    return false;
}
