package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"stopgate/agent/event"
	"stopgate/demo"
	"stopgate/e2e/harness"
	"stopgate/server/auth"
	"stopgate/server/store"
	"stopgate/server/store/storetest"
)

const (
	// ingestGoal is half the rate of COPY, as a ratio of times.
	ingestGoal = 2
	ingestMiB  = 200
	// ingestSeconds is long enough for checkpoints, and for indexes that outgrow Postgres's buffers.
	ingestSeconds = 60
	smallIngest   = 200_000
)

// company is the team of the large inputs. A scale above 1 multiplies its people and projects, by which
// rollups and pages grow, and leaves its events alone: ten times as many would take 50 GB and hours.
func (b *bench) company() demo.Scale {
	wider, fewer := max(b.scale, 1), min(b.scale, 1)
	return demo.Scale{People: int(200 * wider), Projects: int(100 * wider), Days: 365, Events: int(10_000_000 * fewer), Seed: b.seed}
}

// traffic yields what a team sends, for at least as many events as are wanted.
type traffic func(scale demo.Scale, team []*demo.Person) iter.Seq2[*demo.Person, []event.Event]

// liveTraffic is full batches of sessions that have just ended.
func liveTraffic(_ demo.Scale, team []*demo.Person) iter.Seq2[*demo.Person, []event.Event] {
	return func(yield func(*demo.Person, []event.Event) bool) {
		for n := 0; ; n++ {
			p := team[n%len(team)]
			var events []event.Event
			for len(events) < event.MaxBatchEvents {
				events = append(events, p.Live(time.Now())...)
			}
			if !yield(p, events[:event.MaxBatchEvents]) {
				return
			}
		}
	}
}

// backlogTraffic spreads each batch over weeks, so that few of its events share a row of a rollup.
func backlogTraffic(scale demo.Scale, team []*demo.Person) iter.Seq2[*demo.Person, []event.Event] {
	return scale.History(team, time.Now())
}

func ingests(b *bench) {
	rate := b.ingest("live sessions", liveTraffic, b.scaled(smallIngest), time.Hour)
	b.ingest("backlogs of four weeks", backlogTraffic, b.scaled(smallIngest), time.Hour)
	// The uploads are made beforehand, with some to spare, and held in memory. So no scale makes this run longer.
	seconds := ingestSeconds * min(b.scale, 1)
	b.ingest("live sessions", liveTraffic, int(1.25*rate*seconds), time.Duration(seconds*float64(time.Second)))
}

// ingest sends a new server some events, or as many of them as it takes within a time, and returns how many it stored a second.
func (b *bench) ingest(what string, source traffic, events int, limit time.Duration) (rate float64) {
	server := harness.NewServer(b)
	defer server.Stop()
	db := server.Database()
	team, err := b.company().Join(b.Context(), &auth.Service{DB: db, Log: slog.Default()}, server.URL)
	b.must(err)
	uploads := b.pack(source(b.company(), team.Team), events)

	peak, began := server.WatchMemory(), time.Now()
	ctx, cancel := context.WithTimeout(b.Context(), limit)
	defer cancel()
	sent, err := b.flood(ctx, team, uploads)
	b.must(err)
	took, mib := time.Since(began), peak()
	storetest.Expect(b, db, `SELECT (SELECT count(*) FROM events) + (SELECT count(*) FROM requests)`, fmt.Sprintf("(%d)", sent))

	copied := b.copyAgain(db)
	rate, memory := float64(sent)/took.Seconds(), fmt.Sprintf("%d MiB", mib)
	if mib > ingestMiB {
		memory += " **missed**"
	}
	row{
		work: fmt.Sprintf("Ingest of %d events, %s: %.0f a second", sent, what, rate), took: took, memory: memory,
		beside: fmt.Sprintf("COPY at %.0f a second", float64(sent)/copied.Seconds()), other: copied,
	}.against(ingestGoal)
	return rate
}

// flood sends uploads as fast as the server takes them. Once ctx ends it starts no more, and returns how many events were stored.
func (b *bench) flood(ctx context.Context, team demo.Filled, uploads []demo.Upload) (sent int, err error) {
	var senders errgroup.Group
	senders.SetLimit(demo.ParallelUploads)
	for _, upload := range uploads {
		if ctx.Err() != nil {
			break
		}
		senders.Go(func() error { return team.Post(b.Context(), upload) })
		sent += upload.Events
	}
	return sent, senders.Wait()
}

// pack encodes and compresses batches, which machines do in their own time.
func (b *bench) pack(source iter.Seq2[*demo.Person, []event.Event], want int) (uploads []demo.Upload) {
	zip, err := gzip.NewWriterLevel(nil, gzip.BestSpeed)
	b.must(err)
	for p, events := range source {
		for part := range slices.Chunk(events, event.MaxBatchEvents) {
			upload, err := demo.Encode(p, part)
			b.must(err)
			var packed bytes.Buffer
			zip.Reset(&packed)
			_, err = zip.Write(upload.Body)
			b.must(err)
			b.must(zip.Close())
			upload.Body, upload.Gzipped = packed.Bytes(), true
			uploads = append(uploads, upload)
		}
		if want -= len(events); want <= 0 {
			break
		}
	}
	return uploads
}

// copyAgain empties the two tables of events, and times plain COPY of the same rows into them,
// on one connection and in transactions the size of a full batch.
func (b *bench) copyAgain(db *store.Store) (took time.Duration) {
	pooled, err := db.Acquire(b.Context())
	b.must(err)
	defer pooled.Release()
	conn := pooled.Conn().PgConn()
	for _, table := range []string{"requests", "events"} {
		var rows bytes.Buffer
		_, err := conn.CopyTo(b.Context(), &rows, "COPY "+table+" TO STDOUT")
		b.must(err)
		storetest.Exec(b, db, "TRUNCATE "+table+"; CHECKPOINT")
		for rest := rows.Bytes(); len(rest) > 0; {
			end := 0
			for n := 0; n < event.MaxBatchEvents && end < len(rest); n++ {
				end += bytes.IndexByte(rest[end:], '\n') + 1
			}
			began := time.Now()
			_, err := conn.CopyFrom(b.Context(), bytes.NewReader(rest[:end]), "COPY "+table+" FROM STDIN")
			b.must(err)
			took, rest = took+time.Since(began), rest[end:]
		}
	}
	return took
}
