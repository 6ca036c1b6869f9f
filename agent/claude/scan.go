package claude

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/go-faster/jx"
)

const (
	// minPartBytes is the least text that is worth another thread.
	minPartBytes = 2 << 20
	// maxParts leaves cores to the developer's own work.
	maxParts = 4
)

// scanned is the records of some lines, not yet linked.
type scanned struct {
	records []record
	// damaged counts lines that are not JSON.
	damaged int
	err     error
}

// scan reads the complete lines in [from, to), on several threads if they are many.
func scan(file io.ReaderAt, from, to int64) scanned {
	count := min((to-from)/minPartBytes, maxParts, int64(runtime.GOMAXPROCS(0)))
	if count < 2 {
		return scanPart(file, from, to, false)
	}
	parts := make([]scanned, count)
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() {
			// A panic on this goroutine would exit 2, which the client reads as a block.
			defer func() {
				if cause := recover(); cause != nil {
					parts[i].err = fmt.Errorf("panic: %v", cause)
				}
			}()
			parts[i] = scanPart(file, from+(to-from)*i/count, from+(to-from)*(i+1)/count, i > 0)
		})
	}
	group.Wait()
	all := parts[0]
	for _, part := range parts[1:] {
		all = scanned{slices.Concat(all.records, part.records), all.damaged + part.damaged, errors.Join(all.err, part.err)}
	}
	return all
}

// scanPart reads the lines that start in [from, to). If midLine is set, from may lie inside a line.
func scanPart(file io.ReaderAt, from, to int64, midLine bool) (s scanned) {
	if midLine {
		// The line that holds the byte before from belongs to the part before.
		end, err := eachLine(file, from-1, from, func(int64, []byte) error { return nil })
		if err != nil || end < from {
			return scanned{err: err}
		}
		from = end
	}
	var (
		l line
		d jx.Decoder
	)
	_, s.err = eachLine(file, from, to, func(offset int64, data []byte) error {
		if l.read(&d, data) != nil {
			s.damaged++
			return nil
		}
		s.records = appendRecords(s.records, &l, offset, len(data))
		return nil
	})
	return s
}
