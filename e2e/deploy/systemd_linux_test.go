package deploy

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"stopgate/e2e/harness"
)

func TestTheUnitPassesVerifyAndItsCommandServesAndStopsCleanly(t *testing.T) {
	t.Parallel()
	dir := openFolder(t)
	unit := strings.NewReplacer("/usr/local/bin/stopgate-server", harness.Program(t, "stopgate-server"), "/var/lib/stopgate", dir+"/data").
		Replace(read(t, source("deploy/systemd/stopgate-server.service")))
	write(t, dir+"/stopgate-server.service", unit)
	// An unknown key is only a warning. Warnings about this machine's other units are not ours.
	verify := command(t, nil, "systemd-analyze", "verify", "--man=no", dir+"/stopgate-server.service")
	if out, err := verify.CombinedOutput(); err != nil || strings.Contains(string(out), "stopgate") {
		t.Errorf("systemd-analyze verify: %v\n%s", err, out)
	}

	setting := func(key string) []string {
		return strings.Fields(regexp.MustCompile(`(?m)^` + key + `=(.*)`).FindStringSubmatch(unit)[1])
	}
	address := freeAddress(t)
	env := append(setting("Environment"), "STOPGATE_LISTEN="+address, "STOPGATE_POSTGRES_BIN="+os.Getenv("STOPGATE_POSTGRES_BIN"))
	stop := start(t, command(t, env, setting("ExecStart")...))
	harness.Eventually(t, func() error { return get(t, "http://"+address+"/readyz", "", nil) })
	must(t, stop())
}
