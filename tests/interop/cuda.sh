#!/usr/bin/env bash
# Unmodified PyTorch, CuPy, JAX and a plain CUDA program under `gprofctl run`, on an NVIDIA GPU. They
# must give their bare results, and PyTorch's kernels must be those that torch.profiler finds.
# Then GPT-2 under `python -m gprof`, which must name the modules behind planted faults.
# CUDA_PYTHON names a Python that has torch, transformers, cupy, jax and pytest, if not python3.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

python=${CUDA_PYTHON:-python3}
programs=$ROOT/tests/interop/programs
[ -e /dev/nvidiactl ] || skip "it needs an NVIDIA GPU"
command -v nvcc >/dev/null || skip "it needs nvcc"
export XLA_PYTHON_CLIENT_PREALLOCATE=false

# figure NAME EXPRESSION: evaluates Python on the report of NAME.gprof, which is `r`.
figure() {
    "$GPROFCTL" report --json "$1.gprof" |
        "$python" -c "import json, sys; r = json.load(sys.stdin); print($2)"
}

# profile NAME COMMAND...: NAME.bare holds what the command prints without gprof.
profile() {
    "$GPROFCTL" run -q -o "$1.gprof" -- "${@:2}" >"$1.out"
    expect_equal "$1's result" "$(xargs <"$1.out")" "$(xargs <"$1.bare")"
    expect_equal "$1's doubts, completeness and untimed commands" \
        "$(figure "$1" '*(r["quality"][key] for key in ("doubts", "complete", "untimed"))')" "[] True 0"
    [ "$(figure "$1" 'r["totals"]["launches"]')" -ge 40 ] || fail "$1 has too few launches"
}

check_plain() {
    nvcc -arch=native "$programs/cuda_plain.cu" -o plain
    ./plain >plain.bare
    profile plain ./plain
    expect_equal "its launches" "$(figure plain '*sorted(k["count"] for k in r["kernels"])')" "10 10 100"
    matrix_row CUDA "$(nvcc --version | sed -n 's/.*release \(.*\),.*/\1/p')" passed
}

check_arrays() {
    "$python" "$programs/cuda_arrays.py" "$1" >"$1.bare"
    profile "$1" "$python" "$programs/cuda_arrays.py" "$1"
    matrix_row "$1" "$("$python" -c "import $1; print($1.__version__)")" passed
}

check_torch() {
    "$python" "$programs/cuda_torch.py" profile.json >torch.bare
    profile torch "$python" "$programs/cuda_torch.py"
    "$GPROFCTL" export torch.gprof --format jsonl -o torch.jsonl
    "$python" "$programs/cuda_compare.py" profile.json torch.jsonl || fail "torch.profiler differs"
    matrix_row "PyTorch on CUDA" "$("$python" -c 'import torch; print(torch.__version__)')" passed
}

# with_adapter NAME PLANTED OPTION...: runs GPT-2 under `python -m gprof`, which may fail.
with_adapter() {
    PYTHONPATH=$BUILD/python "$python" -m gprof -q -o "$1.gprof" --dump-dir "$1" "${@:3}" \
        "$programs/cuda_gpt2.py" "$2" >"$1.out" 2>"$1.err" || true
}

check_modules() {
    PYTHONPATH=$BUILD/python GPROF_BUILD=$BUILD "$python" -m pytest -q -p no:cacheprovider \
        "$ROOT/tests/python/pytorch/test_gpu.py" || fail "the PyTorch adapter's tests failed"
}

check_index() {
    with_adapter suspects index --dump lite_exception
    grep -q '"ranges": "[^"]*wpe' suspects/*/manifest.json || fail "wpe is no suspect"
    with_adapter culprit index --dump exception
    expect_equal "the module behind the index" "$("$python" -c 'import json, sys
print(json.load(sys.stdin)["op"].split(".")[-1])' <"$(echo culprit/*/manifest.json)")" wpe
}

check_nan() {
    with_adapter nan nan --dump host --set dumps.kernels=none
    "$GPROFCTL" report nan.gprof --show faults | tee nan.txt
    grep -q '^ *1\. .*c_fc' nan.txt || fail "c_fc is not named first"
}

[ $# != 0 ] || set -- plain cupy jax torch modules index nan
for name in "$@"; do
    case $name in
    cupy | jax) check_arrays "$name" ;;
    *) "check_$name" ;;
    esac
done
