package report

import (
	"cmp"
	"context"
	"strconv"
)

// Whole makes a table, which takes no filter, of a short list that another package reads. Each row's key is unique.
func Whole[R any](name, summary string, read func(context.Context) ([]R, error), key func(R) string) Table {
	return paged(name, summary, func(v *View, ctx context.Context) (Page[R], error) {
		rows, err := read(ctx)
		if err != nil {
			return Page[R]{}, err
		}
		return cut(v, rows, key)
	}).unfiltered()
}

// Numbered is like [Whole] for a list that grows. Read returns the rows with the highest numbers below before, or with 0 of all.
func Numbered[R any](name, summary string, read func(ctx context.Context, before int64, limit int) ([]R, error), number func(R) int64) Table {
	return paged(name, summary, func(v *View, ctx context.Context) (Page[R], error) {
		before, err := strconv.ParseUint(cmp.Or(v.After, "0"), 10, 63)
		if err != nil {
			return Page[R]{}, errBadCursor
		}
		limit := cmp.Or(v.Limit, MaxRows)
		rows, err := read(ctx, int64(before), limit+1)
		return pageOf(rows, limit, func(r R) string { return strconv.FormatInt(number(r), 10) }), err
	}).unfiltered()
}
