package auth

import (
	"context"
	"fmt"
	"math"
	"time"
)

// Attempts allowed in one attemptWindow. A password that is right does not count.
const (
	attemptWindow = 15 * time.Minute
	// maxPerPair is for one account from one network: room for a person's mistakes.
	maxPerPair = 10
	// maxPerAccount holds against many networks at once. It is above maxPerPair, so that one network cannot lock a person out.
	maxPerAccount = 30
	// maxPerNetwork lets an office behind one address all start on the same morning.
	maxPerNetwork = 100
	// maxCodeGuesses is the short codes that one person may get wrong.
	maxCodeGuesses = 20
)

// TooManyAttempts says that a limit was reached.
type TooManyAttempts struct{ Wait time.Duration }

func (e *TooManyAttempts) Error() string {
	return fmt.Sprintf("too many attempts; try again in %.0f min", math.Ceil(e.Wait.Minutes()))
}

// RetryAfter returns the value of the Retry-After header.
func (e *TooManyAttempts) RetryAfter() string { return fmt.Sprint(math.Ceil(e.Wait.Seconds())) }

// limit is one count of attempts. Network and account may be empty.
type limit struct {
	what, network, account string
	most                   int
}

func (l limit) key() []byte { return hash(l.what + "\n" + l.network + "\n" + l.account) }

// attempt counts against each limit in turn, and stops at the first that is spent.
// It counts before the secret is checked, so that guesses sent at once gain nothing.
func (s *Service) attempt(ctx context.Context, limits ...limit) error {
	// Without SKIP LOCKED, two sweeps could each wait for the other.
	_, err := s.DB.Exec(ctx, `DELETE FROM attempts WHERE key IN (SELECT key FROM attempts WHERE resets_at <= now() FOR UPDATE SKIP LOCKED)`)
	if err != nil {
		return fmt.Errorf("forget old attempts: %w", err)
	}
	for _, l := range limits {
		var count int
		var wait time.Duration
		err := s.DB.QueryRow(ctx, `
			INSERT INTO attempts AS a (key, account, count, resets_at) VALUES ($1, $2, 1, now() + $3)
			ON CONFLICT (key) DO UPDATE SET count = a.count + 1
			RETURNING count, greatest(resets_at - now(), '1 second')`, l.key(), hash(l.account), attemptWindow).Scan(&count, &wait)
		if err != nil {
			return fmt.Errorf("count an attempt: %w", err)
		}
		if count > l.most {
			return &TooManyAttempts{wait}
		}
	}
	return nil
}

// refund takes back an attempt that turned out to be right.
func (s *Service) refund(ctx context.Context, limits ...limit) error {
	for _, l := range limits {
		if _, err := s.DB.Exec(ctx, `UPDATE attempts SET count = count - 1 WHERE key = $1 AND count > 0`, l.key()); err != nil {
			return fmt.Errorf("take back an attempt: %w", err)
		}
	}
	return nil
}
