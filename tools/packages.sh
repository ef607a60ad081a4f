# shellcheck shell=bash
# Installs what is missing, and nothing else. Sourced by ./dev, .ci/run and the interop checks.

CACHE=$(realpath -m "${GPROF_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gprof}")
PYTHON=$CACHE/venv/bin/python

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

is_installed() {
    [[ $(dpkg-query -W -f '${Status}' "$1" 2>/dev/null) == *'ok installed'* ]]
}

# need_apt PACKAGE...
need_apt() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Going on as if you had the like of: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 \
        install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# want_apt PACKAGE: as need_apt, for one that some releases lack. Its tests then skip.
want_apt() {
    if ! command -v apt-get >/dev/null || is_installed "$1"; then
        return
    fi
    # A fresh machine has no package lists, and so knows of no package until they are fetched.
    as_root apt-get update -qq
    if [[ $(LC_ALL=C apt-cache policy "$1") == *'Candidate: '[0-9]* ]]; then
        need_apt "$1"
    else
        echo "This release has no $1, so the tests that need it will be skipped" >&2
    fi
}

# need_pip REQUIREMENT...: installs for $PYTHON.
need_pip() {
    if [ ! -x "$PYTHON" ]; then
        need_apt python3 python3-venv
        python3 -m venv "$CACHE/venv"
    fi
    "$PYTHON" -m pip install --quiet --disable-pip-version-check "$@"
}

# need_conda NAME SPEC...: makes the conda-forge environment $CACHE/conda/NAME, or skips the check.
need_conda() {
    local prefix=$CACHE/conda/$1
    shift
    [ "$(cat "$prefix/.specs" 2>/dev/null)" != "$*" ] || return 0
    command -v micromamba >/dev/null || skip "it needs micromamba, to install $*"
    MAMBA_ROOT_PREFIX=$CACHE/conda/.root micromamba create --quiet --yes --prefix "$prefix" \
        --override-channels --channel conda-forge "$@" >&2
    echo "$*" >"$prefix/.specs"
}

# The third-party programs that are profiled, by the interop checks and by the benchmarks.
need_tinygrad() {
    need_pip tinygrad==0.14.0 numpy
}

need_opencv() {
    need_apt python3-opencv
}

# Sets PYTORCH to a Python that has it. conda-forge's build is a fraction of the size of PyPI's.
need_pytorch() {
    need_conda pytorch python=3.12 pytorch-cpu=2.13 numpy pytest 'libblas=*=*openblas' nomkl
    # shellcheck disable=SC2034 # for the caller
    PYTORCH=$CACHE/conda/pytorch/bin/python
}
