# The container of loa-sandbox, which sets these variables.
# Loa is mounted into the chosen image, so there is nothing to build, and an upgrade takes effect at once.
name: loa-sandbox
services:
  loa:
    image: ${SANDBOX_IMAGE:?run loa-sandbox}
    entrypoint: [/opt/loa/loa]
    init: true
    user: ${SANDBOX_USER:?}
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    network_mode: ${SANDBOX_NETWORK:?}
    ports: ["127.0.0.1:${SANDBOX_PORT:?}:${SANDBOX_PORT:?}"]
    extra_hosts: ["host.docker.internal:host-gateway"]
    working_dir: /workspace
    environment:
      HOME: /home/loa
    volumes:
      - { type: bind, source: "${SANDBOX_PROJECT:?}", target: /workspace }
      - { type: bind, source: "${SANDBOX_HOME:?}", target: /home/loa }
      - { type: bind, source: "${SANDBOX_SETTINGS:?}", target: /home/loa/.config/loa, read_only: true }
      - { type: bind, source: "${SANDBOX_EXECUTABLE:?}", target: /opt/loa/loa, read_only: true }
