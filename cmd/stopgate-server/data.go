package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stopgate/server/app"
	"stopgate/server/ingest"
)

func dataCommands(shared *settings) []*cobra.Command {
	return []*cobra.Command{backupCommand(shared), restoreCommand(shared)}
}

// dataOptions are serve's flags about what is taken in and kept.
type dataOptions struct {
	retention days
	tokenRate int
}

func (o *dataOptions) addFlags(flags *pflag.FlagSet) {
	flags.Var(&o.retention, "retention", "delete raw events older than this, such as 90d; totals and charts stay (default: keep everything)")
	flags.IntVar(&o.tokenRate, "token-rate", ingest.DefaultTokenRate, "the events a second that one token may send")
}

func (o *dataOptions) apply(config *app.Config) error {
	if o.tokenRate < 1 || o.tokenRate > maxTokenRate {
		return fmt.Errorf("--token-rate is %d, and must be between 1 and %d", o.tokenRate, maxTokenRate)
	}
	config.Ingest.TokenRate = o.tokenRate
	return nil
}

// startRetention runs it, if it was asked for, until ctx ends.
func (o *dataOptions) startRetention(ctx context.Context, config app.Config) {
	if o.retention > 0 {
		go config.DB.Retain(ctx, time.Duration(o.retention)*24*time.Hour, config.Now, config.Log)
	}
}

// These are far beyond any use, and keep the arithmetic on them from overflowing.
const (
	maxTokenRate = 10_000_000
	maxDays      = 36_500
)

// days is a flag for a number of days. It takes no other unit, since "6m" for six months would delete nearly everything.
type days int

func (d *days) Type() string   { return "days" }
func (d *days) String() string { return strconv.Itoa(int(*d)) }

func (d *days) Set(text string) error {
	n, err := strconv.Atoi(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "d"))
	if err != nil || n < 0 || n > maxDays {
		return errors.New("want a number of days such as 90d, or 0 to keep everything")
	}
	*d = days(n)
	return nil
}
