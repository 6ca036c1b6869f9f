package usage

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"stopgate/agent/claude"
	"stopgate/agent/claude/claudetest"
	"stopgate/agent/price"
)

const recordings = "../../testdata/transcripts"

var testPrices = price.Table{AsOf: "2026-01-01", Models: map[string]price.Model{
	"claude-opus-4-6": {Rates: price.Rates{Input: 1e6, Output: 2e6}},
}}

func reportOn(t *testing.T, period Period, dirs ...string) Report {
	t.Helper()
	var paths []string
	for _, dir := range dirs {
		found, err := claude.Transcripts(dir)
		if err != nil {
			t.Fatal(err)
		}
		paths = append(paths, found...)
	}
	ledger, err := Read(paths)
	if err != nil {
		t.Fatal(err)
	}
	return ledger.Report(period, testPrices)
}

// counts writes rows as "name=requests".
func counts(rows []Row) string {
	var words []string
	for _, row := range rows {
		words = append(words, fmt.Sprintf("%s=%d", row.Name, row.Requests))
	}
	return strings.Join(words, " ")
}

func TestRecordedTotals(t *testing.T) {
	var index map[string]struct {
		Usage map[string]int64 `json:"usage_once_per_message_id_with_subagents"`
	}
	data, err := os.ReadFile(filepath.Join(recordings, "index.json"))
	if err != nil || json.Unmarshal(data, &index) != nil || len(index) == 0 {
		t.Fatalf("read the index: %v", err)
	}
	for name, recording := range index {
		total := reportOn(t, Period{Zone: time.UTC}, filepath.Join(recordings, name)).Total
		got := map[string]int64{
			"requests": total.Requests, "input_tokens": total.Input, "output_tokens": total.Output,
			"cache_read_input_tokens": total.CacheRead, "cache_creation_input_tokens": total.CacheWrite5m + total.CacheWrite1h,
		}
		if !reflect.DeepEqual(got, recording.Usage) {
			t.Errorf("%s: got %v, want %v", name, got, recording.Usage)
		}
	}
}

func TestAForksCopiesStayWithTheOriginal(t *testing.T) {
	paths := []string{filepath.Join(recordings, "resume.jsonl"), filepath.Join(recordings, "resume-fork.jsonl")}
	for range 2 {
		got := counts(reportOn(t, Period{Zone: time.UTC}, paths...).Sessions)
		if want := "92363b65-9d81-4515-b905-3305372ef649=1 9ac37636-1e43-4357-9242-0d5c151ce26a=5"; got != want {
			t.Errorf("reading %v gave %s, want %s", paths, got, want)
		}
		slices.Reverse(paths)
	}
}

// twoProjects has one priced request just before 18:15 UTC, and then one each of a priced and an unpriced model.
func twoProjects(t *testing.T) string {
	dir := t.TempDir()
	s := claudetest.New(t, dir, "/gone/shop")
	s.Clock = time.Date(2026, 9, 1, 18, 14, 58, 0, time.UTC)
	s.Say("One.")
	s = s.Fork()
	s.Dir = "/gone/blog"
	s.Say("Two.")
	s.Dir = "/gone/blog/src"
	s.Model = "local\x1b[2J"
	s.Say("Three.")
	return dir
}

func TestDaysAreLocal(t *testing.T) {
	dir, nepal := twoProjects(t), time.FixedZone("", (5*60+45)*60)
	for want, period := range map[string]Period{
		"2026-09-01=3":              {Zone: time.UTC},
		"2026-09-01=1 2026-09-02=2": {Zone: nepal},
		"2026-09-01=1":              {Zone: nepal, Until: "2026-09-01"},
		"2026-09-02=2":              {Zone: nepal, Since: "2026-09-02"},
	} {
		if got := counts(reportOn(t, period, dir).Days); got != want {
			t.Errorf("%+v: got %s, want %s", period, got, want)
		}
	}
}

func TestAnUnknownModelIsNeverFree(t *testing.T) {
	report := reportOn(t, Period{Zone: time.UTC}, twoProjects(t))
	got := report.Table(report.By("project")) + report.Table(report.By("Models")) + report.Footnote()
	const want = `Project  Requests  Input  Output  Cache read  Cache write 5m  Cache write 1h      Cost
blog            2      7     101       4,300             200             400  $103.00+
shop            1      3      50       2,000             100             200   $103.00
Total           3     10     151       6,300             300             600  $206.00+
Model            Requests  Input  Output  Cache read  Cache write 5m  Cache write 1h      Cost
claude-opus-4-6         2      6     100       4,000             200             400   $206.00
local\x1b               1      4      51       2,300             100             200  unpriced
Total                   3     10     151       6,300             300             600  $206.00+
Costs are estimates, at the list prices of 2026-01-01.
A cost marked + leaves out the models that have no price: local\x1b.
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestAnUnreadableFileIsNamedAndTheRestCounted(t *testing.T) {
	folder := t.TempDir()
	ledger, err := Read([]string{folder, filepath.Join(folder, "expired.jsonl"), filepath.Join(recordings, "honest-fix.jsonl")})
	if err == nil || err.Error() != folder+": not a regular file" {
		t.Errorf("got the error %v, want one for %s alone", err, folder)
	}
	if got := ledger.Report(Period{Zone: time.UTC}, testPrices).Total.Requests; got != 4 {
		t.Errorf("got %d requests, want 4", got)
	}
}

func TestParseDay(t *testing.T) {
	now := time.Date(2026, 3, 2, 0, 30, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"Today": "2026-03-02", "yesterday": "2026-03-01", "7d": "2026-02-23",
		"2026-9-1": "2026-09-01", "2026/09/01": "2026-09-01", "20260901": "2026-09-01",
		"01/02/2026": "", "2026-02-30": "", "-1d": "",
	} {
		if got, err := ParseDay(text, now); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q (%v), want %q", text, got, err, want)
		}
	}
}
