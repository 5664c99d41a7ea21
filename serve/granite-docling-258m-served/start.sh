#!/usr/bin/env bash
# shellcheck source=serve/common.sh
. "$(dirname "$0")/../common.sh"

use_vllm
serve_vllm --max-model-len 8192 --limit-mm-per-prompt '{"image":1}'
