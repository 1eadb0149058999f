# A public server on one machine. Its settings are in .env beside this file: see example.env.
x-service: &service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: [.env]
  environment:
    DATABASE_URL: "postgresql://dominoes:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres:5432/dominoes"
    REDIS_URL: redis://redis:6379/0
    # Only the proxy can reach the API, whose port is not published.
    DOMINOES_TRUSTED_PROXIES: "*"
    DOMINOES_PROXY_ADDRESS: proxy:443
  depends_on:
    prepare:
      condition: service_completed_successfully
    redis:
      condition: service_healthy
  logging: &logging
    driver: local

services:
  prepare:
    <<: *service
    command: [prepare]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *service
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    ulimits:
      nofile: 65536
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      timeout: 5s
      start_period: 30s

  clocks:
    <<: *service
    command: [worker, clocks]

  search:
    <<: *service
    command: [worker, search]

  analysis:
    <<: *service
    command: [worker, analysis]
    # The least. A process's own priority counts only inside its container.
    cpu_shares: 2

  hosted:
    <<: *service
    command: [worker, hosted]
    cpu_shares: 200
    # If memory runs out, a sandbox goes first.
    oom_score_adj: 500
    volumes:
      # The runtime, and the programs as they are compiled for this machine. It needs no backup.
      - sandbox:/data

  beat:
    <<: *service
    command: [beat]

  proxy:
    image: caddy:2
    # Caddy would read a slash after the address as a path.
    command: [sh, -c, 'DOMINOES_PUBLIC_URL=$${DOMINOES_PUBLIC_URL%/} exec caddy run --config /etc/caddy/Caddyfile']
    restart: unless-stopped
    # IPv4 only: Docker would hand on every IPv6 client under one address, and so under one limit.
    ports: ["0.0.0.0:80:80", "0.0.0.0:443:443"]
    environment:
      DOMINOES_PUBLIC_URL: "${DOMINOES_PUBLIC_URL:?set it in deploy/.env}"
      DOMINOES_UPSTREAMS: api:8000
    ulimits:
      nofile: 262144
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    logging: *logging

  postgres:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    shm_size: 256mb
    environment:
      POSTGRES_USER: dominoes
      POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?set it in deploy/.env}"
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dominoes]
      interval: 2s
      retries: 30
    volumes:
      - postgres:/var/lib/postgresql/data
    logging: *logging

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds only prompts, so it keeps nothing on disk and may drop what does not fit.
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
    logging: *logging

volumes:
  certificates:
  postgres:
  sandbox:
