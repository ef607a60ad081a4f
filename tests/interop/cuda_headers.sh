#!/usr/bin/env bash
# The CUDA backend's own declarations, against NVIDIA's headers of CUDA 12 and 13, from PyPI.
# shellcheck source=tests/interop/common.sh
. "$(dirname "$0")/common.sh"

# check VERSION SUFFIX: the suffix is that of the wheels' names.
check() {
    local folder=$CACHE/cuda-headers/$1 includes=() include
    if [ ! -d "$folder" ]; then
        need_pip --no-deps --target "$SCRATCH/$1" "nvidia-cuda-cupti$2==$1.*" "nvidia-cuda-runtime$2==$1.*"
        mkdir -p "$CACHE/cuda-headers"
        find "$SCRATCH/$1" -name '*.so*' -delete -o -name '*.a' -delete
        mv "$SCRATCH/$1" "$folder"
    fi
    for include in "$folder"/nvidia/*/include; do
        includes+=(-isystem "$include")
    done
    cc -std=gnu11 -fsyntax-only -I"$ROOT/src" "${includes[@]}" "$ROOT"/tests/cuda/*declarations.c ||
        fail "the declarations differ from CUDA $1's"
    matrix_row "CUDA's headers" "$1" passed
}

check 12.1 -cu12
check 12.9 -cu12
check 13.0 ""
check 13.5 ""
