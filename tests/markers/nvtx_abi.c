/* Our account of NVTX, against NVIDIA's. */
#include "markers/nvtx_abi.h"

#include <nvtx3/nvToolsExt.h>

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours)
#define PLAIN(ours, theirs) SAME(GPROF_NVTX_##ours, NVTX_CBID_CORE_##theirs)
#define IN_DOMAIN(ours, theirs) SAME(GPROF_NVTX_##ours, NVTX_CBID_CORE2_Domain##theirs)

SAME(GPROF_NVTX_CALLBACKS, NVTX_ETID_CALLBACKS);
SAME(GPROF_NVTX_NO_DEPTH, NVTX_NO_PUSH_POP_TRACKING);
SAME(sizeof(gprof_nvtx_callbacks), sizeof(NvtxExportTableCallbacks));
SAME(offsetof(gprof_nvtx_callbacks, get_slots),
     offsetof(NvtxExportTableCallbacks, GetModuleFunctionTable));

SAME(GPROF_NVTX_PLAIN, NVTX_CB_MODULE_CORE);
PLAIN(MARK, MarkEx);
PLAIN(MARK_TEXT, MarkA);
PLAIN(MARK_WIDE, MarkW);
PLAIN(START, RangeStartEx);
PLAIN(START_TEXT, RangeStartA);
PLAIN(START_WIDE, RangeStartW);
PLAIN(END, RangeEnd);
PLAIN(PUSH, RangePushEx);
PLAIN(PUSH_TEXT, RangePushA);
PLAIN(PUSH_WIDE, RangePushW);
PLAIN(POP, RangePop);

SAME(GPROF_NVTX_DOMAINS, NVTX_CB_MODULE_CORE2);
IN_DOMAIN(MARK_IN, MarkEx);
IN_DOMAIN(START_IN, RangeStartEx);
IN_DOMAIN(END_IN, RangeEnd);
IN_DOMAIN(PUSH_IN, RangePushEx);
IN_DOMAIN(POP_IN, RangePop);
IN_DOMAIN(REGISTER_TEXT, RegisterStringA);
IN_DOMAIN(REGISTER_WIDE, RegisterStringW);
IN_DOMAIN(DOMAIN_TEXT, CreateA);
IN_DOMAIN(DOMAIN_WIDE, CreateW);

SAME(GPROF_NVTX_MESSAGE_TEXT, NVTX_MESSAGE_TYPE_ASCII);
SAME(GPROF_NVTX_MESSAGE_WIDE, NVTX_MESSAGE_TYPE_UNICODE);
SAME(GPROF_NVTX_MESSAGE_REGISTERED, NVTX_MESSAGE_TYPE_REGISTERED);
SAME(offsetof(gprof_nvtx_event, message_type), offsetof(nvtxEventAttributes_t, messageType));
SAME(offsetof(gprof_nvtx_event, message), offsetof(nvtxEventAttributes_t, message));
