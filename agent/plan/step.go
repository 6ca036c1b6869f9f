package plan

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"stopgate/agent/evidence"
)

// addWork adds a step and its sub-steps. The given step holds its number and place.
func (r *reader) addWork(n *node, s Step, shared []string) {
	if len(r.plan.Steps) > MaxSteps {
		return
	}
	subSteps := r.subSteps(n)
	s.Proofs = r.proofsUnder(n, subSteps)
	// Under a proof, what has none of its own is detail.
	if len(s.Proofs) > 0 {
		subSteps = slices.DeleteFunc(subSteps, func(sub *node) bool { return len(r.proofsUnder(sub, nil)) == 0 })
	}
	files := r.filesOf(n, subSteps)
	if len(files.sure) == 0 && len(files.maybe) == 0 || len(files.sure) == 0 && len(shared) == 1 {
		files.sure = shared
	}
	if len(files.sure) == 0 {
		files.maybe = append(files.maybe, r.only...)
	}
	r.describe(&s, n)
	s.Files, s.Mentions, s.Group = files.sure, files.maybe, cmp.Or(s.Group, s.Number)
	title := prose(s.Title)
	s.Optional = s.Optional || len(s.Files)+len(s.Proofs)+len(subSteps) == 0 && r.owesNothing(n, title)
	if len(s.Files) == 0 && title.opens("run|rerun|verify|check|ensure|confirm|make sure|test|build|lint|rebuild") {
		own(n, subSteps, func(each *node) { s.Checks = append(s.Checks, checksIn(each)...) })
		if s.Checks == nil && !strings.Contains(s.Title, "`") && !title.has(manualPhrases) {
			s.Checks = checksInWords(title)
		}
	}
	s.Manual = s.Manual || len(s.Files)+len(s.Checks) == 0 && needsPerson(title)
	s.Manual = s.Manual && !slices.ContainsFunc(s.Proofs, func(p Proof) bool { return p.Flaw == Sound })
	if len(subSteps) == 0 || len(s.Proofs) > 0 {
		r.plan.Steps = append(r.plan.Steps, s)
	}
	for i, sub := range subSteps {
		number := numberOr(sub, i+1)
		if !strings.HasPrefix(number, s.Number+".") && (sub.unit == "" || sub.unit == n.unit) {
			number = s.Number + "." + number
		}
		inner := Step{Number: number, Depth: s.Depth + 1, Group: s.Group, Manual: s.Manual, Optional: s.Optional}
		if s.Box > Unticked {
			inner.Box = s.Box
		}
		r.addWork(sub, inner, s.Files)
	}
}

// describe fills in what every kind of step takes from its first line.
func (r *reader) describe(s *Step, n *node) {
	title, _, _ := cutProof(n.text)
	if n.kind == row {
		title = strings.Join(strings.Fields(strings.ReplaceAll(plain(title), "|", " ")), " ")
	}
	s.Title, s.Text, s.Line, s.Box = strings.TrimRight(title, " .:"), r.source(n.first, n.last), n.first+1, max(s.Box, n.box)
	said, lower := prose(title), strings.ToLower(title)
	s.Optional = s.Optional || elective(title) || len(n.children) == 1 && prose(n.children[0].text).opens("only if|optional|optionally|if needed|if necessary")
	label, _, labelled := strings.Cut(lower, ":")
	s.Manual = s.Manual || said.opens(manualOpeners) && len(namings(title)) == 0 || labelled && among(label, "manual|developer|ops|qa") ||
		strings.Contains(lower, "(manual") || strings.Contains(lower, "[manual") ||
		slices.ContainsFunc(s.Proofs, func(p Proof) bool { return p.Flaw == NoCommand && wordsOf(p.Written).has("manual|"+manualPhrases) })
}

// filesOf returns the files of a step. Those after a "File:" label outrank those of the title.
func (r *reader) filesOf(n *node, subSteps []*node) fileSet {
	var labelled, rest fileSet
	inList, kept, titled := false, keeps(n), false
	own(n, subSteps, func(each *node) {
		after, isLabel := fileLabel(each.text)
		switch text := plain(each.text); {
		case each.kind == code:
		case isLabel:
			labelled.read(after, !kept)
			inList = strings.TrimSpace(after) == ""
		case each == n:
			rest.read(text, !kept)
			titled = len(rest.sure) > 0
		case each.kind == heading && roleOf(each) == listing:
			inList = true
		case leadsWithFile(text) && (inList || each.kind == heading || each.kind == paragraph && prose(text).count() <= 3):
			labelled.read(text, !keeps(each))
		default:
			inList = inList && each.kind == item
			// Details name many files that stay as they are.
			rest.read(text, ordersFile(text, !titled && (n.kind == item && each.kind == item || len(n.children) == 1)))
		}
	})
	if len(labelled.sure)+len(labelled.maybe) == 0 {
		return rest
	}
	for _, file := range slices.Concat(rest.sure, rest.maybe) {
		labelled.add(file, false)
	}
	return labelled
}

// ordersFile reports whether a detail says to change its first file. One that stands for its step may do so in more ways.
func ordersFile(text string, standsForStep bool) bool {
	found := namings(text)
	if len(found) == 0 {
		return false
	}
	before := found[0].before
	return before.count() > 0 && before.only("在|修|改|新|建|创|更|in|create|modify|edit|update|rewrite|delete|fix|change|new|file") || before.opens("new") && describesFile(before) ||
		standsForStep && prose(text).opens(changeVerbs) && (before.count() == 0 || before.closes("in|to"))
}

func leadsWithFile(text string) bool {
	first, _, _ := strings.Cut(plain(text), " ")
	return len(namings(first)) > 0
}

// addFileLists adds a step for each file to change that no step is sure to.
func (r *reader) addFileLists() {
	count := 0
	for _, list := range r.lists {
		list.walk(func(n *node) bool {
			if n == list || n.kind == code || len(r.plan.Steps) > MaxSteps {
				return n == list
			}
			found, said := namings(plain(n.text)), prose(n.text)
			if len(found) == 0 || found[0].before.count() > 2 || said.has(untouched+"|reference") || keeps(n) {
				return n.kind != heading || roleOf(n) != aside
			}
			var files fileSet
			files.add(found[0].file, !said.has(hedges) && !found[0].after.opens(lookVerbs+"|vérifier|or|none|nothing|n a") && !said.has("automatically"))
			covered := slices.ContainsFunc(r.plan.Steps, func(s Step) bool {
				return slices.ContainsFunc(s.Files, func(file string) bool { return sameFile(file, found[0].file) })
			})
			if !covered && len(files.sure) > 0 {
				count++
				s := Step{Number: "F" + strconv.Itoa(count), Origin: FileList, Files: files.sure}
				r.describe(&s, n)
				s.Optional = s.Optional || r.foreseen(found[0].file, said) || citesStep(plain(n.text))
				r.plan.Steps = append(r.plan.Steps, s)
			}
			return false
		})
	}
}

// foreseen reports whether a listed file may turn out to need no change: a step
// speaks of it without being sure to change it, or it holds tests that are only to be kept in step.
func (r *reader) foreseen(file string, said words) bool {
	return evidence.IsTest(file) && said.has("update|adjust|adapt") && !said.has("add|write|cover") ||
		slices.ContainsFunc(r.plan.Steps, func(s Step) bool {
			return s.Origin == Work && (strings.Contains(s.Text, "`"+path.Base(file)+"`") ||
				slices.ContainsFunc(s.Mentions, func(mention string) bool { return sameFile(mention, file) }))
		})
}

// citesStep reports whether an entry ends by pointing at the step that it belongs to, as in "(step 2)". That step is what counts.
func citesStep(entry string) bool {
	remark := entry[max(0, strings.LastIndexByte(entry, '(')):]
	return strings.HasPrefix(remark, "(") && wordsOf(remark).opens("step|steps|phase|phases|fix|fixes") && strings.ContainsAny(remark, "123456789")
}

// addVerification adds the items of the Verification sections. One that names no check and no test to write is for a person.
func (r *reader) addVerification() {
	const notTheAgents = "manual|optional|ci|post deploy|after deploy|手 动|" + liveSystems
	count := 0
	var add func(section *node, manual bool)
	add = func(section *node, manual bool) {
		for _, n := range section.children {
			if n.kind == heading {
				add(n, manual || prose(n.text).has(notTheAgents))
				continue
			}
			s := Step{Origin: Verification, Proofs: r.proofsUnder(n, nil)}
			r.describe(&s, n)
			byHand := manual || s.Manual || prose(n.text).has("manual|"+manualPhrases) || n.kind != code && notNow(n.text)
			n.walk(func(each *node) bool {
				if !byHand && len(s.Proofs) == 0 {
					s.Checks = append(s.Checks, checksIn(each)...)
				}
				return true
			})
			if !byHand && len(s.Checks)+len(s.Proofs) == 0 && !strings.Contains(n.text, "`") {
				s.Checks = checksInWords(prose(n.text))
			}
			if prose(n.text).opens("add|write") && n.kind == item && !byHand {
				s.Files = slices.DeleteFunc(r.filesOf(n, nil).sure, func(file string) bool { return !evidence.IsTest(file) })
			}
			if n.kind != item && len(s.Checks)+len(s.Proofs) == 0 || len(r.plan.Steps) > MaxSteps {
				continue
			}
			if n.kind == code || s.Title == "" {
				s.Title = cmp.Or(strings.Join(s.Checks, ", "), section.text)
			}
			count++
			s.Number, s.Manual = "V"+strconv.Itoa(count), len(s.Checks)+len(s.Files) == 0 && !slices.ContainsFunc(s.Proofs, func(p Proof) bool { return p.Flaw == Sound })
			r.plan.Steps = append(r.plan.Steps, s)
		}
	}
	for _, section := range r.checks {
		add(section, prose(section.text).has(notTheAgents))
	}
}
