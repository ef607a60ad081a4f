/* Uses each form of ROCTX. With an argument, another tool has libroctx64's callback: from before
 * gprof starts, or from after. */
#include "markers/roctx_abi.h"

/* The linter runs without this header, which only the check fetches. */
#if __has_include(<roctracer/roctx.h>)
#include <roctracer/roctx.h>
#include <stdio.h>

#ifdef EMBEDS
#include <gprof/gprof.h>
#endif

void roctxRegisterTracerCallback(gprof_roctx_callback callback);

static int heard;

static int other_tool(int api, uint32_t operation, const gprof_roctx_call *call)
{
    (void)api;
    (void)operation;
    (void)call;
    return heard++;
}

int main(int argc, char **argv)
{
    const char *other = argc > 1 ? argv[1] : "";
    if (strcmp(other, "before") == 0) {
        roctxRegisterTracerCallback(other_tool);
    }
#ifdef EMBEDS
    gprof_init(&(gprof_options){
        .size = sizeof(gprof_options), .output = "t.gprof", .profiling = GPROF_PROFILING_HOST});
    gprof_mark("started", NULL);
#endif
    if (strcmp(other, "after") == 0) {
        roctxRegisterTracerCallback(other_tool);
    }
    roctxRangePushA("outer");
    const roctx_range_id_t first = roctxRangeStartA("first");
    const roctx_range_id_t second = roctxRangeStartA("second");
    const int depth = roctxRangePushA("inner");
    roctxMarkA("mark");
    roctxRangeStop(first);
    roctxRangePop();
    roctxRangeStop(second);
    roctxRangePop();
    printf("%d %d\n", depth, heard);
    return 0;
}
#endif
