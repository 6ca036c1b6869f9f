package harness

import (
	"log/slog"
	"os"

	"stopgate/server/postgres"
	"stopgate/server/store"
	"stopgate/server/store/storetest"
)

// Database opens a running server's private database until the test ends.
func (s *Server) Database() *store.Store {
	s.t.Helper()
	private, err := postgres.Borrow(s.t.Context(), postgres.Config{Dir: s.DataDir, Bin: os.Getenv("STOPGATE_POSTGRES_BIN"), Log: slog.Default()})
	must(s.t, err)
	s.t.Cleanup(private.Stop)
	return storetest.Open(s.t, private.URL("postgres"))
}
