package deploy

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"stopgate/e2e/harness"
)

var chartValues = []string{"image.repository=registry.example.com/stopgate-server", "image.tag=v1", "publicURL=https://stopgate.example.com", "database.secret=db"}

func helm(t *testing.T, values []string, words ...string) *exec.Cmd {
	return command(t, nil, append(append([]string{"helm"}, words...), source("deploy/helm/stopgate"), "--kube-version", "1.30.0", "--set", strings.Join(values, ","))...)
}

// render returns the chart's objects by kind.
func render(t *testing.T, flags ...string) map[string]*yaml.Node {
	objects := map[string]*yaml.Node{}
	decoder := yaml.NewDecoder(strings.NewReader(output(t, helm(t, chartValues, append([]string{"template", "team"}, flags...)...))))
	for {
		var object yaml.Node
		var head struct{ Kind string }
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		must(t, errors.Join(err, object.Decode(&head)))
		objects[head.Kind] = &object
	}
}

func TestTheChartPassesLintAndNamesWhatItLacks(t *testing.T) {
	t.Parallel()
	output(t, helm(t, chartValues, "lint", "--strict"))
	for i, value := range chartValues {
		key, _, _ := strings.Cut(value, "=")
		others := slices.Concat(chartValues[:i], chartValues[i+1:])
		if out, err := helm(t, others, "template", "team").CombinedOutput(); err == nil || !strings.Contains(string(out), "set "+key) {
			t.Errorf("without %s: %s (%v), want a failure that names it", key, out, err)
		}
	}
	if plain := render(t); plain["ServiceMonitor"] != nil || plain["PrometheusRule"] != nil || plain["Ingress"] != nil {
		t.Error("a cluster without the operator or an ingress gets their objects")
	}
}

func TestTheChartsPodRunsAndIsScrapedWithTheSameRules(t *testing.T) {
	t.Parallel()
	objects := render(t, "--api-versions", "monitoring.coreos.com/v1", "--set", "ingress.enabled=true,env[0].name=STOPGATE_TIME_ZONE,env[0].value=Asia/Tokyo")
	type probe struct {
		Get struct{ Path string } `yaml:"httpGet"`
	}
	type container struct {
		Args      []string
		Env       []struct{ Name, Value string }
		Ports     []map[string]string
		Startup   probe `yaml:"startupProbe"`
		Liveness  probe `yaml:"livenessProbe"`
		Readiness probe `yaml:"readinessProbe"`
	}
	var pod struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []container }
			}
		}
	}
	var secret struct{ Data struct{ Token string } }
	var rules struct{ Spec ruleFile }
	var monitor struct {
		Spec struct{ Endpoints []struct{ Port, Path string } }
	}
	var ingress struct {
		Spec struct{ Rules []struct{ Host string } }
	}
	must(t, errors.Join(objects["Deployment"].Decode(&pod), objects["Secret"].Decode(&secret), objects["PrometheusRule"].Decode(&rules),
		objects["ServiceMonitor"].Decode(&monitor), objects["Ingress"].Decode(&ingress)))
	if !reflect.DeepEqual(rules.Spec, readRules(t)) {
		t.Error("the PrometheusRule differs from the rules in deploy/prometheus")
	}
	server, endpoint := pod.Spec.Template.Spec.Containers[0], monitor.Spec.Endpoints[0]
	if host, port := ingress.Spec.Rules[0].Host, server.Ports[0]["name"]; host != "stopgate.example.com" || port != endpoint.Port {
		t.Errorf("the ingress serves %q, and port %q is scraped as %q", host, port, endpoint.Port)
	}

	harness.Program(t, "stopgate-server") // before the port is chosen
	dir, address := t.TempDir(), freeAddress(t)
	token, err := base64.StdEncoding.DecodeString(secret.Data.Token)
	must(t, err)
	write(t, dir+"/secrets/metrics/token", string(token))
	write(t, dir+"/secrets/database/url", startPostgres(t))
	local := strings.NewReplacer("=/secrets", "="+dir+"/secrets", fmt.Sprint("=:", server.Ports[0]["containerPort"]), "="+address)
	var env []string
	for _, variable := range server.Env {
		env = append(env, local.Replace(variable.Name+"="+variable.Value))
	}
	stop := start(t, command(t, env, append([]string{"stopgate-server"}, server.Args...)...))
	for _, p := range []probe{server.Startup, server.Liveness, server.Readiness} {
		harness.Eventually(t, func() error { return get(t, "http://"+address+p.Get.Path, "", new(any)) })
	}
	must(t, get(t, "http://"+address+endpoint.Path, string(token), nil))
	must(t, stop())
}
