package event

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"time"
)

// NewID mints an id. It starts with the time in milliseconds, so that the
// server's index grows at one end, and ends in 80 bits from the runtime's
// ChaCha8 generator, which costs the hook no system call.
func NewID(now time.Time) string {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], uint64(now.UnixMilli())<<16|rand.Uint64N(1<<16)) //nolint:gosec // Ids are unique, not secret.
	binary.BigEndian.PutUint64(id[8:], rand.Uint64())                                  //nolint:gosec // As above.
	return hex.EncodeToString(id[:])
}

// HashID derives an id from a name that is the same on every machine, such as a request's message id.
func HashID(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:16])
}

// maxWord is the longest session id, model name or version that is sent as it is.
const maxWord = 100

// SessionID returns a client's session id in a form that is safe on the wire
// and as a file name: unchanged if it is a plain word, such as a UUID, and hashed otherwise.
func SessionID(raw string) string {
	for _, c := range []byte(raw) {
		if !alphanumeric(c) && c != '-' && c != '_' {
			return HashID(raw)
		}
	}
	if len(raw) > maxWord {
		return HashID(raw)
	}
	return raw
}

// Word returns s if it looks like a model name, a version or a keyword, and
// "other" if it could be free text or a path.
func Word(s string) string {
	for i, c := range []byte(s) {
		switch {
		case i >= maxWord:
			return "other"
		case alphanumeric(c):
		case i > 0 && (c == '-' || c == '_' || c == '.' || c == ':' || c == '@' || c == '+'):
		default:
			return "other"
		}
	}
	return s
}

func alphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
