package evidence

import "strings"

// maxRelabelBytes is a version line with a few lines of context.
const maxRelabelBytes = 1000

// relabels reports whether a change is only to the project's own version or, in a manifest, to its description.
func relabels(class Class, change Change) bool {
	if class != Config && !ContainsAny(change.New, "ersion", "ERSION") {
		return false
	}
	label := func(line string) bool {
		line = strings.ToLower(strings.TrimLeft(line, " \t\"<^_"))
		if class == Config {
			return hasAnyPrefix(line, "version", "@version", "appversion", "description", "author", "license", "homepage", "repository", "keywords")
		}
		name, value, _ := strings.Cut(line, "=")
		value = strings.Trim(value, " \"';v\r\n")
		return strings.Contains(name, "version") && strings.Count(value, ".") == 2 && strings.Trim(value, "0123456789.") == ""
	}
	without := func(text string) (rest string) {
		for line := range strings.Lines(text) {
			if !label(line) {
				rest += line
			}
		}
		return rest
	}
	return len(change.Old)+len(change.New) < 2*maxRelabelBytes && without(change.Old) == without(change.New)
}
