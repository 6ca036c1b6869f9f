# Build from the top of the source tree: docker build -f deploy/Dockerfile -t stopgate-server .
FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN scripts/agents.sh "$VERSION"
RUN CGO_ENABLED=0 go build -tags agents -trimpath -ldflags "-s -w -X stopgate/agent/event.Version=$VERSION" -o /out/ ./cmd/stopgate-server

# The program and the public certificate authorities, and nothing else. It needs an external Postgres.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/stopgate-server /usr/local/bin/
ENV PATH=/usr/local/bin STOPGATE_LISTEN=:8420
USER 65532:65532
EXPOSE 8420
ENTRYPOINT ["stopgate-server"]
CMD ["serve"]
