"""Each rule of tools/check-layout.py can fail, and passes what the architecture allows."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / "tools" / "check-layout.py"


def including(*headers):
    return "".join(f'#include "{header}"\n' for header in headers)


class Layout(unittest.TestCase):
    def check(self, files, fault=None):
        with tempfile.TemporaryDirectory() as root:
            for name, text in files.items():
                path = Path(root, name if name.startswith("include/") else f"src/{name}")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
            ran = subprocess.run([sys.executable, CHECK, root], capture_output=True, text=True)
        self.assertEqual(ran.returncode, 1 if fault else 0, ran.stderr)
        self.assertIn(fault or "", ran.stderr)

    def test_a_tree_that_keeps_the_rules_passes(self):
        self.check(
            {
                "core/base/a.h": "/* OpenCL, as an example. */ int clock, chip, hips; // hsa_init",
                "core/base/a.c": including("core/base/a.h") + '// #include "switch/s.h"',
                "core/calls/c.h": including("core/base/a.h"),
                "switch/s.h": including("core/calls/c.h"),
                "backends/opencl/m.c": including("switch/s.h") + "int clFinish();",
                "export/atp.h": "",
                "export/atp/ids.c": including("export/atp.h") + '"clFinish"',
                "reader/version1.c": '"clFinish"',
                "gprof.c": including("switch/s.h") + "X(opencl)",
            }
        )

    def test_arrows_point_one_way(self):
        for file, header in [
            ("core/base/a.c", "core/record/b.h"),
            ("core/record/a.c", "core/device/b.h"),
            ("core/device/a.c", "core/calls/b.h"),
            ("core/calls/a.c", "switch/b.h"),
            ("switch/a.c", "modules.h"),
            ("subscribers/a.c", "backends/one/b.h"),
            ("backends/one/a.c", "backends/other/b.h"),
            ("analysis/a.c", "export/b.h"),
        ]:
            with self.subTest(file):
                self.check({file: including(header), header: ""}, f"{header}, which is not beneath")

    def test_another_spelling_hides_nothing(self):
        for line in ['#include "../../switch/b.h"', "#  include <switch/b.h>"]:
            self.check({"core/base/a.c": line, "switch/b.h": ""}, "not beneath core/base")

    def test_a_public_header_includes_no_source(self):
        self.check({"include/gprof/a.h": including("switch/b.h"), "switch/b.h": ""}, "is public")

    def test_every_folder_needs_a_place(self):
        self.check({"core/new/a.c": ""}, "lies in no layer")
        self.check({}, "holds no sources")

    def test_modules_form_no_cycle(self):
        files = {f"switch/{name}.h": "" for name in "abc"}
        files |= {"switch/a.c": including("switch/b.h"), "switch/b.c": including("switch/c.h")}
        self.check(files)
        self.check(files | {"switch/c.c": including("switch/a.h")}, "a cycle")

    def test_sub_folders_form_no_cycle(self):
        files = {"cli/x/a.c": including("cli/y/b.h"), "cli/y/b.h": "", "cli/x/d.h": ""}
        self.check(files)
        self.check(files | {"cli/y/c.c": including("cli/x/d.h")}, "a cycle")

    def test_neutral_layers_name_no_driver(self):
        for code in ['"clGet*"', "LOCK_HSA", "gprof_cl_x", '"libOpenCL.so"', '"//" hipMalloc']:
            with self.subTest(code):
                self.check({"analysis/a.c": f"\n{code}"}, "a.c:2 is in a neutral layer")
        self.check({"core/base/a.h": "#include <CL/cl.h>"}, "is in a neutral layer")


if __name__ == "__main__":
    unittest.main()
