#!/usr/bin/env bash
# shellcheck source=serve/common.sh
. "$(dirname "$0")/../common.sh"

use_vllm
fetch_weights "$WEIGHTS_DIR" --include prompt.txt
serve_vllm --max-model-len 32768 --limit-mm-per-prompt '{"image":1}'
