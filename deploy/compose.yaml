# Gofer and two browsers. The browsers' network has no way out but Gofer's gate.
name: gofer

services:
  gofer:
    image: gofer
    build: &build
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      GOFER_PUBLIC_URL: ${GOFER_PUBLIC_URL:?give the address that the phone opens, such as http://192.168.1.20:8765}
      GOFER_BROWSER_URL: ws://browser:3000/browser
      GOFER_BROWSER_GATE: gofer:8766
    ports: ["8765:8765"]
    volumes: ["data:/data"]
    networks: [default, browsers]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8765/healthz')"]
    stop_grace_period: 60s
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  browser:
    image: gofer-browser
    build: *build
    command: [xvfb-run, -a, playwright, launch-server, --browser, chromium, --config, /etc/gofer/browser-server.json]
    deploy:
      replicas: 2
      resources:
        limits: { memory: 3g }
    read_only: true
    tmpfs: [/tmp, "/home/gofer:uid=1000"]
    networks: [browsers]
    restart: always
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

networks:
  browsers:
    internal: true

volumes:
  data:
