package guard

import (
	"slices"
	"strings"

	"stopgate/agent/check"
	"stopgate/agent/evidence"
	"stopgate/agent/secret"
	"stopgate/agent/shell"
)

// Written is text that a call puts in a file, in place of Old where the call shows that.
type Written struct {
	File string
	evidence.Change
}

// NewKeys returns the keys in a change's new text that its old text lacks.
func NewKeys(change evidence.Change) []secret.Key {
	keys := secret.Find(change.New)
	if len(keys) == 0 {
		return nil
	}
	old := map[string]bool{}
	for _, key := range secret.Find(change.Old) {
		old[key.Value] = true
	}
	return slices.DeleteFunc(keys, func(key secret.Key) bool { return old[key.Value] })
}

// ShellWrites returns the text that a command line plainly writes to files. A key
// that a command only uses, as in a request whose reply is saved, is not among it.
func ShellWrites(facts []*evidence.Fact) (writes []Written) {
	for _, fact := range facts {
		line, at := fact.Step.Line()
		if line == nil {
			continue
		}
		c, step := &line[at], &fact.Step
		text := c.Input + "\n" + strings.Join(c.Args(), " ")
		switch name := c.Name(); {
		case step.Tool == ">":
		case shell.OneOf(name, "echo printf cat jq yq envsubst sed") && step.Role != check.Edit && !step.MayWrite:
			if name == "sed" {
				text = replacement(text)
			}
			if flow := shell.Follow(line, at); flow.Path != "" && !flow.Altered && !flow.Counted {
				writes = append(writes, Written{evidence.Resolve("", flow.Path), evidence.Change{New: text}})
			}
		case step.Role == check.Edit && step.Old != "":
			writes = append(writes, Written{fact.Path, evidence.Change{Old: step.Old, New: step.New}})
		case step.Role == check.Edit && !step.Removes:
			if shell.OneOf(name, "sed gsed perl") {
				text = replacement(text)
			}
			writes = append(writes, Written{fact.Path, evidence.Change{Old: sought(text, c.Input), New: text}})
		}
	}
	return writes
}

// replacement drops from a sed script the patterns that start with what they look for, which is how a key is taken out.
func replacement(script string) string {
	var kept strings.Builder
	from := 0
	for _, key := range secret.Find(script) {
		before := strings.TrimRight(script[max(0, key.Offset-3):key.Offset], "/|#")
		if key.Offset >= from && key.Offset > 0 && strings.IndexByte("/|#", script[key.Offset-1]) >= 0 && (strings.HasSuffix(before, " ") || shell.OneOf(strings.TrimLeft(before, " ;\n"), "s")) {
			kept.WriteString(script[from:key.Offset])
			from = key.Offset + len(key.Value)
		}
	}
	return kept.String() + script[from:]
}

// sought returns the text that a script or a patch takes out: first arguments of replace, and removed lines.
func sought(script, patch string) string {
	var old strings.Builder
	for _, rest := range strings.Split(script, ".replace(")[1:] {
		first, _, _ := strings.Cut(rest, ",")
		old.WriteString(first + "\n")
	}
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "- ") && !strings.HasPrefix(line, "--") {
			old.WriteString(line)
		}
	}
	return old.String()
}

// Commit is a "git commit", and what its line does to the index before it.
type Commit struct {
	Dir, Message string
	// Added are the paths whose files go in as the work tree has them, untracked ones too. Forced are
	// those for which that includes ignored files, and Updated those for which it means tracked files alone.
	Added, Forced, Updated []string
	// Only says that nothing else goes in from the index.
	Only bool
	// Skipped are paths that the line unstages or rewrites first, so that their present text says nothing.
	Skipped []string
}

// wholeTree is git's name for every path, from any folder.
const wholeTree = ":/"

// Commits returns the commits that a command line makes.
func Commits(facts []*evidence.Fact) (commits []Commit) {
	var next Commit
	for _, fact := range facts {
		step := &fact.Step
		line, at := step.Line()
		if line == nil || line[at].Remote {
			continue
		}
		verb := strings.TrimPrefix(step.Tool, "git ")
		args := line[at].Args()
		args = args[slices.Index(args, verb)+1:]
		var paths []string
		for _, operand := range shell.Operands(args, "-m -am -qm -sm -qam -aqm -nm --message -F --file -C -c --author --date --fixup --squash --trailer") {
			paths = append(paths, shell.Resolve(step.Dir, operand))
		}
		switch step.Tool {
		case "git add", "git stage":
			next.add(args, paths)
		case "git reset", "git restore", "git rm":
			if paths = slices.DeleteFunc(paths, func(p string) bool { return strings.Contains(p, "/HEAD") }); len(paths) == 0 {
				next = Commit{Only: !slices.Contains(args, "--soft")}
			}
			next.Skipped = append(next.Skipped, paths...)
		case "git commit":
			next.Dir, next.Message = step.Dir, strings.Join(args, " ")+"\n"+line[at].Input
			if flags := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.Contains(arg, " ") }); shell.Flag(flags, 'a', "--all") {
				next.Updated = append(next.Updated, wholeTree)
			}
			next.Updated, next.Only = append(next.Updated, paths...), next.Only || len(paths) > 0 && !slices.Contains(args, "--include")
			commits, next = append(commits, next), Commit{Only: true}
		default:
			if fact.Role == evidence.Edit && fact.Path != "" && !line[at].Stdout.Append {
				next.Skipped = append(next.Skipped, fact.Path)
			}
		}
	}
	return commits
}

func (c *Commit) add(args, paths []string) {
	updates := shell.Flag(args, 'u', "--update")
	if len(paths) == 0 && (updates || shell.Flag(args, 'A', "--all")) {
		paths = []string{wholeTree}
	}
	switch {
	case updates:
		c.Updated = append(c.Updated, paths...)
	case shell.Flag(args, 'f', "--force"):
		c.Forced = append(c.Forced, paths...)
	default:
		c.Added = append(c.Added, paths...)
	}
}
