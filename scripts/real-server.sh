#!/usr/bin/env bash
# Runs a command against a real llama-server with a tiny model, and stops the server afterwards:
#
#   scripts/real-server.sh scripts/test.sh test/model
#
# The command gets LOA_BASE_URL. The model tests the protocol: it is too small to solve a task.
# The server has one slot and a window of 4,096, unless LLAMA_ARG_N_PARALLEL and LLAMA_ARG_CTX_SIZE say otherwise.
# The first run needs micromamba, and keeps 1.1 GB under .tools/real-server. With no command, it only prepares that.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$(readlink -f "$0")")/toolchain.sh"

home=$root/.tools/real-server
bin=$home/env/bin
gguf=$home/smollm2-135m.gguf
source_url=${HF_ENDPOINT:-https://huggingface.co}/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main
scratch=$(mktemp -d)
server=

stop_server() {
  [[ -n $server ]] || return 0
  kill "$server" 2>/dev/null || true
  wait "$server" 2>/dev/null || true
  server=
}
trap 'stop_server; rm -rf "$scratch"' EXIT

# start_server HEALTH_PATH COMMAND...: COMMAND binds any free port and logs which. Sets $server and $address.
start_server() {
  local health=$1 log=$scratch/server.log
  shift
  : >"$log"
  "$@" >>"$log" 2>&1 </dev/null &
  server=$!
  for _ in {1..1200}; do
    address=$(grep -ioE 'listening on (http://)?127\.0\.0\.1:[0-9]+' "$log" | grep -om1 '127.*' || true)
    [[ -n $address ]] && curl -fs --noproxy '*' -o /dev/null "http://$address$health" && return
    kill -0 "$server" 2>/dev/null || break
    sleep 0.1
  done
  tail -n 20 "$log" >&2
  die "The server did not start; the end of its log is above."
}

get_programs() {
  [[ -x $bin/llama-server && -x $bin/ollama ]] && return
  command -v micromamba >/dev/null || die "micromamba is needed to get llama.cpp. Install it, or set LOA_BASE_URL to a server of your own."
  echo "Getting llama.cpp and Ollama…" >&2
  micromamba create -y -q -p "$home/env" -c conda-forge 'llama.cpp=*=cpu*' 'ollama=*=cpu*' >&2 ||
    die "Could not get llama.cpp and Ollama. Check the network and try again."
}

# conda-forge's llama.cpp has no converter. Ollama has one, and it needs no Python.
get_model() {
  [[ -f $gguf ]] && return
  echo "Getting SmolLM2-135M-Instruct…" >&2
  local file blob
  mkdir -p "$home/model"
  for file in {config,generation_config,special_tokens_map,tokenizer,tokenizer_config}.json model.safetensors; do
    [[ -f $home/model/$file ]] && continue
    curl -fsSL --retry 3 -o "$home/model/$file.part" "$source_url/$file" || die "Could not download $source_url/$file."
    mv "$home/model/$file.part" "$home/model/$file"
  done
  local ollama=(env HOME="$scratch" OLLAMA_MODELS="$scratch/models" OLLAMA_NO_CLOUD=1 NO_PROXY=127.0.0.1)
  start_server /api/version "${ollama[@]}" OLLAMA_HOST=127.0.0.1:0 "$bin/ollama" serve
  ollama+=(OLLAMA_HOST="$address" "$bin/ollama")
  echo "FROM ." >"$home/model/Modelfile"
  "${ollama[@]}" create -q q8_0 -f "$home/model/Modelfile" tiny >"$scratch/create.log" 2>&1 ||
    die "Could not convert the model: $(tail -n 1 "$scratch/create.log")"
  blob=$("${ollama[@]}" show --modelfile tiny | sed -n 's/^FROM //p')
  stop_server
  mv "$blob" "$gguf.part"
  mv "$gguf.part" "$gguf"
  rm -r "$home/model"
}

# The model's own template has no tools. This one writes them in the Hermes style.
tools_template() {
  cat <<'JINJA'
{{- '<|im_start|>system\n' }}
{%- if messages[0].role == 'system' %}{{ messages[0].content }}{% endif %}
{%- if tools %}
  {{- '\n\nTools:\n' }}
  {%- for tool in tools %}{{ tool | tojson }}{{ '\n' }}{% endfor %}
  {{- 'Call one like this:\n<tool_call>\n{"name": NAME, "arguments": OBJECT}\n</tool_call>' }}
{%- endif %}
{{- '<|im_end|>\n' }}
{%- for message in messages %}
  {%- if message.role == 'tool' %}
    {{- '<|im_start|>user\n<tool_response>\n' + message.content + '\n</tool_response><|im_end|>\n' }}
  {%- elif message.role != 'system' %}
    {{- '<|im_start|>' + message.role + '\n' + (message.content or '') }}
    {%- for call in message.tool_calls or [] %}
      {%- if message.content or not loop.first %}{{ '\n' }}{% endif %}
      {{- '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' }}
      {{- call.function.arguments if call.function.arguments is string else call.function.arguments | tojson }}
      {{- '}\n</tool_call>' }}
    {%- endfor %}
    {{- '<|im_end|>\n' }}
  {%- endif %}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}
JINJA
}

mkdir -p "$home"
exec 9>"$home/lock"
flock 9
get_programs
get_model
exec 9>&-
(($#)) || exit 0

tools_template >"$scratch/tools.jinja"
# Ollama's converter records the wrong pre-tokenizer, which would make every count too high.
window=${LLAMA_ARG_CTX_SIZE:-4096}
start_server /health "$bin/llama-server" --model "$gguf" --alias smollm2-135m --host 127.0.0.1 --port 0 \
  --ctx-size "$window" --parallel "${LLAMA_ARG_N_PARALLEL:-1}" --threads 1 \
  --chat-template-file "$scratch/tools.jinja" --override-kv "tokenizer.ggml.pre=str:smollm,llama.context_length=int:$window"
LOA_BASE_URL=http://$address/v1 "$@"
