package deploy

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// service is a service as `docker-compose config` prints it.
type service struct {
	Entrypoint, Command []string
	Environment         map[string]string
	Healthcheck         struct{ Test []string }
	Volumes             []struct{ Type, Source, Target string }
	Ports               []struct {
		HostIP string `json:"host_ip"`
		Target int
	}
}

// composeProject is a copy of the compose files, whose services run as plain processes.
type composeProject struct {
	Services map[string]service
	dir      string
	// addresses moves the containers' names and ports to loopback.
	addresses *strings.Replacer
	t         *testing.T
}

// loadCompose reads the project with the given text in .env.
func loadCompose(t *testing.T, dotEnv string) *composeProject {
	p := &composeProject{dir: t.TempDir(), addresses: strings.NewReplacer(), t: t}
	for _, folder := range []string{"deploy/compose", "deploy/prometheus", "deploy/alertmanager"} {
		must(t, os.CopyFS(filepath.Join(p.dir, folder), os.DirFS(source(folder))))
	}
	write(t, p.dir+"/docker-compose.yml", read(t, source("docker-compose.yml")))
	write(t, p.dir+"/.env", dotEnv)
	config := command(t, nil, "docker-compose", "config", "--format", "json")
	config.Dir = p.dir
	must(t, json.Unmarshal([]byte(output(t, config)), p))
	return p
}

// localize rewrites a service's text for this machine. A path that the service has not mounted stays, and so fails.
func (p *composeProject) localize(name, text string) string {
	for _, volume := range p.Services[name].Volumes {
		local := volume.Source
		if volume.Type == "volume" {
			local = filepath.Join(p.dir, "volumes", name, volume.Target)
			if strings.HasSuffix(volume.Source, "-secret") {
				local = filepath.Join(p.dir, "secrets", strings.TrimSuffix(volume.Source, "-secret"))
			}
			must(p.t, os.MkdirAll(local, 0o755))
		}
		text = regexp.MustCompile(`(?m)(^|[= ])`+regexp.QuoteMeta(volume.Target)+`(/|$)`).ReplaceAllString(text, "${1}"+local+"${2}")
	}
	return p.addresses.Replace(text)
}

// command prepares words to run as they would in a service's container.
func (p *composeProject) command(name string, words ...string) *exec.Cmd {
	var env, local []string
	if name == "server" {
		env = imageEnv(p.t)
	}
	for variable, value := range p.Services[name].Environment {
		env = append(env, variable+"="+value)
	}
	for i := range env {
		env[i] = p.localize(name, env[i])
	}
	for _, word := range words {
		local = append(local, p.localize(name, word))
	}
	return command(p.t, env, local...)
}

// start runs a service, whose image has the given entry point.
func (p *composeProject) start(name, entrypoint string) (stop func() error) {
	return start(p.t, p.command(name, append([]string{entrypoint}, p.Services[name].Command...)...))
}

// makeSecrets runs the service that generates them, and returns the password of Postgres.
func (p *composeProject) makeSecrets() string {
	words := slices.Clone(p.Services["secrets"].Entrypoint)
	words[len(words)-1] = filepath.Join(p.dir, words[len(words)-1]) // the folder in which its volumes are mounted
	output(p.t, p.command("secrets", words...))
	return strings.TrimSpace(read(p.t, p.localize("postgres", p.Services["postgres"].Environment["POSTGRES_PASSWORD_FILE"])))
}

// imageEnv returns the server's settings in the Dockerfile.
func imageEnv(t *testing.T) []string {
	return regexp.MustCompile(`STOPGATE_\w+=\S+`).FindAllString(read(t, source("deploy/Dockerfile")), -1)
}

func TestComposeOpensNothingBeyondLoopbackAndChecksEveryService(t *testing.T) {
	for name, s := range loadCompose(t, "").Services {
		for _, port := range s.Ports {
			if port.HostIP != "127.0.0.1" || name == "postgres" {
				t.Errorf("%s publishes port %d on %q", name, port.Target, port.HostIP)
			}
		}
		if name != "secrets" && (len(s.Healthcheck.Test) == 0 || len(s.Volumes) == 0) {
			t.Errorf("%s lacks a health check or a volume", name)
		}
	}
}

func TestComposeGeneratesItsSecretsOnce(t *testing.T) {
	ours, theirs := loadCompose(t, ""), loadCompose(t, "")
	first := ours.makeSecrets()
	if again, other := ours.makeSecrets(), theirs.makeSecrets(); len(first) != 64 || again != first || other == first {
		t.Errorf("the password is %q, then %q, and elsewhere %q; want 64 digits that stay, and differ elsewhere", first, again, other)
	}
	if strings.Contains(read(t, ours.localize("prometheus", "/secrets/metrics/token")), first) {
		t.Error("Prometheus has the database's password")
	}
}

func TestTheImageIsBuiltFromAllThatTheServerNeeds(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "./cmd/stopgate-server")
	list.Dir = source("")
	sent := strings.Fields(read(t, source(".dockerignore")))
	for _, match := range regexp.MustCompile(`(?m)^stopgate/([^/\n]+)`).FindAllStringSubmatch(output(t, list), -1) {
		if !slices.Contains(sent, "!"+match[1]) {
			t.Errorf(".dockerignore leaves out %s, which the server imports", match[1])
		}
	}
	version := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(read(t, source("go.mod")))[1]
	if !strings.Contains(read(t, source("deploy/Dockerfile")), "FROM golang:"+version+"-") {
		t.Errorf("the Dockerfile does not build with Go %s, as go.mod asks", version)
	}
}
