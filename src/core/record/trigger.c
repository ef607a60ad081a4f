#include "core/record/trigger.h"

#include "core/record/drain.h"

static void write_mark(gprof_thread *thread, uint64_t step, const char *reason)
{
    char data[256];
    const char *const texts[] = {"trigger", reason};
    const size_t size = gprof_pack_texts(data, sizeof data, texts, GPROF_COUNT(texts));
    GPROF_WRITE_DATA(thread, mark, gprof_ticks(), data, size, .step = step + 1);
}

static void request_window(void)
{
    gprof_flight_request();
    gprof_drain_wake();
}

void gprof_flight_trigger(const char *reason)
{
    if (!gprof_flight_is_on()) {
        return;
    }
    gprof_thread *spare = gprof_thread_borrow_for_signal();
    if (spare) {
        const gprof_thread *caller = gprof_thread_known();
        write_mark(spare, gprof_thread_step(caller ? caller : spare), reason);
        gprof_thread_return_from_signal(spare);
    }
    request_window();
}

void gprof_flight_trigger_in(gprof_thread *thread, uint64_t step, const char *reason)
{
    write_mark(thread, step, reason);
    request_window();
}
