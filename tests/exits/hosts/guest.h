#ifndef GPROF_TESTS_EXITS_GUEST_H
#define GPROF_TESTS_EXITS_GUEST_H

__attribute__((visibility("default"))) void guest_open(void);
__attribute__((visibility("default"))) void guest_enable(void);
__attribute__((visibility("default"))) void guest_close(void);

#endif
