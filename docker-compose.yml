# Copy deploy/example.env to .env and fill it in; see docs/deploying.md.
name: trialsift

x-trialsift: &trialsift
  build: .
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    elasticsearch: { condition: service_healthy }

services:
  elasticsearch:
    image: elasticsearch:9.1.4
    # First makes a user for the web app and one for the load job, each with only the rights it needs.
    command: [bash, -c, "bash /deploy/create-users.sh && exec /usr/local/bin/docker-entrypoint.sh eswrapper"]
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      # Its traffic stays on this file's own network.
      xpack.security.http.ssl.enabled: "false"
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?set it in .env}
      TRIALSIFT_WEB_PASSWORD: ${TRIALSIFT_WEB_PASSWORD:?set it in .env}
      TRIALSIFT_LOAD_PASSWORD: ${TRIALSIFT_LOAD_PASSWORD:?set it in .env}
      ES_JAVA_OPTS: -Xms${ELASTIC_HEAP:-2g} -Xmx${ELASTIC_HEAP:-2g}
    volumes: ["engine:/usr/share/elasticsearch/data", "./deploy:/deploy:ro"]
    ports: ["127.0.0.1:9200:9200"]
    healthcheck:
      test:
        - CMD-SHELL
        - curl -fsS -u "elastic:$$ELASTIC_PASSWORD" "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"
      interval: 10s
      timeout: 10s
      start_period: 3m
    restart: unless-stopped

  web:
    <<: *trialsift
    command: [serve, --host, 0.0.0.0]
    environment:
      TRIALSIFT_URL: http://elasticsearch:9200
      TRIALSIFT_USERNAME: trialsift_web
      TRIALSIFT_PASSWORD: ${TRIALSIFT_WEB_PASSWORD:?set it in .env}
      TRIALSIFT_ALLOWED_HOSTS: ${TRIALSIFT_ALLOWED_HOSTS:-}
      TRIALSIFT_PREFIX: ${TRIALSIFT_PREFIX:-}
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 30s
    restart: unless-stopped

  load:
    <<: *trialsift
    command: [index, "${TRIALSIFT_SOURCE:-registry}"]
    environment:
      TRIALSIFT_URL: http://elasticsearch:9200
      TRIALSIFT_USERNAME: trialsift_load
      TRIALSIFT_PASSWORD: ${TRIALSIFT_LOAD_PASSWORD:?set it in .env}
      TRIALSIFT_HOME: /home/trialsift
    volumes: ["jobs:/home/trialsift", "./sources:/sources:ro"]
    healthcheck: { disable: true }

volumes:
  engine:
  jobs:
