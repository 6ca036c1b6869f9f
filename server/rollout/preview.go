package rollout

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
	"stopgate/agent/policy"
	"stopgate/server/store"
)

// PreviewDays is how far back a preview looks.
const PreviewDays = 30

// Since returns the start of the last [PreviewDays], where rows and rollups can both be cut.
func Since(now time.Time) time.Time {
	return now.UTC().AddDate(0, 0, -PreviewDays).Truncate(store.Quarter)
}

// Preview is what a draft would have done to the stops and tool calls of the last [PreviewDays].
type Preview struct {
	// Stops counts them all, for scale.
	Stops int64
	// More and Fewer count the events that would have been blocked and were not, and the reverse.
	// An event counts once, however many rules fired on it.
	More, Fewer int64
	// Rules has each rule whose mode changes anywhere.
	Rules []RulePreview
	// Dropped has the projects that reported, and that the draft's remotes leave out.
	Dropped []string
}

// RulePreview counts one rule's findings, in the projects where its mode changes.
type RulePreview struct {
	Rule       string `json:"rule"`
	Fired      int64  `json:"fired" doc:"Stops and tool calls; 0 for a rule that was off, which records nothing"`
	Blocked    int64  `json:"did_block"`
	WouldBlock int64  `json:"would_block"`
}

// outcome is a number of events in one project that had the same findings.
type outcome struct {
	Project string
	// Fired names the rules, and Blocking those of them that fired in block mode.
	Fired, Blocking []string
	// Released stops were let through whatever the modes, since the block budget had run out.
	Released bool
	Events   int64
}

// Try replays the recorded findings under a draft. Wherever it leaves a mode alone, what was recorded stands.
func Try(ctx context.Context, db *store.Store, current, draft policy.Team, now time.Time) (Preview, error) {
	if err := check(draft); err != nil {
		return Preview{}, err
	}
	since := Since(now)
	rows, _ := db.Query(ctx, `
		SELECT p.name, ARRAY(SELECT name FROM rules WHERE id = ANY(fired::int[])), ARRAY(SELECT name FROM rules WHERE id = ANY(blocking::int[])), released, events
		FROM (SELECT project_id, fired, blocking, released, sum(events)::bigint AS events FROM outcomes WHERE bucket >= $1 GROUP BY 1, 2, 3, 4) o
		JOIN projects p ON p.id = o.project_id`, since)
	outcomes, err := pgx.CollectRows(rows, pgx.RowToStructByPos[outcome])
	if err != nil {
		return Preview{}, fmt.Errorf("read recent findings: %w", err)
	}
	preview := replay(outcomes, AsOf(current, now), AsOf(draft, now))
	var reported []string
	err = db.QueryRow(ctx, `
		SELECT (SELECT coalesce(sum(stops), 0) FROM stops_clock WHERE bucket >= $1), ARRAY(SELECT name FROM projects WHERE id > 1 AND id IN (
			SELECT project_id FROM stops_team WHERE bucket >= $1 UNION SELECT project_id FROM tokens_team WHERE bucket >= $1) ORDER BY name)`,
		since).Scan(&preview.Stops, &reported)
	if err != nil {
		return Preview{}, fmt.Errorf("read recent projects: %w", err)
	}
	preview.Dropped = slices.DeleteFunc(reported, func(project string) bool { return draft.Covers(project) || !current.Covers(project) })
	return preview, nil
}

func replay(outcomes []outcome, current, draft policy.Team) (preview Preview) {
	if !current.AuditUntil.IsZero() && !draft.AuditUntil.IsZero() {
		// During an audit period, the question is what happens once it ends.
		current.AuditUntil, draft.AuditUntil = time.Time{}, time.Time{}
	}
	var rules [len(policy.Rules)]RulePreview
	for _, o := range outcomes {
		if !draft.Covers(o.Project) {
			continue
		}
		changed := changedModes(current, draft, o.Project)
		var blocked, wouldBlock bool
		for i, rule := range policy.Rules {
			fired, did := o.did(rule.Name)
			would := fired && !o.Released && changed[i] == event.Block || did && changed[i] == ""
			blocked, wouldBlock = blocked || did, wouldBlock || would
			if fired && changed[i] != "" {
				rules[i].Fired += o.Events
				rules[i].Blocked += o.eventsIf(did)
				rules[i].WouldBlock += o.eventsIf(would)
			}
		}
		preview.More += o.eventsIf(wouldBlock && !blocked)
		preview.Fewer += o.eventsIf(blocked && !wouldBlock)
	}
	changes := Changes(current, draft)
	for i, rule := range policy.Rules {
		if rules[i].Fired > 0 || slices.ContainsFunc(changes, func(c Change) bool { return c.Setting == rule.Name }) {
			rules[i].Rule = rule.Name
			preview.Rules = append(preview.Rules, rules[i])
		}
	}
	return preview
}

// did reports whether a rule fired, and whether it blocked.
func (o outcome) did(rule string) (fired, blocked bool) {
	return slices.Contains(o.Fired, rule), slices.Contains(o.Blocking, rule) && !o.Released
}

func (o outcome) eventsIf(counts bool) int64 {
	if counts {
		return o.Events
	}
	return 0
}

// changedModes returns the new mode of each rule that a draft changes in a project, by the agent's own
// reckoning. A rule that the team leaves to developers is taken at its default.
func changedModes(current, draft policy.Team, project string) (changed policy.Modes) {
	under := func(team policy.Team) policy.Policy {
		team.Version = 1 // Agents take 0 for no policy.
		return policy.Local(policy.User{}, policy.Repo{}).Under(team, project, time.Time{})
	}
	was, will := under(current), under(draft)
	for i := range changed {
		if was.Modes[i] != will.Modes[i] || was.Sources[i] != will.Sources[i] {
			changed[i] = will.Modes[i]
		}
	}
	return changed
}

// Activity returns on how many events each rule fired in the last [PreviewDays], in a project or, if it is empty, in all.
func Activity(ctx context.Context, db *store.Store, project string, now time.Time) (map[string]int64, error) {
	rows, _ := db.Query(ctx, `
		SELECT r.name, sum(f.stops + f.gates) FROM findings_quarter f JOIN rules r ON r.id = f.rule_id
		WHERE f.bucket >= $1 AND ($2 = '' OR f.project_id = (SELECT id FROM projects WHERE name = $2)) GROUP BY 1`,
		Since(now), project)
	fired := map[string]int64{}
	var rule string
	var events int64
	if _, err := pgx.ForEachRow(rows, []any{&rule, &events}, func() error { fired[rule] = events; return nil }); err != nil {
		return nil, fmt.Errorf("count recent findings: %w", err)
	}
	return fired, nil
}

// Projects returns the name of every project that has reported.
func Projects(ctx context.Context, db *store.Store) (names []string, err error) {
	// Ids 0 and 1 stand for no project and for the overflow.
	if err := db.QueryRow(ctx, `SELECT ARRAY(SELECT name FROM projects WHERE id > 1 ORDER BY name)`).Scan(&names); err != nil {
		return nil, fmt.Errorf("list projects: %w", err)
	}
	return names, nil
}
