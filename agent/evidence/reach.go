package evidence

import (
	"path"
	"slices"
	"strings"

	"stopgate/agent/check"
)

// maxUnaffectedEdits is how many edits are passed in the search for a check that none of them concerns.
const maxUnaffectedEdits = 50

// Unaffected returns the last check of one of the kinds, if every edit of at
// least the given class since was to another language, package or project.
func (l *Log) Unaffected(least Class, kinds check.Kind) *Fact {
	var edits []*Fact
	for age, f := range l.Facts() {
		switch {
		case f.Role == Edit && f.Class >= least:
			if edits = append(edits, f); len(edits) > maxUnaffectedEdits {
				return nil
			}
		case !f.Proves(kinds):
		case slices.ContainsFunc(edits, func(edit *Fact) bool { return (age > 0 || !l.addsScript(edit)) && l.affects(edit, f) }):
			return nil
		default:
			return f
		}
	}
	return nil
}

// affects reports whether an edit could change what a check finds.
func (l *Log) affects(edit, check *Fact) bool {
	dir := Resolve("", check.Step.Dir)
	_, there := Within(dir, edit.Path)
	switch {
	case !there && (edit.Outside || l.besidePackage(dir, edit.Path)):
		return false
	case l.shipsOnly(edit):
		return ContainsAny(check.Step.Text, "docker", "terraform", "tofu", "helm", "nix")
	case l.inExample(edit.Path) && !l.inExample(dir) && check.Verdict.Passed > 0:
		return IsTest(edit.Path)
	}
	file, tool := languageOf(edit.Path), languageOfTool(check.Step.Tool)
	return file == tool || tool == noLanguage || file == noLanguage || file == sql || file == cFamily
}

// besidePackage reports whether a file lies in another application than the one in a folder of the project.
// Any of them may use a library, and a folder of tests or build products is no application.
func (l *Log) besidePackage(dir, file string) bool {
	rel, inside := l.place(dir)
	_, sibling := Within(path.Dir(dir), file)
	return inside && rel != "" && sibling && path.Dir(file) != path.Dir(dir) &&
		!ContainsAny(strings.ToLower(rel), "test", "spec", "e2e", "build", "out") &&
		!hasFolder(path.Dir(strings.TrimPrefix(file, path.Dir(dir))), "shared", "common", "core") && !hasAnyPrefix(l.Relative(file), "packages/", "libs/", "lib/", "crates/", "src/")
}

// Aside reports whether an edit is to something that the project's own checks seldom cover.
func (l *Log) Aside(edit *Fact) bool {
	return edit.Outside || l.shipsOnly(edit) || l.inExample(edit.Path) || l.addsScript(edit)
}

// addsScript reports whether an edit makes a new script that stands by itself, so that the code checked before it does not use it.
func (l *Log) addsScript(edit *Fact) bool {
	rel, language := l.Relative(edit.Path), languageOf(edit.Path)
	return (language == shellScript || language == sql && !strings.Contains(rel, "migrat") || hasAnyPrefix(rel, "scripts/")) && !IsTest(rel) && edit.Creates()
}

// shipsOnly reports whether an edit is to how the project is packed or hosted.
func (l *Log) shipsOnly(edit *Fact) bool {
	dir, name := path.Split(strings.ToLower(l.Relative(edit.Path)))
	return edit.Class == Config && (ContainsAny(name, "dockerfile", "containerfile", "procfile", "nginx") || path.Ext(name) == ".tf" || path.Ext(name) == ".nix" ||
		hasFolder(dir, "deploy", "k8s", "helm", "charts", "infra", "ansible"))
}

func (l *Log) inExample(file string) bool {
	rel, inside := l.place(file)
	return inside && hasAnyPrefix(rel+"/", "examples/", "example/", "samples/", "demo/", "docs/")
}
