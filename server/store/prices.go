package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"stopgate/agent/price"
)

// Prices returns the built-in prices with the team's overrides.
func (s *Store) Prices(ctx context.Context) (price.Table, error) {
	overrides, err := s.PriceOverrides(ctx)
	return price.Builtin().With(overrides), err
}

// PriceOverrides returns the team's own prices by canonical model name.
func (s *Store) PriceOverrides(ctx context.Context) (map[string]price.Model, error) {
	return priceOverrides(ctx, s)
}

func priceOverrides(ctx context.Context, db querier) (map[string]price.Model, error) {
	var overrides map[string]price.Model
	if err := db.QueryRow(ctx, `SELECT jsonb_object_agg(model, prices) FROM price_overrides`).Scan(&overrides); err != nil {
		return nil, fmt.Errorf("read the team's prices: %w", err)
	}
	return overrides, nil
}

// SetPrice overrides a model's prices, for all of history.
func (s *Store) SetPrice(ctx context.Context, model string, prices price.Model) error {
	return pgx.BeginFunc(ctx, s, func(tx pgx.Tx) error { return OverridePrice(ctx, tx, model, &prices) })
}

// OverridePrice is [Store.SetPrice] as part of a transaction. With nil prices it removes the override.
func OverridePrice(ctx context.Context, tx pgx.Tx, model string, prices *price.Model) (err error) {
	if model = price.Canonical(model); prices == nil {
		_, err = tx.Exec(ctx, `DELETE FROM price_overrides WHERE model = $1`, model)
	} else {
		_, err = tx.Exec(ctx, `INSERT INTO price_overrides VALUES ($1, $2) ON CONFLICT (model) DO UPDATE SET prices = $2`, model, prices)
	}
	if err != nil {
		return fmt.Errorf("change a price: %w", err)
	}
	return nil
}
