package shipper

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/home"
)

// deliveryLock is held while the journal is counted into, shipped or trimmed, and never while waiting to retry.
const deliveryLock = "delivery.lock"

// errRejoined ends a delivery whose enrolment, token or limits are no longer those in force.
var errRejoined = errors.New("the machine joined or left while events were being sent")

// delivery ships one enrolment's events. Its user holds the delivery lock.
type delivery struct {
	membership
	dir      home.Dir
	progress progress
	client   *client
	// helloTimeout bounds the call that comes first, and so the wait for a server that does not answer.
	helloTimeout time.Duration
	// left counts the events that wait, and sent those that the server took.
	left, sent int64
	// unsaved is the last error in writing the progress, the policy or the quarantine. On a
	// full disk delivery goes on from memory, and is repeated later.
	unsaved error
}

func newDelivery(dir home.Dir, m membership) *delivery {
	return &delivery{membership: m, dir: dir, progress: loadProgress(dir, m.link), helloTimeout: requestTimeout}
}

// run sends everything that waits, whatever the back-off. A [*Failure] ends it and sets the next back-off.
func (d *delivery) run(ctx context.Context) (err error) {
	if d.client, err = newClient(d.Server); err != nil {
		return err
	}
	defer d.client.close()
	err = d.drain(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		d.progress.fail(failure, time.Now())
		d.save()
	}
	return err
}

func (d *delivery) drain(ctx context.Context) (err error) {
	// The policy comes first, because it says which projects may be sent.
	if err := d.fetchPolicy(ctx); err != nil {
		return err
	}
	if d.left, err = d.backlog(d.dir, d.progress.Cursor); err != nil {
		return err
	}
	for limit := event.MaxBatchEvents; ; {
		if now, err := loadMembership(d.dir); err != nil || !now.Renewed.Equal(d.Renewed) {
			return errors.Join(errRejoined, err)
		}
		s, err := d.nextStretch(d.dir, d.progress.Cursor, limit)
		if err != nil {
			return err
		}
		err = d.ship(ctx, s)
		if failure, ok := errors.AsType[*Failure](err); ok && failure.Cause == CauseTooLarge && len(s.events) > 1 {
			limit = len(s.events) / 2
		} else if err != nil || !s.full && d.progress.Reported {
			return err
		}
	}
}

// ship moves the cursor past a stretch, once each of its events is stored or quarantined.
func (d *delivery) ship(ctx context.Context, s stretch) error {
	now, next := time.Now(), d.progress
	next.Cursor, next.Outage = s.end, nil
	next.Dropped.Torn += s.torn
	next.Quarantined += int64(len(s.oversized))

	var refused []rejected
	ack := event.Ack{Policy: d.team.Version}
	left := max(0, d.left-int64(len(s.events)))
	if len(s.events) > 0 || len(s.oversized) > 0 || s.torn > 0 || !next.Reported {
		var err error
		if ack, err = d.post(ctx, event.Batch{ID: event.NewID(now), Sent: now.UTC().Truncate(time.Second), Machine: d.machine(next, left), Events: s.events}); err != nil {
			return err
		}
		for _, refusal := range ack.Refused {
			refused = append(refused, rejected{now, shorten(refusal.Reason), s.events[refusal.Index]})
		}
		next.Quarantined += int64(len(refused))
		next.Delivered, next.Reported = now, len(refused) == 0
	}
	for _, e := range s.oversized {
		refused = append(refused, rejected{now, fmt.Sprintf("larger than %d bytes", event.MaxEventBytes), e})
	}
	if err := quarantine(d.dir, refused); err != nil {
		d.unsaved = err // They are counted, and stay in the journal.
	}
	d.left, d.sent = left, d.sent+int64(len(s.events)-len(ack.Refused))
	if next != d.progress {
		d.progress = next
		d.save()
	}
	if ack.Policy != d.team.Version {
		return d.fetchPolicy(ctx)
	}
	return nil
}

// post sends a batch, and turns our server's refusal of the whole into one for each event.
func (d *delivery) post(ctx context.Context, batch event.Batch) (event.Ack, error) {
	ack, err := d.client.send(ctx, batch)
	failure, ok := errors.AsType[*Failure](err)
	if !ok || !failure.final(len(batch.Events)) {
		return ack, err
	}
	ack = event.Ack{Policy: d.team.Version}
	for i := range batch.Events {
		ack.Refused = append(ack.Refused, event.Refusal{Index: i, Reason: failure.Message})
	}
	return ack, nil
}

func (d *delivery) fetchPolicy(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, d.helloTimeout, fmt.Errorf("no answer within %v", d.helloTimeout))
	defer cancel()
	_, team, err := d.client.hello(ctx)
	if err != nil || reflect.DeepEqual(team, d.team) {
		return err
	}
	d.team = team
	if err := cachePolicy(d.dir, Enrolment{d.Enrolment, team, d.Ephemeral}); err != nil {
		d.unsaved = err
	}
	return nil
}

func (d *delivery) save() {
	if err := d.progress.save(d.dir); err != nil {
		d.unsaved = err
	}
}
