package e2e

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stopgate/e2e/harness"
)

// A package imports only from the rows above its own, on its own side.
// A folder under a listed one is part of it.
var (
	agentRows = []string{
		"agent/event agent/price agent/home agent/shell agent/claim agent/secret agent/coldjson",
		"agent/policy agent/check agent/journal",
		"agent/worktree",
		"agent/evidence",
		"agent/plan agent/claude",
		"agent/guard",
		"agent/rule agent/session agent/usage",
		"agent/engine agent/shipper agent/install agent/handoff",
		"agent/hook agent/replay agent/upgrade agent/doctor",
		"agent/cli",
	}
	serverRows = []string{
		"agent/event agent/policy agent/price migrations",
		"server/postgres server/store server/reply",
		"server/auth server/report",
		"server/rollout server/download",
		"server/ingest server/api server/metrics web",
		"server/app",
	}
)

// place returns the listed package that holds a folder and its row, or -1.
func place(rows []string, folder string) (listed string, row int) {
	for i, names := range rows {
		for name := range strings.FieldsSeq(names) {
			if folder == name || strings.HasPrefix(folder, name+"/") {
				return name, i
			}
		}
	}
	return "", -1
}

// supportsTests is true of packages such as claudetest, which may import anything and which only tests may import.
func supportsTests(folder string) bool { return strings.HasSuffix(folder, "test") }

// importsIn returns the project's own imports by folder, for every operating system and without tests.
func importsIn(t *testing.T, top string) map[string][]string {
	imports := map[string][]string{}
	err := filepath.WalkDir(filepath.Join(harness.Root(), top), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "/testdata/") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		folder, err := filepath.Rel(harness.Root(), filepath.Dir(path))
		own := imports[folder]
		for _, spec := range file.Imports {
			name, _ := strconv.Unquote(spec.Path.Value)
			if name, ok := strings.CutPrefix(name, "stopgate/"); ok && !slices.Contains(own, name) {
				own = append(own, name)
			}
		}
		imports[folder] = own
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}

func TestPackagesImportOnlyFromRowsAbove(t *testing.T) {
	for top, rows := range map[string][]string{"agent": agentRows, "server": serverRows, "web": serverRows} {
		for folder, imports := range importsIn(t, top) {
			own, row := place(rows, folder)
			if supportsTests(folder) {
				continue
			} else if row < 0 {
				t.Errorf("%s is in no row: give it one here and in docs/architecture.md", folder)
				continue
			}
			for _, name := range imports {
				if listed, above := place(rows, name); supportsTests(name) || above < 0 || above >= row && listed != own {
					t.Errorf("%s imports %s, which is not in a row above its own", folder, name)
				}
			}
		}
	}
}

// Linking any of these would slow the start of every hook call.
func TestTheAgentLinksNothingOfTheServer(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "./cmd/stopgate")
	list.Dir = harness.Root()
	linked, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(string(linked)) {
		for _, barred := range []string{
			"stopgate/server", "stopgate/web", "database/sql", "testing",
			"github.com/jackc/", "github.com/go-chi/", "github.com/a-h/", "github.com/prometheus/",
		} {
			if strings.HasPrefix(name, barred) {
				t.Errorf("stopgate links %s", name)
			}
		}
	}
}
