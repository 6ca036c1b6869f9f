package plan

import (
	"slices"
	"strconv"
	"strings"
)

// rank orders the ways in which plans write steps. Only the best that a plan uses gives its steps,
// since a plan with "Step 1" headings also numbers its causes, its examples and its order of work.
type rank uint8

const (
	unranked       rank = iota
	sketchedBullet      // an order under "Approach"
	looseNumber         // a numbered item under a heading of unknown purpose
	sketchedNumber      // a numbered item under "Approach"
	workBullet          // an order or a plain heading under "Changes"
	workNumber          // a numbered item under "Changes", or under no heading
	explicit            // a box, a proof or a numbered heading
)

// candidate is a node that may be a step, and the files that its section names for all its steps.
type candidate struct {
	node   *node
	rank   rank
	shared []string
}

type reader struct {
	outline
	plan       Plan
	proofs     map[*node][]Proof
	candidates []candidate
	// lists and checks are the sections of those roles.
	lists, checks []*node
	// only holds the files in which the plan says that all its changes are.
	only []string
}

func (r *reader) read() {
	r.index()
	top := r.root
	if i := slices.IndexFunc(top.children, func(n *node) bool { return n.kind == heading }); i >= 0 {
		listed := slices.ContainsFunc(top.children[:i], func(n *node) bool { return n.kind == item && (n.number != "" || n.box != NoBox) })
		if first := top.children[i]; !listed && first.level < labelLevel && (first.number == "" || first.level == 1 && i == len(top.children)-1 && len(first.children) > 0) &&
			(first.level == 1 || i == len(top.children)-1) && (namedRole(wordsOf(first.text)) <= sketching || first.level == 1 && i == len(top.children)-1 &&
			slices.ContainsFunc(first.children, func(n *node) bool { return n.kind == heading })) {
			// The title says what the plan is about, not what its section is for.
			r.plan.Title = first.text
			top = &node{children: slices.Concat(top.children[:i], first.children, top.children[i+1:])}
		}
	}
	r.section(top, working, true)
	best, headed := unranked, false
	for _, c := range r.candidates {
		best, headed = max(best, c.rank), headed || c.rank == explicit && c.node.kind == heading
	}
	count := 0
	for _, c := range r.candidates {
		// One item with a proof or a box does not make less of the others in its list.
		if c.rank == best && best != unranked || best == explicit && c.rank == workNumber && !headed {
			count++
			r.addWork(c.node, Step{Number: numberOr(c.node, count)}, c.shared)
		}
	}
	r.addFileLists()
	r.addVerification()
	r.narrowToScope()
	r.renumber()
}

// index lists the sections and the proofs.
func (r *reader) index() {
	r.proofs = map[*node][]Proof{}
	var previous *node
	note := func(next *node) {
		if previous != nil {
			if proofs := proofsOf(previous, next); proofs != nil {
				r.proofs[previous], r.plan.Proofs = proofs, append(r.plan.Proofs, proofs...)
			}
		}
		previous = next
	}
	r.root.walk(func(n *node) bool {
		if note(n); n.kind == heading && n != r.root {
			r.plan.Sections = append(r.plan.Sections, Section{n.text, n.level, n.first + 1, strings.TrimSpace(r.source(n.first+1, n.last))})
		}
		return true
	})
	note(nil)
}

// section gathers the candidates under a heading. The top of a plan is where steps are expected, but its other headings inherit nothing.
func (r *reader) section(s *node, purpose role, top bool) {
	var shared fileSet
	if s.kind == heading && purpose != neutral {
		shared.read(s.text, true)
	}
	// Where "5. Implementation" is a section, the numbers are those of a document's parts.
	numbersParts := slices.ContainsFunc(s.children, func(n *node) bool { return n.kind == heading && n.number != "" && n.unit == "" && roleOf(n) == working })
	besides := false // the list at hand is led in as one of risks, options or the like
	for _, n := range s.children {
		switch n.kind {
		case paragraph:
			if besides = leadsInAside(n.text); prose(n.text).opens("all changes|all edits|all the changes|everything is in|single file|only one file|所 有 改 动|所 有 修 改") {
				r.only = nil
				for _, each := range namings(n.text) {
					r.only = append(r.only, each.file)
				}
			}
			if rest, ok := fileLabel(n.text); ok {
				shared = fileSet{}
				shared.read(rest, true)
			}
		case item:
			if rank := r.rankItem(n, purpose, top); rank != unranked {
				if besides && rank != explicit || n.lettered() && purpose != working {
					rank = besideTheWork(n)
				}
				r.candidates = append(r.candidates, candidate{n, rank, shared.sure})
			}
		case heading:
			if !numbersParts || roleOf(n) != neutral || !r.describes(n) {
				r.subsection(n, purpose, top, shared.sure)
			}
		case row, code:
		}
	}
	if rows := changeTable(s); purpose == working && rows != nil {
		r.lists = append(r.lists, &node{children: rows})
	}
	if !top && purpose != neutral && len(shared.sure) > 0 {
		r.candidates = append(r.candidates, candidate{node: s, rank: sketchedBullet})
	}
}

// changeTable returns the rows of a section's tables whose columns are a file and its change.
func changeTable(s *node) (rows []*node) {
	listing, next := false, -1
	for _, n := range s.children {
		if n.kind != row {
			continue
		}
		// The rule under a header is a row too, so a table's rows have no gap.
		if n.first != next {
			header := wordsOf(n.text)
			listing = header.opens("file|files|文 件") && header.has("change|changes|action|what|改 动|修 改|变 更")
		} else if listing {
			rows = append(rows, n)
		}
		next = n.last + 1
	}
	return rows
}

// besideTheWork ranks an entry of a list that is not of steps. An order is still one in a plan that has no other.
func besideTheWork(n *node) rank {
	if prose(n.text).opens(changeVerbs) {
		return sketchedBullet
	}
	return unranked
}

func (r *reader) subsection(n *node, outer role, top bool, shared []string) {
	switch purpose := roleOf(n); {
	case purpose == aside:
	case purpose == verifying:
		r.checks = append(r.checks, n)
	case purpose == listing:
		r.lists = append(r.lists, n)
		for _, child := range n.children {
			if child.kind == heading && child.number != "" {
				r.candidates = append(r.candidates, candidate{node: child, rank: explicit})
			}
		}
	case purpose == neutral && n.number != "" && n.unit == "" && outer != working && (n.lettered() && outer == sketching || r.describes(n)):
		r.candidates = append(r.candidates, candidate{n, sketchedBullet, shared})
	case purpose == neutral && (n.number != "" || n.box != NoBox):
		r.candidates = append(r.candidates, candidate{n, explicit, shared})
	case purpose == neutral && len(r.subSteps(n)) == 0 && len(r.proofsUnder(n, nil)) > 0:
		r.candidates = append(r.candidates, candidate{n, explicit, shared})
	case purpose == neutral && len(r.subSteps(n)) == 0 && (outer == working && !top && prose(n.text).opens(changeVerbs) || len(r.filesOf(n, nil).sure) > 0 && outer != neutral):
		r.candidates = append(r.candidates, candidate{n, workBullet, shared})
	default:
		r.section(n, purpose, false)
	}
}

// describes reports whether a heading and all under it name no file and give no order, as the parts of a design do.
func (r *reader) describes(n *node) bool {
	orders := false
	n.walk(func(each *node) bool {
		orders = orders || each.box != NoBox || r.proofs[each] != nil || each.kind != code && (prose(each.text).opens(changeVerbs) || len(namings(each.text)) > 0)
		return !orders
	})
	return !orders
}

func (r *reader) rankItem(n *node, purpose role, top bool) rank {
	if n.box != NoBox || n.unit != "" || len(r.proofsUnder(n, nil)) > 0 && !isProofLine(n.text) || len(r.subSteps(n)) > 0 {
		return explicit
	}
	title := prose(n.text)
	order := title.opens(changeVerbs)
	switch {
	case n.number != "" && purpose == working:
		return workNumber
	case n.number != "" && purpose == sketching:
		return sketchedNumber
	case n.number != "" && order:
		return looseNumber
	case purpose == working && !top && (order || leadsWithFile(n.text)):
		return workBullet
	case order && purpose != neutral:
		return sketchedBullet
	}
	return unranked
}

// subSteps returns the children of a step that are steps themselves: boxes, numbered headings, and items with a proof of their own.
func (r *reader) subSteps(n *node) (steps []*node) {
	proved := func(child *node) bool {
		return child.kind == item && !isProofLine(child.text) && len(r.proofsUnder(child, nil)) > 0
	}
	anyProved := slices.ContainsFunc(n.children, proved)
	// The steps under a document's name are what it is to say.
	if found := namings(n.text); n.kind == heading && len(n.children) > 0 && len(found) == 1 && isMarkdown(found[0].file) && !anyProved && len(r.proofsUnder(n, nil)) == 0 {
		return nil
	}
	for _, child := range n.children {
		switch {
		case child.kind == heading && child.number == "" && child.box == NoBox:
			if purpose := roleOf(child); purpose != aside && purpose != verifying {
				steps = append(steps, r.subSteps(child)...)
			}
		case child.kind == heading && (child.level < labelLevel || child.unit != ""),
			child.kind == item && !isProofLine(child.text) && (child.box != NoBox || child.unit != "" || proved(child)),
			child.kind == item && child.number != "" && (anyProved || among(n.unit, "phase|stage|milestone") && len(namings(child.text)) > 0):
			steps = append(steps, child)
		}
	}
	return steps
}

// own visits a step's lines, without its sub-steps.
func own(n *node, subSteps []*node, visit func(*node)) {
	next := 0
	n.walk(func(each *node) bool {
		if next < len(subSteps) && each == subSteps[next] {
			next++
			return false
		}
		visit(each)
		return true
	})
}

func (r *reader) proofsUnder(n *node, subSteps []*node) (proofs []Proof) {
	if len(r.proofs) > 0 {
		own(n, subSteps, func(each *node) { proofs = append(proofs, r.proofs[each]...) })
	}
	return proofs
}

func numberOr(n *node, position int) string {
	if n.number != "" {
		return n.number
	}
	return strconv.Itoa(position)
}

// renumber numbers the steps by position if the author's numbers repeat, as "1." on every item does.
func (r *reader) renumber() {
	seen := map[string]bool{}
	for _, s := range r.plan.Steps {
		seen[s.Number] = true
	}
	for i := range r.plan.Steps {
		if s := &r.plan.Steps[i]; len(seen) < len(r.plan.Steps) && s.Origin == Work {
			s.Number = strconv.Itoa(i + 1)
		}
	}
}
