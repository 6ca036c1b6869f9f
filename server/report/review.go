package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
)

// Review is a person's judgement of a block.
type Review string

// The reviews. An accepted risk is a right block that someone chose to live with.
const (
	Right    Review = "right"
	Wrong    Review = "wrong"
	Accepted Review = "accepted"
)

// blockingRules are the rules that fired in block mode on the event called t.
const blockingRules = "ARRAY(SELECT DISTINCT id FROM unnest(t.rule_ids, t.modes) f (id, mode) WHERE mode = 'block')"

// Block is one block with all that is known of it.
type Block struct {
	Stop
	Policy   int
	Client   string
	Versions []int
	// Reviewer is empty if there is no review, or its author was erased.
	Reviewer   string
	ReviewedAt *time.Time
	// Sentence is what the agent claimed, if the developer shared it in a dispute.
	Sentence string
}

// Block returns the block with an id, whatever the filter. It fails with [ErrNotFound] unless the viewer may see it.
func (v *View) Block(ctx context.Context, id string) (Block, error) {
	if !isEventID(id) {
		return Block{}, ErrNotFound
	}
	q := v.unfiltered().own().newQuery()
	sql := `SELECT ` + stopColumns + `, t.policy, t.client, t.rule_versions, coalesce(u.email, ''), r.reviewed_at,
			ARRAY(SELECT raw FROM events d WHERE d.stop_id = t.id AND d.type = 'dispute' AND d.person_id = t.person_id AND raw IS NOT NULL ORDER BY seq)
		FROM events t LEFT JOIN reviews r ON r.stop_id = t.id LEFT JOIN users u ON u.id = r.reviewer_id WHERE ` + q.isBlock(id)
	rows := q.read(ctx, sql)
	var disputes []string
	blocks, err := collect(rows, "a block", func(b *Block) []any {
		return append(b.fields(), &b.Policy, &b.Client, &b.Versions, &b.Reviewer, &b.ReviewedAt, &disputes)
	})
	block, err := only(blocks, err)
	for _, raw := range disputes {
		block.Sentence = cmp.Or(decode(raw).Sentence, block.Sentence)
	}
	return block, err
}

func only[R any](rows []R, err error) (row R, _ error) {
	switch {
	case err != nil:
		return row, err
	case len(rows) == 0:
		return row, ErrNotFound
	}
	return rows[0], nil
}

func (q *query) isBlock(id string) string {
	return "t.id = " + q.arg(id) + " AND " + isJudged + " AND " + isBlocked + " AND " + q.dimensions()
}

// SetReview records the viewer's review of a block that they may see, in place of any earlier one. An empty review removes it.
func (v *View) SetReview(ctx context.Context, id string, review Review) error {
	if !slices.Contains([]Review{Right, Wrong, Accepted, ""}, review) {
		return &FilterError{"review", fmt.Errorf("must be %s, %s, %s or empty", Right, Wrong, Accepted)}
	}
	if _, err := v.Block(ctx, id); err != nil {
		return err
	}
	var err error
	if review == "" {
		_, err = v.db.Exec(ctx, `DELETE FROM reviews WHERE stop_id = $1`, id)
	} else {
		_, err = v.db.Exec(ctx, `
			INSERT INTO reviews (stop_id, time, person_id, project_id, model_id, rule_ids, review, reviewer_id, reviewed_at)
			SELECT t.id, t.time, nullif(t.person_id, 0), t.project_id, t.model_id, `+blockingRules+`, $2, $3, $4 FROM events t WHERE t.id = $1
			ON CONFLICT (stop_id) DO UPDATE SET review = $2, reviewer_id = $3, reviewed_at = $4`, id, review, v.viewer.ID, v.Now)
	}
	if err != nil {
		return fmt.Errorf("save a review: %w", err)
	}
	return nil
}

// Opinions count what people said of some blocks.
type Opinions struct {
	Disputes int64 `json:"disputes" doc:"Blocks that the person who was blocked called wrong"`
	Right    int64 `json:"right"`
	Accepted int64 `json:"accepted"`
	Wrong    int64 `json:"wrong" doc:"Blocks marked wrong, and disputed ones that nobody has reviewed"`
}

// Judged returns the number of blocks on which there is an opinion.
func (o Opinions) Judged() int64 { return o.Right + o.Accepted + o.Wrong }

// opinions returns what people said of each rule's blocks.
func (v *View) opinions(ctx context.Context) (map[int64]Opinions, error) {
	q := v.newQuery()
	sql := `
		SELECT rule, count(*) FILTER (WHERE dispute), count(*) FILTER (WHERE review = 'right'), count(*) FILTER (WHERE review = 'accepted'),
			count(*) FILTER (WHERE review = 'wrong' OR dispute AND NOT reviewed)
		FROM (
			SELECT time, coalesce(person_id, 0) AS person_id, project_id, model_id, rule_ids, review, false AS dispute, true AS reviewed FROM reviews
			UNION ALL
			SELECT t.time, t.person_id, t.project_id, t.model_id, ` + blockingRules + `, '', true, ` + reviewed + `
			FROM (` + disputedIDs + `) d,
				LATERAL (SELECT * FROM events WHERE id = d.stop_id LIMIT 1) t
			WHERE t.person_id = d.person_id AND ` + isJudged + ` AND ` + isBlocked + `
		) t, unnest(rule_ids) rule WHERE ` + q.matchingEvents("") + ` GROUP BY 1`
	type row struct {
		rule int64
		Opinions
	}
	rows := q.read(ctx, sql)
	all, err := collect(rows, "reviews", func(r *row) []any { return []any{&r.rule, &r.Disputes, &r.Right, &r.Accepted, &r.Wrong} })
	perRule := map[int64]Opinions{}
	for _, r := range all {
		perRule[r.rule] = r.Opinions
	}
	return perRule, err
}
