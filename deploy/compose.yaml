# The server and the broker, which share only the patch directory. See docs/deployment.md.
name: regraft

x-regraft: &regraft
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  # Under rootless Docker this is 0:0, since root in a container is the user outside.
  user: ${REGRAFT_USER:?set it to the UID:GID that owns the repository}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  # This name is the host in the clients' URL.
  regraft:
    <<: *regraft
    command: [serve, --workspace, /workspace, --listen, "0.0.0.0:3100", --allow-host, regraft]
    environment:
      REGRAFT_TOKEN: ${REGRAFT_TOKEN:?set it to a secret that the client has too}
      REGRAFT_PATCH_DIR: /var/spool/regraft/patches
      REGRAFT_STATE_DIR: /var/lib/regraft/server
    volumes:
      - type: bind
        source: ${REGRAFT_WORKSPACE:?set it to the absolute path of the repository}
        target: /workspace
        read_only: true
      - patches:/var/spool/regraft
      - server-state:/var/lib/regraft
    networks: [agents]
    ports: ["127.0.0.1:3100:3100"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:3100/health"]
      interval: 15s
      timeout: 5s

  broker:
    <<: *regraft
    command: [broker, run, --repo, /workspace, --listen, "0.0.0.0:3101"]
    environment:
      REGRAFT_PATCH_DIR: /var/spool/regraft/patches
      REGRAFT_BROKER_DIR: /var/lib/regraft/broker
    working_dir: /workspace
    volumes:
      - type: bind
        source: ${REGRAFT_WORKSPACE:?set it to the absolute path of the repository}
        target: /workspace
      - patches:/var/spool/regraft
      - broker-state:/var/lib/regraft
    # Not on the agents' network: the review page is for people.
    networks: [review]
    ports: ["127.0.0.1:3101:3101"]

networks:
  agents:
    name: regraft
  review:

volumes:
  patches:
  server-state:
  broker-state:
