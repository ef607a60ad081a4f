/* The control socket's protocol. `gprofctl set` connects, sends one JSON object and closes its
 * side; the host answers with one line of JSON. docs/live.md lists the members. */
#ifndef GPROF_SWITCH_CONTROL_CONTROL_H
#define GPROF_SWITCH_CONTROL_CONTROL_H

#include "switch/control/answer.h"
#include "switch/control/request.h"

/* An abstract name: this, the pid as the process knows it, a dash and a random number, so that
 * neither another user nor the same pid in another container can take it first. */
#define GPROF_CONTROL_PREFIX "gprof-control-"

#endif
