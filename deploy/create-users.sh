#!/usr/bin/env bash
# Creates or updates Elasticsearch's users trialsift_web and trialsift_load, each with a role of that name.
set -euo pipefail
index=${TRIALSIFT_INDEX:-trials}

quoted() {
    local text=${1//\\/\\\\}
    printf '"%s"' "${text//\"/\\\"}"
}

# Secrets go through pipes, because other users can read a command's arguments.
put() {
    curl --fail-with-body --silent --show-error --request PUT "$TRIALSIFT_URL/_security/$1" \
        --config <(printf 'user = %s\n' "$(quoted "elastic:$ELASTIC_PASSWORD")") \
        --header 'Content-Type: application/json' --data-binary @- <<<"$2"
    echo " $1"
}

create() {
    put "role/$1" "$3"
    put "user/$1" "{\"password\": $(quoted "$2"), \"roles\": [\"$1\"]}"
}

names="[\"$index\", \"$index.*\", \"$index-*\"]"
create trialsift_web "$TRIALSIFT_WEB_PASSWORD" "{\"indices\": [
    {\"names\": $names, \"privileges\": [\"read\", \"view_index_metadata\"]},
    {\"names\": [\"$index-lab-*\"], \"privileges\": [\"write\", \"manage\"]}]}"
create trialsift_load "$TRIALSIFT_LOAD_PASSWORD" "{\"cluster\": [\"monitor\"], \"indices\": [
    {\"names\": $names, \"privileges\": [\"read\", \"write\", \"manage\"]}]}"
