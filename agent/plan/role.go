package plan

import (
	"strings"
	"unicode/utf8"
)

// role is what a section is for.
type role uint8

const (
	neutral   role = iota
	working        // it holds the steps
	sketching      // it holds the steps if no other section does
	listing        // it lists the files to change
	verifying
	aside // context, options, risks: it holds no steps
)

const (
	changeVerbs = "add|create|update|modify|edit|change|fix|write|rewrite|implement|remove|delete|rename|move|replace|refactor|extract|extend|" +
		"make|set|use|wire|handle|build|define|introduce|insert|append|register|expose|export|document|describe|raise|lower|bump|adjust|" +
		"convert|migrate|split|merge|drop|enable|disable|pass|wrap|switch|correct|repair|improve|clean|port|put|support|mention|apply|" + changeVerbsZh

	asideNames = "context|contexte|kontext|contexto|background|overview|summary|goal|goals|objective|objectives|objectif|purpose|motivation|intent|" +
		"problem|problems|issue|issues|cause|causes|analysis|findings|research|investigation|diagnosis|symptom|symptoms|current|requirements|constraints|" +
		"assumptions|risk|risks|risques|mitigation|mitigations|option|options|alternative|alternatives|tradeoffs|offs|considerations|decision|decisions|" +
		"rationale|principles|note|notes|reference|references|resources|question|questions|rollback|future|later|benefits|impact|glossary|appendix|" +
		"example|examples|dependencies|prerequisites|scope|history|log|estimate|estimates|timeline|behavior|behaviour|flow|architecture|" +
		"outcome|result|results|caveats|limitations|concerns|unknowns|pros|cons|deferred|criteria|rules|conventions|" +
		"problema|problème|hintergrund|ursache|ursachen|analyse|causa|causas|análisis|análise|diagnóstico|diagnostic|riesgos|riscos|risiken|" +
		"контекст|проблема|причина|причины|анализ|риски|배경|문제|원인|분석"
	asidePhrases = "out of scope|not in scope|non goals|non goal|not doing|follow up|follow ups|followups|edge cases|dead ends|from zero|nice to have|" +
		"no changes|no change|not change|not changed|not changing|not to|not modified|unchanged|not included|not touch|what stays|read only|to reuse|" +
		"how it works|root cause|future work|open questions|already done|after merge|post merge|considered|rejected|completion check|" +
		"steps to reproduce|how to reproduce|reproduction steps|repro steps|success metrics|pr checklist|review checklist|not fixing|wont fix|not addressing|" +
		"already made|already applied|already implemented|done so far|not being|doesnt change|does not change|wont change|went wrong|" +
		"recent changes|previous changes|prior changes|upstream changes|breaking changes|behavior changes|behaviour changes"
	// asideAdjectives may stand beside a name in asideNames without making a step of it.
	asideAdjectives = "and|the|of|key|main|open|known|design|technical|potential|possible|other|additional|user|expected|confirmed|current|state|" +
		"statement|trade|data|root|plan|work|a|b|c|important|implementation|assessment"

	verifyingNames = "verification|verifications|vérification|verificación|verify|validation|validate|testing|qa|acceptance|" +
		"test plan|how to test|how to verify|definition of done|success criteria|done when|manual tests|manual test|manual checks|checks|验 证|验 收"
	verifyingAdjectives = "verification|vérification|verify|validation|testing|test|tests|qa|acceptance|criteria|success|plan|steps|strategy|checklist|" +
		"final|manual|automated|and|end|to|how|e2e|checks|definition|of|done|when|approach|commands|post|implementation|验|证|收|verificación"

	workingNames = "steps|tasks|todo|to do|todos|changes|change|implementation|implémentation|phases|checklist|work|milestones|execution|" +
		"action items|actions|modifications|étapes|schritte|änderungen|pasos|cambios|步 骤|任 务|实 施"
	sketchingNames = "plan|approach|fix|fixes|solution|proposal|order|sequence|next steps|progress|方 案"
)

// roleOf judges a heading. One that is numbered is a step unless its whole title is a section's name.
func roleOf(n *node) role {
	title, _, _ := strings.Cut(narrow(n.text), "(")
	name, _, labelled := strings.Cut(title, ":")
	all := prose(n.text)
	if named := namedRole(wordsOf(title)); named != neutral {
		if n.unit != "" && named != verifying && !all.has(asidePhrases) {
			return neutral
		}
		return named
	}
	switch short := prose(name); {
	case n.number != "":
		return neutral
	case all.has(asidePhrases), all.only("work|steps|tasks|items|findings|comments|already|"+settled) && all.has(settled),
		all.opens("approach|solution|strategy") && labelled && short.count() == 2 && len(strings.Fields(string(short))[1]) == 1, all.opens("why|usage|option|alternative|no|what|example|current|existing|future|risk|risks|note|notes"):
		return aside
	case short.opens(changeVerbs) && short.count() > 1, strings.Contains(name, "`") && !short.has(workingNames):
		return neutral
	case short.opens(verifyingNames), short.closes("verification|test plan"):
		return verifying
	case short.has("files|file") && short.has(listingVerbs):
		return listing
	case short.closes(asideNames), short.opens(asideNames) && (labelled || !short.has(workingNames)):
		return aside
	case short.has("order|sequence"):
		return sketching
	case short.has(workingNames), short.opens("must fix|must do|must have|high priority"):
		return working
	case short.has(sketchingNames):
		return sketching
	}
	return neutral
}

// leadsInAside reports whether a line of prose opens a list of something other than steps, as "The main risks are:" does.
func leadsInAside(text string) bool {
	text = strings.TrimSpace(narrow(plain(text)))
	sentences := sentencesOf(text)
	if len(sentences) == 0 {
		return false
	}
	said, leads := prose(sentences[len(sentences)-1]), strings.HasSuffix(text, ":")
	if leads && (said.opens("to|i|we|ill|well|this plan|the plan|the fix|"+changeVerbs) || said.has(workingNames)) {
		return false
	}
	if label, _, ok := strings.Cut(text, ":"); ok && len(label) < maxLabelBytes && namedRole(wordsOf(label)) == aside {
		// "Goal: …" is as often followed by the steps that reach it.
		return leads || !wordsOf(label).has("goal|goals|objective|purpose|summary|overview|scope|note|目 标")
	}
	return leads && (said.opens("why") || said.closes("will|should|must|does|because|when|if|that|works like this|works as follows") ||
		said.has("risks|options|alternatives|ways|questions|watch out|caveats|reasons|causes|problems|assumptions|tradeoffs|trade offs"))
}

// settled head a list of things that need no more work.
const settled = "completed|done|skipped|dismissed|declined|ignored|dropped|resolved"

const listingVerbs = "modify|modified|change|changed|changes|create|created|edit|edited|update|updated|add|delete|remove|touch|touched|new|summary"

// namedRole returns the role of a title that is nothing but a section's name.
func namedRole(title words) role {
	switch {
	case title.count() == 0:
		return neutral
	case title[1] >= utf8.RuneSelf && chineseRole(title) != neutral:
		return chineseRole(title)
	case title.has(verifyingNames) && title.only(verifyingAdjectives):
		return verifying
	case title.has("files|file") && title.has(listingVerbs) && title.only("files|file|to|be|and|or|of|critical|key|"+listingVerbs) && !title.opens("new file|"+changeVerbs):
		return listing
	case title.has(workingNames) && title.only("the|proposed|required|detailed|planned|code|plan|details|list|to|do|action|items|步|骤|任|务|实|施|"+workingNames):
		return working
	case title.opens("what") && title.closes("changes|change|do|build") && title.only("what|changes|change|needs|to|we|i|will|well|ill|do|build"):
		return working
	case title.only(sketchingNames + "|the|proposed|recommended|implementation|next|steps"):
		return sketching
	case title.has(asideNames) && title.only(asideNames+"|"+asideAdjectives), title.count() <= 5 && title.has(asidePhrases) && !title.opens(changeVerbs),
		title.has("files") && title.only("files|critical|key|relevant|related|reference|important|involved|verified|affected"):
		return aside
	}
	return neutral
}
