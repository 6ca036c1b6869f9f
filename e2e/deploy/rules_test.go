package deploy

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"stopgate/e2e/harness"
)

// ruleFile is a file of rules, or the spec of a PrometheusRule.
type ruleFile struct {
	Groups []struct {
		Name  string
		Rules []struct {
			Alert, Record, Expr, For string
			Labels, Annotations      map[string]string
		}
	}
}

func readRules(t *testing.T) (all ruleFile) {
	for _, name := range []string{"recording.yml", "alerts.yml"} {
		var file ruleFile
		must(t, yaml.Unmarshal([]byte(read(t, source("deploy/prometheus/"+name))), &file))
		all.Groups = append(all.Groups, file.Groups...)
	}
	return all
}

// ruleTest is one of promtool's tests.
type ruleTest struct {
	Input  []struct{ Series string } `yaml:"input_series"`
	Alerts []struct {
		Alertname string
		Expected  []any `yaml:"exp_alerts"`
	} `yaml:"alert_rule_test"`
}

func readRuleTests(t *testing.T) (paths []string, tests []ruleTest) {
	paths, err := filepath.Glob(source("deploy/prometheus/tests/*.yml"))
	must(t, err)
	for _, path := range paths {
		var file struct{ Tests []ruleTest }
		must(t, yaml.Unmarshal([]byte(read(t, path)), &file))
		tests = append(tests, file.Tests...)
	}
	return paths, tests
}

func TestEveryAlertHasARunbookAndPassesFiringAndQuiet(t *testing.T) {
	t.Parallel()
	paths, tests := readRuleTests(t)
	output(t, command(t, nil, append([]string{"promtool", "test", "rules"}, paths...)...))
	firing, quiet := map[string]bool{}, map[string]bool{}
	for _, test := range tests {
		for _, a := range test.Alerts {
			if len(a.Expected) > 0 {
				firing[a.Alertname] = true
			} else {
				quiet[a.Alertname] = true
			}
		}
	}
	runbook := read(t, source("docs/alerts.md"))
	for _, group := range readRules(t).Groups {
		for _, rule := range group.Rules {
			if rule.Alert == "" {
				continue
			}
			if !firing[rule.Alert] || !quiet[rule.Alert] {
				t.Errorf("%s is tested firing: %v, and quiet: %v; want both", rule.Alert, firing[rule.Alert], quiet[rule.Alert])
			}
			if !strings.Contains(runbook, "\n### "+rule.Alert+"\n") || rule.Annotations["runbook"] != "docs/alerts.md#"+strings.ToLower(rule.Alert) {
				t.Errorf("%s lacks an entry in docs/alerts.md, or does not point to it", rule.Alert)
			}
		}
	}
}

func TestEveryMetricIsDocumented(t *testing.T) {
	docs := read(t, source("docs/alerts.md"))
	for _, match := range regexp.MustCompile(`# TYPE stopgate_(\w+)`).FindAllStringSubmatch(read(t, source("server/metrics/testdata/scrape.prom")), -1) {
		if !strings.Contains(docs, "`"+match[1]+"`") {
			t.Errorf("docs/alerts.md does not list %s", match[1])
		}
	}
}

// A series with a project or a model can be born above zero, which increase() and rate() miss.
func TestNoQueryTakesThePlainIncreaseOfASeriesThatCanBeBornAboveZero(t *testing.T) {
	queries := read(t, source("deploy/grafana/stopgate.json")) + read(t, source("deploy/prometheus/alerts.yml")) + read(t, source("deploy/prometheus/recording.yml"))
	scrape, plain := read(t, source("server/metrics/testdata/scrape.prom")), regexp.MustCompile(`(?:increase|rate)\((stopgate_\w+)`).FindAllStringSubmatch(queries, -1)
	if len(plain) == 0 {
		t.Fatal("no query has increase() or rate(), so this checks nothing")
	}
	for _, match := range plain {
		if regexp.MustCompile(match[1] + `{.*\b(project|model)=`).MatchString(scrape) {
			t.Errorf("%s): use a recorded :increase1h series", match[0])
		}
	}
}

// prometheusAPI is a running Prometheus that scrapes a server at work.
type prometheusAPI struct {
	t   *testing.T
	url string
}

// await waits until a query has a result, whose first series has the given labels.
func (p prometheusAPI) await(query string, labels ...string) {
	p.t.Helper()
	harness.Eventually(p.t, func() error {
		var answer struct {
			Data struct {
				Result []struct{ Metric map[string]string }
			}
		}
		must(p.t, get(p.t, p.url+"/api/v1/query?query="+url.QueryEscape(query), "", &answer))
		if len(answer.Data.Result) == 0 {
			return fmt.Errorf("%s finds nothing", query)
		}
		for _, label := range labels {
			if answer.Data.Result[0].Metric[label] == "" {
				p.t.Errorf("the result of %s has no label %s", query, label)
			}
		}
		return nil
	})
}

// checkDashboard holds each of Grafana's queries and legends to metrics and labels that exist.
func (p prometheusAPI) checkDashboard() {
	var dashboard struct {
		Templating struct{ List []struct{ Query string } }
		Panels     []struct {
			Targets []struct{ Expr, LegendFormat string }
		}
	}
	must(p.t, json.Unmarshal([]byte(read(p.t, source("deploy/grafana/stopgate.json"))), &dashboard))
	variables := strings.NewReplacer("$job", "stopgate", "$project", ".*", "$__rate_interval", "2m")
	for _, variable := range dashboard.Templating.List[1:] { // The first is the data source.
		match := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).FindStringSubmatch(variable.Query)
		p.await(variables.Replace(match[1]), match[2])
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			var labels []string
			for _, match := range regexp.MustCompile(`{{(\w+)}}`).FindAllStringSubmatch(target.LegendFormat, -1) {
				labels = append(labels, match[1])
			}
			p.await(variables.Replace(strings.TrimSuffix(target.Expr, " > 0")), labels...)
		}
	}
}

// checkRuleTests holds the series that promtool's tests make up to those that the server exports.
func (p prometheusAPI) checkRuleTests() {
	madeUp := regexp.MustCompile(`(project|model|instance|rule)="[^"]*"`)
	_, tests := readRuleTests(p.t)
	for _, test := range tests {
		for _, input := range test.Input {
			p.await(madeUp.ReplaceAllString(input.Series, `$1!=""`))
		}
	}
}
