package store

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// fields is a stream in the binary format of COPY, with a method for each type of column.
// Postgres rejects a value of the wrong size. pgx's own CopyFrom boxes every
// value and looks its codec up anew, which took a quarter of the server's time in ingest.
type fields struct{ data []byte }

const (
	// copyHeader is the format's signature, with no flags and no extension.
	copyHeader = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	// postgresEpoch is the start of the year 2000, in Unix microseconds.
	postgresEpoch = 946_684_800_000_000
)

func (f *fields) word(n int) { f.data = binary.BigEndian.AppendUint32(f.data, uint32(n)) } //nolint:gosec // The format wants the low bits.

func (f *fields) null() { f.word(-1) }

func (f *fields) integer(values ...int64) {
	for _, n := range values {
		f.word(4)
		f.word(int(n))
	}
}

func (f *fields) bigint(values ...int64) {
	for _, n := range values {
		f.word(8)
		f.data = binary.BigEndian.AppendUint64(f.data, uint64(n)) //nolint:gosec // The format wants the same bits.
	}
}

func (f *fields) boolean(values ...bool) {
	for _, b := range values {
		f.word(1)
		f.data = append(f.data, byte(bit(b))) //nolint:gosec // It is 0 or 1.
	}
}

func (f *fields) text(values ...string) {
	for _, s := range values {
		f.word(len(s))
		f.data = append(f.data, s...)
	}
}

func (f *fields) timestamp(t time.Time) { f.bigint(t.UnixMicro() - postgresEpoch) }

// bytes writes a value that is encoded already, or NULL for nil.
func (f *fields) bytes(value []byte) {
	if value == nil {
		f.null()
		return
	}
	f.word(len(value))
	f.data = append(f.data, value...)
}

func (f *fields) uuid(id ID) {
	if id.Valid {
		f.bytes(id.Bytes[:])
	} else {
		f.null()
	}
}

func (f *fields) integers(values []int64) {
	f.array(pgtype.Int4OID, len(values), func() { f.integer(values...) })
}

func (f *fields) texts(values []string) {
	f.array(pgtype.TextOID, len(values), func() { f.text(values...) })
}

func (f *fields) array(elementType, length int, writeElements func()) {
	start := len(f.data)
	// Its size, one dimension, no NULL, and the first index last.
	for _, n := range [...]int{0, 1, 0, elementType, length, 1} {
		f.word(n)
	}
	writeElements()
	binary.BigEndian.PutUint32(f.data[start:], uint32(len(f.data)-start-4)) //nolint:gosec // An event is far smaller.
}

// copier makes rows as they are read, so that Postgres stores the earlier ones meanwhile and no batch is in memory twice.
type copier[T any] struct {
	fields
	columns uint16
	items   []T
	write   func(T, *fields)
}

func (c *copier[T]) Read(p []byte) (int, error) {
	for ; len(c.data) < len(p) && len(c.items) > 0; c.items = c.items[1:] {
		c.data = binary.BigEndian.AppendUint16(c.data, c.columns)
		c.write(c.items[0], &c.fields)
	}
	if len(c.data) == 0 {
		return 0, io.EOF
	}
	n := copy(p, c.data)
	c.data = append(c.data[:0], c.data[n:]...)
	return n, nil
}

// copyRows adds a row for each item, whose columns write must give in order.
func copyRows[T any](ctx context.Context, tx pgx.Tx, table string, columns []string, items []T, write func(T, *fields)) error {
	if len(items) == 0 {
		return nil
	}
	rows := &copier[T]{fields{[]byte(copyHeader)}, uint16(len(columns)), items, write} //nolint:gosec // A table has few.
	if _, err := tx.Conn().PgConn().CopyFrom(ctx, rows, "COPY "+table+" ("+list(columns)+") FROM STDIN (FORMAT binary)"); err != nil {
		return fmt.Errorf("add to %s: %w", table, err)
	}
	return nil
}
