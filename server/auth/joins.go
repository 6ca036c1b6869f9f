package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
)

const (
	// joinLifetime is time to find a browser and sign in.
	joinLifetime = 15 * time.Minute
	// codeLetters spell no words and hold nothing that looks like a digit. Eight of them give 34 bits.
	codeLetters = "BCDFGHJKLMNPQRSTVWXZ"
	codeLength  = 8
)

// ErrUnknownCode says that no machine is waiting with a code.
const ErrUnknownCode = Refusal("no machine is waiting with that code; check it, or run stopgate join again")

// Join is a machine that waits for a person's answer.
type Join struct {
	Code string
	// Name is what the machine calls itself, and Address where it asked from.
	Name, Address string
}

// StartJoin issues a short code for a person to confirm, and the secret with which the machine collects its token.
func (s *Service) StartJoin(r *http.Request, name string) (event.JoinOffer, error) {
	name, err := Line("the name", name, MaxTokenName)
	if err != nil {
		return event.JoinOffer{}, err
	}
	if err := s.attempt(r.Context(), limit{"join", s.network(r), "", maxPerNetwork}); err != nil {
		return event.JoinOffer{}, err
	}
	offer := event.JoinOffer{Service: event.Service, Code: newCode(), Secret: newSecret(), Seconds: int(joinLifetime.Seconds())}
	_, err = s.DB.Exec(r.Context(), `
		WITH swept AS (DELETE FROM joins WHERE expires_at < now())
		INSERT INTO joins (hash, code, name, address, expires_at) VALUES ($1, $2, $3, $4, now() + $5)`,
		hash(offer.Secret), offer.Code, name, s.ClientAddress(r).String(), joinLifetime)
	return offer, lookupError("start a join", err)
}

func newCode() string {
	var letters string
	for len(letters) < codeLength {
		letters += keepCodeLetters(rand.Text())
	}
	return parseCode(letters[:codeLength])
}

func keepCodeLetters(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(codeLetters, r) {
			return r
		}
		return -1
	}, text)
}

// parseCode writes a code as it is shown, however it was typed. It is empty for what is no code.
func parseCode(typed string) string {
	letters := keepCodeLetters(strings.ToUpper(typed))
	if len(letters) != codeLength {
		return ""
	}
	return letters[:codeLength/2] + "-" + letters[codeLength/2:]
}

// FindJoin returns the machine that waits with a code, for the caller to answer.
func (s *Service) FindJoin(ctx context.Context, typed string) (Join, error) {
	guesses := limit{"code", "", From(ctx).Email, maxCodeGuesses}
	if err := s.attempt(ctx, guesses); err != nil {
		return Join{}, err
	}
	rows, _ := s.DB.Query(ctx, `SELECT code, name, address FROM joins WHERE code = $1 AND user_id IS NULL AND expires_at > now()`, parseCode(typed))
	join, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Join])
	if err = lookupError("look up a code", err); err != nil {
		return Join{}, refuseUnknown(err, "%s", ErrUnknownCode)
	}
	return join, s.refund(ctx, guesses)
}

// AnswerJoin lets the machine with a code ship as the caller, or turns it away. The first answer stands.
func (s *Service) AnswerJoin(ctx context.Context, typed string, approve bool) error {
	join, err := s.FindJoin(ctx, typed)
	if err != nil {
		return err
	}
	done, err := s.DB.Exec(ctx, `UPDATE joins SET user_id = $2, approved = $3 WHERE code = $1 AND user_id IS NULL`, join.Code, From(ctx).ID, approve)
	if err == nil && done.RowsAffected() == 0 {
		return ErrUnknownCode
	}
	return lookupError("answer a join", err)
}

// ClaimJoin tells a machine what became of its code. The token is made only now, so it is never stored.
func (s *Service) ClaimJoin(ctx context.Context, secret string) (event.JoinAnswer, error) {
	answer := event.JoinAnswer{Service: event.Service}
	err := pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		var owner int64
		var name string
		err := tx.QueryRow(ctx, `
			SELECT CASE WHEN user_id IS NULL THEN 'waiting' WHEN approved THEN 'approved' ELSE 'denied' END, coalesce(user_id, 0), name
			FROM joins WHERE hash = $1 AND expires_at > now() FOR UPDATE`, hash(secret)).Scan(&answer.State, &owner, &name)
		if errors.Is(err, pgx.ErrNoRows) {
			answer.State, err = event.JoinExpired, nil
		}
		if err != nil || answer.State != event.JoinApproved {
			return err
		}
		if _, err := tx.Exec(ctx, `DELETE FROM joins WHERE hash = $1`, hash(secret)); err != nil {
			return err
		}
		answer.Token, err = createToken(with(ctx, Caller{User: User{ID: owner}}), tx, owner, Ship, name)
		return err
	})
	if err != nil {
		return event.JoinAnswer{}, fmt.Errorf("finish a join: %w", err)
	}
	return answer, nil
}
