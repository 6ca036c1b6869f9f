package ingest

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"stopgate/agent/event"
	"stopgate/server/store"
)

const (
	// MaxBatchFindings bounds the rollup rows that one batch touches. A single event cannot reach it, so halving a batch always helps.
	MaxBatchFindings = 4 * event.MaxBatchEvents
	// MaxHeaderBytes bounds all of a batch but its events; usually that is about 300.
	MaxHeaderBytes = 64 << 10
	// maxDetailBytes keeps an acknowledgement that refuses a whole batch within what an agent reads.
	maxDetailBytes = 120
	// smallEventBytes is below the size of what agents send, so that a batch's events seldom outgrow their first slice.
	smallEventBytes = 150
)

var errTooMany = errors.New("too many events or findings")

// envelope is a batch whose parts are still encoded.
type envelope struct {
	id, sent, machine, events []byte
}

// decodeBatch fills batch with the machine and the good events, and returns what to answer once they are stored.
func decodeBatch(body []byte, batch *store.Batch) (event.Ack, *problem) {
	ack := event.Ack{Service: event.Service}
	parts, err := open(body)
	if err == nil && parts.id != nil {
		err = json.Unmarshal(parts.id, &ack.Batch)
	}
	if err == nil {
		err = decodeMachine(parts.machine, batch)
	}
	if err == nil && parts.events != nil && string(parts.events) != "null" {
		var sent time.Time
		_ = sent.UnmarshalJSON(parts.sent) // Without it, only an impossible time shows a wrong clock.
		err = decodeEvents(parts.events, clocks{sent, batch.Received}, batch, &ack)
	}
	switch {
	case errors.Is(err, errTooMany):
		return ack, tooLarge
	case err != nil:
		return ack, malformed(err)
	}
	ack.Accepted = len(batch.Events)
	return ack, nil
}

func open(body []byte) (parts envelope, err error) {
	header := 0
	err = members(body, '{', '}', func(member []byte) error {
		colon, _ := separator(member, ':') // The member's brackets are known to match.
		var name string
		if colon == len(member) || json.Unmarshal(member[:colon], &name) != nil {
			return errors.New("a member has no name")
		}
		switch value := trim(member[colon+1:]); name {
		case "events":
			if parts.events != nil {
				return errors.New("events is there twice")
			}
			parts.events = value
			return nil
		case "id":
			parts.id = value
		case "sent":
			parts.sent = value
		case "machine":
			parts.machine = value
		}
		if header += len(member); header > MaxHeaderBytes {
			return fmt.Errorf("all but its events must fit in %d bytes", MaxHeaderBytes)
		}
		return nil
	})
	return parts, err
}

func decodeEvents(list []byte, at clocks, batch *store.Batch, ack *event.Ack) error {
	var one decoder
	findings := 0
	batch.Events = make([]store.Event, 0, min(len(list)/smallEventBytes+1, event.MaxBatchEvents))
	return members(list, '[', ']', func(raw []byte) error {
		index := len(batch.Events) + len(ack.Refused)
		e, no := one.accept(raw, at)
		if findings += len(e.Findings); index == event.MaxBatchEvents || findings > MaxBatchFindings {
			return errTooMany
		}
		if no == nil {
			batch.Events = append(batch.Events, e)
			return nil
		}
		ack.Refused = append(ack.Refused, event.Refusal{Index: index, Reason: no.reason + ": " + printable(no.detail, maxDetailBytes)})
		batch.Refused = append(batch.Refused, no.reason)
		return nil
	})
}
