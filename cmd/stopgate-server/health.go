package main

import (
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"
)

// healthTimeout is above the time that /readyz gives the database.
const healthTimeout = 4 * time.Second

// healthCommand exists because the image has no shell and no curl.
func healthCommand() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:     "health",
		Short:   "Exit 0 if the server on this machine is ready",
		Example: "  stopgate-server health --listen 127.0.0.1:8420",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			request, err := http.NewRequestWithContext(cmd.Context(), http.MethodGet, "http://"+listen+"/readyz", nil)
			if err != nil {
				return fmt.Errorf("--listen: %w", err)
			}
			direct := http.Client{Timeout: healthTimeout, Transport: new(http.Transport)}
			response, err := direct.Do(request)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				return fmt.Errorf("%s answered %s", request.URL, response.Status)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&listen, "listen", defaultListen, "the address on which the server listens")
	return cmd
}
