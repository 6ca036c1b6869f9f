// Package shipper counts tokens into the journal and delivers the journal to a team's server.
//
// Delivery is at least once: a cursor moves only after the server has
// acknowledged a batch, and the server stores an id once. Hooks call [Current]
// and [Wake]; everything else runs in one detached process or in a person's command.
package shipper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"stopgate/agent/coldjson"
	"stopgate/agent/home"
	"stopgate/agent/policy"
)

const (
	// enrolmentFile holds all that a hook needs, and no secret.
	enrolmentFile = "enrolment.json"
	// enrolmentLock keeps a policy that arrives late from undoing a join or a leave.
	enrolmentLock = "enrolment.lock"
	// enrolmentWait is far above the few file writes for which that lock is held.
	enrolmentWait = 30 * time.Second
)

// Enrolment is a machine's membership of one team. The zero value means not joined.
type Enrolment struct {
	// ID marks the journal records that belong to the enrolment, and is the machine's id on the server.
	ID string `json:"id"`
	// Team is the team's policy as last fetched.
	Team policy.Team `json:"team"`
	// Ephemeral says that the machine may be gone soon after a session ends.
	Ephemeral bool `json:"ephemeral,omitempty"`
}

// Current returns the enrolment in force, at the cost of one small read.
func Current(dir home.Dir) (Enrolment, error) {
	path := dir.Path(enrolmentFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Enrolment{}, nil
	} else if err != nil {
		return Enrolment{}, err
	}
	var e Enrolment
	if err := coldjson.Decode(data, &e); err != nil {
		return Enrolment{}, fmt.Errorf("read %s (run stopgate join again): %w", path, err)
	}
	return e, nil
}

// cachePolicy saves the enrolment's policy, unless the machine has left it meanwhile.
func cachePolicy(dir home.Dir, e Enrolment) error {
	unlock, err := home.Lock(dir.Path(enrolmentLock), enrolmentWait)
	if err != nil {
		return err
	}
	defer unlock()
	if current, err := Current(dir); err != nil || current.ID != e.ID {
		return err
	}
	return home.Save(dir.Path(enrolmentFile), e)
}
