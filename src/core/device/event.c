#include "core/device/event.h"

gprof_bus gprof_the_bus;
_Atomic uint64_t gprof_call_epoch = 1;
_Atomic uint64_t gprof_wait_patience_ns;

static void set_bit(_Atomic uint32_t *mask, unsigned index, bool on)
{
    if (on) {
        *mask |= 1u << index;
    } else {
        *mask &= ~(1u << index);
    }
}

void gprof_bus_set(unsigned index, const gprof_listener *listener, bool on)
{
    /* An index keeps its listener for good, so emitters need no more than the mask's ordering. */
    if (!gprof_the_bus.listeners[index]) {
        gprof_the_bus.listeners[index] = listener;
    }
#define SET_EVENT(event, payload) \
    set_bit(&gprof_the_bus.on_##event, index, on && listener->on_##event);
    GPROF_EVENTS(SET_EVENT)
    gprof_call_epoch++;
}
