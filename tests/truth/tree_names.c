/* Kernels' names come demangled, and no two rows of a table look alike. */
#include "truth/stage/program.h"

#include <stdio.h>

SCRATCH_SUITE(names);

static void launch_each(const void *names)
{
    uint64_t ns = 100 * MS;
    for (const char *const *name = names; *name; name++) {
        truth_range_begin(*name, NULL);
        truth_launch(*name, ns -= MS);
        truth_range_end();
    }
    truth_wait();
}

/* Checks that the first column of the table under a heading has so many different cells. */
static void assert_rows_differ(const char *text, const char *heading, size_t count)
{
    const char *line = strstr(text, heading);
    cr_assert(line, "%s", text);
    line = strchr(line + 1, '\n');
    const char *cells[64];
    for (size_t row = 0; row < count; row++) {
        line = strchr(line + 1, '\n');
        const char *cell = line + strlen("\n  ");
        cr_assert_leq(strcspn(line + 1, "\n"), 100, "%s", text);
        cells[row] = text_of("%.*s", (int)(strstr(cell, "  ") - cell), cell);
        for (size_t earlier = 0; earlier < row; earlier++) {
            cr_assert_str_neq(cells[earlier], cells[row], "%s", text);
        }
    }
}

Test(names, instances_of_a_template_are_demangled_and_told_apart)
{
    const char *names[5] = {0};
    for (int i = 0; i < 4; i++) {
        names[i] = text_of("_ZTSN5mylib6detail10GemmKernelINS_6LayoutILb0EEELi%dELi8E"
                           "NS_8EpilogueINS_8IdentityEfEENS_9SchedulerILi0EEEEE",
                           16 << i);
    }
    truth_play("a.gprof", NULL, launch_each, names);
    const cJSON *kernel = json_at(truth_report("a.gprof"), "kernels.0");
    cr_assert_str_eq(json_at(kernel, "name")->valuestring,
                     "mylib::detail::GemmKernel<mylib::Layout<false>, 16, 8, "
                     "mylib::Epilogue<mylib::Identity, float>, mylib::Scheduler<0> >");
    cr_assert_str_eq(json_at(kernel, "label")->valuestring,
                     "GemmKernel<Layout<false>, 16, 8, Epilogue<Identity, float>, Scheduler<0>>");
    const char *text = run(GPROFCTL " report a.gprof --show kernels").out;
    assert_rows_differ(text, "\nKernels", 4);
    assert_contains(text, "128, 8");
    assert_contains(run(GPROFCTL " export a.gprof -f chrome").out, "mylib::detail::GemmKernel");
    assert_contains(run(GPROFCTL " export a.gprof -f jsonl --kinds kernel").out,
                    text_of("\"name\":\"%s\"", names[0]));
}

Test(names, a_label_is_the_function_without_its_return_type_namespaces_and_parameters)
{
    const char *const names[] = {
        "void at::native::(anonymous namespace)::layer_norm<float>(at::Tensor const&, int)",
        "std::enable_if<!(false), void>::type internal::gemvx::kernel<int, 7>(Params<int>)",
        "void ns::apply<ns::copy(at::Iterator&)::{lambda()#3}::operator()() "
        "const::{lambda(int)#1}>()",
        NULL};
    truth_play("a.gprof", NULL, launch_each, names);
    const cJSON *report = truth_report("a.gprof");
    cr_assert_str_eq(json_at(report, "kernels.0.label")->valuestring, "layer_norm<float>");
    cr_assert_str_eq(json_at(report, "kernels.1.label")->valuestring, "gemvx::kernel<int, 7>");
    cr_assert_str_eq(json_at(report, "kernels.2.label")->valuestring,
                     "ns::apply<copy::{lambda#3}::{lambda#1}>");
}

Test(names, one_that_cannot_be_demangled_stays_as_it_is)
{
    /* Each argument of the second is a pair of the one before, so it doubles thirty times. */
    const char *bomb = "_Z1f1pIiiE";
    for (int i = 0; i < 30; i++) {
        const char last = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i];
        bomb = text_of("%sS_IS%c_S%c_E", bomb, last, last);
    }
    const char *const names[] = {"_Zzz", bomb, "f", NULL};
    truth_play("a.gprof", NULL, launch_each, names);
    const cJSON *report = truth_report("a.gprof");
    cr_assert_str_eq(json_at(report, "kernels.0.name")->valuestring, "_Zzz");
    cr_assert_lt(strlen(json_at(report, "kernels.1.name")->valuestring), 1000);
    cr_assert_str_eq(json_at(report, "kernels.2.name")->valuestring, "f");
}

/* Names of 500 characters, made of the same words, that differ in a few places anywhere. */
Test(names, long_names_that_differ_only_deep_inside_never_look_alike)
{
    static const char *const words[] = {"at::native::", "Functor<", "float, ", "x", "(int)", "> "};
    for (uint64_t seed = 0; seed < 12; seed++) {
        uint64_t state = seed;
        char common[512] = "void kernel<";
        for (size_t length = strlen(common); length < 480; length = strlen(common)) {
            snprintf(common + length, sizeof common - length, "%s",
                     words[truth_between(&state, 0, 5)]);
        }
        size_t places[5];
        for (size_t bit = 0; bit < 5; bit++) {
            places[bit] = 12 + 90 * bit + truth_between(&state, 0, 80);
        }
        const char *names[25] = {0};
        for (size_t i = 0; i < 24; i++) {
            char *name = text_of("%s", common);
            for (size_t bit = 0; bit < 5; bit++) {
                name[places[bit]] = i >> bit & 1 ? '1' : '0';
            }
            names[i] = name;
        }
        truth_play("a.gprof", NULL, launch_each, names);
        const char *text = run(GPROFCTL " report a.gprof --all").out;
        assert_rows_differ(text, "\nKernels", 24);
        assert_rows_differ(text, "\nOps", 24);
        assert_rows_differ(text, "\nRanges by path", 24);
    }
}
