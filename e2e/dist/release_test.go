//go:build dist

package dist

import (
	"archive/zip"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"stopgate/agent/event"
	"stopgate/e2e/harness"
	"stopgate/server/download"
)

func TestThePowerShellInstaller(t *testing.T) {
	pwsh, err := exec.LookPath("pwsh")
	must(t, err)
	installer{
		path: "/install.ps1",
		line: func(server string) string { _, line := download.Lines(server); return line },
		withFlags: func(server, flags string) string {
			return "& ([scriptblock]::Create((irm " + server + "/install.ps1))) " + flags
		},
		run: func(m *machine, line string) (string, error) {
			m.Env = append(m.Env, "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
			return m.exec("", pwsh, "-NoProfile", "-NonInteractive", "-Command", line)
		},
	}.test(t)
}

// in runs a build tool in a folder, with the developer's own environment.
func in(t *testing.T, folder, program string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = folder
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
}

func TestWhatIsBuiltFromACloneNeedsNothingOfIt(t *testing.T) {
	const version = "v9.8.7"
	clone, shelf := filepath.Join(t.TempDir(), "clone"), t.TempDir()
	in(t, shelf, "git", "clone", "-q", "--no-tags", "file://"+harness.Root(), clone)
	in(t, clone, "git", "tag", version)
	must(t, os.Symlink(filepath.Join(harness.Root(), ".tools"), filepath.Join(clone, ".tools")))
	in(t, clone, "make", "build", "dist")
	in(t, clone, "sh", "-c", `mv bin dist/checksums.txt dist/*.tar.gz dist/*.zip "$0"`, shelf)
	must(t, os.RemoveAll(clone))

	t.Run("make build", func(t *testing.T) {
		harness.Use(t, filepath.Join(shelf, "bin"))
		server, m := harness.NewServer(t), newMachine(t)
		m.Run("install")
		m.Join(server)
		m.doTheMainJob(server, harness.Program(t, "stopgate"))
	})

	sums := read(t, filepath.Join(shelf, "checksums.txt"))
	agents := map[string]string{}
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, architecture := range []string{"amd64", "arm64"} {
			name := fmt.Sprintf("stopgate_%s_%s_%s", version, system, architecture)
			archive, suffix := name+".tar.gz", ""
			if system == "windows" {
				archive, suffix = name+".zip", ".exe"
			}
			holds(t, sums, fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, filepath.Join(shelf, archive)))), archive))
			unpack(t, filepath.Join(shelf, archive))
			for _, program := range []string{"stopgate", "stopgate-server"} {
				info, err := buildinfo.ReadFile(filepath.Join(shelf, name, program+suffix))
				must(t, err)
				holds(t, info.String(), "/cmd/"+program+"\n", "GOOS="+system, "GOARCH="+architecture, "CGO_ENABLED=0")
			}
			read(t, filepath.Join(shelf, name, ".claude-plugin", "marketplace.json"))
			read(t, filepath.Join(shelf, name, "deploy", "plugin", "hooks", "hooks.json"))
			read(t, filepath.Join(shelf, name, "deploy", "plugin", ".claude-plugin", "plugin.json"))
			agents[event.AgentFile(system, architecture)] = fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, filepath.Join(shelf, name, "stopgate"+suffix)))))
		}
	}

	t.Run("make dist", func(t *testing.T) {
		harness.Use(t, filepath.Join(shelf, fmt.Sprintf("stopgate_%s_%s_%s", version, runtime.GOOS, runtime.GOARCH)))
		server, m := harness.NewServer(t), newMachine(t)
		holds(t, m.do("", harness.Program(t, "stopgate-server"), "--version"), "stopgate-server version "+version+"\n")
		for file, sum := range agents {
			holds(t, server.Page("/install.sh"), file+" "+sum+"\n")
		}
		m.Env = append(m.Env, "STOPGATE_TOKEN="+server.Token("dev@example.com", "ship"))
		line, _ := download.Lines(server.URL)
		m.do("", "sh", "-c", line)
		m.doTheMainJob(server, filepath.Join(m.Home, ".local", "bin", "stopgate"))

		// Any other build of the agent is brought to the server's.
		other := m.put("stopgate", read(t, filepath.Join(shelf, "bin", "stopgate"))+"another build")
		holds(t, m.do("", other, "upgrade"), "Replaced")
		holds(t, m.do("", other, "upgrade"), "already the server's version, "+version)
	})
}

func unpack(t *testing.T, archive string) {
	if !strings.HasSuffix(archive, ".zip") {
		in(t, filepath.Dir(archive), "tar", "xzf", archive)
		return
	}
	files, err := zip.OpenReader(archive)
	must(t, err)
	defer files.Close()
	must(t, os.CopyFS(filepath.Dir(archive), files))
}

// doTheMainJob has a false claim blocked, and finds it on the server.
func (m *machine) doTheMainJob(server *harness.Server, program string) {
	s := m.falseClaim()
	holds(m.t, m.do("", program, "doctor"), "sent back by "+program)
	holds(m.t, m.do(s.StopPayload(), program, "hook"), "stopgate[unproven-claim]")
	server.AwaitSummary(harness.Summary{Stops: 1, Blocks: 1, Tokens: s.Total()})
	holds(m.t, server.Page("/sign-in")+server.Page("/static/style.css"), "/static/style.css", "body")
}
