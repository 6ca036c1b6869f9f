package plan

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// describe words a step as the fixtures do.
func describe(s Step) string {
	parts := []string{s.Number}
	for _, proof := range s.Proofs {
		parts = append(parts, [...]string{"proof", "no-command", "cut-short"}[proof.Flaw]+"("+proof.Command+")")
	}
	parts = append(parts, s.Files...)
	for _, command := range s.Checks {
		parts = append(parts, "check("+command+")")
	}
	for word, set := range map[string]bool{"manual": s.Manual, "optional": s.Optional && !s.Manual} {
		if set {
			parts = append(parts, word)
		}
	}
	return strings.TrimSpace(strings.Join(parts, " ") + [...]string{"", " [ ]", " [x]", " [-]"}[s.Box])
}

func describeAll(t testing.TB, text string) (steps []string) {
	t.Helper()
	p, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range p.Steps {
		steps = append(steps, describe(s))
	}
	return steps
}

type fixture struct {
	name, text string
	want       []string
}

// fixtures reads plans, each opened by "=== name" and followed by its steps after "--- steps".
func fixtures(t testing.TB) (all []fixture) {
	data, err := os.ReadFile("../../testdata/plans.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range strings.Split("\n"+string(data), "\n=== ")[1:] {
		name, rest, _ := strings.Cut(part, "\n")
		text, want, _ := strings.Cut(rest, "--- steps")
		all = append(all, fixture{name, text, strings.FieldsFunc(want, func(r rune) bool { return r == '\n' })})
	}
	return all
}

func TestPlansAsPeopleWriteAndSaveThem(t *testing.T) {
	for _, f := range fixtures(t) {
		for form, text := range map[string]string{
			"as is": f.text, "CRLF and a BOM": "\ufeff" + strings.ReplaceAll(f.text, "\n", "\r\n"), "CR": strings.ReplaceAll(f.text, "\n", "\r"),
			"trailing spaces": strings.ReplaceAll(f.text, "\n", "  \n"), "indented": "    " + strings.ReplaceAll(f.text, "\n", "\n    "),
			"blank lines around": "\n\n" + f.text + "\n\n", "no last line end": strings.TrimSpace(f.text),
		} {
			if got := describeAll(t, text); !slices.Equal(got, f.want) {
				t.Errorf("%s, %s:\n got %q\nwant %q", f.name, form, got, f.want)
				break
			}
		}
	}
}

func TestSections(t *testing.T) {
	p, _ := Parse("# Title\n\n## DEAD ENDS (so far)\n\n- one\n\n### Why\n\ntwo\n\n## Next\n\nthree\n")
	if got := p.Section("dead ends"); p.Title != "Title" || got == nil || got.Text != "- one\n\n### Why\n\ntwo" || got.Line != 3 || p.Section("absent") != nil {
		t.Errorf("got the title %q and the section %+v", p.Title, got)
	}
}

func TestLimits(t *testing.T) {
	if got := describeAll(t, strings.Repeat("- [ ] Fix it\n", MaxSteps)); len(got) != MaxSteps {
		t.Errorf("got %d steps, want %d", len(got), MaxSteps)
	}
	for text, want := range map[string]string{
		strings.Repeat("- [ ] Fix it\n", MaxSteps+1): "more than 500 steps", strings.Repeat("x", MaxSize+1): "larger than 512 KiB",
		strings.Repeat("x\n", MaxLines): "more than 10000 lines",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// However the steps are marked, and whatever stands around them, they are the steps that were written.
func TestWrittenStepsAreRead(t *testing.T) {
	seed(t)
	rapid.Check(t, func(rt *rapid.T) {
		style := rapid.SampledFrom([]string{"%d. ", "%d) ", "- [ ] %d. ", "### Step %d: ", "### %d. ", "**Step %d:** ", "Step %d - ", "### Phase %d — "}).Draw(rt, "style")
		aside := rapid.SampledFrom([]string{"", "## Context\n1. Update `old.go` broke it\n", "## Risks\n- [ ] Fix `risk.go`\n", "## Options\n### 1. Rewrite `all.go`\n", "```\n1. Edit `x.go`\n```\n"})
		text := "# A plan\n" + aside.Draw(rt, "before") + "## Steps\n"
		var want []string
		for i := range rapid.IntRange(1, 12).Draw(rt, "steps") {
			file := fmt.Sprintf("pkg/%s%d.go", rapid.StringMatching(`[a-z]{1,6}`).Draw(rt, "name"), i)
			text += fmt.Sprintf(style, i+1) + rapid.SampledFrom([]string{"Update `%s`", "Add retries to %s", "Create `%s` for the cache"}).Draw(rt, "title")
			text = strings.Replace(text, "%s", file, 1)
			step := fmt.Sprint(i + 1)
			if gap := rapid.SampledFrom([]string{"", ". ", "\n   ", "\n   - ", "\n\n   "}).Draw(rt, "proof"); gap != "" {
				text, step = text+gap+"Proof: `go test ./pkg`", step+" proof(go test ./pkg)"
			}
			text += rapid.SampledFrom([]string{"\n", "\n\n"}).Draw(rt, "end")
			want = append(want, step+" "+file+strings.Repeat(" [ ]", strings.Count(style, "[ ]")))
		}
		text += aside.Draw(rt, "after")
		if got := describeAll(t, text); !slices.Equal(got, want) {
			rt.Fatalf("%s\n got %q\nwant %q", text, got, want)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, fixture := range fixtures(f) {
		f.Add(fixture.text, "Step 2 is not done.\n## Plan Completion Check\n- [x] 1. a - DONE\nSkip steps 2-3 of plan.md")
	}
	f.Fuzz(func(t *testing.T, text, words string) { readAndKeep(t, text, words) })
}

func TestAnyMixOfMarksIsRead(t *testing.T) {
	seed(t)
	pieces := strings.Split("\n¦\n¦\n¦\n  ¦ ¦ ¦# ¦## ¦### ¦- ¦1. ¦2) ¦1.1¦[ ] ¦[x]¦[¦]¦**¦~~¦`¦``¦```¦|¦| Step |¦:¦. ¦(¦Step ¦Phase A:¦Proof: ¦File:¦a.go¦`b/c.md`¦*.go¦"+
		"A. ¦b) ¦II. ¦Copy ¦Add `get_all` to ¦一¦步¦：¦（¦修改¦2/3 steps ¦Only phase 1 now¦Verification¦Files to modify¦Changes¦---¦<!--¦✅¦İ¦步骤¦第¦、¦skip ¦not done¦steps 1-¦Plan Completion Check¦implement plan.md¦\xff¦/¦#¦,¦; ¦ and ", "¦")
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(rt *rapid.T) { readAndKeep(rt, text.Draw(rt, "plan"), text.Draw(rt, "words")) })
}

// readAndKeep reads a plan, and some words both as a prompt and as a reply, and holds the result to what is always true.
func readAndKeep(t rapid.TB, text, words string) {
	p, err := Parse(text)
	if err != nil {
		return
	}
	numbers := map[string]bool{}
	for _, s := range p.Steps {
		if numbers[s.Number] || s.Line < 1 || s.Line > 1+strings.Count(text, "\n")+strings.Count(text, "\r") {
			t.Fatalf("step %q is at line %d, or its number repeats", s.Number, s.Line)
		}
		numbers[s.Number] = true
	}
	track := &Track{Baseline: text, Marks: map[string]Mark{}, Changed: map[string]Change{}, Runs: map[string]Run{}}
	track.ledger = &Ledger{Tracks: []*Track{track}}
	track.obey(words)
	track.standingAfter(words, false)
	pointedAt(words)
	tally := track.Tally(nil, track.Read(words))
	kept := DecodeLedger(track.ledger.Encode())
	if again := kept.Current(); !reflect.DeepEqual(again.Marks, track.Marks) || !reflect.DeepEqual(again.Plan().Steps, p.Steps) || len(tally.Rows) != len(p.Steps) {
		t.Fatalf("the ledger changed when it was kept:\n%+v\n%+v", again.Plan().Steps, p.Steps)
	}
}

func seed(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
}

func TestADamagedLedgerIsEmpty(t *testing.T) {
	data := (&Ledger{Clock: 7, Tracks: []*Track{{Baseline: "1. Fix it"}}}).Encode()
	if got := DecodeLedger(append(slices.Clone(data), "left from a longer one"...)); got.Clock != 7 {
		t.Fatalf("got %+v", got)
	}
	for i := range data {
		damaged := slices.Clone(data)
		damaged[i] ^= 0x10
		if DecodeLedger(damaged).Clock != 0 || DecodeLedger(data[:i]).Clock != 0 {
			t.Errorf("damage at byte %d went unnoticed", i)
		}
	}
}

// BenchmarkParse shows that the worst texts at the size limit cost about what a sound one does.
func BenchmarkParse(b *testing.B) {
	for name, unit := range map[string]string{
		"prose": "Some words about `a.go` and more.\n", "one line": "1. edit `a.go`, and b.go. ", "ticks": "`` ` ``` ", "labels": "File: `a.go`\n",
		"nested": "- a\n - b\n  - c\n   - d Proof: `x y`\n", "headings": "## a\n### b\n#### c\n", "files": "## Files to modify\n- `a.go`\n", "comments": "<!-- a -->\n",
	} {
		text := "# Step 1: x\n" + strings.Repeat(unit, min((MaxSize-20)/len(unit), (MaxLines-5)/max(1, strings.Count(unit, "\n"))))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = Parse(text)
			}
		})
	}
}
