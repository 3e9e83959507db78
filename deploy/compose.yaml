# The admin UI, and if you like a worker and a proxy, beside a cluster of yours.
# Copy example.env to .env and fill it in. Then, in this folder:
#   docker compose up -d admin
#   docker compose --profile worker --profile proxy up -d     # once a model is published
name: rubricator

x-rubricator: &rubricator
  build:
    context: ..
    dockerfile: deploy/Containerfile
  env_file: .env
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  volumes:
    - cache:/var/cache/rubricator
    # For a cluster with a CA of its own, together with RUBRICATOR_CA_FILE in .env:
    # - ./ca.pem:/etc/rubricator/ca.pem:ro

# Both ports speak plain HTTP, so they are open to this machine alone. Put TLS in front before you open them further.
services:
  admin:
    <<: *rubricator
    ports: ["127.0.0.1:8420:8420"]
    environment:
      RUBRICATOR_PUBLIC_URL: ${RUBRICATOR_PUBLIC_URL:-http://localhost:8420}
    stop_grace_period: 15s

  worker:
    <<: *rubricator
    profiles: [worker]
    # Say once how the index is versioned: attach it under Settings, or add --versioning here.
    command: [worker, --index, "${INDEX:-articles}", --host, 0.0.0.0, --metrics-port, "9420"]
    environment:
      PROBE_PORT: "9420"
    stop_grace_period: 15s

  proxy:
    <<: *rubricator
    profiles: [proxy]
    command: [proxy, --index, "${INDEX:-articles}", --host, 0.0.0.0]
    ports: ["127.0.0.1:9280:9280"]
    environment:
      PROBE_PORT: "9280"
    stop_grace_period: 70s

volumes:
  cache:
