package plan

import (
	"path"
	"slices"
	"strings"

	"stopgate/agent/evidence"
)

const (
	// plainExtensions are those of files that evidence does not class as code, config or assets.
	plainExtensions = ".md|.mdx|.markdown|.rst|.adoc|.txt|.csv|.tsv|.svg|.lock|.sum|.example|.po|.tex|.ipynb|.plist|.service|.astro|.templ|.sql"
	plainNames      = "makefile|dockerfile|justfile|gemfile|rakefile|procfile|license|codeowners|.gitignore|.dockerignore|.gitattributes|.editorconfig|.npmrc|.nvmrc"

	// sourceCues come before a file that is read, not changed.
	sourceCues = "from|like|see|as in|as|mirroring|mirror|mirrors|on|using|uses|use|per|reuse|reuses|reusing|import|imports|read|reads|call|calls|by|of|with|" +
		"against|than|after|before|matching|match|following|follow|similar to|according to|next to|alongside|beside|pattern in|patterns in|" +
		"defined in|used in|found in|e g|eg|via|for|about|run|link to|links to|refer to|point to|not|except|load|loads|parse|serve|" +
		"re export|writes to|written to|saves to|saved to|logs to|results to|output to|exists in|como en|wie in|comme dans|" + lookVerbsZh
	targetCues = "in|into|to|inside|at|and|file|files|module|new|the|dans|en|em|在|到|文 件"
	// afterTarget may follow a file that is changed. Any other word makes the name a mere attribute, as in "`.env` support".
	afterTarget = "and|to|with|so|for|that|which|file|by|as|line|lines|in|at|from|under|using|accordingly|too|add|update|proof|" +
		"describing|containing|covering|explaining|documenting|implementing|exporting|defining|docstring|docstrings|header|comments|imports|without|but"

	lookVerbs = "read|review|check|verify|confirm|ensure|run|rerun|look|investigate|inspect|examine|study|understand|explore|find|search|audit|" +
		"keep|leave|reuse|compare|test|identify|analyze|analyse|open|see|commit|reproduce|" + lookVerbsZh
	needless  = "no change|no changes|no code changes|no edits|no modification|no modifications|as is|read only|reference only|for reference|no need|not needed|needs nothing|aucun|keine|sin cambios|" + needlessZh
	untouched = needless + "|unchanged|untouched|do not|dont|not change|not touch|without touching|without changing|already"
	hedges    = "optional|optionally|if needed|if necessary|if required|if any|if exists|if it exists|if present|if applicable|if time|as needed|" +
		"may|might|maybe|possibly|consider|nice to have|stretch|or a new|or new|or similar|or wherever|or equivalent|or in|or inline|likely|probably|tbd|" + hedgesZh
)

// fileName returns the path in a word or piece of code, without a line number, or "" if it is no file's.
func fileName(text string) string {
	if len(text) < len("gemfile") && !strings.Contains(text, ".") { // the shortest of plainNames
		return ""
	}
	name := strings.TrimRight(strings.TrimLeft(text, `("'[*@`), `.,;:)"']*!?`)
	if _, link, ok := strings.Cut(name, "]("); ok {
		name = link
	}
	if strings.Contains(name, "://") || !strings.Contains(name, ".") && !among(strings.ToLower(path.Base(name)), plainNames) {
		return ""
	}
	name = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
	if at := strings.IndexAny(name[min(2, len(name)):], ":#"); at >= 0 {
		name = name[:at+2]
	}
	base := strings.ToLower(path.Base(name))
	ext := path.Ext(base)
	switch {
	case name == "", strings.ContainsAny(name, " =\"',;|`") || strings.Contains(base, "("), among(base, "node.js|next.js|vue.js|nuxt.js|three.js|react.js|express.js|chart.js|d3.js|process.env|import.meta.env"):
		return ""
	case len(ext) > 2 && path.Ext(name) == "."+strings.ToUpper(ext[1:2])+ext[2:] && ext != ".rmd": // a namespace, as System.Text.Json is
		return ""
	case among(base, plainNames), strings.HasPrefix(base, "dockerfile."), base != ext && (among(ext, plainExtensions) || ext != "" && evidence.ClassOf(base) != evidence.Inert):
		return name
	}
	return ""
}

// naming is one file in a line, with the words around it.
type naming struct {
	file          string
	before, after words
	// apart says that punctuation sets it off from the words before it, and alone that punctuation or the line's end follows.
	apart, alone bool
	// slashed says that a slash stands before it, as between two files of which one will do.
	slashed bool
}

// cueBytes is how far around a file's name its cues are looked for.
const cueBytes = 40

// namings returns the files that a line names.
func namings(text string) (found []naming) {
	previous := 0
	for at := 0; at < len(text) && len(found) < maxFiles; at++ {
		s, bare := span{start: at, end: len(text)}, text[at] != '`'
		if !bare {
			s, _ = spanAt(text, at)
		} else {
			if end := strings.IndexFunc(text[at:], endsBareName); end >= 0 {
				s.end = at + end
			}
			s.code = text[at:s.end]
		}
		if file := fileName(s.code); file != "" {
			rest := strings.TrimLeft(text[s.end:min(len(text), s.end+cueBytes)], " ")
			lead := strings.TrimRight(text[:at], " ")
			found = append(found, naming{
				file: file, slashed: strings.HasSuffix(lead, " /"), apart: text[at] == '(' || strings.TrimRight(lead, "(:,-–—→>|") != lead, before: wordsOf(text[max(previous, at-cueBytes):at]), after: wordsOf(rest),
				alone: rest == "" || !isLetter(rest[0]) || bare && !isLetter(text[s.end-1]),
			})
			previous = s.end
		}
		at = max(at, s.end-1)
	}
	return found
}

// endsBareName also stops at Chinese, which sets no space around a file's name.
func endsBareName(r rune) bool {
	return r == ' ' || r == '`' || r >= 0x3000 && r < 0xa000 || r >= 0xff00
}

// maxFiles is the most files that are read from one line or kept for one step.
const maxFiles = 64

// fileSet gathers the files that a step names.
type fileSet struct{ sure, maybe []string }

func (f *fileSet) add(file string, sure bool) {
	list := &f.maybe
	if sure && !strings.ContainsAny(file, "*{<$…") && !strings.Contains(file, "...") && !strings.Contains(file, "XX") && !strings.Contains(file, "NN") && !strings.Contains(file, "YY") {
		list = &f.sure
	}
	if i := slices.IndexFunc(*list, func(known string) bool { return sameFile(known, file) }); i < 0 && len(*list) < maxFiles {
		*list = append(*list, file)
	} else if i >= 0 && len(file) > len((*list)[i]) {
		(*list)[i] = file
	}
}

// read takes in the files of a line. Only in an order can one be sure to be changed.
func (f *fileSet) read(text string, order bool) {
	text, _, _ = cutProof(narrow(text))
	ordered := order
	for sentence := range strings.SplitSeq(strings.ReplaceAll(text, "; ", ". "), ". ") {
		found := namings(sentence)
		if len(found) == 0 {
			order = order && !strings.Contains(sentence, "`")
			continue
		}
		all := words(replaced(string(prose(sentence)), " an optional ", " ", " the optional ", " "))
		order = order || ordered && all.opens("then update|also update|then edit|also edit|then create|also create")
		if all.has(untouched) {
			if !all.opens(changeVerbs) || found[0].before.has(untouched) {
				continue
			}
			// In "Edit `a.go`, leaving `b.go` unchanged" the order stands for the first file.
			found, order = found[:1], order && !all.has(needless) && !found[0].after.opens("already|unchanged|untouched")
		}
		states := all.opens(statements) && !found[0].apart && found[0].before.has("is|are|was|comes|happens|lives")
		order = order && !all.has(hedges) && !all.opens("if|when") && !states && (!all.opens(lookVerbs) || all.has("and update|and fix|and add|and edit|and change"))
		// "If" mostly belongs to what code is to do, but a document does nothing.
		order = order && (!isMarkdown(found[0].file) || !all.has("if it|if they|if there"))
		// What is copied stays as it is.
		if all.opens("port|copy|replicate|mirror") && !found[0].before.closes("to|into") {
			f.add(found[0].file, false)
			found = found[1:]
		}
		f.readSentence(found, order)
		order = false
	}
}

func (f *fileSet) readSentence(found []naming, order bool) {
	sure := order
	for i, n := range found {
		listed := i > 0 && n.before.only("and|plus|和|与|及")
		switch {
		case listed:
		case n.before.closes(sourceCues):
			// What is removed from a file changes it.
			sure = order && i == 0 && n.before.closes("from") && n.before.opens("remove|delete|drop|strip|expose|export")
		default:
			sure = order && (i == 0 || n.before.closes("in|into|to|"+changeVerbs) && n.before.count() <= 4) &&
				(n.before.count() == 0 || n.before.closes(targetCues) || n.before.closes(changeVerbs) || n.alone && (n.apart || describesFile(n.before)))
		}
		// In "add `.env` to `.gitignore`" and "move `a` to `b`", only the second is sure to change.
		carried := i+1 < len(found) && found[i+1].before.only("to|into|in|the") && found[i+1].before.count() > 0
		either := n.after.opens("or") || n.before.closes("or") || n.slashed || i+1 < len(found) && found[i+1].slashed
		f.add(n.file, sure && !carried && !either && (n.alone || n.after.opens(afterTarget)))
	}
}

// describesFile reports whether the words before a file are an order and what the file is, as in "Update the spec".
func describesFile(before words) bool {
	const most = 5
	return before.opens("create|write|update|add|edit|extend|modify|new") && before.count() <= most &&
		!before.has(sourceCues+"|that|which|when|how") && !strings.HasSuffix(string(before), "ing ")
}

// fileLabel reports whether a line opens with a label such as "File:" or "Modify:", and returns the rest.
func fileLabel(text string) (rest string, ok bool) {
	label, rest, ok := strings.Cut(narrow(plain(text)), ":")
	if !ok || len(label) > maxLabelBytes {
		return "", false
	}
	name := wordsOf(label)
	return rest, name.count() > 0 && name.only("file|files|fichier|fichiers|datei|dateien|archivo|archivos|arquivo|文|件|修|改|new|single|one|only|to|target|test|path|modify|modified|create|edit|update|delete") &&
		!name.only("new|test|to|only|one|target")
}

// sameFile reports whether one path is the end of the other, in any letter case.
func sameFile(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	at := len(a) - len(b)
	return strings.EqualFold(a[at:], b) && (at == 0 || a[at-1] == '/' || b[0] == '/')
}
