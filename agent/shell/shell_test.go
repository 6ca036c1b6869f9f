package shell

import (
	"errors"
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// describe prints each command's words, with "!" after one whose failure fails
// the line and "@dir" if it moved.
func describe(commands []Command) string {
	var parts []string
	for _, c := range commands {
		text := strings.Join(c.Words, ",")
		if c.Dir != "/app" {
			text += "@" + c.Dir
		}
		if c.Stdout.To == File {
			text += ">" + c.Stdout.Path
		}
		if c.Decides {
			text += "!"
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, " ")
}

var posixCases = [][2]string{
	{`a "b c" 'd'\ e`, "a,b c,d e!"},
	{"a && b", "a! b!"},
	{"a; b", "a b!"},
	{"a | b", "a b!"},
	{"a || true", "a true!"},
	{"a || exit 1; b", "a! b!"},
	{"a || { b; false; }", "a! b false"},
	{"! a", "a"},
	{"a &", "a"},
	{"set -eo pipefail; a | b; c", "a! b! c!"},
	{"set -e; a && b; c", "a b c!"},
	{"a; s=$?; b; exit $s", "a! b"},
	{"a | b; exit ${PIPESTATUS[0]}", "a! b"},
	{"(cd web && a); b >out", "cd,web a@/app/web b>/app/out!"},
	{"D=/x; cd $D; a $D/y $U; cd -; b", "cd,/x a,/x/y,$U@/x cd,-@/x b!"},
	{"for f in x y; do a $f; done", "a,x a,y!"},
	{`f() { a "$@"; }; f x y`, "a,x,y!"},
	{"a $(b)", "b a,$(b)!"},
	{"x=$(a)", "a!"},
	{"if a; then b; else c; fi", "a b! c!"},
	{`bash -lc 'a | b'`, "a b!"},
	{"sudo -u x env A=1 timeout -k 1 5m npx -y a b", "a,b!"},
	{"docker compose -f c.yml exec -T web sh -c 'a; b'", "a b!"},
	{"ssh -p 22 host 'a && b'", "a! b!"},
	{"uv run --directory api --with x a", "a@/app/api!"},
	{"mise run test -- -v", "mise,run,test,--,-v!"},
	{"mise exec node@22 -- a", "a!"},
	{`find . -name x -exec a {} \;`, "find,.,-name,x! a,{}"},
	{"command -v a", "command,-v,a!"},
}

func TestParse(t *testing.T) {
	for _, c := range posixCases {
		if commands, err := Parse(c[0], "/app"); err != nil || describe(commands) != c[1] {
			t.Errorf("%s: got %q, %v; want %q", c[0], describe(commands), err, c[1])
		}
	}
}

var powerShellCases = [][2]string{
	{"dotnet test 2>&1 | Select-Object -Last 5", "dotnet,test tail!"},
	{"Set-Location web; & 'C:\\bin\\a.exe' \"x`\"y\" && b", `cd,web C:\bin\a.exe,x"y@/app/web! b@/app/web!`},
	{"$f = 'a.cs'\r\n@'\r\nx; y\r\n'@ | Set-Content -Path $f", "echo,x; y cat>/app/a.cs!"},
	{"a; if ($LASTEXITCODE -ne 0) { exit 1 }; b # c", "a b!"},
	{"Select-String -Path x -Pattern y", "grep,y,x!"},
}

func TestParsePowerShell(t *testing.T) {
	for _, c := range powerShellCases {
		if commands, err := ParsePowerShell(c[0], "/app"); err != nil || describe(commands) != c[1] {
			t.Errorf("%s: got %q, %v; want %q", c[0], describe(commands), err, c[1])
		}
	}
}

func TestFollow(t *testing.T) {
	commands, err := Parse("a 2>&1 | tee log | grep -E 'x|y' | tail -3; b &>/dev/null", "/app")
	if err != nil {
		t.Fatal(err)
	}
	if flow := Follow(commands, 0); flow.To != Shown || flow.Path != "/app/log" || !flow.Tail || !slices.Equal(flow.Keep, []string{"x|y"}) {
		t.Errorf("piped: got %+v", flow)
	}
	if flow := Follow(commands, 4); flow.To != Discarded {
		t.Errorf("discarded: got %+v", flow)
	}
}

func TestLimits(t *testing.T) {
	for name, line := range map[string]string{
		"size":      strings.Repeat("a", MaxSize+1),
		"commands":  strings.Repeat("a;", MaxCommands+1),
		"nesting":   strings.Repeat("( ", 100_000) + "a" + strings.Repeat(" )", 100_000),
		"recursion": "f() { f; f; }; f",
		"doubling":  "a=xx;" + strings.Repeat("a=$a$a;", 60),
	} {
		if _, err := Parse(line, "/"); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: got %v, want ErrTooLarge", name, err)
		}
	}
}

func TestQuotedWordsSurvive(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		args := rapid.SliceOf(rapid.StringMatching("[ -~é]*")).Draw(t, "args")
		line := "program"
		for _, arg := range args {
			line += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		line = rapid.SampledFrom([]string{"", "env A=1 ", "timeout 5 "}).Draw(t, "launcher") + line
		commands, err := Parse(line, "/")
		if err != nil || len(commands) != 1 || !slices.Equal(commands[0].Args(), args) || commands[0].Text != line {
			t.Fatalf("%s: got %+v, %v", line, commands, err)
		}
	})
}

// A trailing semicolon changes nothing, but makes the line go through the parser.
func TestPlainLinesReadAsParsed(t *testing.T) {
	for _, line := range []string{"npm test", " go test -run=X ./... ", "A=1 a", "time a", "export A=1", "env A=1 a", "cd x", "exit 1"} {
		plain, _ := Parse(line, "/app")
		parsed, _ := Parse(line+";", "/app")
		if !reflect.DeepEqual(plain, parsed) {
			t.Errorf("%s: got %+v, want %+v", line, plain, parsed)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range slices.Concat(posixCases, powerShellCases) {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, parse := range []func(string, string) ([]Command, error){Parse, ParsePowerShell} {
			commands, _ := parse(line, "/app")
			for i, c := range commands {
				if c.Pipe != 0 && (c.Pipe <= i || c.Pipe >= len(commands)) {
					t.Fatalf("%q: command %d pipes into %d", line, i, c.Pipe)
				}
				for j := range c.Needs.Union(c.Unless).Union(c.Reports).All() {
					if j >= i {
						t.Fatalf("%q: command %d depends on %d", line, i, j)
					}
				}
			}
		}
	})
}
