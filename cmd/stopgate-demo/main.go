// Command stopgate-demo runs a throwaway server that is full of synthetic data.
package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"stopgate/demo"
	"stopgate/server/app"
	"stopgate/server/auth"
	"stopgate/server/postgres"
	"stopgate/server/store"
	"stopgate/web"
)

const (
	banner = "Demo: all of this data is synthetic."
	// liveEvery keeps the feed moving.
	liveEvery = 10 * time.Second
)

func main() {
	scale := demo.Scale{Seed: 1}
	listen := flag.String("listen", "127.0.0.1:8421", "the address to listen on")
	flag.IntVar(&scale.People, "people", 12, "the size of the team")
	flag.IntVar(&scale.Projects, "projects", 8, "the number of projects")
	flag.IntVar(&scale.Days, "days", 90, "the length of the history")
	flag.IntVar(&scale.Events, "events", 150_000, "about how many events to send")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, *listen, scale)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "stopgate-demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, listen string, scale demo.Scale) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen)
	if err != nil {
		return fmt.Errorf("%w (choose another address with --listen)", err)
	}
	defer listener.Close()
	dir, err := os.MkdirTemp("", "stopgate-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	private, err := postgres.Serve(ctx, postgres.Config{Dir: dir, Bin: os.Getenv("STOPGATE_POSTGRES_BIN"), Log: log})
	if err != nil {
		return err
	}
	defer private.Stop()
	db, err := store.Open(ctx, private.URL("postgres"))
	if err != nil {
		return err
	}
	defer db.Close()
	url := "http://" + listener.Addr().String()
	if err := db.SetURL(ctx, url); err != nil {
		return err
	}
	server := &http.Server{
		Handler: app.New(app.Config{DB: db, Log: log, Now: time.Now}), ReadHeaderTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return web.WithBanner(ctx, banner) },
	}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	defer server.Close()

	fmt.Printf("Sending %d days of synthetic history...\n", scale.Days)
	people := &auth.Service{DB: db, Log: log}
	filled, err := scale.Fill(ctx, people, url, time.Now())
	if err != nil {
		return err
	}
	if _, err := db.Exec(ctx, "ANALYZE"); err != nil {
		return fmt.Errorf("analyse the history: %w", err)
	}
	link, err := people.CreateLink(ctx, filled.Lead)
	if err != nil {
		return err
	}
	fmt.Printf("%d events are in. Sign in with this link, which works once:\n\n  %s\n\nCtrl-C stops the server and deletes its data.\n", filled.Events, link)
	for n := 0; err == nil; n++ {
		select {
		case err = <-served:
		case <-ctx.Done():
			return nil
		case now := <-time.After(liveEvery):
			p := filled.Team[n%len(filled.Team)]
			err = filled.Send(ctx, p, p.Live(now))
		}
	}
	return err
}
