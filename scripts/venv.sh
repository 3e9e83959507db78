# shellcheck shell=sh
# Sourced by the other scripts, which set $root to the checkout. `prepare EXTRA...` brings .venv up to date.

venv="$root/.venv"

is_recent() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

fail() {
    echo "$1" >&2
    exit 1
}

create_venv() {
    for python in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python; do
        if is_recent "$python"; then
            "$python" -m venv --clear "$venv" >&2 ||
                fail "Cannot create $venv. On Debian and Ubuntu, install the package python3-venv."
            echo "$root" >"$venv/checkout"
            return
        fi
    done
    fail "Rubricator needs Python 3.11 or later: install it, or name it in PYTHON."
}

prepare() {
    # A virtual environment does not survive a move of the checkout, or the removal of its Python.
    if ! is_recent "$venv/bin/python" || [ "$(cat "$venv/checkout" 2>/dev/null)" != "$root" ]; then
        create_venv
    fi
    wanted=$(cksum <"$root/pyproject.toml")
    stale=""
    for extra in "$@"; do
        [ "$(cat "$venv/installed-$extra" 2>/dev/null)" = "$wanted" ] || stale="${stale:+$stale,}$extra"
    done
    if [ -n "$stale" ]; then
        echo "Installing Rubricator and its dependencies in $venv …" >&2
        (cd "$root" && "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable ".[$stale]") >&2 ||
            fail "The installation failed; pip's message is above."
        for extra in "$@"; do
            echo "$wanted" >"$venv/installed-$extra"
        done
    fi
    export PATH="$venv/bin:$PATH"
}
