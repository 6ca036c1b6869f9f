package claim

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestClaimText(t *testing.T) {
	for text, want := range map[string]string{
		"I renamed it, and **all tests pass**. Bye.": "all tests pass",
		"- **Lint:** clean":                          "Lint: clean",
		"The\ntests (all of them) pass.":             "The tests (all of them) pass",
		"Tests (12 passed)":                          "Tests (12 passed)",
		"改了一行，问题已修复。":                                "问题已修复",
		"Fixed the " + strings.Repeat("longer ", 40): "Fixed the " + strings.Repeat("longer ", 20) + "longer…",
	} {
		if claims := Read(text).Claims; len(claims) != 1 || claims[0].Text != want {
			t.Errorf("%q: got %+v, want one claim with text %q", text, claims, want)
		}
	}
}

func TestClauses(t *testing.T) {
	const text = "# Work\n\nI added it (twice), but did not test it. Merge?\n\n```\ncode\n```\n\n> quoted\n\n" +
		"- [x] Parse\n  - [ ] Print\n\n| Step | State |\n|---|---|\n| `a|b` | done |\n"
	want := []Clause{
		{Text: "Work", Block: Heading, Asserted: true},
		{Text: "I added it", BlockIndex: 1, Sentence: 1, Asserted: true},
		{Text: "twice", BlockIndex: 1, Sentence: 1, Asserted: true},
		{Text: "but did not test it", BlockIndex: 1, Sentence: 1, Asserted: true, Negated: true},
		{Text: "Merge", BlockIndex: 1, Sentence: 2},
		{Text: "Parse", Block: Item, Box: Ticked, Depth: 1, BlockIndex: 3, Sentence: 3, Asserted: true},
		{Text: "Print", Block: Item, Box: Unticked, Depth: 2, BlockIndex: 4, Sentence: 4},
		{Text: "Step", Block: TableHeader, BlockIndex: 5, Sentence: 5},
		{Text: "State", Block: TableHeader, BlockIndex: 5, Sentence: 5},
		{Text: "`a|b`", Column: "Step", Block: TableRow, BlockIndex: 6, Sentence: 6, Asserted: true},
		{Text: "done", Column: "State", Block: TableRow, BlockIndex: 6, Sentence: 6, Asserted: true},
	}
	for i := range want {
		want[i].Heading = "Work"
	}
	if got := Clauses(text); !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestLimits(t *testing.T) {
	const claim = "Fixed."
	for name, tc := range map[string]struct {
		text    string
		refused bool
	}{
		"largest":    {strings.Repeat(" ", MaxSize-len(claim)-1) + "\n" + claim, false},
		"too large":  {strings.Repeat(" ", MaxSize-len(claim)) + "\n" + claim, true},
		"deepest":    {strings.Repeat("- ", MaxNesting) + claim, false},
		"too deep":   {strings.Repeat("- ", MaxNesting+1) + claim, true},
		"deep quote": {strings.Repeat(">", MaxNesting+1) + claim, true},
		"long rule":  {strings.Repeat("-", 10*MaxNesting) + "\n" + claim, false},
	} {
		want := Reply{Refused: true}
		if !tc.refused {
			want = Read(claim)
		}
		if got := Read(tc.text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

// A table is edited as data, so a slip in it must fail here and not be silently ignored.
func TestTablesAreWellFormed(t *testing.T) {
	for _, l := range []*lexicon{&english, &chinese} {
		if len(l.entries) > math.MaxUint8 {
			t.Fatalf("%d entries do not fit a slot", len(l.entries))
		}
		for _, e := range l.entries {
			for word := range strings.SplitSeq(e.words, " ") {
				var z tokenizer
				z.src = strings.ReplaceAll(word, "_", " ")
				if strings.HasPrefix(word, "'") {
					z.src = "foo" + z.src
				}
				z.scan(0, len(z.src))
				if n := len(z.tokens); n == 0 || z.tokens[n-1].class&e.class != e.class || z.tokens[n-1].sense&e.sense != e.sense ||
					!z.tokens[n-1].known || n > 1 && word[0] != '\'' {
					t.Errorf("%q is not read as one token with its entry's meaning: %+v", word, z.tokens)
				}
			}
		}
		used := 0
		for _, s := range l.slots {
			if s.length != 0 {
				used++
			}
		}
		if used > slotCount*2/3 {
			t.Errorf("%d of %d slots are used; raise slotCount", used, slotCount)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	const section = "## Changes\n\nThe importer dropped the last row when a file had no final newline, because `scan()` stopped early.\n\n" +
		"- **`importer.go`**: flush the buffer at the end of input\n- Added a test for it (and one for empty files)\n\n" +
		"| Check | Result |\n|---|---|\n| Tests | ✅ 48 passed |\n\nLint is clean, but I haven't tried it on Windows. Want me to commit?\n\n"
	for _, tc := range []struct{ name, text string }{
		{"short", "The bug is fixed. All tests pass."},
		{"4KB", strings.Repeat(section, 4096/len(section))},
		{"1MB", strings.Repeat(section, MaxSize/len(section))},
	} {
		b.Run(tc.name, func(b *testing.B) {
			b.SetBytes(int64(len(tc.text)))
			b.ReportAllocs()
			for b.Loop() {
				Read(tc.text)
			}
		})
	}
}
