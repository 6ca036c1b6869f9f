package event

// Version is the release of both programs. Builds set it with -ldflags "-X stopgate/agent/event.Version=…".
var Version = "dev"
