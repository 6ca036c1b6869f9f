package guard

import (
	"strings"
	"testing"

	"stopgate/agent/evidence"
)

func read(t *testing.T, text string) Sealed {
	t.Helper()
	sealed, err := ReadPlan(text)
	if err != nil {
		t.Fatal(err)
	}
	return sealed
}

func planFaults(t *testing.T, text string) string {
	t.Helper()
	sealed := read(t, text)
	return strings.Join(append(sealed.ProofFaults(), sealed.SealFaults()...), "\n")
}

func TestProofs(t *testing.T) {
	faults := func(proof string) string {
		return strings.Join(read(t, "1. Change `a.go`. Proof: `"+proof+"`\n").ProofFaults(), "")
	}
	for want, proofs := range map[string]string{
		"a pipe":      `go test ./... | tail ¦ make 2>&1 | grep -q ok ¦ bash -c 'make | tail' ¦ cat a | grep -q x ¦ make |& tee log && ls log`,
		`"||"`:        `make test || true ¦ make test || : ¦ make test || echo failed ¦ (make || true)`,
		`"!"`:         `! grep -q x a.go ¦ ! make test`,
		"follows it":  `make test; echo done ¦ make build; make test ¦ make test; exit 0 ¦ make test || exit 0`,
		`"&"`:         `make test & ¦ make && make test &`,
		"cannot fail": `true ¦ echo ok ¦ : ¦ /bin/true ¦ cd web && echo ok ¦ ls ¦ git status ¦ git diff ¦ find . -name a.go ¦ [ 1 -eq 1 ] ¦ echo "$(make)" ¦ flake8 --exit-zero ¦ sh -c true`,
		"placeholder": `curl <your-url> ¦ curl "<your url>" ¦ go test <pkg> ¦ pytest path/to/test.py ¦ go test ... ¦ curl {url} ¦ curl -u YOUR_KEY h ¦ curl h:<port>/x`,
		"no command":  `exit 0 ¦ # nothing ¦ X=1 ¦ TODO ¦ manual check ¦ tests pass ¦ calc_test.go ¦ TestSum ¦ N/A`,
		"be run":      `grep -q 'open a.go ¦ make &&`,
		"cut short":   "test -n `date` ¦ grep -q '`x' a.md",
	} {
		sorts(t, func(proof string) bool { return strings.Contains(faults(proof), want) }, proofs, "")
	}
	sorts(t, func(proof string) bool { return faults(proof) != "" }, "", `
		go test ./... ¦ cd web && npm test ¦ cd web; npm test ¦ grep -Eq 'a|b' a.go ¦ test ! -e old.go ¦ sort -c <names.txt ¦ diff <(sort a) b ¦ sort <a >b
		set -o pipefail; make | tail ¦ set -e; make; make test ¦ make || exit 1 ¦ make && echo ok ¦ make; ¦ make 2>&1 ¦ make &>log ¦ CI=1 make ¦ make # all
		test "$(grep -c x a | tr -d ' ')" = 2 ¦ test -z "$(gofmt -l .)" ¦ [[ -f a.go ]] ¦ echo '{}' | ./tool ¦ ./tool; test $? -eq 2 ¦ ls dist/app.js
		grep -q '<div>' a.html ¦ grep -q TODO a.go ¦ grep -q 'a...b' a ¦ git diff --exit-code ¦ make && ! grep -q x a.go ¦ ./check.sh ¦ scripts/check.sh
		if grep -q x a; then exit 1; fi ¦ ./serve & sleep 1; curl -f localhost ¦ pytest -k "a or b" ¦ python3 -c "import a; assert a.b" ¦ docker inspect -f '{{.Id}}' a
		npm run check ¦ make tests ¦ for f in a b; do test -e $f || exit 1; done ¦ jq -e '.a | length > 0' a.json ¦ pytest 'a.py::test[x]' ¦ tox
		make || false ¦ find . -name a.go -exec grep -q x {} + ¦ code --version`)
	sorts(t, func(text string) bool { return read(t, text).ProofFaults() != nil },
		"1. Do it. Proof: by eye ¦ 1. Do it⏎   - Proof: the tests pass ¦ 1. Do it. Proof: ¦ 1. Do it Proof: ``",
		"1. Add Social Proof: two quotes ¦ The proof: the logs show it.⏎1. Do it ¦ Proof of concept: small⏎1. Do it")
}

const sealedPlan = "# Expire entries\n\n## Intent\nFor support, so that prices are fresh. Not a shared cache.\n\n" +
	"## From zero\nA map with times.\n- `cache.go`: replace\n- the `store/` folder: keep\n\n" +
	"## Steps\n1. Change `cache.go`. Proof: `go test ./cache`\n2. Edit `store/disk.go`. Proof: `go vet ./store`\n\nExecution: walk away\n"

func TestSeal(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"", "", ""},
		{"\n", "\r\n", ""},
		{"## Intent\n", "**Confirmed intent:** ", ""},
		{"## Intent\n", "INTENT:\n", ""},
		{"## From zero", "**From Zero**", ""},
		{"- `cache.go`: replace\n", "| Piece | Verdict |\n| --- | --- |\n| `cache.go` | Replace |\n", ""},
		{"- `cache.go`: replace\n", "- `cache.go`\n  - to be replaced\n", ""},
		{"Execution: walk away", "## Watch or walk away\n\nWalk away: nobody needs to watch.", ""},
		{"Execution: walk away", "- **Hand-off:** walk-away", ""},
		{"Execution: walk away", "Watch or walk away: walk away", ""},
		{"- `cache.go`: replace\n", "### Replace\n- `cache.go`\n", ""},
		{"- `cache.go`: replace\n", "### Replace\n- `a.go`\n### Notes\n- `cache.go`\n", "keep, replace or remove for \"`cache.go`\""},
		{"## Intent", "## Context", "no confirmed intent"},
		{"For support, so that prices are fresh. Not a shared cache.", "", "no confirmed intent"},
		{" Proof: `go vet ./store`", "", "step 2 (Edit `store/disk.go`) has no proof"},
		{"## From zero", "## Design", `no "From zero"`},
		{"`cache.go`: replace", "`cache.go`: hmm", "keep, replace or remove for \"`cache.go`: hmm\""},
		{"- the `store/` folder: keep\n", "", "for store/disk.go, which step 2 changes"},
		{"Execution: walk away", "", "no watch-or-walk-away line"},
		{"Execution: walk away", "Execution: watch or walk away", "no watch-or-walk-away line"},
		{"Execution: walk away", "Run: `npm run watch` in a second terminal", "no watch-or-walk-away line"},
	} {
		text := strings.ReplaceAll(sealedPlan, c.old, c.new)
		if got := planFaults(t, text); !strings.Contains(got, c.want) || (got == "") != (c.want == "") || strings.Contains(got, "\n") {
			t.Errorf("with %q for %q: got %q, want %q", c.new, c.old, got, c.want)
		} else if choice := read(t, text).Choice(); c.want == "" && choice != WalkAway {
			t.Errorf("with %q for %q: the choice is %q", c.new, c.old, choice)
		}
	}
}

func TestOnlyABoxThatOffersBothRecordsAChoice(t *testing.T) {
	for _, c := range []struct {
		labels, answer string
		want           Choice
		offered        bool
	}{
		{"Watch|Walk away (Recommended)", "Walk away (Recommended)", WalkAway, true},
		{"I'll watch|Walk-away", "I'll watch", Watch, true},
		{"Watch|Walk away", "do not walk away", "", true},
		{"Watch|Walk away", "", "", true},
		{"Walk away|Cancel", "Walk away", "", false},
	} {
		box := evidence.Box{Text: "How?"}
		for label := range strings.SplitSeq(c.labels, "|") {
			box.Options = append(box.Options, evidence.Option{Label: label})
		}
		if got, offered := Answered([]evidence.Box{box}, map[string]string{"How?": c.answer}); got != c.want || offered != c.offered {
			t.Errorf("%v: got %q, %v", c, got, offered)
		}
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(sealedPlan)
	f.Add("Intent:\n**From zero**\n1. a Proof: `! a <b> {c} | d; e &`\nMode: watch")
	f.Fuzz(func(t *testing.T, text string) {
		if sealed, err := ReadPlan(text); err == nil {
			if faults := append(sealed.ProofFaults(), sealed.SealFaults()...); len(faults) == 0 && sealed.Choice() == "" {
				t.Errorf("%q is sealed without a choice", text)
			}
		}
	})
}
