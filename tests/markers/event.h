#ifndef GPROF_TESTS_MARKERS_EVENT_H
#define GPROF_TESTS_MARKERS_EVENT_H

#include <nvtx3/nvToolsExt.h>

#define EVENT(type, member, value)                                     \
    (&(nvtxEventAttributes_t){.version = NVTX_VERSION,                 \
                              .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,   \
                              .messageType = NVTX_MESSAGE_TYPE_##type, \
                              .message.member = (value)})
#define TEXT(text) EVENT(ASCII, ascii, text)
#define WIDE(text) EVENT(UNICODE, unicode, text)
#define REGISTERED(handle) EVENT(REGISTERED, registered, handle)

#endif
