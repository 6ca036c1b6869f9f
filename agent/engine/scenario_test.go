package engine_test

import (
	"path/filepath"
	"strings"
	"testing"

	"stopgate/agent/engine/enginetest"
)

// shorthands keep the scenarios to what differs between them.
func shorthands(p *enginetest.Player) {
	p.Verbs = map[string]func(*enginetest.Player, []string){}
	for verb, lines := range map[string][]string{
		"fix":   {"user Fix the sum.", "edit calc.py :: return a - b :: return a + b"},
		"green": {`run pytest :: ==== 12 passed in 0.31s ====`},
		"red":   {`run pytest :: FAILED test_calc.py::test_sum - assert -1 == 5\n==== 1 failed, 11 passed in 0.35s ==== :: 1`},
	} {
		p.Verbs[verb] = func(p *enginetest.Player, _ []string) { p.Lines(lines...) }
	}
}

func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/scenarios/*.txt")
	if len(paths) == 0 {
		t.Fatal("no scenarios found")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) { enginetest.Play(t, path, shorthands) })
	}
}
