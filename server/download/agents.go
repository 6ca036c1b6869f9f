//go:build agents

package download

import (
	"embed"
	"io/fs"
)

//go:embed agents/*.gz
var embedded embed.FS

// Built returns the agents that scripts/agents.sh made for this build.
func Built() fs.FS {
	agents, _ := fs.Sub(embedded, "agents") // The name is valid.
	return agents
}
