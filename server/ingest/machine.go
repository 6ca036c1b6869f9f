package ingest

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode"

	"stopgate/server/store"
)

// decodeMachine needs only the id to be right, since an odd label must not cost the events behind it.
// What it cannot read, as from a newer agent, it keeps encoded.
func decodeMachine(raw []byte, batch *store.Batch) error {
	m := &batch.Machine
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(raw, &fields) // Then there is no id.
	for name, target := range map[string]any{
		"id": &m.ID, "name": &m.Name, "os": &m.OS, "arch": &m.Arch, "agent": &m.Agent, "policy": &m.Policy,
		"backlog": &m.Backlog, "dropped": &m.Dropped, "quarantined": &m.Quarantined, "ephemeral": &m.Ephemeral,
	} {
		if json.Unmarshal(fields[name], target) == nil {
			delete(fields, name)
		}
	}
	if batch.MachineID = parseID(m.ID); !batch.MachineID.Valid {
		return errors.New("machine.id must be 32 hexadecimal digits")
	}
	for _, label := range []*string{&m.Name, &m.OS, &m.Arch, &m.Agent} {
		*label = printable(*label, MaxWordBytes)
	}
	if len(fields) == 0 {
		return nil
	}
	extra, err := json.Marshal(fields)
	batch.MachineExtra = strings.ToValidUTF8(string(extra), "")
	return err
}

func printable(text string, limit int) string {
	text = strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
