package evidence

import (
	"testing"

	"stopgate/agent/policy"
)

func TestClassify(t *testing.T) {
	for root, files := range map[string]map[string]Class{
		"/app": {
			"src/calc.py": Logic, "Main.JAVA": Logic, "../other/lib.go": Logic, "README.md": Inert, "/tmp/try.py": Inert, "tmp/try.py": Inert,
			"site/app.js": Inert, ".github/run.sh": Inert, "go.mod": Config, "vite.config.ts": Config, "style.css": Asset, "data.json": Asset,
		},
		`C:\Users\dev\app`: {
			`src\Calc.cs`: Logic, `c:\users\dev\app\site\a.js`: Inert, "/c/Users/dev/app/site/a.js": Inert, `C:\Users\dev\AppData\Local\Temp\t.py`: Inert,
		},
	} {
		log := NewLog(nil, policy.Layout{NonCode: []string{"site/"}}, root)
		for file, want := range files {
			if got, _ := log.Classify(Resolve(root, file)); got != want {
				t.Errorf("%s in %s: got class %d, want %d", file, root, got, want)
			}
		}
	}
}

func TestCosmetic(t *testing.T) {
	for _, c := range []struct {
		file, old, fresh string
		want             bool
	}{
		{"a.go", "x := 1", "// One is enough.\nx := 1", true},
		{"a.go", "f(a, b)", "f(\n\ta,\n\tb,\n)", true},
		{"a.go", "\"os\"\n\"fmt\"", "\"fmt\"\n\"os\"", true},
		{"a.go", "package a", "//go:build ignore\npackage a", false},
		{"a.go", `u := "http://a"`, `u := "http://b"`, false},
		{"a.ts", "f('a');\r\n", "f(\"a\")\n", true},
		{"a.ts", "f(a)", "// f(a)", false},
		{"a.ts", " * Adds.\n */", " * Adds two.\n */", true},
		{"a.ts", " */ f(1)", " */ f(2)", false},
		{"a.py", "def f():\n    return 1", "def f():\n    \"\"\"One.\"\"\"\n    return 1", true},
		{"a.py", "if a:\n    b()\n    c()", "if a:\n    b()\nc()", false},
		{"a.py", "n = a // 2", "n = a // 3", false},
	} {
		if got := cosmetic(c.file, "", Change{c.old, c.fresh}); got != c.want {
			t.Errorf("%s: %q to %q: got %v, want %v", c.file, c.old, c.fresh, got, c.want)
		}
	}
}

func FuzzCosmetic(f *testing.F) {
	f.Add("a = '''x\n/* \\", "\"\"\"")
	f.Fuzz(func(t *testing.T, old, fresh string) {
		for _, file := range []string{"a.go", "a.py", "a.sql", "a.tsx", "a.ex", "a.ml"} {
			if !cosmetic(file, "", Change{old, old}) || cosmetic(file, "", Change{old, fresh}) != cosmetic(file, "", Change{fresh, old}) {
				t.Errorf("%s: %q and %q are not compared as equals are", file, old, fresh)
			}
		}
	})
}
