package harness

import (
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// WatchMemory samples the server's resident memory, without that of Postgres, until peak is called. That returns the most, in MiB.
func (s *Server) WatchMemory() (peak func() int) {
	done, most := make(chan struct{}), make(chan int)
	go func() {
		kib := 0
		for last := false; !last; {
			select {
			case <-done:
				last = true
			case <-time.After(250 * time.Millisecond):
			}
			out, err := exec.CommandContext(s.t.Context(), "ps", "-o", "rss=", "-p", strconv.Itoa(s.process.Pid)).Output()
			if now, _ := strconv.Atoi(strings.TrimSpace(string(out))); now > 0 {
				kib = max(kib, now)
			} else if s.t.Context().Err() != nil {
				return
			} else {
				s.t.Error("read the server's memory:", err)
			}
		}
		most <- kib >> 10
	}()
	return func() int {
		close(done)
		return <-most
	}
}
