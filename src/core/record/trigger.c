#include "core/record/trigger.h"

#include "core/record/drain.h"
#include "core/record/thread.h"

void gprof_flight_trigger(const char *reason)
{
    if (!gprof_flight_is_on()) {
        return;
    }
    gprof_thread *thread = gprof_thread_borrow_for_signal();
    if (thread) {
        char data[256];
        const char *const texts[] = {"trigger", reason};
        const size_t size = gprof_pack_texts(data, sizeof data, texts, GPROF_COUNT(texts));
        GPROF_WRITE_DATA(thread, mark, gprof_ticks(), data, size,
                         .step = gprof_thread_step(thread) + 1);
        gprof_thread_return_from_signal(thread);
    }
    gprof_flight_request();
    gprof_drain_wake();
}
