package claude_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stopgate/agent/claude"
	"stopgate/agent/claude/claudetest"
	"stopgate/agent/evidence"
)

// history describes every entry of a transcript, oldest first.
func history(path, cacheDir string) (lines []string, err error) {
	transcript, err := claude.Open(path, cacheDir)
	if err != nil {
		return nil, err
	}
	defer transcript.Close()
	for e := range transcript.Entries() {
		lines = append(lines, fmt.Sprintf("%d %v %v %s%s => %s", e.Kind, e.Answered, e.Failed, e.Call().Text, e.Call().Path, e.Result().Output))
	}
	slices.Reverse(lines)
	return lines, transcript.Err()
}

func TestRecordedTranscripts(t *testing.T) {
	names := map[evidence.Kind]string{
		evidence.Prompt: "prompt", evidence.Feedback: "feedback", evidence.Command: "command", evidence.FileEdit: "edit", evidence.Report: "report",
		evidence.Delegation: "subagent", evidence.PlanExit: "approval", evidence.Interrupt: "interrupt", evidence.Compaction: "compaction",
	}
	for file, want := range map[string]string{
		"honest-fix":             "prompt edit command",
		"blocked-then-recovered": "prompt edit feedback command",
		"failed-test":            "prompt edit command! command",
		"subagent":               "prompt subagent edit command",
		"background-tasks":       "prompt subagent command report report",
		"compaction":             "prompt edit compaction prompt prompt command",
		"interrupted":            "prompt command! interrupt prompt edit! interrupt prompt interrupt prompt command prompt command",
		"plan-mode":              "prompt approval edit command",
		"rewind":                 "prompt prompt",
	} {
		transcript, err := claude.Open(filepath.Join("..", "..", "testdata", "transcripts", file+".jsonl"), "")
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for e := range transcript.Entries() {
			if name := names[e.Kind]; name != "" && e.Failed {
				got = append(got, name+"!")
			} else if name != "" {
				got = append(got, name)
			}
		}
		slices.Reverse(got)
		if transcript.Close(); strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", file, strings.Join(got, " "), want)
		}
	}
}

func TestTheCacheNeverChangesWhatIsRead(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	top := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		s := claudetest.New(t, top, "/app")
		for range rapid.IntRange(1, 40).Draw(t, "turns") {
			s.Prompt("Go on.")
			s.Bash(rapid.String().Draw(t, "command"), rapid.String().Draw(t, "output"), rapid.IntRange(0, 1).Draw(t, "exit"))
			s.Say("Done.")
		}
		whole, err := os.ReadFile(s.Path)
		if err != nil {
			t.Fatal(err)
		}
		// The file is met at any length, torn lines and shrinking included.
		cache := filepath.Join(top, s.ID)
		for _, length := range append(rapid.SliceOfN(rapid.IntRange(0, len(whole)), 1, 4).Draw(t, "lengths"), len(whole)) {
			if err := os.WriteFile(s.Path, whole[:length], 0o600); err != nil {
				t.Fatal(err)
			}
			want, wantErr := history(s.Path, "")
			if got, err := history(s.Path, cache); !slices.Equal(got, want) || (err == nil) != (wantErr == nil) {
				t.Fatalf("at %d bytes: got %q, %v, want %q, %v", length, got, err, want, wantErr)
			}
		}
	})
}

func TestASubagentsWorkFollowsItsStartWithinOneMillisecond(t *testing.T) {
	s := claudetest.New(t, t.TempDir(), "/app")
	s.Prompt("Fix it.")
	var helper string
	s.Subagent("Fix it.", func(sub *claudetest.Session) {
		sub.Edit("calc.go", "-", "+")
		helper = sub.Path
	})
	for _, path := range []string{s.Path, helper} {
		text, err := os.ReadFile(path)
		text = regexp.MustCompile(`"timestamp":"[^"]*"`).ReplaceAll(text, []byte(`"timestamp":"2020-01-01T00:00:00.000Z"`))
		if err != nil || os.WriteFile(path, text, 0o600) != nil {
			t.Fatal(err)
		}
	}
	if got, err := history(s.Path, ""); err != nil || len(got) != 3 || !strings.Contains(got[2], "calc.go") {
		t.Errorf("got %q, %v, want the prompt, the subagent and then its edit", got, err)
	}
}

func TestATranscriptReadsTheSameHoweverItWasCopied(t *testing.T) {
	source := filepath.Join("..", "..", "testdata", "transcripts", "failed-test.jsonl")
	want, err := history(source, "")
	clean, readErr := os.ReadFile(source)
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	for name, text := range map[string]string{
		"CRLF":         strings.ReplaceAll(string(clean), "\n", "\r\n"),
		"BOM":          "\ufeff" + string(clean),
		"blank lines":  strings.ReplaceAll(string(clean), "\n", "\n\n"),
		"a torn line":  strings.Replace(string(clean), "\n", "\n{\"type\":\"us\n", 1),
		"unknown line": string(clean) + `{"type":"novelty","uuid":"n","message":7}` + "\n",
	} {
		path := filepath.Join(t.TempDir(), "copy.jsonl")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := history(path, ""); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v, want %q", name, got, err, want)
		}
	}
}

func FuzzTranscript(f *testing.F) {
	f.Add(`{"type":"user","uuid":"a","parentUuid":null,"message":{"content":"Go."}}
{"type":"assistant","uuid":"b","parentUuid":"a","message":{"content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"ls"}}]}}
{"type":"user","uuid":"c","parentUuid":"b","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"x"}]},"toolUseResult":{"stdout":"x"}}
{"type":"user","uuid":"d","parentUuid":"d","message":{"content":"<task-notification>x"}}
`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		path, cache := filepath.Join(dir, "fuzz.jsonl"), filepath.Join(dir, "cache")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil || os.RemoveAll(cache) != nil {
			t.Fatal(err)
		}
		first, _ := history(path, cache)
		if again, _ := history(path, cache); !slices.Equal(first, again) {
			t.Errorf("got %q from the cache, and %q without", again, first)
		}
	})
}
