package evidence

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Lines put anywhere into a text are found again, and a text that lost a line is no longer within the other.
func TestExtraLinesFindsWhatWasInserted(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		var longer, shorter, want []string
		for _, line := range rapid.SliceOf(rapid.SampledFrom([]string{"a()", "b()", "print(1)", "print(2)"})).Draw(t, "lines") {
			if longer = append(longer, "\t"+line); prints(line) {
				want = append(want, line)
			} else {
				shorter = append(shorter, line)
			}
		}
		long, short := strings.Join(longer, "\r\n"), strings.Join(shorter, "\n")
		if got, only := extraLines(long, short); !only || !slices.Equal(got, want) {
			t.Fatalf("extraLines(%q, %q) = %q, %v, want %q, true", long, short, got, only, want)
		}
		if _, only := extraLines(long, short+"\nc()"); only {
			t.Fatalf("%q is said to hold c()", long)
		}
	})
}

func TestOutline(t *testing.T) {
	for _, c := range []struct {
		file, old, fresh string
		same             bool
	}{
		{"a.tsx", `<b className="p-2">`, `<b className='p-4 red'>`, true},
		{"a.py", "LIMIT = 30", "LIMIT = 600", true},
		{"a.vue", ".a {\n  gap: 1px;\n}", ".a {\n  gap: 1rem;\n  font-size: large;\n}", true},
		{"a.zsh", "alias g=git", "alias g=git\nalias k=kubectl", true},
		{"a.py", "x = sha1(a)", "x = sha256(a)", false},
		{"a.py", "if n > 0:", "if n >= 0:", false},
		{"a.ts", "gap: number;", "gap: string;", false},
	} {
		s := syntaxOf(c.file)
		if got := slices.Equal(s.outline(c.file, c.old), s.outline(c.file, c.fresh)); got != c.same {
			t.Errorf("%s: %q and %q: got same = %v, want %v", c.file, c.old, c.fresh, got, c.same)
		}
	}
}
