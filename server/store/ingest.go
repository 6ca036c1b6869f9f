package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"stopgate/agent/event"
)

// ID is an event's or a machine's id.
type ID = pgtype.UUID

// Batch is an upload whose every value has been checked.
type Batch struct {
	// Person and Token identify the sender.
	Person, Token int64
	MachineID     ID
	Machine       event.Machine
	// MachineExtra is a JSON object of the machine's fields that Machine lacks, if any.
	MachineExtra string
	Received     time.Time
	Events       []Event
	// Refused holds a word from a fixed list for each event that was left out.
	Refused []string
}

// Event is a checked event. Its Model is canonical, and its Time is plausible.
type Event struct {
	event.Event
	// Key and StopKey are ID and Stop, decoded.
	Key, StopKey ID
	// WrongClock says that Time is the server's estimate, and not what was sent.
	WrongClock bool
	// Raw is the event as it was sent.
	Raw []byte
	// Unknown says that Raw holds something which Event does not.
	Unknown bool
}

// origin is what events and requests have in common.
type origin struct {
	id                                       ID
	time, received                           time.Time
	wrongClock                               bool
	person, machine, session, project, model int64
	raw                                      []byte
}

var originColumns = strings.Fields("id time received_at wrong_clock person_id machine_id project_id model_id session_id raw")

func (o *origin) write(f *fields) {
	f.uuid(o.id)
	f.timestamp(o.time)
	f.timestamp(o.received)
	f.boolean(o.wrongClock)
	f.integer(o.person, o.machine, o.project, o.model)
	f.bigint(o.session)
	f.bytes(o.raw)
}

// writer carries one batch through its transaction.
type writer struct {
	*Batch
	names
	tx       pgx.Tx
	machine  int64
	sessions map[string]int64
	sums     sums
	// These are the rows of [savePlans], [saveHandoffs], [raiseRequests] and [settleBlocks].
	plans, handoffs, raised, settled columns
}

// columns holds the rows of a statement that takes one array a column, so that it is planned once for them all.
type columns [][]any

func (c *columns) add(row ...any) {
	if *c == nil {
		*c = make(columns, len(row))
	}
	for i, value := range row {
		(*c)[i] = append((*c)[i], value)
	}
}

func (c *columns) queue(batch *pgx.Batch, statement string) {
	if *c != nil {
		batch.Queue(statement, anys(*c)...)
	}
}

// Ingest stores a batch and adds it to the rollups, all or nothing. An event
// that is already stored changes nothing, except that a request's counts can grow.
// It fails with [ErrForeignMachine] if the machine is another person's.
//
// A batch of new events first tries to overlap with others. It looks for duplicates with no lock, stores its sessions,
// requests and own rollups beside other people's, and waits its turn only for the rest. Any other batch is the only writer.
func (s *Store) Ingest(ctx context.Context, batch *Batch) error {
	if err := s.ingest(ctx, batch); err != nil {
		return fmt.Errorf("store a batch: %w", err)
	}
	return nil
}

const uniqueViolation = "23505"

func (s *Store) ingest(ctx context.Context, batch *Batch) error {
	// If an event is stored after this look, a primary key says so. It cannot be deleted by then as well, because of [RetentionGrace].
	fresh, again, err := sift(ctx, s, batch.Events)
	if err != nil {
		return err
	}
	ids, err := s.number(ctx, fresh, again)
	if err != nil {
		return err
	}
	if len(again) == 0 {
		err := s.locked(ctx, "pg_advisory_xact_lock_shared", func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1, $2)`, personLocks, batch.Person); err != nil {
				return fmt.Errorf("take the person's lock: %w", err)
			}
			return (&writer{Batch: batch, names: ids, tx: tx, sums: sums{}}).write(ctx, fresh, nil)
		})
		if failure, refused := errors.AsType[*pgconn.PgError](err); !refused || failure.Code != uniqueViolation {
			return err
		}
	}
	return s.Write(ctx, func(tx pgx.Tx) error {
		// This look can only find more than the first did, so it needs no other names.
		fresh, again, err := sift(ctx, tx, batch.Events)
		if err != nil {
			return err
		}
		return (&writer{Batch: batch, names: ids, tx: tx, sums: sums{}}).write(ctx, fresh, again)
	})
}

func (w *writer) write(ctx context.Context, fresh, again []*Event) error {
	if err := w.saveMachine(ctx, fresh); err != nil {
		return err
	}
	if err := w.saveSessions(ctx, fresh); err != nil {
		return err
	}
	if err := w.saveRequests(ctx, fresh, again); err != nil {
		return err
	}
	events := w.countEvents(fresh)
	if err := w.settle(ctx, events); err != nil {
		return err
	}
	for _, reason := range w.Refused {
		w.sums.total(0, true, MetricRefused, reason)
	}
	if err := w.totalCost(ctx); err != nil {
		return err
	}
	w.sums.countMonths()
	return w.finish(ctx, events)
}

// finish stores the events and all that was counted.
func (w *writer) finish(ctx context.Context, events []*eventRow) error {
	var own, shared pgx.Batch
	w.plans.queue(&own, savePlans)
	w.handoffs.queue(&own, saveHandoffs)
	w.sums.queue(&own, &shared)
	if err := keepPlans(ctx, w.tx, slices.Concat(own.QueuedQueries, shared.QueuedQueries)); err != nil {
		return err
	}
	w.raised.queue(&own, raiseRequests)
	w.settled.queue(&own, settleBlocks)
	w.sums.queueCopies(&own)
	// From here to the commit, batches take turns: events are numbered in that order, and everyone shares the remaining rows.
	own.Queue(`SELECT pg_advisory_xact_lock($1)`, int64(rollupLock))
	if err := w.tx.SendBatch(ctx, &own).Close(); err != nil {
		return fmt.Errorf("add to the person's rollups: %w", err)
	}
	if err := copyRows(ctx, w.tx, "events", eventColumns, events, (*eventRow).write); err != nil {
		return err
	}
	if err := w.tx.SendBatch(ctx, &shared).Close(); err != nil {
		return fmt.Errorf("add to the team's rollups: %w", err)
	}
	return nil
}

// keepPlans prepares statements for as long as the connection lasts, unless it leads to a pooler, which makes up the
// process id that it reports. They must search no table, since a plan made for a small one would be kept as it grew.
func keepPlans(ctx context.Context, tx pgx.Tx, statements []*pgx.QueuedQuery) error {
	var backend uint32
	if err := tx.QueryRow(ctx, `SELECT pg_backend_pid()`).Scan(&backend); err != nil {
		return fmt.Errorf("look for a pooler: %w", err)
	}
	if backend != tx.Conn().PgConn().PID() {
		return nil
	}
	for _, statement := range statements {
		// Under its own text as its name, a statement is prepared once, and a batch then finds it.
		if _, err := tx.Prepare(ctx, statement.SQL, statement.SQL); err != nil {
			return fmt.Errorf("prepare a statement: %w", err)
		}
	}
	return nil
}

// anyID matches the ids in a parameter. It hides how many there are from the
// planner, which would weigh each one and then read a whole table for a full batch.
func anyID(parameter int) string { return fmt.Sprintf("ANY((SELECT $%d::uuid[])::uuid[])", parameter) }

// sift returns the events that were never seen, and the later sightings of requests.
func sift(ctx context.Context, db querier, batch []Event) (fresh, again []*Event, err error) {
	var all, events, requests pgtype.FlatArray[ID] // pgx encodes a plain slice by reflection.
	for i := range batch {
		e := &batch[i]
		if all = append(all, e.Key); e.Type == event.TypeRequest {
			requests = append(requests, e.Key)
		} else {
			events = append(events, e.Key)
		}
	}
	rows, _ := db.Query(ctx, `
		SELECT id FROM events WHERE id = `+anyID(1)+` UNION ALL
		SELECT id FROM requests WHERE id = `+anyID(2)+` UNION ALL
		SELECT id FROM forgotten WHERE EXISTS (SELECT FROM forgotten) AND id = `+anyID(3), events, requests, all)
	seen := make(map[ID]bool, len(all))
	var id ID
	if _, err := pgx.ForEachRow(rows, []any{&id}, func() error { seen[id] = true; return nil }); err != nil {
		return nil, nil, fmt.Errorf("look for duplicates: %w", err)
	}
	for i := range batch {
		if e := &batch[i]; !seen[e.Key] {
			seen[e.Key], fresh = true, append(fresh, e)
		} else if e.Type == event.TypeRequest {
			again = append(again, e)
		}
	}
	return fresh, again, nil
}

// origin returns a new event's common columns. They include its JSON if
// keepRaw is set, or if they fall short of it.
func (w *writer) origin(e *Event, keepRaw bool) origin {
	o := origin{
		id: e.Key, time: e.Time, received: w.Received, wrongClock: e.WrongClock, person: w.Person, machine: w.machine,
		session: w.sessions[e.Session], project: w.projects[e.Project], model: w.models[e.Model],
	}
	if keepRaw || e.Unknown || e.WrongClock || folded(e.Project, o.project) || folded(e.Model, o.model) {
		o.raw = e.Raw
	}
	return o
}
