/* Applies a macro to each tuple of a list. The backends' function tables are built on it. */
#ifndef GPROF_CORE_BASE_EACH_H
#define GPROF_CORE_BASE_EACH_H

/* clang-format off */

/* Gives `each(index, the tuple's fields…)` for 1 to 17 tuples, with `between()` between them. */
#define GPROF_EACH(each, between, ...) \
    GPROF_PASTE(GPROF_EACH_, GPROF_ARITY(__VA_ARGS__))(each, between, 0, __VA_ARGS__)
#define GPROF_COMMA() ,
#define GPROF_SPACE()

#define GPROF_ARITY(...) GPROF_18TH(__VA_ARGS__, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define GPROF_18TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, count, ...) count
#define GPROF_PASTE(a, b) GPROF_PASTE_NOW(a, b)
#define GPROF_PASTE_NOW(a, b) a##b
#define GPROF_OPEN(...) __VA_ARGS__
#define GPROF_APPLY(each, ...) each(__VA_ARGS__)
#define GPROF_EACH_1(f, s, i, a) GPROF_APPLY(f, i, GPROF_OPEN a)
#define GPROF_EACH_2(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_1(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_3(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_2(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_4(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_3(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_5(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_4(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_6(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_5(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_7(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_6(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_8(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_7(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_9(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_8(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_10(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_9(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_11(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_10(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_12(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_11(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_13(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_12(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_14(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_13(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_15(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_14(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_16(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_15(f, s, i + 1, __VA_ARGS__)
#define GPROF_EACH_17(f, s, i, a, ...) GPROF_EACH_1(f, s, i, a) s() GPROF_EACH_16(f, s, i + 1, __VA_ARGS__)

/* clang-format on */

#endif
