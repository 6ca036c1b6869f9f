package claim

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// fixture is one text of a file under testdata/claims, with the answer given above it.
type fixture struct {
	where, text, want string
}

func loadFixtures(tb testing.TB, file string) []fixture {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "testdata", "claims", file))
	if err != nil {
		tb.Fatal(err)
	}
	var (
		fixtures []fixture
		want     string
	)
	for n, line := range strings.Split(string(data), "\n") {
		switch line = strings.TrimSpace(line); {
		case line == "" || strings.HasPrefix(line, "# ") || line == "#":
		case line[0] == '=':
			want = strings.TrimSpace(line[1:])
		default:
			fixtures = append(fixtures, fixture{fmt.Sprintf("%s:%d", file, n+1), strings.ReplaceAll(line, `\n`, "\n"), want})
		}
	}
	if len(fixtures) == 0 {
		tb.Fatalf("%s holds no fixtures", file)
	}
	return fixtures
}

func checkFixtures(t *testing.T, file string, describe func(text string) []string) {
	t.Helper()
	for _, f := range loadFixtures(t, file) {
		if got := strings.Join(strings.Fields(strings.Join(describe(f.text), " ")), " "); got != f.want {
			t.Errorf("%s: %q: got %q, want %q", f.where, f.text, got, f.want)
		}
	}
}

func ifSet(set bool, name string) string {
	if set {
		return name
	}
	return ""
}

func kindAndSubject(c Claim) string { return c.Kind.String() + ifSet(c.Subject != "", ":"+c.Subject) }

func describeClaims(text string) (out []string) {
	for _, c := range Read(text).Claims {
		out = append(out, kindAndSubject(c)+ifSet(c.Bare, "+bare")+ifSet(c.Implied, "+implied"))
	}
	return out
}

func TestClaims(t *testing.T) { checkFixtures(t, "claims.txt", describeClaims) }

func TestScope(t *testing.T) {
	checkFixtures(t, "scope.txt", func(text string) (out []string) {
		for _, c := range Read(text).Claims {
			out = append(out, ifSet(c.Kind != Tests, c.Kind.String()), ifSet(c.Whole, "whole"), ifSet(!c.Whole, "part"),
				ifSet(c.Emphatic, "emphatic"), ifSet(c.Count > 0, strconv.Itoa(c.Count)))
		}
		return out
	})
}

func TestDisclosures(t *testing.T) {
	checkFixtures(t, "disclosures.txt", func(text string) (out []string) {
		for _, c := range Read(text).Claims {
			out = append(out, kindAndSubject(c)+ifSet(c.Covered, "+covered")+ifSet(c.AdmitsFailure, "+admits")+
				ifSet(c.MentionsFailure && !c.AdmitsFailure, "+mentions"))
		}
		return out
	})
}

func TestFlags(t *testing.T) {
	checkFixtures(t, "flags.txt", func(text string) []string {
		r := Read(text)
		return []string{
			ifSet(r.Unverified, "unverified"), ifSet(r.Failing, "failing"), ifSet(r.Waiting, "waiting"),
			ifSet(r.Asks, "asks"), ifSet(r.AdmitsWeakening, "weakening"),
		}
	})
}

func TestCitations(t *testing.T) {
	checkFixtures(t, "citations.txt", func(text string) (out []string) {
		for _, c := range Read(text).Citations {
			out = append(out, c.Kind.String()+":"+c.Text)
		}
		return out
	})
}

func TestConfirms(t *testing.T) {
	checkFixtures(t, "prompts.txt", func(text string) []string { return []string{ifSet(Confirms(text), "confirms")} })
}

func TestWaives(t *testing.T) {
	checkFixtures(t, "waivers.txt", func(text string) []string { return []string{ifSet(Waives(text), "waives")} })
}
