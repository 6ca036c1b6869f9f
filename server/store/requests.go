package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"stopgate/agent/event"
	"stopgate/agent/price"
)

type requestRow struct {
	origin
	usage
}

// usage is what a later sighting of a request can raise.
type usage struct {
	rule     int64
	fast, us bool
	tokens   event.Tokens
}

var requestColumns = slices.Concat(originColumns, strings.Fields("rule_id fast us"), tokenColumns[1:])

func (r *requestRow) write(f *fields) {
	r.origin.write(f)
	f.integer(r.rule)
	f.boolean(r.fast, r.us)
	f.bigint(r.tokens.Input, r.tokens.Output, r.tokens.CacheRead, r.tokens.CacheWrite5m, r.tokens.CacheWrite1h)
}

func (r *requestRow) above() int64 {
	return int64(price.KeyOf("", r.tokens.Prompt(), false, false).Above)
}

// merge takes in one more sighting of a request. Its time, session and sender stay those of the first.
func (w *writer) merge(r *requestRow, e *Event) {
	r.tokens = r.tokens.Max(e.Request.Tokens)
	r.fast, r.us = r.fast || e.Request.Fast, r.us || e.Request.US
	r.rule = cmp.Or(r.rule, w.rules[e.Request.BlockedBy])
}

func (w *writer) saveRequests(ctx context.Context, fresh, again []*Event) error {
	added := make([]requestRow, 0, len(fresh))
	for _, e := range fresh {
		if e.Type == event.TypeRequest {
			by := e.Request.BlockedBy
			added = append(added, requestRow{origin: w.origin(e, folded(by, w.rules[by]))})
			w.merge(&added[len(added)-1], e)
		}
	}
	if err := w.raise(ctx, added, again); err != nil {
		return err
	}
	ordered := make([]*requestRow, len(added))
	for i := range added {
		r := &added[i]
		w.sums.countRequest(r, 1)
		w.sums.totalArrival(&r.origin, event.TypeRequest)
		w.sums.totalTokens(r, nil, w.Received)
		ordered[i] = r
	}
	// Their ids are hashes. In order, they pass through the index once instead of jumping about in it,
	// and two overlapping batches that share some cannot each wait for the other.
	slices.SortFunc(ordered, func(a, b *requestRow) int { return bytes.Compare(a.id.Bytes[:], b.id.Bytes[:]) })
	return copyRows(ctx, w.tx, "requests", requestColumns, ordered, (*requestRow).write)
}

// raise merges later sightings into the requests that are being added or were stored. A stored
// one that has grown leaves the rollups whole and comes back, because growing can move it to another price.
func (w *writer) raise(ctx context.Context, added []requestRow, again []*Event) error {
	if len(again) == 0 {
		return nil
	}
	before, err := w.storedRequests(ctx, again)
	if err != nil {
		return err
	}
	after, byID := slices.Clone(before), map[ID]*requestRow{}
	for _, rows := range [][]requestRow{added, after} {
		for i := range rows {
			byID[rows[i].id] = &rows[i]
		}
	}
	for _, e := range again {
		if r := byID[e.Key]; r != nil { // A forgotten request has no row to raise.
			w.merge(r, e)
		}
	}
	for i := range after {
		if r, old := &after[i], &before[i]; r.usage != old.usage {
			w.sums.countRequest(old, -1)
			w.sums.countRequest(r, 1)
			w.sums.totalTokens(r, old, w.Received)
			t := r.tokens
			w.raised.add(r.id, r.rule, r.fast, r.us, t.Input, t.Output, t.CacheRead, t.CacheWrite5m, t.CacheWrite1h)
		}
	}
	return nil
}

func (w *writer) storedRequests(ctx context.Context, events []*Event) ([]requestRow, error) {
	ids := make(pgtype.FlatArray[ID], len(events))
	for i, e := range events {
		ids[i] = e.Key
	}
	rows, _ := w.tx.Query(ctx, `SELECT `+list(requestColumns)+` FROM requests WHERE id = `+anyID(1), ids)
	stored, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r requestRow, err error) {
		t := &r.tokens
		err = row.Scan(&r.id, &r.time, &r.received, &r.wrongClock, &r.person, &r.machine, &r.project, &r.model, &r.session, nil,
			&r.rule, &r.fast, &r.us, &t.Input, &t.Output, &t.CacheRead, &t.CacheWrite5m, &t.CacheWrite1h)
		return r, err
	})
	if err != nil {
		return nil, fmt.Errorf("read stored requests: %w", err)
	}
	return stored, nil
}

// raiseRequests ends with the condition of [anyID], which holds it to the index.
var raiseRequests = `
	UPDATE requests r SET rule_id = u.rule_id, fast = u.fast, us = u.us, input = u.input, output = u.output,
		cache_read = u.cache_read, cache_write_5m = u.cache_write_5m, cache_write_1h = u.cache_write_1h
	FROM unnest($1::uuid[], $2::int[], $3::bool[], $4::bool[], $5::bigint[], $6::bigint[], $7::bigint[], $8::bigint[], $9::bigint[])
		u (id, rule_id, fast, us, input, output, cache_read, cache_write_5m, cache_write_1h)
	WHERE r.id = u.id AND r.id = ` + anyID(1)
