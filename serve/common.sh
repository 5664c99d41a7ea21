# shellcheck shell=bash
# What every start.sh uses. A script's arguments are passed on to its engine.
#
# OPB_STAGE=install stops before serving, and OPB_STAGE=print shows the commands without running them.
set -euo pipefail

HERE=$(cd "$(dirname "$0")" && pwd)
SERVE=$(dirname "$HERE")
MODEL=$(basename "$HERE")
STAGE=${OPB_STAGE:-serve}
ENGINE_FLAGS=("$@")

fail() {
    echo "$MODEL: $*" >&2
    exit 1
}

digest() {
    cksum | cut -d ' ' -f 1
}

# A top-level value of a config, or of the config that it builds on.
setting() {
    local file=$SERVE/../conf/system/$1.yaml value base
    value=$(sed -n "s/^$2: *\([^[:space:]]*\).*/\1/p" "$file")
    base=$(sed -n 's/^defaults: \[\([^,]*\),.*/\1/p' "$file")
    if [[ -z $value && -n $base ]]; then setting "$base" "$2"; else echo "${value#null}"; fi
}

run() {
    if [[ $STAGE == print ]]; then
        printf '%q ' "$@"
        echo
    else
        "$@"
    fi
}

# Put the folders $2 at the head of the search path named $1.
prepend() {
    if [[ $STAGE == print ]]; then
        printf 'export %s=%q:"$%s"\n' "$1" "$2" "$1"
    else
        export "$1=$2${!1:+:${!1}}"
    fi
}

# Run a step of the installation, unless it has already succeeded.
once() {
    local mark
    mark=$WORK/done/$(echo "$@" | digest)
    if [[ $STAGE == print ]]; then
        run "$@"
    elif [[ ! -e $mark ]]; then
        "$@"
        mkdir -p "$WORK/done"
        touch "$mark"
    fi
}

# Install into the gateway's environment, apart from the engine's: vendors' pins often conflict with vLLM's.
install() {
    once uv pip install --python "$PYTHON" "$@"
}

# Use the vLLM that the Dockerfile names: the image's own, or else that release (or $1) in a new environment.
# shellcheck disable=SC2120
use_vllm() {
    if [[ $WORK == /opb/work/* ]]; then  # inside an image, whose Dockerfile sets OPB_WORK to that
        ENGINE_PYTHON=$(command -v python3)
        VLLM=vllm
    else
        ENGINE_PYTHON=$WORK/engine/bin/python
        VLLM=$WORK/engine/bin/vllm
        once uv venv --allow-existing --python 3.12 "$WORK/engine"
        install_in_engine "vllm==${1:-$(sed -n 's/^FROM vllm.*:v\([0-9.]*\).*/\1/p' "$HERE/Dockerfile")}"
    fi
}

install_in_engine() {
    once uv pip install --break-system-packages --python "$ENGINE_PYTHON" "$@"
}

# Unpack the config's `code`, OWNER/REPOSITORY@COMMIT on GitHub, into $OPB_CODE_DIR.
fetch_code() {
    CODE_DIR=$WORK/${OPB_CODE#*@}
    run export OPB_CODE_DIR="$CODE_DIR"
    once mkdir -p "$CODE_DIR"
    once curl -fsSL -o "$CODE_DIR.tar.gz" "https://github.com/${OPB_CODE%@*}/archive/${OPB_CODE#*@}.tar.gz"
    once tar -xzf "$CODE_DIR.tar.gz" -C "$CODE_DIR" --strip-components 1
}

# Download the weights, or the part of them that `hf download`'s flags choose, into the folder $1.
fetch_weights() {
    local folder=$1
    shift
    once uv venv --allow-existing --python 3.12 "$WORK/hub"
    once uv pip install --python "$WORK/hub/bin/python" huggingface-hub==2.9.0
    [[ $STAGE == install && $folder == "$WEIGHTS_DIR" ]] && return  # an image holds no weights
    run "$WORK/hub/bin/hf" download "$OPB_WEIGHTS" --revision "$OPB_REVISION" --local-dir "$folder" "$@"
}

# Start the gateway, and behind it the engine whose command follows.
serve() {
    [[ $STAGE == install ]] && exit
    run exec "$PYTHON" "$SERVE/gateway.py" --hook "${HOOK:-$HERE/hook.py}" --host "${OPB_HOST:-127.0.0.1}" \
        --port "$PORT" --engine-port "$ENGINE_PORT" -- "$@" "${ENGINE_FLAGS[@]}"
}

# shellcheck disable=SC2120
serve_vllm() {
    serve "$VLLM" serve "${WEIGHTS_FROM:-$OPB_WEIGHTS}" --revision "$OPB_REVISION" --served-model-name "$OPB_WEIGHTS" \
        --host 127.0.0.1 --port "$ENGINE_PORT" "$@"
}

OPB_WEIGHTS=${OPB_WEIGHTS-$(setting "$MODEL" weights)}
OPB_REVISION=${OPB_REVISION-$(setting "$MODEL" revision)}
OPB_CODE=${OPB_CODE-$(setting "$MODEL" code)}
PORT=${OPB_PORT:-8001}
ENGINE_PORT=${OPB_ENGINE_PORT:-$((PORT < 20000 ? PORT + 10000 : PORT - 10000))}
# Other pins get other environments.
WORK=${OPB_WORK:-${XDG_CACHE_HOME:-$HOME/.cache}/opb/serve/$MODEL}/$(echo "$OPB_CODE" | cat - "$HERE/Dockerfile" | digest)
WEIGHTS_DIR=${HF_HOME:-$HOME/.cache/huggingface}/opb/$OPB_WEIGHTS/$OPB_REVISION
PYTHON=$WORK/gateway/bin/python

for flag in "$@"; do
    case ${flag%%=*} in  # the gateway would state one model and serve another
    --model | --model-path | --revision | --served-model-name) fail "set the weights and revision in the config, not by $flag" ;;
    esac
done
run export OPB_WEIGHTS="$OPB_WEIGHTS" OPB_REVISION="$OPB_REVISION" OPB_CODE="$OPB_CODE" OPB_WEIGHTS_DIR="$WEIGHTS_DIR"
[[ $STAGE == install ]] && export UV_NO_CACHE=1  # it would stay in the image
run export VLLM_NO_USAGE_STATS=1 HF_HUB_DISABLE_TELEMETRY=1 ORT_DISABLE_TELEMETRY=1
prepend PATH "$WORK/uv/bin:$WORK/engine/bin"
command -v uv >/dev/null || once python3 -m pip install --target "$WORK/uv" uv==0.14.0
once uv venv --allow-existing --python "${GATEWAY_PYTHON:-3.12}" "$WORK/gateway"
install pebble==5.2.3
