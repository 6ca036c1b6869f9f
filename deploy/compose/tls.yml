# Adds HTTPS for teammates, from the files in tls/ at the top of the source tree:
#
#   docker compose -f docker-compose.yml -f deploy/compose/tls.yml up -d
services:
  server:
    environment:
      STOPGATE_PUBLIC_URL: ${STOPGATE_PUBLIC_URL:?set it to the address in the certificate, such as https://stopgate.example.com}
      STOPGATE_TLS_CERT: /tls/cert.pem
      STOPGATE_TLS_KEY: /tls/key.pem
      STOPGATE_TLS_LISTEN: ":8443"
    ports: ["443:8443"]
    volumes:
      - ./tls:/tls:ro
