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

	"github.com/go-faster/jx"

	"stopgate/agent/event"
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
	err = jx.DecodeBytes(data).Obj(func(d *jx.Decoder, key string) (err error) {
		switch key {
		case "id":
			e.ID, err = d.Str()
		case "ephemeral":
			e.Ephemeral, err = d.Bool()
		case "team":
			err = decodeTeam(d, &e.Team)
		default:
			err = d.Skip()
		}
		return err
	})
	if err != nil {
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

// decodeTeam spares the hook the reflection of encoding/json.
func decodeTeam(d *jx.Decoder, team *policy.Team) error {
	return d.Obj(func(d *jx.Decoder, key string) (err error) {
		switch key {
		case "version":
			team.Version, err = d.Int()
		case "rules":
			team.Rules, err = decodeModes(d)
		case "projects":
			team.Projects = map[string]map[string]event.Mode{}
			err = d.Obj(func(d *jx.Decoder, project string) (err error) {
				team.Projects[project], err = decodeModes(d)
				return err
			})
		case "remotes":
			err = d.Arr(func(d *jx.Decoder) error {
				remote, err := d.Str()
				team.Remotes = append(team.Remotes, remote)
				return err
			})
		case "audit_until":
			var text string
			if text, err = d.Str(); err == nil {
				team.AuditUntil, err = time.ParseInLocation(time.RFC3339, text, time.UTC)
			}
		default:
			err = d.Skip()
		}
		return err
	})
}

func decodeModes(d *jx.Decoder) (map[string]event.Mode, error) {
	if d.Next() == jx.Null {
		return nil, d.Null()
	}
	modes := map[string]event.Mode{}
	return modes, d.Obj(func(d *jx.Decoder, rule string) error {
		mode, err := d.Str()
		modes[rule] = event.Mode(mode)
		return err
	})
}
