package plan

import (
	"path"
	"slices"
	"strings"

	"stopgate/agent/evidence"
)

// generated are the words of a step whose files a generator may write.
const generated = "generate|generated|regenerate|regenerated|gen|codegen|scaffold|migration|migrations|schema|init|initialize|生 成|迁 移"

// fileState says whether a file that the plan names was changed.
func (t *Track) fileState(s *Step, file string, disk Disk) State {
	change, found := t.changeTo(file)
	if found && (change.Net != 0 || t.passing(file)) {
		return Done
	} else if keptByTools(file) {
		return Unknown
	}
	if !found && t.Suspect != (Span{}) && disk != nil {
		if changed, known := disk.ChangedDuring(file, t.Suspect); changed {
			return Done
		} else if known && !evidence.IsTest(file) {
			return Open
		}
	}
	if slices.Contains(t.Blind, anyFile) || slices.Contains(t.Blind, strings.ToLower(path.Base(file))) || evidence.IsTest(file) && slices.Contains(t.Blind, anyTest) ||
		slices.Contains(t.Blind, anyGenerated) && wordsOf(s.Text).has(generated) {
		return Unknown
	}
	return Open
}

// changeTo returns the session's change to a file as the plan names it. Plans
// guess at folders and extensions, so a file of the same name will do if the plan does not name it for itself.
func (t *Track) changeTo(file string) (best Change, found bool) {
	file = strings.TrimPrefix(strings.TrimPrefix(file, "~"), "../")
	for edited, change := range t.Changed {
		fits := sameFile(edited, file) || strings.ContainsAny(file, "*<{") && fitsPattern(file, edited)
		// "Dockerfile" may be short for "Dockerfile.worker".
		fits = fits || path.Ext(file) == "" && sameFile(strings.TrimSuffix(edited, path.Ext(edited)), file)
		// A module may have become a folder.
		fits = fits || change.New && sameFile(path.Dir(edited), strings.TrimSuffix(file, path.Ext(file)))
		if !fits && stemOfFile(edited) == stemOfFile(file) && evidence.ClassOf(path.Base(edited)) == evidence.ClassOf(path.Base(file)) {
			fits = !slices.ContainsFunc(t.indexed().files[stemOfFile(file)], func(named string) bool { return sameFile(edited, named) })
		}
		if fits && (!found || best.Net == 0 || change.Net != 0 && change.At > best.At) {
			best, found = change, true
		}
	}
	return best, found
}

// keptByTools reports whether a file is written in passing by a package manager, a test runner or an editor, or is a person's own.
func keptByTools(file string) bool {
	name := strings.ToLower(path.Base(file))
	return among(path.Ext(name), ".lock|.sum|.snap|.pbxproj") || strings.Contains(name, "-lock.") || among(name, ".env|.env.local") || strings.HasPrefix(file, "~")
}

// passing reports whether the plan means a change to a file to be taken back.
func (t *Track) passing(file string) bool {
	return slices.ContainsFunc(t.Plan().Steps, func(s Step) bool {
		return strings.Contains(s.Text, path.Base(file)) && prose(s.Title).has("temporary|temporarily|temp|throwaway|scratch|debug|revert|undo|restore|临 时")
	})
}
