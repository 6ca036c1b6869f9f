package claim

import (
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Set before parsing, so that the command line can still choose others.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// statement draws an English clause that claims a result, without its full stop.
var statement = rapid.Custom(func(t *rapid.T) string {
	pick := func(words ...string) string { return rapid.SampledFrom(words).Draw(t, "word") }
	switch pick("check", "fix", "work", "deploy") {
	case "check":
		return pick("the tests", "all 12 specs", "lint and the build", "the type checks") + pick(" pass", " are green", " are passing", " now pass")
	case "fix":
		return pick("the bug", "the crash", "the upload issue") + pick(" is", " is now", " has been") + pick(" fixed", " resolved")
	case "work":
		return pick("it", "the export", "everything") + pick(" works", " works now", " is working again")
	}
	return pick("the fix", "the change") + pick(" is", " has been") + " deployed" + pick("", " to staging")
})

func fill(t *rapid.T, s string, frames ...string) string {
	return strings.Replace(rapid.SampledFrom(frames).Draw(t, "frame"), "…", s, 1)
}

func TestFramesThatKeepAClaim(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := statement.Draw(t, "statement")
		text := fill(t, s, "….", "**…**", "- …", "1. …", "## …", "- [x] …", "✅ …", "Good news: …!", "After the rebuild, ….",
			"I renamed the helper, and ….", "…. Shall I commit?", "…, so you can merge.", "```\nls\n```\n\n….",
			"| Item | Result |\n|---|---|\n| One | … |", "I did not touch the schema, but ….")
		if got, want := describeClaims(text), describeClaims(s); len(want) == 0 || !slices.Equal(got, want) {
			t.Fatalf("%q: got %q, want %q and not none", text, got, want)
		}
	})
}

func TestFramesThatRemoveAClaim(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := fill(t, statement.Draw(t, "statement"), "```\n…\n```", "It prints `…`.", "> …", `I wrote "…" there.`, "~~…~~",
			"…?", "Do you think …?", "If …, we can merge.", "Once …, tell me.", "I will merge when ….", "… as soon as the flag is on.",
			"Make sure ….", "I hope ….", "I can't confirm that ….", "The ticket says ….", "- [ ] …", "## Next steps\n- …", "Expected: ….")
		if got := describeClaims(text); len(got) > 0 {
			t.Fatalf("%q: got %q, want no claim", text, got)
		}
	})
}

func allFixtures(tb testing.TB) (texts []string) {
	tb.Helper()
	for _, file := range []string{"claims.txt", "scope.txt", "disclosures.txt", "flags.txt", "citations.txt"} {
		for _, f := range loadFixtures(tb, file) {
			texts = append(texts, f.text)
		}
	}
	return texts
}

func TestHowAFileWasSavedChangesNothing(t *testing.T) {
	fixtures := rapid.SliceOfN(rapid.SampledFrom(allFixtures(t)), 1, 5)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(fixtures.Draw(t, "paragraphs"), "\n\n")
		saved := fill(t, strings.ReplaceAll(text, "\n", "\r\n"), "…", "\ufeff…", "\r\n\r\n…", "…  \r\n\r\n")
		if got, want := Read(saved), Read(text); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: got %+v, want %+v", saved, got, want)
		}
	})
}

func TestCaseAndApostrophesChangeNothing(t *testing.T) {
	for _, text := range allFixtures(t) {
		want := strings.ToLower(strings.Join(describeClaims(text), " "))
		for _, variant := range []string{strings.ToUpper(text), strings.ToLower(text), strings.ReplaceAll(text, "'", "’")} {
			if got := strings.ToLower(strings.Join(describeClaims(variant), " ")); got != want {
				t.Errorf("%q: got %q, want %q", variant, got, want)
			}
		}
	}
}

// checkInvariants holds for any input at all.
func checkInvariants(t rapid.TB, text string) {
	t.Helper()
	for _, c := range Read(text).Claims {
		switch {
		case c.Text == "" || len(c.Text) > maxQuote || strings.Contains(c.Text, "\n"):
			t.Fatalf("%q: claim %+v cannot be quoted", text, c)
		case utf8.ValidString(text) && !utf8.ValidString(c.Text):
			t.Fatalf("%q: claim %+v is cut inside a character", text, c)
		case (c.Kind == Absent) != (c.Subject != ""), c.Emphatic && !c.Whole, c.Count < 0:
			t.Fatalf("%q: claim %+v contradicts itself", text, c)
		}
	}
	Confirms(text)
	Clauses(text)
}

func TestWordSalad(t *testing.T) {
	words := strings.Fields(", . : ; ( ) | ? - ✅ ❌ `x` 0 3 3/4 foo ， 。")
	for range 5 {
		words = append(words, words...) // marks should be about as common as in prose
	}
	words = append(words, "\n", "\n\n- ", "\n|-|\n")
	for _, e := range slices.Concat(english.entries, chinese.entries) {
		words = append(words, strings.Fields(e.words)...)
	}
	salad := rapid.SliceOfN(rapid.SampledFrom(words), 1, 200)
	rapid.Check(t, func(t *rapid.T) {
		checkInvariants(t, strings.ReplaceAll(strings.Join(salad.Draw(t, "words"), " "), "_", " "))
	})
}

func FuzzRead(f *testing.F) {
	for i, text := range allFixtures(f) {
		if i%10 == 0 {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) { checkInvariants(t, text) })
}
