package store

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"stopgate/agent/event"
)

const (
	// Quarter is the finest bucket. Every zone's offset is a multiple of it.
	Quarter = 15 * time.Minute
	// SlowHook is a delay that a developer starts to notice.
	SlowHook = 100 * time.Millisecond
	// Resumed is the code of a pause of no length, which is how an agent ends one early.
	Resumed event.Code = "resumed"
)

var (
	stopColumns = strings.Fields(`stops no_claim proven disclosed pending unproven contradicted unchecked
		allowed warned blocked released first_claims first_proven first_unproven first_contradicted
		result_proved result_caught result_disclosed result_released result_abandoned findings gates gate_blocks`)
	tokenColumns    = strings.Fields("requests input output cache_read cache_write_5m cache_write_1h")
	activityColumns = strings.Fields(`events stops proven unchecked blocked released
		hook_calls hook_micros slow_hooks pauses tampers faults wrong_clock`)

	stopsRollup = &rollup{
		table: "stops", timed: true, numbers: strings.Fields("bucket person_id project_id model_id"), values: stopColumns,
	}
	findingsRollup = &rollup{
		table: "findings", timed: true, numbers: strings.Fields("bucket person_id project_id model_id rule_id"),
		texts: []string{"mode"}, values: stopColumns,
	}
	tokensRollup = &rollup{
		table: "tokens", timed: true, numbers: strings.Fields("bucket person_id project_id model_id above fast us"), values: tokenColumns,
	}
	answersRollup = &rollup{table: "answers", timed: true, numbers: slices.Concat(tokensRollup.numbers, []string{"rule_id"}), values: tokenColumns}
	families      = []*rollup{stopsRollup, findingsRollup, tokensRollup, answersRollup}

	sessionTokens = &rollup{table: "session_tokens", personal: true, numbers: strings.Fields("session_id model_id above fast us"), values: tokenColumns}
	sessionCounts = &rollup{table: "session_counts", personal: true, numbers: []string{"session_id"}, values: activityColumns}
	sessionRules  = &rollup{table: "session_rules", personal: true, numbers: []string{"session_id", "rule_id"}, values: []string{"findings"}}
	machineCounts = &rollup{
		table: "machine_counts", personal: true, numbers: []string{"bucket", "machine_id"},
		values: slices.Concat(activityColumns, strings.Fields("sessions sessions_with_stop requests tokens")),
	}
	machineMonths = &rollup{table: "machine_months", personal: true, numbers: machineCounts.numbers, values: machineCounts.values}
	outcomes      = &rollup{
		table: "outcomes", numbers: strings.Fields("bucket project_id released"), texts: []string{"fired", "blocking"}, values: []string{"events"},
	}
)

// row returns a rollup's values with one in each of the named columns. Other names are skipped.
func (r *rollup) row(ones ...string) []int64 {
	values := make([]int64, len(r.values))
	for _, column := range ones {
		r.set(values, column, 1)
	}
	return values
}

func (r *rollup) set(values []int64, column string, value int64) {
	if i := slices.Index(r.values, column); i >= 0 {
		values[i] = value
	}
}

// Other stands for any name or word past a limit, or outside a fixed list.
const Other = "other"

// known returns word if it is one of words, and [Other] if not.
func known[T ~string](word T, words []T) string {
	if slices.Contains(words, word) {
		return string(word)
	}
	return Other
}

func quarterOf(t time.Time) int64 { return t.Truncate(Quarter).Unix() }

func machineDay(t time.Time, machine int64) key {
	return keyOf(t.Truncate(24*time.Hour).Unix(), machine)
}

// countEvent adds a new event, other than a request, to the rollups.
func (s sums) countEvent(e *eventRow) {
	ones := []string{"events"}
	switch e.Type {
	case event.TypeStop:
		verdict := known(e.Verdict, event.Verdicts)
		ones = append(ones, "stops", verdict, known(e.Action, event.Actions))
		if e.Attempt == 0 && verdict != Other && e.Verdict != event.NoClaim && e.Verdict != event.Unchecked {
			ones = append(ones, "first_claims", "first_"+verdict)
		}
	case event.TypeGate:
		if ones = append(ones, "gates"); e.Action == event.Blocked {
			ones = append(ones, "gate_blocks")
		}
	case event.TypePause:
		if e.Code != Resumed {
			ones = append(ones, "pauses")
		}
	case event.TypeTamper:
		ones = append(ones, "tampers")
	case event.TypeFault:
		ones = append(ones, "faults")
	default:
	}
	if e.judged() {
		s.countJudgement(e, stopsRollup.row(ones...), true)
		s.countOutcome(e)
	}
	activity := sessionCounts.row(ones...)
	sessionCounts.set(activity, "hook_calls", bit(e.Micros > 0))
	sessionCounts.set(activity, "hook_micros", e.Micros)
	sessionCounts.set(activity, "slow_hooks", bit(e.Micros > SlowHook.Microseconds()))
	sessionCounts.set(activity, "wrong_clock", bit(e.wrongClock))
	if e.session != 0 {
		s.add(sessionCounts, keyOf(e.session), activity...)
		for _, rule := range e.rules {
			s.add(sessionRules, keyOf(e.session, rule), 1)
		}
	}
	s.add(machineCounts, machineDay(e.time, e.machine), activity...)
}

// countJudgement adds values to the stops' rollup, and to that of the findings once for each of the event's rules.
func (s sums) countJudgement(e *eventRow, values []int64, countFindings bool) {
	stopsRollup.set(values, "findings", bit(countFindings)*int64(len(e.rules)))
	s.add(stopsRollup, keyOf(quarterOf(e.time), e.person, e.project, e.model), values...)
	for i, rule := range e.rules {
		if slices.Index(e.rules, rule) < i {
			continue
		}
		strictest, findings := event.Mode(e.modes[i]), int64(0)
		for j, other := range e.rules {
			if other != rule {
				continue
			}
			findings++
			if mode := event.Mode(e.modes[j]); slices.Index(event.Modes, mode) > slices.Index(event.Modes, strictest) {
				strictest = mode
			}
		}
		findingsRollup.set(values, "findings", bit(countFindings)*findings)
		s.add(findingsRollup, keyOf(quarterOf(e.time), e.person, e.project, e.model, rule).with(known(strictest, event.Modes)), values...)
	}
}

// countOutcome counts the rules that fired together on an event, which the findings' rollup cannot tell.
func (s sums) countOutcome(e *eventRow) {
	if len(e.rules) == 0 {
		return
	}
	var blocking []int64
	for i, rule := range e.rules {
		if event.Mode(e.modes[i]) == event.Block {
			blocking = append(blocking, rule)
		}
	}
	s.add(outcomes, keyOf(quarterOf(e.time), e.project, bit(e.Action == event.Released)).with(setOf(e.rules), setOf(blocking)), 1)
}

// setOf writes distinct ids in order, as Postgres writes an array. [MaxRules] keeps two of them short enough for an index.
func setOf(ids []int64) string {
	var words []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		words = append(words, strconv.FormatInt(id, 10))
	}
	return "{" + strings.Join(words, ",") + "}"
}

// countMonths adds the days of machines to their months, once a batch has been counted.
func (s sums) countMonths() {
	for k, values := range s[machineCounts] {
		day := time.Unix(k.numbers[0], 0).UTC()
		s.add(machineMonths, keyOf(day.AddDate(0, 0, 1-day.Day()).Unix(), k.numbers[1]), values...)
	}
}

// countRequest adds a request to the rollups, or with a sign of -1 takes it out.
func (s sums) countRequest(r *requestRow, sign int64) {
	values := tokenValues(1, r.tokens)
	for i := range values {
		values[i] *= sign
	}
	k := keyOf(quarterOf(r.time), r.person, r.project, r.model, r.above(), bit(r.fast), bit(r.us))
	if s.add(tokensRollup, k, values...); r.rule != 0 {
		k.numbers[len(tokensRollup.numbers)] = r.rule
		s.add(answersRollup, k, values...)
	}
	if r.session != 0 {
		s.add(sessionTokens, keyOf(r.session, r.model, r.above(), bit(r.fast), bit(r.us)), values...)
	}
	machine := machineCounts.row()
	machineCounts.set(machine, "requests", sign)
	machineCounts.set(machine, "tokens", sign*(r.tokens.Prompt()+r.tokens.Output))
	machineCounts.set(machine, "wrong_clock", sign*bit(r.wrongClock))
	s.add(machineCounts, machineDay(r.time, r.machine), machine...)
}

func tokenValues(requests int64, t event.Tokens) []int64 {
	return []int64{requests, t.Input, t.Output, t.CacheRead, t.CacheWrite5m, t.CacheWrite1h}
}
