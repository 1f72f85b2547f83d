# Put RACKPROOF_URL and POSTGRES_PASSWORD (`openssl rand -hex 24`) in .env beside this file, with any other
# setting. Run `docker compose up -d`; `docker compose logs web` then shows the link to the first staff account.
# The portal listens on 127.0.0.1:8000, for a reverse proxy on this machine.
name: rackproof

x-rackproof: &rackproof
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  env_file: .env
  environment:
    RACKPROOF_URL: ${RACKPROOF_URL:?the address that people open, such as https://portal.example.com}
    DATABASE_URL: postgres://rackproof:${POSTGRES_PASSWORD:?letters and digits}@postgres/rackproof
    REDIS_URL: redis://redis/0
    RACKPROOF_TRUSTED_PROXIES: 172.30.77.1 # this machine, as the containers see it
    RACKPROOF_LOG_REQUESTS: "1"
  volumes:
    - data:/var/lib/rackproof
    - /tmp # uploads are spooled here, so it is on disk
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *rackproof
    command: [serve, --host, 0.0.0.0, --workers, "2"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/readyz')"]
      start_period: 60s
  worker:
    <<: *rackproof
    command: [worker]
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: rackproof
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, rackproof]
      interval: 5s
      retries: 12
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # it holds nothing that must last
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  database:

networks:
  default:
    ipam:
      config: [{subnet: 172.30.77.0/24, gateway: 172.30.77.1}]
