package ingest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"stopgate/agent/event"
)

// Limits that bound the memory of ingest and share it out. Every queue is first come, first served.
const (
	// DefaultTokenRate is above what a server stores, so that by default no backlog is slowed: taking turns protects the other tokens.
	DefaultTokenRate = 250_000
	// RateWindow is how long a token can save up its rate.
	RateWindow = time.Minute
	// MinBatchCost is how many events take as long to store as an empty batch does. No batch counts as fewer.
	MinBatchCost = 100
	// MaxTokenUploads is how many of a token's batches are let in at once, and so how many can be ahead of another token's.
	MaxTokenUploads = 2
	// MaxTokenWaiting lets a fleet of CI jobs share a token. A waiting batch has not been read, and costs only its connection.
	MaxTokenWaiting = 256
	// MaxUploadBytes bounds the bodies in memory, at twice what one token can hold.
	MaxUploadBytes = 2 * MaxTokenUploads * event.MaxBatchBytes
	// MaxDecoded is the two batches that the store overlaps, and one being made ready to follow them.
	MaxDecoded = 3
	// MaxWait bounds the time in a queue, so that the answer reaches an agent before it gives up.
	MaxWait = 10 * time.Second
)

var (
	tokenBusy = &problem{
		http.StatusTooManyRequests, "too_many_batches", "this token has too many batches under way; send it again shortly", time.Second,
	}
	serverBusy = &problem{http.StatusServiceUnavailable, "busy", "the server has too many batches under way; send it again shortly", time.Second}
)

// admission decides when a batch may take memory and the database's time.
type admission struct {
	rate           int
	bytes, decoded *semaphore.Weighted

	mu      sync.Mutex
	senders map[int64]*sender
	swept   time.Time
}

// sender is one token's share.
type sender struct {
	uploads   *semaphore.Weighted
	allowance *rate.Limiter
	// present counts the batches that wait or were let in. It is guarded by the admission's lock.
	present int
}

func newAdmission(options Options) *admission {
	return &admission{
		rate:  cmp.Or(options.TokenRate, DefaultTokenRate),
		bytes: semaphore.NewWeighted(MaxUploadBytes), decoded: semaphore.NewWeighted(MaxDecoded), senders: map[int64]*sender{},
	}
}

// arrive turns a batch away at once if its token is past a limit. Otherwise the caller must leave.
func (a *admission) arrive(token int64, now time.Time) (*sender, *problem) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if now.Sub(a.swept) > RateWindow {
		a.swept = now
		maps.DeleteFunc(a.senders, func(_ int64, s *sender) bool {
			return s.present == 0 && s.allowance.TokensAt(now) >= float64(s.allowance.Burst())
		})
	}
	s := a.senders[token]
	if s == nil {
		burst := max(a.rate*int(RateWindow/time.Second), event.MaxBatchEvents)
		s = &sender{uploads: semaphore.NewWeighted(MaxTokenUploads), allowance: rate.NewLimiter(rate.Limit(a.rate), burst)}
		a.senders[token] = s
	}
	if left := s.allowance.TokensAt(now); left <= 0 {
		message := fmt.Sprintf("this token is sending more than %d events a second (the server's --token-rate)", a.rate)
		return nil, &problem{http.StatusTooManyRequests, "rate_limited", message, time.Duration(1-left/float64(a.rate)) * time.Second}
	}
	if s.present >= MaxTokenUploads+MaxTokenWaiting {
		return nil, tokenBusy
	}
	s.present++
	return s, nil
}

// leave charges a batch to its token. Its size is known only now, so the allowance can run into debt.
func (a *admission) leave(s *sender, events int, now time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	s.allowance.ReserveN(now, max(events, MinBatchCost))
	s.present--
}

// acquire waits for n of a semaphore, and reports whether it got them in time.
func acquire(ctx context.Context, s *semaphore.Weighted, n int64) bool {
	ctx, cancel := context.WithTimeout(ctx, MaxWait)
	defer cancel()
	return s.Acquire(ctx, n) == nil
}
