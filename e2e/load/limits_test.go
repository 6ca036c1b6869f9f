package load

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"stopgate/agent/check"
	"stopgate/agent/claim"
	"stopgate/agent/claude"
	"stopgate/agent/engine"
	"stopgate/agent/event"
	"stopgate/agent/home"
	"stopgate/agent/hook"
	"stopgate/agent/journal"
	"stopgate/agent/plan"
	"stopgate/agent/session"
	"stopgate/agent/shell"
	"stopgate/e2e/harness"
	"stopgate/server/ingest"
	"stopgate/server/store"
)

func TestTheLimitsPageHasTheRealValues(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "limits.md"))
	if err != nil {
		t.Fatal(err)
	}
	const day = 24 * time.Hour
	for _, limit := range []struct {
		row   string
		value any
	}{
		{"Events in a batch | %d", event.MaxBatchEvents},
		{"Findings in a batch | %d", ingest.MaxBatchFindings},
		{"after gzip | %d MiB", event.MaxBatchBytes >> 20},
		{"but its events | %d KiB", ingest.MaxHeaderBytes >> 10},
		{"An event's size | %d KiB", event.MaxEventBytes >> 10},
		{"An event's nesting | %d levels", ingest.MaxNesting},
		{"A project's name | %d bytes", event.MaxProjectBytes},
		{"A shared sentence | %d bytes", event.MaxSentenceBytes},
		{"Any other string | %d bytes", ingest.MaxWordBytes},
		{"in a request | %d", ingest.MaxTokens},
		{"Any other count | %d", ingest.MaxCount},
		{"A hook's latency | %d seconds", ingest.MaxMicros / 1_000_000},
		{"Distinct projects | %d", store.MaxProjects},
		{"list price | %d", store.MaxModels},
		{"does not know | %d", store.MaxRules},
		{"label of their own | %d", store.MaxMetricProjects},
		{"A token's rate | %d events a second", ingest.DefaultTokenRate},
		{"under way | %d", ingest.MaxTokenUploads},
		{"batches waiting | %d", ingest.MaxTokenWaiting},
		{"Bodies in memory | %d MiB", ingest.MaxUploadBytes >> 20},
		{"decoded or stored | %d", ingest.MaxDecoded},
		{"in one queue | %d seconds", int(ingest.MaxWait / time.Second)},
		{"A hook's time | %d seconds", int(hook.Deadline / time.Second)},
		{"A payload | %d MiB", claude.MaxPayloadBytes >> 20},
		{"A reply's size | %d MiB", claim.MaxSize >> 20},
		{"line of a reply | %d", claim.MaxNesting},
		{"A command line's size | %d KiB", shell.MaxSize >> 10},
		{"Commands in a line | %d", shell.MaxCommands},
		{"A command line's nesting | %d levels", shell.MaxDepth},
		{"A command's output | %d MiB", check.MaxOutput >> 20},
		{"`settings.json` | %d MiB", home.MaxTextBytes >> 20},
		{"A plan's size | %d KiB", plan.MaxSize >> 10},
		{"A plan's steps | %d", plan.MaxSteps},
		{"Blocks in one turn | %d", engine.MaxBlocks},
		{"A pause | %d days", int(session.MaxPause / day)},
		{"The journal | %d MiB", journal.MaxBytes >> 20},
		{"state and cache | %d days", int(session.MaxIdle / day)},
	} {
		if want := message.NewPrinter(language.English).Sprintf(limit.row+" |", limit.value); !strings.Contains(string(page), want) {
			t.Errorf("docs/limits.md lacks %q", want)
		}
	}
}
