package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"
)

type settings struct {
	scale       float64
	seed        uint64
	transcripts string
	data        string
}

// scaled returns the size of a large input.
func (s settings) scaled(usual int) int { return int(float64(usual) * s.scale) }

// bench is one suite's run. It is as much of a testing.TB as the harness uses.
type bench struct {
	testing.TB
	settings
	cleanups []func()
	failed   bool
}

// run runs a suite and its cleanups, and reports whether every result was right.
func (s settings) run(each suite) bool {
	b := &bench{settings: s}
	await := func(work func()) {
		done := make(chan struct{})
		go func() {
			defer close(done)
			work()
		}()
		<-done
	}
	await(func() { each.run(b) })
	for _, cleanup := range slices.Backward(b.cleanups) {
		await(cleanup)
	}
	return !b.failed
}

func (*bench) Helper()                  {}
func (*bench) Context() context.Context { return context.Background() }
func (b *bench) Cleanup(f func())       { b.cleanups = append(b.cleanups, f) }
func (b *bench) Failed() bool           { return b.failed }

func (*bench) Logf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "bench: "+format+"\n", args...)
}

func (b *bench) Errorf(format string, args ...any) {
	b.failed = true
	b.Logf(format, args...)
}

func (b *bench) Fatalf(format string, args ...any) {
	b.Errorf(format, args...)
	runtime.Goexit()
}

func (b *bench) Fatal(args ...any) { b.Fatalf("%s", fmt.Sprint(args...)) }

func (b *bench) must(err error) {
	if err != nil {
		b.Fatal(err)
	}
}
