/* Uses each form of NVTX once, then runs its argument, if it has one, as a command. */
#include "markers/event.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef EMBEDS
#include <gprof/gprof.h>
#endif

int main(int argc, char **argv)
{
#ifdef EMBEDS
    const gprof_options options = {
        .size = sizeof options, .output = "t.gprof", .profiling = GPROF_PROFILING_HOST};
    if (gprof_init(&options) < GPROF_OK) {
        return EXIT_FAILURE;
    }
    gprof_mark("started", NULL);
#endif
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    errno = EDOM;
    const int pushed = nvtxRangePushA("text");
    nvtxRangePushW(L"wide \u00e9\u5c42\U0001f600");
    nvtxRangePushEx(TEXT("aten::mm, seq = 7, op_id = 12"));
    nvtxDomainRangePushEx(domain, REGISTERED(nvtxDomainRegisterStringA(domain, "registered")));
    nvtxDomainRangePushEx(domain, REGISTERED(nvtxDomainRegisterStringW(domain, L"both")));
    nvtxRangePushA(NULL);
    nvtxRangePop();
    nvtxMarkA("mark");
    nvtxMarkW(L"mark");
    nvtxMarkEx(WIDE(L"mark"));
    nvtxDomainMarkEx(domain, TEXT("mark"));
    nvtxDomainRangePop(nvtxDomainCreateW(L"library"));
    nvtxDomainRangePop(domain);
    const nvtxRangeId_t first = nvtxRangeStartA("span");
    nvtxRangePop();
    nvtxRangePop();
    const int popped = nvtxRangePop();
    nvtxRangeEnd(nvtxRangeStartW(L"span"));
    nvtxRangeEnd(nvtxRangeStartEx(TEXT("span")));
    nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, WIDE(L"span")));
    nvtxRangeEnd(first);
    nvtxDomainDestroy(domain);
    printf("%d %d %d\n", pushed, popped, errno == EDOM);
    fflush(stdout);
    /* NOLINTNEXTLINE(cert-env33-c): the test gives the command */
    return argc > 1 && system(argv[1]) != 0;
}
