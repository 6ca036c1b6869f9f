package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
)

// ErrForeignMachine says that a machine first reported under another person's token.
var ErrForeignMachine = errors.New("the machine belongs to another user")

func (w *writer) saveMachine(ctx context.Context, fresh []*Event) error {
	// An upsert would use up an id on every batch.
	_, err := w.tx.Exec(ctx, `
		INSERT INTO machines (wire_id, person_id, first_seen, last_seen)
		SELECT $1, $2, $3, $3 WHERE NOT EXISTS (SELECT FROM machines WHERE wire_id = $1)`, w.MachineID, w.Person, w.Received)
	if err != nil {
		return fmt.Errorf("add the machine: %w", err)
	}
	var client string
	var lastStop, pausedUntil *time.Time
	for _, e := range fresh {
		if e.Client != "" {
			client = e.Client
		}
		if e.Type == event.TypeStop && (lastStop == nil || e.Time.After(*lastStop)) {
			lastStop = &e.Time
		}
		if e.Type == event.TypePause {
			pausedUntil = &e.Until
		}
	}
	m := w.Machine
	err = w.tx.QueryRow(ctx, `
		UPDATE machines SET token_id = $3, name = $4, os = $5, arch = $6, agent = $7, policy = $8, backlog = $9,
			dropped = $10, quarantined = $11, ephemeral = $12, last_seen = greatest(last_seen, $13),
			client = coalesce(nullif($14, ''), client), last_stop = greatest(last_stop, $15), paused_until = coalesce($16, paused_until),
			extra = nullif($17, '')
		WHERE wire_id = $1 AND person_id = $2 RETURNING id`,
		w.MachineID, w.Person, w.Token, m.Name, m.OS, m.Arch, m.Agent, m.Policy, m.Backlog,
		m.Dropped, m.Quarantined, m.Ephemeral, w.Received, client, lastStop, pausedUntil, w.MachineExtra).Scan(&w.machine)
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrForeignMachine
	}
	if err != nil {
		return fmt.Errorf("update the machine: %w", err)
	}
	return nil
}
