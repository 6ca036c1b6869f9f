package report

import (
	"context"
	"net/url"
)

// Asked is like [Whole] for a list that depends on parameters of its own.
func Asked[R any](name, summary string, read func(context.Context, url.Values) ([]R, error), key func(R) string, parameters ...Parameter) Table {
	return paged(name, summary, func(v *View, ctx context.Context) (Page[R], error) {
		rows, err := read(ctx, v.query)
		if err != nil {
			return Page[R]{}, err
		}
		return cut(v, rows, key)
	}, parameters...).unfiltered()
}
