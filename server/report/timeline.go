package report

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
	"stopgate/agent/price"
)

// lead is how many events are shown before the one that a timeline is opened at.
const lead = 20

// Moment is one event of a session, with the requests since the event before it.
type Moment struct {
	ID   string     `json:"id" doc:"Empty on a last row that holds only the requests after the last event"`
	Time time.Time  `json:"time"`
	Type event.Type `json:"type"`
	// Phase tells a session's start from its end.
	Phase string `json:"phase" doc:"start or end, on a session event"`
	Stop  string `json:"stop" doc:"The block that a result or a dispute is about"`
	Judgement
	Spend
}

// Timeline returns the events of the session that the view's "session" names, oldest first.
func (v *View) Timeline(ctx context.Context) (Page[Moment], error) {
	id := v.query.Get("session")
	if id == "" {
		return Page[Moment]{}, &FilterError{"session", errors.New("is needed: the id of a row of sessions")}
	}
	session, err := v.Session(ctx, id)
	if err != nil {
		return Page[Moment]{}, err
	}
	return v.TimelineOf(ctx, session, nil)
}

// TimelineOf returns a page of a session's events, oldest first. Given a stop, its first page starts shortly before that.
func (v *View) TimelineOf(ctx context.Context, session Session, around *Stop) (Page[Moment], error) {
	after, err := v.cursor(isEventID)
	if err == nil && after.time.IsZero() && around != nil {
		err = v.db.QueryRow(ctx, `SELECT t.time, `+eventID+` FROM (SELECT time, id FROM events WHERE session_id = $1 OFFSET 0) t
			WHERE (time, id) < ($2, $3) ORDER BY time DESC, id DESC OFFSET $4 LIMIT 1`, session.ID, around.Time, around.ID, lead).Scan(&after.time, &after.key)
	}
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Page[Moment]{}, fmt.Errorf("find a place in a timeline: %w", err)
	}
	q, condition := v.newQuery(), "true"
	if !after.time.IsZero() {
		condition = "(t.time, t.id) > (" + q.arg(after.time) + ", " + q.arg(after.key) + ")"
	}
	// OFFSET 0 holds Postgres to the session's index, where it might walk all events in order of time.
	sql := `SELECT ` + eventID + `, t.time, t.type, CASE WHEN t.type = 'session' THEN raw END, coalesce(replace(t.stop_id::text, '-', ''), ''), ` + judgementColumns + `
		FROM (SELECT * FROM events WHERE session_id = ` + q.arg(session.ID) + ` OFFSET 0) t
		WHERE ` + condition + ` ORDER BY t.time, t.id LIMIT ` + q.arg(v.listLimit()+1)
	rows := q.read(ctx, sql)
	moments, err := collect(rows, "a session's events", func(m *Moment) []any {
		return slices.Concat([]any{&m.ID, &m.Time, &m.Type, phase{&m.Phase}, &m.Stop}, m.fields())
	})
	if err != nil {
		return Page[Moment]{}, err
	}
	page := pageOf(moments, v.listLimit(), func(m Moment) string { return cursor{m.Time, m.ID}.String() })
	return page, v.addRequests(ctx, &page, session, after.time)
}

// addRequests gives each request to the first event that is not before it.
func (v *View) addRequests(ctx context.Context, page *Page[Moment], session Session, after time.Time) error {
	rest := Moment{Type: event.TypeRequest, Judgement: Judgement{Rules: []string{}, Modes: []event.Mode{}}}
	var (
		at       time.Time
		model    string
		fast, us bool
		t        Tokens
	)
	rows, _ := v.db.Query(ctx, `
		SELECT time, m.name, fast, us, 1, input, output, cache_read, cache_write_5m, cache_write_1h
		FROM requests JOIN models m ON m.id = model_id WHERE session_id = $1 AND time > $2 ORDER BY time`, session.ID, after)
	_, err := pgx.ForEachRow(rows, append([]any{&at, &model, &fast, &us}, t.fields()...), func() error {
		moment := &rest
		if i := sort.Search(len(page.Rows), func(i int) bool { return !page.Rows[i].Time.Before(at) }); i < len(page.Rows) {
			moment = &page.Rows[i]
		}
		rest.Time = at
		moment.add(v.spend(price.KeyOf(model, t.Prompt(), fast, us), t))
		return nil
	})
	if err != nil {
		return fmt.Errorf("read a session's requests: %w", err)
	}
	if page.Next == "" && rest.Tokens.Requests > 0 {
		page.Rows = append(page.Rows, rest)
	}
	return nil
}

// phase scans an event's JSON for its phase. Postgres would refuse some JSON that ingest takes, such as an escaped NUL.
type phase struct{ into *string }

func (p phase) Scan(raw any) error {
	text, _ := raw.(string)
	*p.into = decode(text).Phase
	return nil
}

// decode returns as much of an event as can be read from the JSON that was kept of it.
func decode(raw string) (e event.Event) {
	_ = json.Unmarshal([]byte(raw), &e) // A field of the wrong type is left empty.
	return e
}
