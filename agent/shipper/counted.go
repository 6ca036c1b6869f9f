package shipper

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"stopgate/agent/home"
	"stopgate/agent/journal"
)

// The counted file remembers the requests in the journal, so that a fork's copy
// of them is not added again. Each entry is a request's key and its total of
// tokens. It is a cache: what it forgets is sent twice and stored once.
const (
	countedFile       = "counted"
	countedEntryBytes = 16
	// maxCountedBytes holds half a million requests. Past it, the older half is forgotten.
	maxCountedBytes = 8 << 20
)

// requestKey includes the enrolment, since a backfill needs a request again under its own.
func requestKey(r *journal.Record) uint64 {
	sum := sha256.Sum256([]byte(r.Enrolment + r.ID))
	return binary.BigEndian.Uint64(sum[:])
}

func requestTotal(r *journal.Record) uint64 { return uint64(r.Request.Prompt() + r.Request.Output) }

// appendRequests adds to the journal those requests that are new or have grown,
// and waits for the disk. It uses up the slice.
func appendRequests(dir home.Dir, requests []journal.Record) error {
	if len(requests) == 0 {
		return nil
	}
	path := dir.Path(countedFile)
	index, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read the counted requests: %w", err)
	}
	index = index[:len(index)-len(index)%countedEntryBytes]
	known := len(index)

	// One past the largest total so far, so that zero means never seen.
	next := make(map[uint64]uint64, len(requests))
	for i := range requests {
		next[requestKey(&requests[i])] = 0
	}
	for entry := range slices.Chunk(index, countedEntryBytes) {
		key := binary.BigEndian.Uint64(entry)
		if _, wanted := next[key]; wanted {
			next[key] = binary.BigEndian.Uint64(entry[8:]) + 1
		}
	}
	fresh := requests[:0]
	for _, r := range requests {
		if key, total := requestKey(&r), requestTotal(&r); total >= next[key] {
			next[key], fresh = total+1, append(fresh, r)
			index = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(index, key), total)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	if err := errors.Join(journal.Append(dir, fresh...), journal.Sync(dir)); err != nil {
		return err
	}
	if len(index) > maxCountedBytes {
		return home.Replace(path, index[len(index)-maxCountedBytes/2:])
	}
	file, err := home.Open(path, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(index[known:], int64(known))
	return errors.Join(err, file.Close())
}
