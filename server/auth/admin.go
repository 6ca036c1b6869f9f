package auth

import (
	"context"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"

	"stopgate/server/store"
)

// ErrLastAdmin keeps a team from locking itself out.
const ErrLastAdmin = Refusal("the team would be left with no admin; make someone else an admin first")

// Invite adds a person with a role, and returns the link at which they choose a password.
// It also takes someone who is known by a token alone, but nobody who can already sign in.
func (s *Service) Invite(ctx context.Context, email string, role Role) (user User, link string, err error) {
	if email, err = parseEmail(email); err != nil {
		return user, "", err
	}
	if err := role.check(); err != nil {
		return user, "", err
	}
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `
			INSERT INTO users AS u (email, role) VALUES ($1, $2) ON CONFLICT (email) DO UPDATE SET role = $2
			WHERE u.password IS NULL AND u.identity IS NULL AND u.signed_in_at IS NULL AND u.disabled_at IS NULL AND u.role IN ('member', $2)
			RETURNING `+userColumns, email, role).Scan(user.fields()...)
		if err = lookupError("invite a person", err); err != nil {
			return refuseUnknown(err, "%s is already in the team; their page has their role and a password link", email)
		}
		if err := Record(ctx, tx, Entry{"person.invite", user.ID, "as " + string(role)}); err != nil {
			return err
		}
		link, err = createLink(ctx, tx, user.ID, PasswordLink)
		return err
	})
	return user, link, err
}

func (r Role) check() error {
	if r != Admin && r != Member {
		return Refuse("the role is %q, and must be admin or member", r)
	}
	return nil
}

// SetRole changes a person's role, from their next request on.
func (s *Service) SetRole(ctx context.Context, user User, role Role) error {
	if err := role.check(); err != nil {
		return err
	}
	if user.Service {
		return Refusal("a service is always a member")
	}
	return s.change(ctx, Entry{"person.role", user.ID, "to " + string(role)}, `UPDATE users SET role = $2 WHERE id = $1`, role)
}

// Disable ends a user's sessions and links, and stops their tokens. Their figures stay.
func (s *Service) Disable(ctx context.Context, user User) error {
	return s.change(ctx, Entry{"person.disable", user.ID, ""}, `
		WITH sessions AS (DELETE FROM browser_sessions WHERE user_id = $1), links AS (DELETE FROM sign_in_links WHERE user_id = $1)
		UPDATE users SET disabled_at = coalesce(disabled_at, now()) WHERE id = $1`)
}

// Enable undoes [Service.Disable]. Tokens that were not revoked work again.
func (s *Service) Enable(ctx context.Context, user User) error {
	return s.change(ctx, Entry{"person.enable", user.ID, ""}, `UPDATE users SET disabled_at = NULL WHERE id = $1`)
}

// Recover makes a person an enabled admin, and returns the link at which they choose a password.
func (s *Service) Recover(ctx context.Context, user User) (string, error) {
	err := s.change(ctx, Entry{"person.recover", user.ID, "as admin"}, `UPDATE users SET role = 'admin', disabled_at = NULL WHERE id = $1`)
	if err != nil {
		return "", err
	}
	return s.CreatePasswordLink(ctx, user.ID)
}

// Rename gives a person another address, which must be free.
func (s *Service) Rename(ctx context.Context, user User, email string) error {
	email, err := parseEmail(email)
	if err != nil || email == user.Email {
		return err
	}
	if user.Service {
		return Refusal("a service has no e-mail address")
	}
	if _, err := s.FindUser(ctx, email); err == nil {
		return Refuse("%s is already in the team", email)
	}
	return s.change(ctx, Entry{"person.rename", user.ID, ""}, `UPDATE users SET email = $2 WHERE id = $1`, email)
}

// change runs and logs a statement whose first argument is the entry's person.
func (s *Service) change(ctx context.Context, entry Entry, statement string, args ...any) error {
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		return keepingAnAdmin(ctx, tx, entry, func() error {
			if _, err := tx.Exec(ctx, statement, append([]any{entry.Person}, args...)...); err != nil {
				return fmt.Errorf("change a user: %w", err)
			}
			return nil
		})
	})
}

// Erase deletes a user and makes their rows anonymous. Totals stay as they were.
func (s *Service) Erase(ctx context.Context, user User) error {
	return s.DB.Write(ctx, func(tx pgx.Tx) error {
		// A hash of an address gives the address away to anyone who can guess it.
		if _, err := tx.Exec(ctx, `DELETE FROM attempts WHERE account = $1`, hash(user.Email)); err != nil {
			return fmt.Errorf("forget a person's sign-in attempts: %w", err)
		}
		return keepingAnAdmin(ctx, tx, Entry{"person.erase", user.ID, ""}, func() error { return store.Erase(ctx, tx, user.ID) })
	})
}

// Export logs that a user's data is being taken, and writes it as [store.Store.Export] does.
func (s *Service) Export(ctx context.Context, user User, w io.Writer) error {
	if err := Record(ctx, s.DB, Entry{"person.export", user.ID, ""}); err != nil {
		return err
	}
	return s.DB.Export(ctx, user.ID, w)
}

// keepingAnAdmin makes and logs a change, unless it takes away the last admin.
func keepingAnAdmin(ctx context.Context, tx pgx.Tx, entry Entry, change func() error) error {
	const admins = `FROM users WHERE role = 'admin' AND disabled_at IS NULL`
	// The locks keep two admins from each removing the other.
	before, err := tx.Exec(ctx, `SELECT `+admins+` ORDER BY id FOR NO KEY UPDATE`)
	if err != nil {
		return fmt.Errorf("lock the admins: %w", err)
	}
	if err := change(); err != nil {
		return err
	}
	var left bool
	if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT `+admins+`)`).Scan(&left); err != nil {
		return fmt.Errorf("count the admins: %w", err)
	}
	if !left && before.RowsAffected() > 0 {
		return ErrLastAdmin
	}
	return Record(ctx, tx, entry)
}

// SetOpenFigures decides whether members see each other's figures.
func (s *Service) SetOpenFigures(ctx context.Context, open bool) error {
	entry := Entry{"figures.close", 0, "for admins only"}
	if open {
		entry = Entry{"figures.open", 0, "for every member"}
	}
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE team SET open_figures = $1`, open); err != nil {
			return fmt.Errorf("set who sees figures per person: %w", err)
		}
		return Record(ctx, tx, entry)
	})
}
