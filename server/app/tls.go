package app

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// rereadAfter is how soon a renewed certificate is served. It spares each handshake two file reads and a key check.
const rereadAfter = 10 * time.Second

// Certificate is a certificate and its key in PEM files, which may be replaced while the server runs.
type Certificate struct {
	CertFile, KeyFile string
	Log               *slog.Logger
	Now               func() time.Time

	mu      sync.Mutex
	current *tls.Certificate
	readAt  time.Time
}

// TLSConfig reads the files, and returns a configuration that follows them.
func (c *Certificate) TLSConfig() (*tls.Config, error) {
	if err := c.readLocked(); err != nil {
		return nil, err
	}
	return &tls.Config{GetCertificate: c.get, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}}, nil
}

// get keeps the last good pair, since a renewal writes the two files one after the other.
func (c *Certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Now().Sub(c.readAt) >= rereadAfter {
		if err := c.readLocked(); err != nil {
			c.Log.Warn("still serving the previous certificate", "error", err)
		}
	}
	return c.current, nil
}

func (c *Certificate) readLocked() error {
	c.readAt = c.Now()
	pair, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
	if err != nil {
		return fmt.Errorf("read the certificate %s and its key %s: %w", c.CertFile, c.KeyFile, err)
	}
	c.current = &pair
	return nil
}
