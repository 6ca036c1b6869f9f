package event

// The routes by which a server hands out the agent that it was built with.
const (
	// ReleasePath takes a ship token and answers GET with a [Release].
	ReleasePath = "/download/release.json"
	// AgentPath, followed by an [AgentFile], is open and answers GET with that program, gzipped.
	AgentPath = "/download/agents/"
)

// Release describes the agents that a server hands out.
type Release struct {
	Service string `json:"service"`
	Version string `json:"version"`
	// Checksums holds the SHA-256 of each unpacked program, in hex, by its [AgentFile]. It is empty if the server has none.
	Checksums map[string]string `json:"checksums"`
}

// AgentFile names the agent for a system and an architecture, as Go calls them.
func AgentFile(system, architecture string) string {
	return "stopgate-" + system + "-" + architecture + ".gz"
}
