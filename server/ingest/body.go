package ingest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"

	"stopgate/agent/event"
)

// upload is what a request's headers say of its body.
type upload struct {
	// size is the most that the body can hold.
	size    int64
	gzipped bool
}

func announced(r *http.Request) (upload, *problem) {
	u := upload{size: r.ContentLength}
	if u.size > event.MaxBatchBytes {
		return u, tooLarge
	} else if u.size < 0 {
		u.size = event.MaxBatchBytes
	}
	switch strings.ToLower(r.Header.Get("Content-Encoding")) {
	case "", "identity":
	case "gzip":
		u.gzipped = true
	default:
		return u, &problem{status: http.StatusUnsupportedMediaType, code: "bad_encoding", message: "the body must be plain or gzip"}
	}
	return u, nil
}

// readBody reads the whole upload before any is inflated, since a broken connection is worth a retry and broken gzip is not.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, *problem) {
	body := bytes.NewBuffer(make([]byte, 0, r.ContentLength+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, event.MaxBatchBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	}
	if err != nil {
		return nil, &problem{status: http.StatusRequestTimeout, code: "incomplete", message: "the body did not arrive whole; send it again"}
	}
	return body.Bytes(), nil
}

func inflate(packed []byte) ([]byte, *problem) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, malformed(err)
	}
	// The last four bytes give the size, which is only a hint.
	size := min(binary.LittleEndian.Uint32(packed[len(packed)-4:]), event.MaxBatchBytes)
	body := bytes.NewBuffer(make([]byte, 0, size+2*bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(reader, event.MaxBatchBytes+1)); err != nil {
		return nil, malformed(err)
	}
	if body.Len() > event.MaxBatchBytes {
		return nil, tooLarge
	}
	return body.Bytes(), nil
}
