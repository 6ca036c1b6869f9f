package postgres

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

const (
	logName = "postgres.log"
	// MaxLogBytes is the size past which the log moves to postgres.log.1. It holds some fifty thousand errors.
	MaxLogBytes = 8 << 20
	// logCheckEvery is how often the size is looked at.
	logCheckEvery = time.Minute
	// logTailBytes is how much of the log an error quotes.
	logTailBytes = 1000
)

// rotateLog copies the log's end and empties it, since Postgres keeps it open. It is emptied even on a full disk.
func (c *cluster) rotateLog() error {
	if info, err := os.Stat(c.path(logName)); err != nil || info.Size() <= MaxLogBytes {
		return nil // The next start makes a missing log anew.
	}
	text, err := c.logEnd(MaxLogBytes)
	if err == nil {
		err = os.WriteFile(c.path(logName+".1"), text, 0o600)
	}
	if err = errors.Join(err, os.Truncate(c.path(logName), 0)); err != nil {
		return fmt.Errorf("rotate the log of Postgres: %w", err)
	}
	return nil
}

func (c *cluster) logEnd(bytes int64) ([]byte, error) {
	file, err := os.Open(c.path(logName))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-bytes), bytes))
}

func (c *cluster) logTail() string {
	text, err := c.logEnd(logTailBytes)
	if err != nil {
		return err.Error()
	}
	return c.path(logName) + " ends:\n" + string(text)
}
