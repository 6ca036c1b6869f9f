package hook

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"stopgate/agent/claude"
	"stopgate/agent/home"
	"stopgate/agent/install"
)

// entry is how the client was told to start the hook. Options are arguments
// and never variables, because a repository's settings can set variables.
type entry struct {
	// home is the pinned state directory, if any.
	home string
	// plugin says that the plugin's options apply.
	plugin bool
	// trial, for doctor, takes the records in place of the journal, so that nothing counts them.
	trial home.Dir
	// name tells this entry from any other that the client runs for the same event.
	name string
}

// parseArgs returns what it could read, even beside an error. The flag package is not used: it prints.
func parseArgs(args []string) (e entry, err error) {
	e.name = os.Args[0] + " " + strings.Join(args, " ")
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "--home="):
			e.home = strings.TrimPrefix(arg, "--home=")
		case arg == "--home" && i+1 < len(args):
			i++
			e.home = args[i]
		case arg == "--trial" && i+1 < len(args):
			i++
			e.trial = home.Dir(args[i])
		case arg == "--plugin":
			e.plugin = true
		case err == nil:
			err = fmt.Errorf("the hook does not take %q (stopgate install repairs its entry)", arg)
		}
	}
	return e, err
}

// findHome passes over a state directory that the project's settings chose. A
// config there could turn the gate off, or name a server to send to.
func (e entry) findHome() (home.Dir, error) {
	if project := os.Getenv(claude.ProjectVariable); e.home == "" && project != "" && os.Getenv(home.Variable) != "" {
		// A session that starts in a subfolder may get the settings at the repository's top too.
		for _, dir := range slices.Compact([]string{project, install.ProjectRoot(project)}) {
			if claude.ProjectSets(dir, home.Variable) {
				return home.Default()
			}
		}
	}
	return home.Find(e.home)
}
