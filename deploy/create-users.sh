#!/usr/bin/env bash
# Run in Elasticsearch's folder. Gives it the users trialsift_web and trialsift_load, each with the role of that name.
set -euo pipefail
cp "$(dirname "$0")/roles.yml" config/roles.yml

create() {
    if grep -q "^$1:" config/users; then bin/elasticsearch-users userdel "$1"; fi
    # Through a pipe, because other users can read a command's arguments.
    printf '%s\n' "$2" "$2" | bin/elasticsearch-users useradd "$1" --roles "$1" >/dev/null
}

create trialsift_web "$TRIALSIFT_WEB_PASSWORD"
create trialsift_load "$TRIALSIFT_LOAD_PASSWORD"
