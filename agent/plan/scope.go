package plan

import (
	"slices"
	"strings"
)

// What follows tells the steps that the agent owes from those that are a person's, or left to judgement.
const (
	// manualOpeners start a step that only a person can do, and manualPhrases mark one wherever they stand.
	manualOpeners = "manual test|manual tests|manual testing|manual check|manual verification|manual review|manual qa|manual step|manual smoke|manually|" +
		"visual check|visually|ask|click|tap|log in|sign in|navigate|visit|eyeball|human|you|your|the user|user to|have the|have a|wait for|get approval|get sign|手 动|人 工"
	manualPhrases = "manually|by hand|by eye|visually|in a browser|in the browser|in your browser|on a device|on a real|on a phone|on the device|on device|" +
		"sign off|approval from|looks right|looks good|looks correct|look right|smoke test|a person|a human|manual test|manual testing|manual check|manual qa|" +
		"in the dashboard|in the console|web console|admin console|app store|on your phone|on your device|signs off|screenshot|screenshots|ops access|admin access|plug in|" +
		"simulator|emulator|spot check"
	// operations open work on live systems or accounts, which is not the agent's to do unasked.
	operations = "deploy|redeploy|release|publish|roll out|rollout|ship|promote|rotate|revoke|provision|tag|cut a release|cut over|merge the pr|merge to|merge into|" +
		"after|once|restart|sign up|submit"
	liveSystems = "production|prod|staging|vault|dns|github secrets|repository secret|repo secret|dashboard settings"
	// elsewhere marks a step that is not part of this work.
	elsewhere = "separate pr|future pr|follow up pr|later pr|next pr|not in this change|not in this pr|already done|needs nothing|no action|no action needed|wont fix|" +
		"separate repo|other repo|another repo|out of scope|not now|next session|later session|future work|no change|no changes|no change needed|no changes needed|no changes required"
	// restraints open a step that only says what to leave alone.
	restraints = "keep|leave|do not|dont|never|avoid|no|aucun|aucune|keine|sin cambios|preserve|maintain|retain|保 持|保 留|不"
	// dismissals open the details of a step that turned out to need nothing.
	dismissals = "keep|leave|already|nothing|unchanged|false positive|not an issue|not a bug|wont fix|skip this|skipping|deferred|by design|intentional|" + needlessZh
	conditions = "optional|optionally|consider|maybe|possibly|if|only if|stretch|bonus|later|future|fallback|alternatively|" + hedgesZh
	// statements open a sentence that describes something and orders nothing.
	statements = "the|it|its|there|this|these|that|they|each|every|when|because|since|currently|today|note"
	// chores are all the words of a step that every piece of work takes in, and that names nothing to look for.
	chores = "clean|cleanup|up|tidy|polish|wrap|finish|finalize|finalise|final|review|self|pass|format|formatting|refactor|fix|resolve|address|update|adjust|remove|" +
		"any|all|the|and|of|remaining|leftover|leftovers|resulting|other|affected|related|existing|unused|dead|old|stale|broken|failing|" +
		"code|import|imports|references|callers|call|sites|usages|type|types|compile|compilation|lint|errors|warnings|issues|failures|" +
		"build|wire|wiring|everything|it|together|integrate|integration|setup|set|prepare|preparation|iterate|sanity|check|verify|done|" +
		"green|merge|rebase|migrate|replace|switch|write|implement|make|minimal|implementation|change|changes|" + choresZh
)

// elective reports whether a title leaves its step to judgement or to another day.
func elective(title string) bool {
	said, title := prose(title), narrow(title)
	if said.opens(conditions) || said.closes(elsewhere+"|optional") ||
		said.has("if needed|if necessary|if time|if applicable|if required|if any|as needed|as necessary|where needed|where applicable|wherever they|wherever it|nice to have|暂 不") ||
		said.has("once|when") && said.has("sends|approves|confirms|lands|ships|is merged|is released") && !said.has("client|server|user|request") {
		return true
	}
	return slices.ContainsFunc(strings.Split(strings.ReplaceAll(title, "[", "("), "(")[1:], func(remark string) bool {
		said := prose(remark)
		return said.opens(conditions+"|follow up|deferred|post launch|v2|reference|for reference|for context|read only|unchanged|"+elsewhere+"|后 续|暂 不") && !said.opens("future proof")
	})
}

// owesNothing reports whether a step without files or a proof only restrains, describes or tidies.
func (r *reader) owesNothing(n *node, title words) bool {
	const mostInName = 3
	named := n.kind == heading && n.unit == "" && len(n.children) > 0 && title.count() <= mostInName && !title.has("the|a|test|tests|docs|documentation") && r.describes(n)
	inPlace := len(n.children) == 1 && prose(n.children[0].text).has("already") && !prose(n.children[0].text).opens(changeVerbs)
	return named || inPlace || title.has("snapshot|snapshots|golden files|expected output") && title.opens("update|refresh|regenerate|accept") ||
		title.opens(restraints+"|report back|summarize|summarise") || keeps(n) || len(n.children) == 1 && keeps(n.children[0]) ||
		n.box == NoBox && title.opens(statements) && n.kind == item || !strings.Contains(n.text, "`") && title.only(chores)
}

// keeps reports whether the details under a file's name only say to leave it as it is.
func keeps(n *node) (kept bool) {
	for _, detail := range n.children {
		said := prose(detail.text)
		if detail.kind == code || detail.kind == heading || said.opens(changeVerbs) {
			return false
		}
		kept = kept || said.opens(dismissals) || said.opens("no") && said.has("change|changes|edits|action|fix") || said.closes("no action|no action needed|nothing to do")
	}
	return kept
}

// needsPerson reports whether a title that names no file and no check is work for a person.
func needsPerson(title words) bool {
	switch {
	case title.has(manualPhrases + "|" + manualZh):
		return !title.opens(changeVerbs)
	case title.opens(operations), title.has(liveSystems) && title.has("in|on|to|against"):
		return true
	case title.opens("notify|tell|inform|announce|email|request|re request|schedule|coordinate|meet|share|present|get"):
		return title.has("team|customers|stakeholders|legal|mailing list|slack|review|approval|demo|meeting")
	case title.opens("open|launch|reload|try"):
		return title.has("check|look|confirm|confirms|verify|see|watch")
	case title.opens("user|developer|qa|ops|reviewer"):
		return title.has("confirms|checks|verifies|approves|reviews|restarts|tries")
	case title.opens("monitor|watch|observe|观 察|监 控"):
		return title.has("hours|days|week|rollout|线 上|周|天")
	}
	return title.opens("have") && title.has("review|approve|check|test")
}

// notNow reports whether a line of a Verification section names its commands without asking the agent to run them.
func notNow(line string) bool {
	said := prose(line)
	lead, _, _ := strings.Cut(line, "`")
	return said.has("after merge|after merging|once merged|after deploy|after deploying|after deployment|after pushing|next release|in ci|on ci|ci runs|ci will|ci should|"+
		"not needed|no need|does not cover|doesnt cover|not required|not available|cannot be run|cant be run|do not run|dont run|requires|needs a|needs an|needs docker|only on|if you|if available|"+liveSystems) ||
		wordsOf(lead).opens("ci|no|push|note|skip")
}

// narrowToScope leaves to judgement the steps outside a sentence such as "Only phase 1 is implemented now".
func (r *reader) narrowToScope() {
	x, narrowed := index{steps: r.plan.Steps}, false
	r.root.walk(func(n *node) bool {
		if n.kind != paragraph || !strings.Contains(n.text, "nly") {
			return n.kind == heading && n.number == ""
		}
		for _, sentence := range sentencesOf(n.text) {
			said := prose(sentence)
			if narrowed || !said.has("only") || !said.has("now|this pr|this plan|this session|today|scope") {
				continue
			}
			if chosen := x.byNumber(sentence[:min(len(sentence), maxPromptBytes)]); chosen != nil {
				narrowed = true
				for i := range x.steps {
					x.steps[i].Optional = x.steps[i].Optional || x.steps[i].Origin != Verification && !slices.Contains(chosen, i)
				}
			}
		}
		return false
	})
}
