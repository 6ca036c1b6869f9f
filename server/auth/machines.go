package auth

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// RevokeMachine revokes the token that a machine last shipped with, and so stops every machine that shares it.
// It fails with [ErrUnknown] unless the machine exists and the caller is its owner or an admin.
func (s *Service) RevokeMachine(ctx context.Context, id int64) error {
	caller := From(ctx)
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		var owner, token int64
		err := tx.QueryRow(ctx, `
			UPDATE tokens t SET revoked_at = coalesce(t.revoked_at, now()) FROM machines m
			WHERE m.id = $1::bigint AND t.id = m.token_id AND ($2 OR m.person_id = $3) RETURNING t.user_id, t.id`,
			id, caller.Role == Admin, caller.ID).Scan(&owner, &token)
		if err != nil {
			return lookupError("revoke a machine", err)
		}
		return Record(ctx, tx, Entry{"machine.revoke", owner, fmt.Sprintf("machine %d, token %d", id, token)})
	})
}
