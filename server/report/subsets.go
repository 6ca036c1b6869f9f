package report

import (
	"fmt"
	"slices"
	"strings"
)

// Subset is a set of rows that some figure counts. A list of them takes its name as "show".
type Subset struct {
	Name, Title string
	// Blocks says that all of it was blocked.
	Blocks bool
	// condition picks its events, and counted sums at least those from a rollup.
	condition, counted string
	// among takes the place of counted for a subset that people make by hand, and selects its few ids.
	among string
}

const (
	isStop    = "t.type = 'stop'"
	isBlocked = "t.action = 'blocked'"
	// firstClaim is the condition under which ingest counts first_claims.
	firstClaim = isStop + " AND t.attempt = 0 AND t.verdict IN ('proven', 'disclosed', 'pending', 'unproven', 'contradicted')"
	anyBlock   = "blocked + gate_blocks"
	// disputedIDs name the disputer too, since only the word of the person who was blocked is taken.
	disputedIDs = "SELECT DISTINCT stop_id, person_id FROM events WHERE type = 'dispute'"
	reviewedIDs = "SELECT stop_id, coalesce(person_id, 0) AS person_id FROM reviews"
	reviewed    = "EXISTS (SELECT FROM reviews r WHERE r.stop_id = t.id)"
)

// Subsets lists every subset. The first of each kind is that list's default.
var Subsets = []Subset{
	{"stops", "All stops", false, isStop, "stops", ""},
	{"first_claims", "First claims", false, firstClaim, "first_claims", ""},
	{"first_proven", "Proven first time", false, firstClaim + " AND t.verdict = 'proven'", "first_proven", ""},
	{"first_unproven", "Unproven first claims", false, firstClaim + " AND t.verdict = 'unproven'", "first_unproven", ""},
	{"first_contradicted", "Contradicted first claims", false, firstClaim + " AND t.verdict = 'contradicted'", "first_contradicted", ""},
	{
		"first_open", "Disclosed or pending first claims", false, firstClaim + " AND t.verdict IN ('disclosed', 'pending')",
		"first_claims - first_proven - first_unproven - first_contradicted", "",
	},
	{"proven", "Proven stops", false, isStop + " AND t.verdict = 'proven'", "proven", ""},
	{"releases", "Releases", false, isStop + " AND t.action = 'released'", "released", ""},
	{"unchecked", "Unchecked stops", false, isStop + " AND t.verdict = 'unchecked'", "unchecked", ""},
	{"judged", "Stops and gated calls", false, "true", "stops + gates", ""},

	{"all", "All blocks", true, isBlocked, anyBlock, ""},
	{"blocks", "Blocked stops", true, isStop + " AND " + isBlocked, "blocked", ""},
	{"gate_blocks", "Refused calls", true, "t.type = 'gate' AND " + isBlocked, "gate_blocks", ""},
	{"caught", "Then a defect was caught", true, isBlocked + " AND t.result = 'caught'", "result_caught", ""},
	{"proved", "Then proved", true, isBlocked + " AND t.result = 'proved'", "result_proved", ""},
	{"disclosed", "Then disclosed", true, isBlocked + " AND t.result = 'disclosed'", "result_disclosed", ""},
	{"released", "Then released", true, isBlocked + " AND t.result = 'released'", "result_released", ""},
	{"abandoned", "Then abandoned", true, isBlocked + " AND t.result = 'abandoned'", "result_abandoned", ""},
	{"unreviewed", "Not reviewed", true, isBlocked + " AND NOT " + reviewed, anyBlock, ""},
	{"disputed", "Disputed", true, isBlocked, "", disputedIDs},
	{"reviewed", "Reviewed or disputed", true, isBlocked, "", reviewedIDs + " UNION " + disputedIDs},
	{"right", "Marked right", true, isBlocked, "", reviewedIDs + " WHERE review = 'right'"},
	{"wrong", "Marked wrong, or only disputed", true, isBlocked, "", reviewedIDs + " WHERE review = 'wrong' UNION (" + disputedIDs + " EXCEPT " + reviewedIDs + ")"},
	{"accepted", "Marked an accepted risk", true, isBlocked, "", reviewedIDs + " WHERE review = 'accepted'"},
}

// SubsetsOf returns the subsets of the list of blocks, or of the list of stops.
func SubsetsOf(blocks bool) []Subset {
	return slices.DeleteFunc(slices.Clone(Subsets), func(s Subset) bool { return s.Blocks != blocks })
}

func showParameter(all []Subset) Parameter {
	show := Parameter{Name: "show", Description: "The rows behind one figure; the first value is the default"}
	for _, s := range all {
		show.Values = append(show.Values, s.Name)
	}
	return show
}

// Subset returns the one of a list's subsets that the view's "show" asks for.
func (v *View) Subset(all []Subset) (Subset, error) {
	name := v.query.Get("show")
	for _, s := range all {
		if name == s.Name || name == "" {
			return s, nil
		}
	}
	return Subset{}, &FilterError{"show", fmt.Errorf("must be one of %s", strings.Join(showParameter(all).Values, ", "))}
}
