package ingest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/go-faster/jx"

	"stopgate/agent/event"
	"stopgate/server/store"
)

// maxHeaderBytes bounds the machine's header; a usual one has about 200.
const maxHeaderBytes = 64 << 10

var errTooMany = errors.New("too many events")

// decodeBatch fills batch with the machine and the good events, and returns what to answer once they are stored.
func decodeBatch(body []byte, batch *store.Batch) (event.Ack, *problem) {
	ack := event.Ack{Service: event.Service}
	d := jx.DecodeBytes(body)
	err := d.ObjBytes(func(d *jx.Decoder, field []byte) (err error) {
		switch string(field) {
		case "id":
			ack.Batch, err = d.Str()
		case "machine":
			err = decodeMachine(d, batch)
		case "events":
			err = decodeEvents(d, batch, &ack)
		default:
			err = d.Skip()
		}
		return err
	})
	switch {
	case errors.Is(err, errTooMany):
		return ack, tooLarge
	case err != nil:
		return ack, malformed(err)
	case !errors.Is(d.Skip(), io.EOF):
		return ack, malformed(errors.New("more follows the object"))
	case !batch.MachineID.Valid:
		return ack, malformed(errors.New("machine.id must be 32 hexadecimal digits"))
	}
	ack.Accepted = len(batch.Events)
	return ack, nil
}

func decodeEvents(d *jx.Decoder, batch *store.Batch, ack *event.Ack) error {
	if d.Next() == jx.Null {
		return d.Null()
	}
	var one decoder
	return d.Arr(func(d *jx.Decoder) error {
		index := len(batch.Events) + len(ack.Refused)
		if index == event.MaxBatchEvents {
			return errTooMany
		}
		raw, err := d.Raw()
		if err != nil {
			return err
		}
		if e, no := one.accept(bytes.TrimSpace(raw), batch.Received); no != nil {
			ack.Refused = append(ack.Refused, event.Refusal{Index: index, Reason: no.reason + ": " + no.detail})
			batch.Refused = append(batch.Refused, no.reason)
		} else {
			batch.Events = append(batch.Events, e)
		}
		return nil
	})
}

// decodeMachine trims what it cannot store, since an odd label must not cost the events behind it.
func decodeMachine(d *jx.Decoder, batch *store.Batch) error {
	raw, err := d.Raw()
	if err != nil {
		return err
	}
	if len(raw) > maxHeaderBytes {
		return fmt.Errorf("machine is over %d bytes", maxHeaderBytes)
	}
	m := &batch.Machine
	if err := json.Unmarshal(raw, m); err != nil {
		return fmt.Errorf("machine: %w", err)
	}
	for _, label := range []*string{&m.Name, &m.OS, &m.Arch, &m.Agent} {
		printable := strings.Join(strings.FieldsFunc(*label, unicode.IsControl), " ")
		*label = strings.ToValidUTF8(printable[:min(len(printable), MaxWordBytes)], "")
	}
	batch.MachineID = parseID(m.ID)
	return nil
}
