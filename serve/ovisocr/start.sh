#!/usr/bin/env bash
# shellcheck source=serve/common.sh
. "$(dirname "$0")/../common.sh"

use_vllm
fetch_weights "$WEIGHTS_DIR" --include README.md
serve_vllm --gpu-memory-utilization 0.8 --generation-config vllm --trust-remote-code
