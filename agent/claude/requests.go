package claude

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/policy"
)

// Request is one model request as a transcript records it. Its strings are the
// client's own, so they must be reduced before they leave the machine.
type Request struct {
	// MessageID is the same in every copy of the request, in any session.
	MessageID string
	Session   string
	Model     string
	// Dir is the agent's working directory at the time.
	Dir  string
	Time time.Time
	event.Request
}

// RequestCursor says how far a transcript has been read. The zero value is its start.
type RequestCursor struct {
	Offset int64 `json:"offset"`
	// Mark is a hash of the bytes before Offset, which tells a replaced file from a grown one.
	Mark uint32 `json:"mark"`
	// BlockedBy is the rule that last sent the agent back in the turn under way.
	BlockedBy string `json:"blocked_by,omitempty"`
}

// cursorMarkBytes reaches back past a line's constant fields to its own id and time.
const cursorMarkBytes = 1024

// ReadRequests calls fn for each request after the cursor and returns the cursor
// to go on from, also with an error. It starts again if the file shrank or was replaced.
//
// A reply's run of lines gives one request, with the largest counts in it. The
// same MessageID may come again, if more of its lines follow later or another
// session copied it, so callers keep the largest counts under each.
func ReadRequests(path string, cursor RequestCursor, fn func(Request)) (RequestCursor, error) {
	// Opening a pipe would wait for ever.
	info, err := os.Stat(path)
	if err != nil {
		return cursor, err
	}
	if !info.Mode().IsRegular() {
		return cursor, fmt.Errorf("%s: not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return cursor, err
	}
	defer file.Close()
	if cursor.Offset <= 0 || cursor.Offset > info.Size() || cursor.Mark != cursorMark(file, cursor.Offset) {
		cursor = RequestCursor{}
	}

	fold := requestFold{emit: fn, blockedBy: cursor.BlockedBy, undated: info.ModTime()}
	end, err := eachLine(file, cursor.Offset, info.Size(), func(_ int64, line []byte) error {
		fold.add(line)
		return nil
	})
	fold.flush()
	return RequestCursor{Offset: end, Mark: cursorMark(file, end), BlockedBy: fold.blockedBy}, err
}

// cursorMark hashes what it can read: a failed read only makes the next call start again.
func cursorMark(r io.ReaderAt, offset int64) uint32 {
	var before [cursorMarkBytes]byte
	size := min(offset, cursorMarkBytes)
	n, _ := r.ReadAt(before[:size], offset-size)
	hash := fnv.New32a()
	hash.Write(before[:n])
	return hash.Sum32()
}

// requestFold turns a transcript's lines into requests.
type requestFold struct {
	emit      func(Request)
	blockedBy string
	// undated is the time of a request whose line gives none.
	undated time.Time
	line    requestLine
	// open is the request whose lines are being merged, if it has a MessageID.
	open Request
}

func (f *requestFold) add(raw []byte) {
	line := &f.line
	switch line.decode(raw, f.open.MessageID) {
	case requestLineReply:
		f.addReply(line)
	case requestLineText:
		f.addText(line)
	case requestLineOther:
	}
}

func (f *requestFold) addReply(line *requestLine) {
	open := &f.open
	if id := line.id(); string(id) != open.MessageID {
		f.flush()
		open.MessageID = string(id)
		reuseString(&open.Session, line.session)
		reuseString(&open.Model, line.model)
		reuseString(&open.Dir, line.dir)
		if open.Time.UnmarshalText(line.timestamp) != nil {
			open.Time = f.undated
		}
		open.Request = event.Request{BlockedBy: f.blockedBy}
	}
	open.Tokens = open.Max(line.tokens())
	open.Fast = open.Fast || line.fast
	open.US = open.US || line.us
}

// addText follows the turns. Older clients do not mark where one starts, but
// there it is any text of the user's that the client did not inject itself.
func (f *requestFold) addText(line *requestLine) {
	switch {
	case line.startsTurn:
		f.blockedBy = ""
	case bytes.HasPrefix(line.text, []byte("Stop hook feedback")):
		if rule := firstRuleNamed(line.text); rule != "" {
			f.blockedBy = rule
		}
	case !line.injected:
		f.blockedBy = ""
	}
}

func (f *requestFold) flush() {
	if f.open.MessageID != "" {
		f.emit(f.open)
		f.open.MessageID = ""
	}
}

// firstRuleNamed returns only the name of a real rule, because it leaves the machine.
func firstRuleNamed(text []byte) string {
	for {
		var found bool
		if _, text, found = bytes.Cut(text, []byte("stopgate[")); !found {
			return ""
		}
		for _, rule := range policy.Rules {
			if n := len(rule.Name); len(text) > n && text[n] == ']' && string(text[:n]) == rule.Name {
				return rule.Name
			}
		}
	}
}

// reuseString sets s without allocating when it is unchanged, as it is from one request to the next.
func reuseString(s *string, value []byte) {
	if *s != string(value) {
		*s = string(value)
	}
}
