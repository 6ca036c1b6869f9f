package evidence

import (
	"path"
	"slices"
	"strings"

	"stopgate/agent/shell"
)

// Class says how much a change to a file can matter, from least to most.
type Class uint8

// The classes.
const (
	Inert  Class = iota // docs, comments, formatting, tooling's own files, scratch files
	Asset               // style sheets, static markup and other data
	Config              // manifests, settings and fixtures, which a build or a test reads
	Logic               // source code, tests included
)

// String returns the class as people would put it.
func (c Class) String() string { return [...]string{"not code", "asset", "config", "code"}[c] }

// ClassOf judges a file by its path, which is best given relative to the project.
func ClassOf(file string) Class {
	file = strings.ToLower(file)
	dir, name := path.Split(file)
	ext := path.Ext(name)
	switch {
	case hasFolder(dir, ".git", ".claude", ".github", ".gitlab", ".circleci", ".vscode", ".idea", ".cursor", ".changeset", ".devcontainer",
		".husky", ".planning", "node_modules", "__pycache__", ".venv", ".cache", ".next", ".pytest_cache") && !strings.Contains(dir, "worktrees/"):
		return Inert
	case ContainsAny(name, ".example", ".sample"):
		return Inert
	case languageOf(file) == javaScript && (strings.HasSuffix(strings.TrimSuffix(name, ext), ".config") || strings.HasPrefix(name, ".")):
		return Config // a tool's settings, written as a script
	case strings.HasSuffix(name, ".gradle.kts"), shell.OneOf(name, "mix.exs setup.py package.swift conanfile.py"):
		return Config // a manifest, written as a program
	case hasFolder(dir, "locales", "translations") && !strings.HasPrefix(name, "index."):
		return Asset // texts, whatever they are written in
	case languageOf(file) != noLanguage:
		return Logic
	case name == "cmakelists.txt" || strings.HasPrefix(name, "requirements") && ext == ".txt":
		return Config
	}
	switch ext {
	case ".css", ".scss", ".sass", ".less", ".styl", ".html", ".htm":
		return Asset
	case ".mod", ".work", ".gradle", ".csproj", ".fsproj", ".sln", ".props", ".gemspec", ".cmake", ".mk", ".tf", ".nix",
		".tmpl", ".tpl", ".j2", ".hbs", ".ejs", ".graphql", ".gql", ".proto", ".prisma", ".snap", ".golden", ".txtar":
		return Config
	case ".json", ".jsonc", ".json5", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".xml", ".properties", ".env":
		if ContainsAny(name, "config", "settings", "schema") || hasAnyPrefix(name, "package.", "cargo.", "pyproject.", "composer.", "pom.", "deno.",
			"setup.", "tox.", "pytest.", "phpunit.", "biome.", ".golangci.", ".eslintrc", "application.") ||
			hasFolder(dir, "config", "testdata", "fixtures") {
			return Config
		}
		return Asset
	case "":
		switch name {
		case "makefile", "gnumakefile", "dockerfile", "containerfile", "justfile", "gemfile", "rakefile", "procfile", "pipfile", "podfile":
			return Config
		}
		if hasFolder(dir, "bin", "scripts", "script", "libexec") {
			return Config // a script or a built program: the name does not tell
		}
	}
	return Inert
}

// IsTest reports whether a source file holds tests, by the conventions of its language.
func IsTest(file string) bool {
	dir, name := path.Split(file)
	stem := strings.TrimSuffix(name, path.Ext(name))
	for _, suffix := range [...]string{"_test", "_tests", "_spec", ".test", ".spec", "-test", "-spec", ".cy", "Test", "Tests", "Spec", "IT"} {
		if strings.HasSuffix(stem, suffix) {
			return true
		}
	}
	return strings.HasPrefix(stem, "test_") || strings.HasPrefix(stem, "test-") || stem == "tests" || stem == "test" || stem == "conftest" ||
		hasFolder(strings.ToLower(dir), "test", "tests", "__tests__", "spec", "e2e")
}

func hasFolder(dir string, names ...string) bool {
	for folder := range strings.SplitSeq(dir, "/") {
		if slices.Contains(names, folder) {
			return true
		}
	}
	return false
}

// temporary reports whether a resolved path lies where programs and agents keep throwaway files.
func temporary(file string) bool {
	file = strings.TrimPrefix(strings.ToLower(file), "/private")
	for _, prefix := range [...]string{"/tmp/", "/var/tmp/", "/var/folders/", "/dev/", "/run/"} {
		if strings.HasPrefix(file, prefix) {
			return true
		}
	}
	return hasFolder(path.Dir(file), "tmp", "temp", "scratch", "scratchpad")
}

// matchPath reports whether a relative path fits a pattern in the manner of
// .gitignore: a pattern without a slash fits a name at any depth, "**" stands
// for any folders, and a folder stands for all that is in it.
func matchPath(pattern, file string) bool {
	pattern = strings.TrimSuffix(strings.ReplaceAll(pattern, `\`, "/"), "/")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	names := strings.Split(file, "/")
	// reached[i] says that the pattern so far fits the first i names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for part := range strings.SplitSeq(strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/"), "/") {
		if part == "**" {
			for i := range names {
				reached[i+1] = reached[i+1] || reached[i]
			}
			continue
		}
		for i, name := range slices.Backward(names) {
			fits, _ := path.Match(part, name)
			reached[i+1] = reached[i] && fits
		}
		reached[0] = false
	}
	return slices.Contains(reached, true)
}
