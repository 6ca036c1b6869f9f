package claude

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-faster/jx"

	"stopgate/agent/evidence"
	"stopgate/agent/home"
)

// pageRecords is how many cached records are read at a time: a page holds a usual turn.
const pageRecords = 64

// index lists a transcript file's lines, so that each is scanned once however
// often the session stops, and decoded only when a verdict needs it.
//
// Its cache is the records in a row. A record depends only on the lines up to
// its own, so concurrent hooks write the same bytes to the same places and need
// no lock. A cache that does not fit its transcript is built again.
type index struct {
	file  *os.File
	cache *os.File // nil if there is none
	// cached counts the records that are read from the cache, by page; fresh follow them.
	cached int
	pages  map[int][]record
	fresh  []record
	// saved counts the records that the cache holds.
	saved int
	// positions finds a line by its uuid. It is built only after a rewind.
	positions map[uint64]int
	// entries keeps what was handed out, with all that was decoded for it.
	entries map[int]*evidence.Entry
	damaged int

	line    line
	lineAt  int64
	buffer  []byte
	decoder jx.Decoder
	// err is the first failure to read the transcript.
	err error
}

// openIndex indexes a file. cachePath may be empty, and a cache that cannot be used costs only time.
func openIndex(path, cachePath string) (*index, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	x := &index{file: file, lineAt: -1, pages: map[int][]record{}, entries: map[int]*evidence.Entry{}}
	if cachePath != "" {
		x.openCache(cachePath)
	}
	if err := x.extend(info.Size()); err != nil {
		x.close()
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return x, nil
}

func (x *index) close() {
	_ = x.file.Close()
	if x.cache != nil {
		_ = x.cache.Close()
	}
}

func (x *index) openCache(path string) {
	cache, err := home.Open(path, os.O_RDWR|os.O_CREATE)
	if err != nil {
		return
	}
	x.cache = cache
	size, _ := cache.Seek(0, io.SeekEnd)
	if x.cached = int(size / recordBytes); x.cached > 0 && !x.fits() {
		x.cached, x.err = 0, cache.Truncate(0)
		clear(x.pages)
	}
	x.saved = x.cached
}

// fits reports whether the transcript still has the last cached line in its place.
func (x *index) fits() bool {
	last := x.at(x.cached - 1)
	l := x.read(last)
	if x.err != nil {
		return false
	}
	again := appendRecords(nil, l, last.offset, int(last.length))
	if len(again) == 0 {
		return false
	}
	want := again[len(again)-1]
	return want.uuid == last.uuid && want.call == last.call && want.kind == last.kind && want.block == last.block
}

// extend indexes the lines that were added since the last record, up to size.
func (x *index) extend(size int64) error {
	s := scan(x.file, x.end(x.len()), size)
	if s.err != nil {
		return s.err
	}
	x.damaged += s.damaged
	first := x.len()
	if x.fresh == nil {
		x.fresh = s.records
	} else {
		x.fresh = append(x.fresh, s.records...)
	}
	for i := first; i < x.len(); i++ {
		x.link(i)
	}
	if x.cache != nil && x.saved < x.len() {
		encoded := make([]byte, 0, (x.len()-x.saved)*recordBytes)
		for i := x.saved; i < x.len(); i++ {
			encoded = x.at(i).append(encoded)
		}
		if _, err := x.cache.WriteAt(encoded, int64(x.saved)*recordBytes); err == nil {
			x.saved = x.len()
		}
	}
	return x.err
}

func (x *index) len() int { return x.cached + len(x.fresh) }

// end returns the offset at which the first n records end.
func (x *index) end(n int) int64 {
	if n == 0 {
		return 0
	}
	last := x.at(n - 1)
	return last.offset + int64(last.length)
}

var errCache = errors.New("the transcript's index was damaged, and will be built again")

func (x *index) at(i int) *record {
	if i >= x.cached {
		return &x.fresh[i-x.cached]
	}
	number := i / pageRecords
	page, ok := x.pages[number]
	if !ok {
		page = x.readPage(number * pageRecords)
		x.pages[number] = page
	}
	return &page[i%pageRecords]
}

func (x *index) readPage(first int) []record {
	page := make([]record, min(pageRecords, x.cached-first))
	var encoded [pageRecords * recordBytes]byte
	_, err := x.cache.ReadAt(encoded[:len(page)*recordBytes], int64(first)*recordBytes)
	for i := range page {
		r := decodeRecord(encoded[i*recordBytes:])
		// Links only ever point back, which is what makes every walk end.
		if err != nil || r.length == 0 || r.length >= maxLineBytes || int(r.prev) >= first+i || int(r.landmark) > first+i {
			r = record{prev: -1, landmark: -1}
			x.fail(errCache)
		}
		page[i] = r
	}
	return page
}

// fail notes that no verdict can rest on this index, and drops the cache in case it is the cause.
func (x *index) fail(err error) {
	if x.err == nil && x.cache != nil {
		_ = x.cache.Truncate(0)
	}
	if x.err == nil {
		x.err = err
	}
}

// read decodes a record's line. The result lasts until the next call.
func (x *index) read(r *record) *line {
	if x.lineAt == r.offset {
		return &x.line
	}
	if cap(x.buffer) < int(r.length) {
		x.buffer = make([]byte, max(r.length, minReadBytes))
	}
	data := x.buffer[:r.length]
	_, err := x.file.ReadAt(data, r.offset)
	if err == nil {
		err = x.line.read(&x.decoder, data)
	}
	if x.lineAt = r.offset; err != nil {
		x.line, x.lineAt = line{}, -1
		x.fail(fmt.Errorf("read %s again: %w", x.file.Name(), err))
	}
	return &x.line
}
