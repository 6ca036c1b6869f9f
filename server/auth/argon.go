package auth

import (
	"context"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

const (
	// The least that OWASP advises for Argon2id. A hash records them, in the PHC format.
	argonKiB, argonPasses = 19 << 10, 2
	argonHeader           = "$argon2id$v=19$m=19456,t=2,p=1$"
	argonBytes            = 32
	// maxHashing bounds the memory and the cores that a flood of sign-ins takes from ingest.
	maxHashing = 2
)

var hashing = make(chan struct{}, maxHashing)

// hashPassword gives the same hash however a keyboard composes the password's accents.
func hashPassword(ctx context.Context, password string, salt []byte) (string, error) {
	select {
	case hashing <- struct{}{}:
		defer func() { <-hashing }()
	case <-ctx.Done():
		return "", fmt.Errorf("wait to hash a password: %w", ctx.Err())
	}
	key := argon2.IDKey(norm.NFKC.Bytes([]byte(password)), salt, argonPasses, argonKiB, 1, argonBytes)
	return argonHeader + base64.RawStdEncoding.EncodeToString(salt) + "$" + base64.RawStdEncoding.EncodeToString(key), nil
}

// passwordMatches takes as long for an empty hash, which nothing matches, as for a real one.
func passwordMatches(ctx context.Context, password, stored string) (bool, error) {
	encoded, _, _ := strings.Cut(strings.TrimPrefix(stored, argonHeader), "$")
	salt, _ := base64.RawStdEncoding.DecodeString(encoded) // A damaged salt fails the comparison.
	again, err := hashPassword(ctx, password, salt)
	return err == nil && subtle.ConstantTimeCompare([]byte(again), []byte(stored)) == 1, err
}
