#!/bin/sh
# Prueba la lección 4 solo con curl: sh curl_test.sh [URL]
# Si el servidor pide token, ponlo en MCP_TOKEN. Sale con 1 si falla alguna comprobación.
set -u

url=${1:-http://127.0.0.1:8000/mcp}
token=${MCP_TOKEN:-}
version=2026-07-28
meta='"io.modelcontextprotocol/protocolVersion":"'$version'",
  "io.modelcontextprotocol/clientCapabilities":{},
  "io.modelcontextprotocol/logLevel":"info","progressToken":1'
failures=0

# post CUERPO [OPCIONES DE CURL]: escribe la respuesta y, al final, su código HTTP.
post() {
    body=$1
    shift
    # El token entra por stdin: como argumento se vería en la lista de procesos.
    { [ -z "$token" ] || printf 'Authorization: Bearer %s\n' "$token"; } |
        curl --silent --max-time 30 --write-out ' HTTP %{http_code}' --header @- \
            --header 'Content-Type: application/json' \
            --header 'Accept: application/json, text/event-stream' \
            --data "$body" "$@" --url "$url"
}

# rpc MÉTODO NOMBRE PARÁMETROS: una petición 2026-07-28, que repite método y nombre en cabeceras.
rpc() {
    post '{"jsonrpc":"2.0","id":1,"method":"'"$1"'","params":{'"${3:+$3,}"'"_meta":{'"$meta"'}}}' \
        --header "MCP-Protocol-Version: $version" --header "Mcp-Method: $1" --header "Mcp-Name: $2"
}

# check QUÉ TEXTO_ESPERADO RESPUESTA
check() {
    case $3 in
    *"$2"*) echo "bien   $1" ;;
    *)
        printf 'FALLA  %s: falta %s en %s\n' "$1" "$2" "$3"
        failures=$((failures + 1))
        ;;
    esac
}

die() {
    printf '%s\n' "$1" >&2
    exit 1
}

[ $# -le 1 ] || die "Uso: sh curl_test.sh [URL]"
case $url in http://* | https://*) ;; *) die "Uso: sh curl_test.sh [URL], con http:// o https://" ;; esac
command -v curl >/dev/null || die "Falta curl. Instálalo y repite."
tools=$(rpc tools/list "" "") || die "No hay conexión con $url. Arranca el servidor o revisa la URL."
case $tools in *"HTTP 401") die "El servidor pide un token válido. Pon el suyo en MCP_TOKEN." ;; esac

add='"name":"add","arguments":{"a":2,"b":3}'
task=$(rpc tools/call long_task '"name":"long_task","arguments":{"steps":2}')

check "lista de herramientas" '"name":"fetch_url_title"' "$tools"
check "add" '{"result":5}' "$(rpc tools/call add "$add")"
check "now" '-03:00"' "$(rpc tools/call now '"name":"now","arguments":{"tz_offset_hours":-3}')"
check "progreso" '"Paso 2 de 2"' "$task"
check "registro" '"notifications/message"' "$task"
check "recurso" 'max_steps' "$(rpc resources/read config://app '"uri":"config://app"')"
check "plantilla" 'Hola, Ana!' "$(rpc resources/read greeting://Ana '"uri":"greeting://Ana"')"
check "autocompletado" '["Beatriz"]' "$(rpc completion/complete "" \
    '"ref":{"type":"ref/resource","uri":"greeting://{name}"},"argument":{"name":"name","value":"b"}')"
check "prompt" 'un texto breve' \
    "$(rpc prompts/get summarize '"name":"summarize","arguments":{"text":"un texto breve"}')"
check "protocolo anterior" '{"result":5}' \
    "$(post '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{'"$add"'}}')"
check "rechaza un Origin ajeno" 'HTTP 403' "$(post '{}' --header 'Origin: https://otro.example')"
if [ -n "$token" ]; then
    token=
    check "rechaza a quien no lleva token" 'HTTP 401' "$(post '{}')"
fi

[ "$failures" = 0 ] || die "Comprobaciones que fallan: $failures."
