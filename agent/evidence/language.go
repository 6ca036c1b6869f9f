package evidence

import (
	"path"
	"strings"
)

// language is a family of source files that share comment syntax and tools.
type language uint8

const (
	noLanguage language = iota
	golang
	javaScript
	python
	rust
	jvm
	dotNet
	ruby
	php
	elixir
	cFamily
	swift
	shellScript
	sql
	otherBraces
	otherHash
	otherDashes
)

func languageOf(file string) language {
	switch strings.ToLower(path.Ext(file)) {
	case ".go", ".templ":
		return golang
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro":
		return javaScript
	case ".py", ".pyi", ".pyx", ".ipynb":
		return python
	case ".rs":
		return rust
	case ".java", ".kt", ".kts", ".scala", ".groovy":
		return jvm
	case ".cs", ".fs", ".vb", ".razor", ".cshtml":
		return dotNet
	case ".rb", ".rake", ".erb":
		return ruby
	case ".php":
		return php
	case ".ex", ".exs", ".heex":
		return elixir
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".hh", ".m", ".mm", ".cu":
		return cFamily
	case ".swift":
		return swift
	case ".sh", ".bash", ".zsh", ".fish", ".bats", ".ps1", ".psm1":
		return shellScript
	case ".sql":
		return sql
	case ".dart", ".zig", ".sol", ".v", ".sv", ".d", ".gleam", ".glsl", ".wgsl", ".hlsl", ".metal", ".ml", ".clj", ".cljs", ".erl",
		".el", ".lisp", ".rkt", ".scm", ".asm", ".s", ".f90", ".bat", ".cmd", ".vim", ".odin", ".qml":
		return otherBraces
	case ".pl", ".pm", ".r", ".jl", ".nim", ".cr", ".gd", ".tcl", ".awk":
		return otherHash
	case ".lua", ".hs", ".elm", ".lean":
		return otherDashes
	}
	return noLanguage
}

// languageOfTool returns the language that a runner's checks are about, if it is only one.
func languageOfTool(tool string) language {
	name, _, _ := strings.Cut(tool, " ")
	switch name {
	case "go", "golangci-lint", "gotestsum", "staticcheck":
		return golang
	case "npm", "pnpm", "yarn", "bun", "deno", "jest", "vitest", "mocha", "tsc", "eslint", "biome", "playwright", "svelte-check", "vue-tsc":
		return javaScript
	case "pytest", "unittest", "mypy", "ruff", "pyright", "flake8", "pylint", "tox":
		return python
	case "cargo":
		return rust
	case "mvn", "mvnw", "gradle", "gradlew", "sbt":
		return jvm
	case "dotnet":
		return dotNet
	case "rspec", "rubocop", "rails":
		return ruby
	case "phpunit", "pest", "phpstan":
		return php
	case "mix":
		return elixir
	case "swift", "xcodebuild":
		return swift
	}
	return noLanguage
}

// OtherLanguage reports whether two checks are known to be about different languages.
func (f *Fact) OtherLanguage(other *Fact) bool {
	a, b := languageOfTool(f.Step.Tool), languageOfTool(other.Step.Tool)
	return a != b && a != noLanguage && b != noLanguage
}

// syntax is how a kind of file writes comments, and whether its indentation has meaning.
type syntax struct {
	line, open, close string
	indented          bool
	// inner are the marks of a second kind of comment: that of the markup in the code, or of its documentation.
	innerOpen, innerClose string
}

func syntaxOf(file string) syntax {
	switch strings.ToLower(path.Ext(file)) {
	case ".jsx", ".tsx":
		return syntax{line: "//", open: "/*", close: "*/", innerOpen: "{/*", innerClose: "*/}"}
	case ".vue", ".svelte", ".astro", ".php", ".razor", ".cshtml", ".heex":
		return syntax{line: "//", open: "/*", close: "*/", innerOpen: "<!--", innerClose: "-->"}
	case ".ex", ".exs":
		return syntax{line: "#", open: `@moduledoc """`, close: `"""`, innerOpen: `@doc """`, innerClose: `"""`}
	case ".clj", ".cljs", ".el", ".lisp", ".rkt", ".scm", ".asm":
		return syntax{line: ";"}
	case ".erl":
		return syntax{line: "%"}
	case ".ml":
		return syntax{open: "(*", close: "*)"}
	}
	switch languageOf(file) {
	case python:
		return syntax{line: "#", indented: true}
	case ruby, shellScript, otherHash:
		return syntax{line: "#"}
	case sql, otherDashes:
		return syntax{line: "--", open: "/*", close: "*/"}
	case noLanguage:
	default:
		return syntax{line: "//", open: "/*", close: "*/"}
	}
	switch strings.ToLower(path.Ext(file)) {
	case ".css", ".scss", ".less", ".json", ".jsonc", ".json5", ".gradle", ".proto", ".prisma", ".mod":
		return syntax{line: "//", open: "/*", close: "*/"}
	case ".html", ".htm", ".xml", ".csproj":
		return syntax{open: "<!--", close: "-->"}
	}
	return syntax{line: "#", indented: true}
}
